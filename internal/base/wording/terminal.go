// Package wording makes users' text safe and tidy on a terminal, and words
// numbers for people.
package wording

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Line returns s as one line of printable text. Control characters, line
// separators, marks that reorder text and invalid bytes become Go escapes, such
// as \x1b. It is idempotent.
func Line(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unprintable) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unprintable(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func unprintable(r rune) bool {
	return unicode.IsControl(r) ||
		r >= 0x600 && (r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Width is the number of terminal columns that s takes.
func Width(s string) int {
	return uniseg.StringWidth(s)
}

// Pad adds spaces after s until it takes width columns.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-Width(s)))
}

// joints stand between the parts of a qualified name.
const joints = "./:#$"

// Wrap breaks s into lines of at most width columns, at spaces where it can, and
// else after the punctuation in a long name. It gives at least one line.
func Wrap(s string, width int) []string {
	var lines []string
	for {
		end := fitting(s, width)
		if end == len(s) {
			return append(lines, s)
		}
		if space := strings.LastIndexByte(s[:end+1], ' '); space > 0 {
			lines, s = append(lines, s[:space]), s[space+1:]
			continue
		}
		if mark := strings.LastIndexAny(s[:end], joints+"(,_"); mark > end/3 {
			end = mark + 1
		}
		lines, s = append(lines, s[:end]), s[end:]
	}
}

// Shorten makes a name fit width columns. It leaves out a function's parameters,
// then the first parts of a qualified name, and failing that the middle.
func Shorten(s string, width int) string {
	if open := strings.IndexByte(s, '('); Width(s) > width && open > 0 && strings.HasSuffix(s[open+1:], ")") && open+2 < len(s) {
		s = s[:open] + "(…)"
	}
	total := Width(s)
	if total <= width {
		return s
	}
	end := s[fitting(s, total-width+2):]
	if joint := strings.IndexAny(end, joints); joint >= 0 && Width(end[joint:]) > width/4 {
		return "…" + end[joint+1:]
	}
	head := s[:fitting(s, width/3)]
	return head + "…" + s[fitting(s, total-(width-Width(head)-2)):]
}

// Clip makes a text fit width columns, by leaving out its end.
func Clip(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	return s[:fitting(s, width-1)] + "…"
}

// fitting is the length of the longest start of s that fits width columns, but
// at least that of its first character.
func fitting(s string, width int) int {
	end, used, state := 0, 0, -1
	for end < len(s) {
		cluster, _, w, next := uniseg.FirstGraphemeClusterInString(s[end:], state)
		if used += w; used > width && end > 0 {
			break
		}
		end, state = end+len(cluster), next
	}
	return end
}
