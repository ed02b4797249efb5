// Package ranges holds a range of a numeric factor's values, and its name.
//
// The names are states in stored BIF files, so their grammar is a released format:
//
//	name  = lower | upper | lower " and " upper
//	lower = "above " number | "after " time
//	upper = "at most " number | "up to " time
//
// A number is decimal, with no exponent. A time is RFC 3339, in whole seconds and UTC.
package ranges

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Range holds the values in (Above, AtMost]. A nil bound is open.
type Range struct {
	Above, AtMost *float64
	// Time says that the values are seconds since 1970.
	Time bool
}

// Holds reports whether x is in the range. NaN and −∞ are in none.
func (r Range) Holds(x float64) bool {
	if r.AtMost != nil && x > *r.AtMost {
		return false
	}
	if r.Above != nil {
		return x > *r.Above
	}
	return x > math.Inf(-1)
}

const (
	above  = "above "
	atMost = "at most "
	after  = "after "
	upTo   = "up to "
	and    = " and "
)

// String returns the range's name: "above 256 and at most 512". It is empty if both
// bounds are open.
func (r Range) String() string {
	var parts []string
	if r.Above != nil {
		parts = append(parts, r.bound(above, after, *r.Above))
	}
	if r.AtMost != nil {
		parts = append(parts, r.bound(atMost, upTo, *r.AtMost))
	}
	return strings.Join(parts, and)
}

func (r Range) bound(forNumber, forTime string, x float64) string {
	if r.Time {
		return forTime + time.Unix(int64(x), 0).UTC().Format(time.RFC3339)
	}
	return forNumber + strconv.FormatFloat(x, 'f', -1, 64)
}

// Parse reads what String writes, with any bound that Value reads and that has no
// space in it. It reports false for a name of any other form.
func Parse(name string) (Range, bool) {
	var r Range
	for part := range strings.SplitSeq(name, and) {
		end := strings.LastIndexByte(part, ' ') + 1
		words := part[:end]
		bound := Value(part[end:])
		switch {
		case math.IsNaN(bound):
			return Range{}, false
		case words == above, words == after:
			r.Above = &bound
		case words == atMost, words == upTo:
			r.AtMost = &bound
		default:
			return Range{}, false
		}
		r.Time = words == after || words == upTo
	}
	return r, true
}

// Value reads a number, or a time as seconds since 1970. Anything else is NaN.
func Value(text string) float64 {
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
