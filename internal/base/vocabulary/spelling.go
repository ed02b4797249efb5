package vocabulary

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Tidy trims a value, spells its accents, spaces and wide letters one way, and
// writes a whole number plainly, so that 1.0 is 1. Other numbers keep their
// spelling, since version 3.10 is not version 3.1.
func Tidy(value string) string {
	value = strings.TrimSpace(value)
	if strings.ContainsFunc(value, func(c rune) bool { return c >= utf8.RuneSelf }) && utf8.ValidString(value) {
		value = strings.Map(plainSpace, width.Fold.String(norm.NFC.String(value)))
	}
	if whole, zeros, _ := strings.Cut(value, "."); zeros != "" && strings.Trim(zeros, "0") == "" {
		if _, ok := ParseNumber(whole); ok {
			return whole
		}
	}
	// 0 and 1 are also words for states, so 1e0 and -0 must come to them.
	x, ok := ParseNumber(value)
	zeroOrOne := ok && (x == 0 || x == 1)
	if zeroOrOne && strings.ContainsAny(value, "eE+-") {
		return FormatNumber(x)
	}
	return value
}

func plainSpace(c rune) rune {
	if unicode.Is(unicode.Zs, c) {
		return ' '
	}
	return c
}

// Fold returns the form in which values are compared.
func Fold(value string) string {
	return strings.ToLower(Tidy(value))
}

// MaxText is the most bytes that a log takes in a name, a state or an id.
const MaxText = 64 << 10

// CheckText rejects a name, a state or an id of more than limit bytes, or one that
// is not UTF-8.
func CheckText(text string, limit int) error {
	if len(text) > limit {
		return fmt.Errorf("%s is longer than the limit of %d KiB; shorten it, or leave its variable out with --ignore",
			Quote(text), limit>>10)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not UTF-8; save the file as UTF-8, or name its code page with --encoding, such as windows-1252", Quote(text))
	}
	return nil
}

// Quote puts a log's text in a message, shortened if it is long.
func Quote(text string) string {
	const most = 80
	if len(text) <= most {
		return strconv.Quote(text)
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(text[:end] + "…")
}
