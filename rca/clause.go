package rca

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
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

// labels returns the clause's states, or else its range in words.
func (c Clause) labels(t *logs.Table, m cases.Member) []string {
	if c.States != nil {
		return c.States
	}
	return []string{cmp.Or(cases.OnlyNumber(ranges.Range{Above: c.Above, AtMost: c.AtMost}, m.Column, t), c.String())}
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
