package logs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// labels returns the state of each code, given those of the single values.
func (v *variable) labels(labelOf map[entryKey]string) []string {
	labels := make([]string, len(v.entries))
	for code := range v.entries {
		labels[code] = v.join(v.memberLabels(uint32(code), labelOf))
	}
	return labels
}

func (v *variable) memberLabels(code uint32, labelOf map[entryKey]string) []string {
	var parts []string
	for _, member := range v.members(code) {
		if label := labelOf[v.entries[member].entryKey]; label != "" {
			parts = append(parts, label)
		}
	}
	return parts
}

// join returns the state of a case whose executions had the given states.
func (v *variable) join(states []string) string {
	if v.role == Component && slices.Contains(states, Failed) {
		return Failed
	}
	if v.role == Invariant && slices.Contains(states, Violated) {
		return Violated
	}
	slices.Sort(states)
	return strings.Join(slices.Compact(states), "+")
}

// marks are what people put in a cell to tick it.
var marks = []string{"x", "y", "*", "+", "•", "✓", "✔", "✔️", "✅", "×"}

func componentLabels(entries []entry) map[entryKey]string {
	stateOf := spellings(entries)
	stateOf.UseComponentStates()
	distinct := map[string]bool{}
	for _, state := range stateOf {
		distinct[state] = true
	}
	labelOf := map[entryKey]string{{kind: absent}: Skipped}
	ticked := hasKind(entries, blank) && len(distinct) == 1 && !distinct[Skipped]
	if ticked {
		labelOf[entryKey{kind: blank}] = Skipped
	}
	for _, e := range entries {
		if e.kind != word {
			continue
		}
		labelOf[e.entryKey] = stateOf[vocabulary.Fold(e.text)]
		if ticked && slices.Contains(marks, vocabulary.Fold(e.text)) {
			labelOf[e.entryKey] = OK
		}
	}
	return labelOf
}

func (b *Builder) fillFactor(c *Column, v *variable, entries []entry) error {
	words := spellings(entries)
	numbers, moments := hasKind(entries, number), hasKind(entries, moment)
	if moments && (numbers || len(words) > 0) {
		e := entries[slices.IndexFunc(entries, func(e entry) bool { return e.kind == number || e.kind == word })]
		return e.at.wrap(errors.New("the time is not a date here, but is one elsewhere; use one kind of time, or --ignore time"))
	}
	if len(words) > 0 && areInfinities(words) && v.isMeasured(c.rows) {
		b.Warn("infinite-factor", fmt.Sprintf("the factor %s holds infinities among its measurements; those are read as not logged, "+
			"so write a large number if they matter", quote(v.name)))
		words = nil
	}
	ticked := hasKind(entries, blank) && (len(words) == 1 && !numbers || len(words) == 0 && numbers && v.allOnes(c.rows))
	if len(words) == 0 && (numbers || moments) && !ticked {
		c.numeric, c.clock, c.low, c.high, c.codes = true, moments, v.low, v.high, packed{}
		return nil
	}
	labelOf := map[entryKey]string{}
	for _, e := range entries {
		labelOf[e.entryKey] = words[vocabulary.Fold(e.text)]
	}
	if ticked {
		labelOf[entryKey{kind: blank}] = Skipped
	}
	if c.labels = v.labels(labelOf); numbers {
		return b.spellNumbers(c, v, labelOf)
	}
	return nil
}

// areInfinities reports whether all words are infinities, as R, pandas, Java or C write them.
func areInfinities(words vocabulary.Spellings) bool {
	for word := range words {
		if !slices.Contains([]string{"inf", "infinity", "∞", "1.#inf"}, strings.TrimLeft(word, "+-")) {
			return false
		}
	}
	return true
}

// isMeasured reports whether a factor has too many numbers for the levels of a setting,
// among which infinity would be one more, as in a timeout of 1, 10 or inf.
func (v *variable) isMeasured(rows int) bool {
	distinct := map[float64]bool{}
	for row := 0; row < rows && len(distinct) <= manyVariants; row++ {
		if x := v.low.get(row); !math.IsNaN(x) {
			distinct[x] = true
		}
	}
	return len(distinct) > manyVariants
}

func (v *variable) allOnes(rows int) bool {
	for row := range rows {
		if x := v.low.get(row); x != 1 && !math.IsNaN(x) {
			return false
		}
	}
	return !v.timed
}

// manyNumbers is the most numbers that silently become words for want of being
// alone in their factor.
const manyNumbers = 2

// spellNumbers gives a state to each number of a factor that also holds words.
func (b *Builder) spellNumbers(c *Column, v *variable, labelOf map[entryKey]string) error {
	var spelled dictionary
	for row := range c.rows {
		if low, high := span(&v.low, &v.high, row); !math.IsNaN(low) {
			label := v.join(append(v.memberLabels(c.codes.get(row), labelOf), rangeLabels(low, high)...))
			c.codes.set(row, uint32(len(c.labels))+spelled.intern([]byte(label)))
		}
		if len(spelled.names) > b.limits.states {
			return v.at.wrap(fmt.Errorf("%w, or write its words, such as %s, as null", b.tooManyStates(v), quote(slices.Max(c.labels))))
		}
	}
	words := slices.DeleteFunc(slices.Clone(c.labels), func(label string) bool {
		_, version := vocabulary.ParseNumber(label)
		return version || label == ""
	})
	if len(spelled.names) > manyNumbers && len(words) > 0 {
		b.Warn("mixed-factor", fmt.Sprintf("the factor %s holds words, such as %s, so its numbers are read as names and get no thresholds; write a missing number as null, or as an empty cell",
			quote(v.name), quote(slices.Max(words))))
	}
	c.labels = append(c.labels, spelled.names...)
	return nil
}
