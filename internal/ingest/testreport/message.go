package testreport

import (
	"regexp"
	"strings"
)

// colourCode matches a terminal's colour code, whose escape character XML cannot hold.
// Writers leave it in all the same, drop it, or spell it: pytest as #x1B, Surefire as
// &#27; or &amp#27;, and others as U+241B or U+FFFD.
var colourCode = regexp.MustCompile(`(?:\x1b|\x{241b}|\x{fffd}|#x1B|&(?:amp)?#27;)\[[0-9;]*[A-Za-z]|\[[0-9][0-9;]*m\b`)

// Plain returns a text without its colour codes.
func Plain(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	return colourCode.ReplaceAllString(text, "")
}

// longestMessage is about three lines of a terminal, in characters.
const longestMessage = 240

// frame matches the start of a line of a stack trace in Java or JavaScript.
var frame = regexp.MustCompile(`\n\s+at `)

// Message puts the start of a plain text on one line, up to any stack trace.
func Message(text string) string {
	if at := frame.FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if line = append(append(line, ' '), []rune(word)...); len(line) > longestMessage {
			return string(line[1:longestMessage]) + "…"
		}
	}
	return strings.TrimSpace(string(line))
}

var (
	// goLogged starts a line from t.Error or t.Log, or from the compiler.
	goLogged = regexp.MustCompile(`(?m)^[ \t]*\S+\.go:\d+:`)
	goPanic  = regexp.MustCompile(`(?m)^(?:panic|fatal error): .*`)
	// goFraming matches the lines in which `go test` itself says what runs and ends.
	goFraming = regexp.MustCompile(`(?m)^[ \t]*(?:=== |--- |FAIL$|PASS$).*`)
)

// GoMessage finds, in the plain output of a Go test, why it failed: a panic, or else the
// last thing that it logged, since the output does not tell t.Error from t.Log.
func GoMessage(output string) string {
	if line := goPanic.FindString(output); line != "" {
		return Message(line)
	}
	if logged := goLogged.FindAllStringIndex(output, -1); logged != nil {
		output = output[logged[len(logged)-1][0]:]
	}
	return Message(goFraming.ReplaceAllString(output, ""))
}
