package runs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment"
)

// Ended says how a plain command did.
func Ended(e experiment.Exit) string {
	if e.Code < 0 {
		return "was killed by a signal or the time limit"
	}
	return fmt.Sprint("exited with ", e.Code)
}

// colour matches the escapes with which a program styles its output.
var colour = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// Lines splits a program's output, or a patch, into lines that keep their indent.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(colour.ReplaceAllString(text, "")) {
		lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	return lines
}

// bare matches a word that a POSIX shell takes as it is.
var bare = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// ShellLine writes a command on one line, quoted so that a shell gives back the same words.
func ShellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case bare.MatchString(word):
			quoted[i] = word
		case strings.ContainsFunc(word, isControl):
			quoted[i] = dollarQuoted(word)
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// dollarQuoted writes $'…', in which a line break has an escape.
func dollarQuoted(word string) string {
	var b strings.Builder
	for _, c := range []byte(word) {
		if isControl(rune(c)) || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}
