package wording

import (
	"strings"

	"golang.org/x/text/unicode/bidi"
)

// Isolate puts open and end around each run of words in a right-to-left script, so that it
// cannot draw the figures and punctuation beside it into its own order. Punctuation that
// follows a word ends a run, which keeps a list of such names in order too.
func Isolate(s, open, end string) string {
	if !rightToLeft(s) {
		return s
	}
	words := strings.Split(s, " ")
	running := false
	for i, word := range words {
		if !rightToLeft(word) {
			continue
		}
		core := strings.TrimRight(word, ",;:.")
		if strings.Count(core, ")") > strings.Count(core, "(") {
			core = strings.TrimSuffix(core, ")")
		}
		after := word[len(core):]
		if !running && strings.Count(core, "(") > strings.Count(core, ")") && core[0] == '(' {
			core = "(" + open + core[1:]
		} else if !running {
			core = open + core
		}
		running = after == "" && i+1 < len(words) && rightToLeft(words[i+1]) && words[i+1][0] != '('
		if !running {
			core += end
		}
		words[i] = core + after
	}
	return strings.Join(words, " ")
}

// The marks that isolate plain text: FIRST STRONG ISOLATE and POP DIRECTIONAL ISOLATE.
const (
	OpenIsolate = "\u2068"
	EndIsolate  = "\u2069"
)

func rightToLeft(s string) bool {
	const firstHebrew = 0x590
	return strings.ContainsFunc(s, func(r rune) bool {
		if r < firstHebrew {
			return false
		}
		properties, _ := bidi.LookupRune(r)
		return properties.Class() == bidi.R || properties.Class() == bidi.AL
	})
}
