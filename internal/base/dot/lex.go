package dot

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	bare                // a name, number or keyword
	quoted              // "text" or <html>
	arrow
	mark // one of {}[]=;,:+
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) isName() bool { return t.kind == bare || t.kind == quoted }

func (t token) String() string {
	if t.kind == endOfFile {
		return "the end of the file"
	}
	return fmt.Sprintf("%.60q", t.text)
}

// arrows holds every edge of DOT and dagitty, longest first.
var arrows = []string{"<->", "<-@", "@->", "@-@", "@--", "--@", "->", "<-", "--"}

// lexer splits DOT and dagitty text. After its first error it gives only
// endOfFile, so that callers need look for the error only once, at the end.
type lexer struct {
	file, rest string
	line       int
	err        error
}

func (l *lexer) fail(line int, err error) {
	if l.err == nil {
		l.err = fmt.Errorf("%s:%d: %w", l.file, line, err)
	}
	l.rest = ""
}

func (l *lexer) take(n int) string {
	text := l.rest[:n]
	l.rest = l.rest[n:]
	l.line += strings.Count(text, "\n")
	return text
}

func (l *lexer) scan() token {
	l.skipBlanks()
	line := l.line
	if l.rest == "" {
		return token{line: line}
	}
	for _, a := range arrows {
		if strings.HasPrefix(l.rest, a) {
			return token{arrow, l.take(len(a)), line}
		}
	}
	switch c := l.rest[0]; {
	case c == '"':
		return token{quoted, l.quoted(), line}
	case c == '<':
		return token{quoted, l.html(), line}
	case strings.IndexByte("{}[]=;,:+", c) >= 0:
		return token{mark, l.take(1), line}
	}
	if n := bareLength(l.rest); n > 0 {
		return token{bare, l.take(n), line}
	}
	r, _ := utf8.DecodeRuneInString(l.rest)
	l.fail(line, fmt.Errorf(`unexpected %q; write arrows as -> and put names with such characters in plain "quotes"`, r))
	return token{line: line}
}

func (l *lexer) skipBlanks() {
	for {
		l.take(len(l.rest) - len(strings.TrimLeftFunc(l.rest, unicode.IsSpace)))
		switch {
		case strings.HasPrefix(l.rest, "//"), strings.HasPrefix(l.rest, "#"):
			end := strings.IndexAny(l.rest, "\r\n")
			if end < 0 {
				end = len(l.rest)
			}
			l.take(end)
		case strings.HasPrefix(l.rest, "/*"):
			end := strings.Index(l.rest[2:], "*/")
			if end < 0 {
				l.fail(l.line, fmt.Errorf("this comment never ends; close it with */"))
				return
			}
			l.take(end + 4)
		default:
			return
		}
	}
}

// bareLength measures the unquoted name that s starts with. A hyphen counts
// only before another character of a name, as in face-detect or -0.5.
func bareLength(s string) int {
	inName := func(r rune) bool {
		return r == '_' || r == '.' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}
	for i, r := range s {
		if r == '-' {
			r, _ = utf8.DecodeRuneInString(s[i+1:])
		}
		if !inName(r) {
			return i
		}
	}
	return len(s)
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, "\\\r\n", "", "\\\n", "")

func (l *lexer) quoted() string {
	for i := 1; i < len(l.rest); i++ {
		switch l.rest[i] {
		case '\\':
			i++
		case '"':
			return unescape.Replace(l.take(i + 1)[1:i])
		}
	}
	l.fail(l.line, fmt.Errorf(`this quoted text never ends; close it with "`))
	return ""
}

func (l *lexer) html() string {
	depth := 0
	for i := range len(l.rest) {
		switch l.rest[i] {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return l.take(i + 1)[1:i]
			}
		}
	}
	l.fail(l.line, fmt.Errorf("this < is never closed; an arrow to the left is written <-"))
	return ""
}
