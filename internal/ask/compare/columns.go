package compare

import (
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// codes holds a small number for each row of each log.
type codes [2][]int32

func (p pair) filled(code int32) codes {
	var c codes
	for side, log := range p {
		c[side] = slices.Repeat([]int32{code}, log.Table.Rows())
	}
	return c
}

// column is a variable as either log has it.
func (p pair) column(name string) *logs.Column {
	if col := p[after].Table.Column(name); col != nil {
		return col
	}
	return p[before].Table.Column(name)
}

func (p pair) isComponent(name string) bool {
	col := p.column(name)
	return col != nil && col.Role() == logs.Component
}

// recode gives each row of a log the code of its state. A component that a log
// lacks was skipped, and a factor that it lacks was not logged.
func (p pair) recode(side int, name string, code func(state string) int32) []int32 {
	table := p[side].Table
	col := table.Column(name)
	if col == nil {
		state := rca.NotLogged
		if p.isComponent(name) {
			state = logs.Skipped
		}
		return slices.Repeat([]int32{code(state)}, table.Rows())
	}
	// Shifted by one, since logs.NotLogged is −1.
	byState := []int32{code(rca.NotLogged)}
	for _, state := range col.States() {
		byState = append(byState, code(state))
	}
	out := make([]int32, table.Rows())
	col.Codes(out, 0)
	for row, state := range out {
		out[row] = byState[state+1]
	}
	return out
}

// union returns the names in either list, sorted and each once.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// number is a numeric factor's value in a row, or NaN.
func number(col *logs.Column, row int) float64 {
	if col == nil {
		return math.NaN()
	}
	_, high := col.Range(row)
	return high
}

// meets marks the rows of a log in which a variable satisfies a clause.
func (p pair) meets(side int, name string, clause rca.Clause) []int32 {
	if clause.States != nil {
		return p.recode(side, name, func(state string) int32 {
			return bit(slices.ContainsFunc(clause.States, func(s string) bool { return strings.EqualFold(s, state) }))
		})
	}
	col := p[side].Table.Column(name)
	out := make([]int32, p[side].Table.Rows())
	for row := range out {
		x := number(col, row)
		out[row] = bit((clause.Above == nil || x > *clause.Above) && (clause.AtMost == nil || x <= *clause.AtMost))
	}
	return out
}

// assigned codes a variable alike in both logs, by what was chosen for it: a
// component that failed was chosen to run, and a number counts by its range.
func (p pair) assigned(name string) (c codes, states int) {
	if p.column(name).Numeric() {
		return p.ranges(name)
	}
	known := map[string]int32{}
	for side := range p {
		c[side] = p.recode(side, name, func(state string) int32 {
			state = strings.ToLower(state)
			if state == logs.Failed && p.isComponent(name) {
				state = logs.OK
			}
			if _, ok := known[state]; !ok {
				known[state] = int32(len(known))
			}
			return known[state]
		})
	}
	return c, len(known)
}

// ranges cuts a numeric factor's distinct values into equal parts. Code 0 is for
// rows without a value.
func (p pair) ranges(name string) (c codes, states int) {
	const parts = 10
	var values []float64
	for _, log := range p {
		col := log.Table.Column(name)
		for row := range log.Table.Rows() {
			if x := number(col, row); !math.IsNaN(x) {
				values = append(values, x)
			}
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	bins := stats.Bins(slices.Repeat([]float64{1}, len(values)), parts, stats.AtQuantiles)
	c = p.filled(0)
	for side, log := range p {
		col := log.Table.Column(name)
		for row := range c[side] {
			if i, ok := slices.BinarySearch(values, number(col, row)); ok {
				c[side][row] = 1 + bins[i]
			}
		}
	}
	return c, parts + 1
}

// inputs codes the source inputs alike in both logs. Code 0 is for rows without
// one.
func (p pair) inputs() (c codes, states int) {
	names := union(p[before].Table.Inputs(), p[after].Table.Inputs())
	c = p.filled(0)
	for side, log := range p {
		var byInput []int32
		for _, name := range log.Table.Inputs() {
			i, _ := slices.BinarySearch(names, name)
			byInput = append(byInput, int32(1+i))
		}
		for row := range c[side] {
			if input := log.Table.Input(row); input >= 0 {
				c[side][row] = byInput[input]
			}
		}
	}
	return c, len(names) + 1
}
