package bayesnet

import (
	"fmt"
	"strings"
	"unicode"
)

const bifMarks = "{}()[];"

// bifLexer splits BIF into marks and words. Commas and bars count as spaces.
// After its first error it is at the end of the file.
type bifLexer struct {
	file, rest string
	restLine   int
	err        error
	// The current token is a mark, or else a word, or else the end.
	mark   byte
	word   string
	isWord bool
	line   int
	// inProperty is set within free text, where // is more likely part of an address.
	inProperty bool
}

func (l *bifLexer) failAt(line int, err error) {
	if l.err == nil {
		l.err = fmt.Errorf("%s:%d: %w", l.file, line, err)
	}
	l.rest, l.mark, l.isWord = "", 0, false
}

// expected fails at the current token.
func (l *bifLexer) expected(what string) {
	found := "the end of the file"
	if l.isWord || l.mark != 0 {
		found = fmt.Sprintf("%.60q", l.word)
	}
	l.failAt(l.line, fmt.Errorf("expected %s but found %s", what, found))
}

func isBIFSpace(r rune) bool { return r == ',' || r == '|' || unicode.IsSpace(r) }

func (l *bifLexer) cut(n int) string {
	text := l.rest[:n]
	l.rest, l.restLine = l.rest[n:], l.restLine+strings.Count(text, "\n")
	return text
}

// enclosed cuts from open to close, and returns what is between them.
func (l *bifLexer) enclosed(open, close string) string {
	inside, _, ok := strings.Cut(l.rest[len(open):], close)
	if !ok {
		l.failAt(l.restLine, fmt.Errorf("this %s is never closed by %s", open, close))
		return ""
	}
	l.cut(len(open) + len(inside) + len(close))
	return inside
}

func (l *bifLexer) advance() {
	for l.mark, l.isWord = 0, false; l.mark == 0 && !l.isWord; {
		l.cut(len(l.rest) - len(strings.TrimLeftFunc(l.rest, isBIFSpace)))
		l.line = l.restLine
		switch {
		case l.rest == "":
			return
		case l.skipComment():
		case l.rest[0] == '"':
			l.word = l.enclosed(`"`, `"`)
			l.isWord = l.err == nil
		case strings.IndexByte(bifMarks, l.rest[0]) >= 0:
			l.word = l.cut(1)
			l.mark = l.word[0]
		default:
			l.word, l.isWord = l.cut(l.wordLength(bifMarks)), true
		}
	}
}

// skipComment cuts a comment, if one is next.
func (l *bifLexer) skipComment() bool {
	switch {
	case strings.HasPrefix(l.rest, "//"):
		l.cut(lengthUntil(l.rest, func(r rune) bool { return r == '\n' || r == '\r' }))
	case strings.HasPrefix(l.rest, "/*"):
		l.enclosed("/*", "*/")
	default:
		return false
	}
	return true
}

// wordLength measures the next word, which ends at a space, a quote, a comment or one of marks.
func (l *bifLexer) wordLength(marks string) int {
	for i, r := range l.rest {
		comment := strings.HasPrefix(l.rest[i:], "//") || strings.HasPrefix(l.rest[i:], "/*")
		if isBIFSpace(r) || r == '"' || strings.ContainsRune(marks, r) || comment && !l.inProperty {
			return i
		}
	}
	return len(l.rest)
}

func lengthUntil(s string, stop func(rune) bool) int {
	if n := strings.IndexFunc(s, stop); n >= 0 {
		return n
	}
	return len(s)
}

func (l *bifLexer) accept(mark byte) bool {
	found := l.mark == mark
	if found {
		l.advance()
	}
	return found
}

func (l *bifLexer) expect(mark byte) {
	if !l.accept(mark) {
		l.expected(string(mark))
	}
}

func (l *bifLexer) keyword(word string) bool {
	found := l.isWord && strings.EqualFold(l.word, word)
	if found {
		l.advance()
	}
	return found
}

func (l *bifLexer) next(what string) string {
	if !l.isWord {
		l.expected(what)
	}
	word := l.word
	l.advance()
	return word
}

// words reads words up to and including a mark.
func (l *bifLexer) words(end byte) (words []string) {
	for l.isWord {
		words = append(words, l.next(""))
	}
	l.expect(end)
	return words
}

// inBlock reports whether there is more before the closing brace, which it reads.
func (l *bifLexer) inBlock() bool {
	for l.accept(';') {
	}
	return l.err == nil && !l.accept('}')
}
