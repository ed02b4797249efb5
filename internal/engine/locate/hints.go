package locate

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// How strongly a failure points to a unit beyond running it. Both were chosen on
// the logs of docs/accuracy.md.
const (
	// stackBoost is the added weight of the innermost unit of a stack.
	stackBoost = 5
	// nameBoost is the weight of a unit whose every word is in the test's name.
	nameBoost = 10
)

// A hint is the logarithm of a unit's weight as the cause of one failure:
//
//	(1 + stackBoost/depth) · nameBoost^share
//
// where depth is the unit's place in the stack, and share is the fraction of its
// words that the test's name has.
type hint struct {
	failure int
	weight  float64
}

// A frame is a unit of a stack, with the sorted lines at which it stands there.
type frame struct {
	unit  string
	lines []int
}

// framesOf lists a stack's distinct units, innermost first.
func framesOf(stack []string) []frame {
	var frames []frame
	index := map[string]int{}
	for _, text := range stack {
		unit, lines := text, []int(nil)
		if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
			if line, err := strconv.ParseUint(text[colon+1:], 10, 31); err == nil {
				unit, lines = text[:colon], []int{int(line)}
			}
		}
		if _, known := index[unit]; !known {
			index[unit] = len(frames)
			frames = append(frames, frame{unit: unit})
		}
		f := &frames[index[unit]]
		f.lines = slices.Compact(slices.Sorted(slices.Values(append(f.lines, lines...))))
	}
	return frames
}

func (s *spectrum) findHints() {
	names := make([][]string, len(s.failures))
	depths := make([]map[string]int, len(s.failures))
	for i, f := range s.failures {
		names[i] = wordsOf(f.name)
		depths[i] = map[string]int{}
		for place, frame := range f.stack {
			depths[i][frame.unit] = place + 1
		}
	}
	for i := range s.units {
		u := &s.units[i]
		words := wordsOf(u.name)
		ran := setOf(nil, len(s.failures))
		for _, b := range u.blocks {
			ran = ran.union(b.failures)
		}
		for f := range ran.all() {
			weight := share(words, names[f]) * math.Log(nameBoost)
			if depth := depths[f][u.name]; depth > 0 {
				weight += math.Log1p(stackBoost / float64(depth))
			}
			if weight > 0 {
				u.hints = append(u.hints, hint{f, weight})
			}
		}
	}
}

// share is the fraction of some words that are among others.
func share(words, among []string) float64 {
	found := 0
	for _, word := range words {
		if slices.Contains(among, word) {
			found++
		}
	}
	return float64(found) / float64(max(1, len(words)))
}

// wordStart matches where a word in camelCase begins, also after an acronym, as in "XYSeries".
var wordStart = regexp.MustCompile(`\p{Lu}\p{Ll}`)

// word matches a number, a word, or an acronym.
var word = regexp.MustCompile(`\pN+|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)

var goSubtest = regexp.MustCompile(`(^|\.)Test[^./:#]*/.*`)

// wordsOf gives the distinct words of the last two parts of a name, such as its
// class and its method, without its arguments and without "test". Of a Go subtest,
// every part from the test function on counts.
func wordsOf(name string) []string {
	if cut := strings.IndexAny(name, "(["); cut >= 0 {
		name = name[:cut]
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".:#/$", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "py" || part == "go" })
	parts = parts[max(0, len(parts)-2):]
	if subtest := goSubtest.FindString(name); subtest != "" {
		parts = []string{subtest}
	}
	var words []string
	for _, part := range parts {
		part = wordStart.ReplaceAllString(part, " $0")
		for _, w := range word.FindAllString(part, -1) {
			if w = strings.ToLower(w); w != "test" && w != "tests" && !slices.Contains(words, w) {
				words = append(words, w)
			}
		}
	}
	return words
}
