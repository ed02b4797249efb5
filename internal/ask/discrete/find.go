package discrete

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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
	x := number(typed)
	for _, matches := range []func(state string) bool{
		func(state string) bool { return strings.EqualFold(state, typed) },
		func(state string) bool { return number(state) == x || spanOf(state).holds(x) },
		func(state string) bool { return slices.Contains(meanings(typed), state) },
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
	x := number(strings.TrimSpace(typed))
	if !c.Numeric() || math.IsNaN(x) {
		return ""
	}
	below, above := true, true
	for row := range t.Rows() {
		low, high := c.Range(row)
		// Written so that a row without a value, whose range is NaN, changes nothing.
		below, above = below && !(low <= x), above && !(high >= x)
	}
	switch {
	case below:
		return "below"
	case above:
		return "above"
	}
	return ""
}

// number reads a number, or a time as seconds since 1970. Anything else is NaN.
func number(text string) float64 {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9
		}
	}
	return math.NaN()
}

// span holds the numbers above low and at most high. The zero value holds none.
type span struct{ low, high float64 }

func (s span) holds(x float64) bool { return s.low < x && x <= s.high }

// spanOf reads a state that is a range, named as by rangeNames.
func spanOf(state string) span {
	s := span{math.Inf(-1), math.Inf(1)}
	for part := range strings.SplitSeq(state, " and ") {
		space := strings.LastIndexByte(part, ' ') + 1
		switch bound := number(part[space:]); part[:space] {
		case "above ", "after ":
			s.low = bound
		case "at most ", "up to ":
			s.high = bound
		default:
			return span{}
		}
	}
	return s
}

// vocabulary holds columns with every standard state, so that the log reader
// itself says what a word means.
var vocabulary = sync.OnceValue(func() []*logs.Column {
	t, err := logs.Read(strings.NewReader(`{"components":{"c":"ok"},"invariants":{"i":"held"}}
{"components":{"c":"failed"},"invariants":{"i":"violated"}}
{"components":{"c":"skipped"},"invariants":{"i":"held"}}`), "vocabulary", logs.Options{})
	if err != nil {
		panic(err)
	}
	return t.Columns()
})

// meanings lists the standard states of components and invariants that a word
// stands for.
func meanings(word string) (states []string) {
	for _, c := range vocabulary() {
		if i := c.Find(word); i != logs.NotLogged {
			states = append(states, c.States()[i])
		}
	}
	return states
}

// In codes a column by a network's states for it, which for a numeric factor are
// ranges. A value that none of them stands for is logs.NotLogged.
func In(t *logs.Table, c *logs.Column, states []string) Coding {
	var spans []span
	into := []int32{int32(slices.Index(states, notLogged))}
	if c.Numeric() {
		for _, state := range states {
			spans = append(spans, spanOf(state))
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
		codes[row] = int32(slices.IndexFunc(spans, func(s span) bool { return s.holds(low) }))
	}
	return Coding{codes, len(states)}
}
