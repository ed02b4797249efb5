package bayesnet

import (
	"fmt"
	"strings"
)

// A bifList is a list of states in its two readings. BIF's grammar separates words by
// commas or spaces. bnlearn writes R's levels as they are, with ", " between them, so
// there a state may hold spaces, brackets or bars.
type bifList struct {
	words, levels []string
}

// of returns the reading that has n states, or else the words.
func (list bifList) of(n int) []string {
	if len(list.words) != n && len(list.levels) == n {
		return list.levels
	}
	return list.words
}

// list reads the states between two marks, of which the first is the current token.
func (l *bifLexer) list(open, close byte) (list bifList) {
	if l.mark != open {
		l.expected(string(open))
		return list
	}
	line := l.line
	var text strings.Builder // without comments
	for l.err == nil {
		switch {
		case l.rest == "":
			l.failAt(line, fmt.Errorf("this %c is never closed by %c", open, close))
		case l.rest[0] == close:
			l.cut(1)
			l.advance()
			for level := range strings.SplitSeq(text.String(), ", ") {
				list.levels = append(list.levels, strings.TrimSpace(level))
			}
			return list
		case l.skipComment():
			text.WriteByte(' ')
		case l.rest[0] == '"':
			word := l.enclosed(`"`, `"`)
			list.words = append(list.words, word)
			text.WriteString(word)
		default:
			if n := lengthUntil(l.rest, func(r rune) bool { return !isBIFSpace(r) }); n > 0 {
				text.WriteString(l.cut(n))
				continue
			}
			word := l.cut(l.wordLength(string(close)))
			list.words = append(list.words, word)
			text.WriteString(word)
		}
	}
	return list
}
