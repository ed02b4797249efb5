// Package vocabulary says what the values of a log mean: which spellings are one
// word, which words are one state, and how numbers and times are written. The
// reader of logs uses it, and so does all that takes a state from a user.
package vocabulary

import (
	"maps"
	"slices"
	"strings"
)

// The standard states of a component and of an invariant. Package logs has the
// same constants for its users.
const (
	Skipped = "skipped"
	OK      = "ok"
	Failed  = "failed"

	Held       = "held"
	Violated   = "violated"
	NotChecked = ""
)

var componentWords = wordTable(map[string]string{
	Skipped: "skipped off false 0 no none disabled",
	OK:      "ok on true 1 yes enabled success",
	Failed:  "failed fail failure error crashed timeout",
})

var verdictWords = wordTable(map[string]string{
	Held:       "pass passed ok success true t 1 held",
	Violated:   "fail failed ko failure false f 0 violated",
	NotChecked: "skipped error",
})

// letters are true and false as PostgreSQL and R write them. In a component they have
// that meaning only if it has no other word, since they may be two variants of many.
var letters = map[string]string{"t": OK, "f": Skipped}

func wordTable(spellings map[string]string) map[string]string {
	table := map[string]string{}
	for meaning, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			table[word] = meaning
		}
	}
	return table
}

// Component returns Skipped, OK or Failed for a folded word that stands for one
// of them, and otherwise "".
func Component(folded string) string { return componentWords[folded] }

// Verdict returns Held or Violated for a folded word that stands for one of them,
// and otherwise "".
func Verdict(folded string) string { return verdictWords[folded] }

// Verdicts returns a new table from each folded word for a verdict to Held,
// Violated or NotChecked.
func Verdicts() map[string]string { return maps.Clone(verdictWords) }

// Meanings lists the standard states that a typed word stands for: that of a
// component, then that of an invariant. "True" means OK and Held.
func Meanings(typed string) []string {
	word := Fold(typed)
	var states []string
	for _, state := range []string{Component(word), letters[word], Verdict(word)} {
		if state != "" {
			states = append(states, state)
		}
	}
	return states
}

// FindSpelling returns the index of the state that differs from typed only in its
// spelling, or -1. This is how the state of a factor is found.
func FindSpelling(states []string, typed string) int {
	word := Fold(typed)
	return slices.IndexFunc(states, func(state string) bool { return Fold(state) == word })
}

// Find is FindSpelling for a component or an invariant, where "off" also finds
// Skipped and "pass" finds Held.
func Find(states []string, typed string) int {
	for _, word := range append([]string{typed}, Meanings(typed)...) {
		if i := FindSpelling(states, word); i >= 0 {
			return i
		}
	}
	return -1
}
