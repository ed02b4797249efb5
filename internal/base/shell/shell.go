// Package shell writes the commands that reports offer for pasting.
package shell

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// bare matches a word that a POSIX shell takes as it is.
var bare = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// Line writes a command on one line of printable text, quoted so that a shell gives back
// the same words.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case bare.MatchString(word):
			quoted[i] = word
		case wording.Line(word) != word:
			quoted[i] = dollarQuoted(word)
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// dollarQuoted writes $'…', in which any byte has an escape.
func dollarQuoted(word string) string {
	var b strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}
