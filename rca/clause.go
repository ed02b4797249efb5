package rca

import (
	"encoding/json"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
)

// Clause is what a condition asks of one variable: one of States or, when
// States is nil, a number in the range (Above, AtMost]. A nil bound is open.
type Clause struct {
	States        []string
	Above, AtMost *float64

	// clock marks bounds that are seconds since 1970.
	clock bool
}

type jsonRange struct {
	Above  *float64 `json:"above"`
	AtMost *float64 `json:"at_most"`
}

// MarshalJSON writes a list of states or an object with the two bounds.
func (c Clause) MarshalJSON() ([]byte, error) {
	if c.States != nil {
		return json.Marshal(c.States)
	}
	return json.Marshal(jsonRange{c.Above, c.AtMost})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Clause) UnmarshalJSON(data []byte) error {
	*c = Clause{}
	if len(data) > 0 && data[0] == '[' {
		return json.Unmarshal(data, &c.States)
	}
	var r jsonRange
	err := json.Unmarshal(data, &r)
	c.Above = r.Above
	c.AtMost = r.AtMost
	return err
}

// String gives the clause in words: "dark or dim", "above 256".
func (c Clause) String() string {
	if c.States != nil {
		return strings.Join(c.States, " or ")
	}
	return ranges.Range{Above: c.Above, AtMost: c.AtMost, Time: c.clock}.String()
}

// In is String, but gives a range with two bounds as "64" if that is the only value that
// a column has in it, in some logs.
func (c Clause) In(column string, tables ...*logs.Table) string {
	if c.Above == nil || c.AtMost == nil || c.clock {
		return c.String()
	}
	bounds := ranges.Range{Above: c.Above, AtMost: c.AtMost}
	only := math.NaN()
	for _, t := range tables {
		for x := range numbersOf(t, t.Column(column)) {
			if !bounds.Holds(x) || x == only {
				continue
			}
			if !math.IsNaN(only) {
				return c.String()
			}
			only = x
		}
	}
	if math.IsNaN(only) {
		return c.String()
	}
	return strconv.FormatFloat(only, 'f', -1, 64)
}

// numbersOf yields the values of a numeric factor or setting, and NaN for what is no number.
func numbersOf(t *logs.Table, c *logs.Column) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		if c == nil {
			return
		}
		if !c.Numeric() {
			for _, state := range c.States() {
				if !yield(ranges.Value(state)) {
					return
				}
			}
			return
		}
		for row := range t.Rows() {
			if low, high := c.Range(row); !yield(low) || !yield(high) {
				return
			}
		}
	}
}

// labels returns the clause's states, or else its range in words.
func (c Clause) labels(t *logs.Table, m cases.Member) []string {
	if c.States != nil {
		return c.States
	}
	return []string{c.In(m.Column, t)}
}

// String gives the condition in words: "cartoon is ok and width is above 256".
func (c Condition) String() string {
	if len(c.When) == 0 {
		return "always"
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c.When)) {
		parts = append(parts, name+" is "+c.When[name].String())
	}
	return strings.Join(parts, " and ")
}
