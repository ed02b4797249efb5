package wording

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Labels shortens each of some distinct names to one line of about width columns, and gives
// no two the same label. Where Shorten would, the labels show the places at which the
// names differ, and failing that a number.
func Labels(names []string, width int) map[string]string {
	labels := make(map[string]string, len(names))
	alike := map[string][]*spelling{}
	for _, name := range names {
		short := Shorten(Line(name), width)
		labels[name] = short
		alike[short] = append(alike[short], &spelling{name: name, runes: []rune(Line(name))})
	}
	for _, group := range alike {
		if len(group) > 1 {
			findForks(group, 0)
			for _, s := range group {
				labels[s.name] = s.label(width)
			}
		}
	}
	uses := map[string]int{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		label := labels[name]
		if uses[label]++; uses[label] > 1 {
			labels[name] += " (" + strconv.Itoa(uses[label]) + ")"
		}
	}
	return labels
}

// A spelling is a name, with the places at which it parts from others in their prefix tree.
type spelling struct {
	name  string
	runes []rune
	forks []int
}

// findForks takes names that agree before some place.
func findForks(group []*spelling, at int) {
	const ended = -1
	branches := map[rune][]*spelling{}
	for _, s := range group {
		next := rune(ended)
		if at < len(s.runes) {
			next = s.runes[at]
		}
		branches[next] = append(branches[next], s)
	}
	for next, branch := range branches {
		if len(branches) > 1 {
			for _, s := range branch {
				s.forks = append(s.forks, at)
			}
		}
		if len(branch) > 1 && next != ended {
			findForks(branch, at+1)
		}
	}
}

// label keeps the word around each fork, and as much of the name's end as then fits.
func (s *spelling) label(width int) string {
	kept := make([]bool, len(s.runes))
	inWord := func(i int) bool {
		return i >= 0 && i < len(s.runes) && (unicode.IsLetter(s.runes[i]) || unicode.IsDigit(s.runes[i]))
	}
	reach := width / 6
	for _, fork := range s.forks {
		from, to := fork, min(fork+1, len(s.runes))
		for from > fork-reach && inWord(from-1) {
			from--
		}
		for to < fork+reach && inWord(to) {
			to++
		}
		for i := from; i < to; i++ {
			kept[i] = true
		}
	}
	label := s.spell(kept)
	for i := len(kept) - 1; i >= 0; i-- {
		kept[i] = true
		longer := s.spell(kept)
		if Width(longer) > width {
			break
		}
		label = longer
	}
	return Clip(label, width)
}

// spell puts an ellipsis for each stretch that is not kept.
func (s *spelling) spell(kept []bool) string {
	var b strings.Builder
	for i, r := range s.runes {
		if kept[i] {
			b.WriteRune(r)
		} else if i == 0 || kept[i-1] {
			b.WriteRune('…')
		}
	}
	return b.String()
}
