package discrete

import (
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/logs"
)

// Find returns the one of states that a user means by typed: the same text, the
// same in another letter case, the same number, the range that holds a number or
// time, or another of the log's words for it, as off is for skipped.
func Find(states []string, typed string) (string, bool) {
	if slices.Contains(states, typed) {
		return typed, true
	}
	typed = strings.TrimSpace(typed)
	x := ranges.Value(typed)
	for _, matches := range []func(state string) bool{
		func(state string) bool { return strings.EqualFold(state, typed) },
		func(state string) bool { return ranges.Value(state) == x || rangeHolds(state, x) },
		func(state string) bool { return slices.Contains(vocabulary.Meanings(typed), state) },
	} {
		// A value that fits two states, as "ab" fits "Ab" and "AB", finds neither.
		if i := slices.IndexFunc(states, matches); i >= 0 {
			return states[i], !slices.ContainsFunc(states[i+1:], matches)
		}
	}
	return "", false
}

// Beyond returns "below" or "above" if typed is a number or time outside all the
// values of a numeric factor, and otherwise "".
func Beyond(t *logs.Table, c *logs.Column, typed string) string {
	x := ranges.Value(strings.TrimSpace(typed))
	if !c.Numeric() || math.IsNaN(x) {
		return ""
	}
	below, above := true, true
	for row := range t.Rows() {
		low, high := c.Range(row)
		// Written so that a row without a value, whose range is NaN, changes nothing.
		below = below && !(low <= x)
		above = above && !(high >= x)
	}
	switch {
	case below:
		return "below"
	case above:
		return "above"
	}
	return ""
}

// rangeHolds reports whether a state is the name of a range that holds x.
func rangeHolds(state string, x float64) bool {
	r, isRange := ranges.Parse(state)
	return isRange && r.Holds(x)
}

// In codes a column by a network's states for it, which for a numeric factor are
// ranges. A value that none of them stands for is logs.NotLogged.
func In(t *logs.Table, c *logs.Column, states []string) Coding {
	// into maps a code of the column, plus 1, to an index of states.
	into := []int32{int32(slices.Index(states, notLogged))}
	// The public network gives only its states' names, so the ranges are read from those.
	parsed := make([]*ranges.Range, len(states))
	if c.Numeric() {
		for i, state := range states {
			if r, isRange := ranges.Parse(state); isRange {
				parsed[i] = &r
			}
		}
	} else {
		for _, state := range c.States() {
			into = append(into, int32(slices.Index(states, state)))
		}
	}
	codes := Of(t, c).Codes
	for row, code := range codes {
		if code == logs.NotLogged || !c.Numeric() {
			codes[row] = into[code+1]
			continue
		}
		low, _ := c.Range(row)
		codes[row] = int32(slices.IndexFunc(parsed, func(r *ranges.Range) bool { return r != nil && r.Holds(low) }))
	}
	return Coding{codes, len(states)}
}
