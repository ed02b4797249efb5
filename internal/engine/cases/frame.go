// Package cases is the engine's first stage. It reduces a log to a Frame: its distinct
// rows in a canonical order, with counts, over variables of at most 256 states.
//
// Components that the log cannot tell apart become one variable, and so do
// components of which exactly one runs in every case.
package cases

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// NotLogged labels the state of a variable that a case left null.
const NotLogged = "not logged"

// Frame is a log's distinct rows. It is safe for concurrent use.
type Frame struct {
	Vars []Variable
	Data *coded.Data
	// Rows lists the rows: 0, 1, 2 and so on.
	Rows []int32
	// Count holds each row's cases, of which copies count once, and Cases their total.
	// Listed holds them as the log lists them.
	Count, Listed []float64
	Cases         float64
	// Input holds what each row was run on, numbered from 0 to Inputs−1: its input, or
	// else its case id. It is nil unless those are reused. The rows that name none have
	// the number NoInput, and their cases are independent.
	Input   []int32
	Inputs  int
	NoInput int32
	// RowOf gives the row that holds each row of the table.
	RowOf []int32
	// Pooled names the columns whose rarest states were pooled into one.
	Pooled []string

	table   *logs.Table
	repeats repeats
	rarest  func() []*logs.Column
	index   map[string]int
	// totals holds the cases in each state of each variable.
	totals  [][]float64
	coarse  []Grouping
	crossed []func() *Cross
}

// Find returns the variable that holds a column of the log.
func (f *Frame) Find(column string) (v int, ok bool) {
	v, ok = f.index[column]
	return v, ok
}

// Code returns a variable's state in a row.
func (f *Frame) Code(v int, row int32) int { return int(f.Data.Vars[v].Codes[row]) }

// Seen returns the states of a variable that occur in the log.
func (f *Frame) Seen(v int) coded.States { return coded.Span(0, f.Data.Vars[v].States) }

// Logged is Seen without "not logged".
func (f *Frame) Logged(v int) coded.States { return f.Seen(v).Minus(f.Vars[v].Unlogged) }

// Total returns the cases in which a variable is in one of some states.
func (f *Frame) Total(v int, states coded.States) float64 {
	total := 0.0
	for state := range states.All() {
		if state < len(f.totals[v]) {
			total += f.totals[v][state]
		}
	}
	return total
}

// Mean returns the mean of a value for each state, over the cases in some of a variable's states.
func (f *Frame) Mean(v int, states coded.States, values []float64) float64 {
	sum := 0.0
	for state := range states.All() {
		sum += f.totals[v][state] * values[state]
	}
	return sum / f.Total(v, states)
}

// Split returns each row's cases where a literal holds, and where it does not.
func (f *Frame) Split(l coded.Literal) (in, out []float64) {
	in = make([]float64, len(f.Rows))
	out = slices.Clone(f.Count)
	for _, row := range f.Where(l.Var, l.States) {
		in[row], out[row] = out[row], 0
	}
	return in, out
}

// Where returns the rows in which a variable is in one of some states.
func (f *Frame) Where(v int, states coded.States) []int32 {
	return f.Data.Meeting(f.Rows, coded.Condition{{Var: v, States: states}})
}

// Tally counts the cases of some rows by every state of every variable, into t.
func (f *Frame) Tally(t *coded.Tally, rows []int32) {
	t.Fill(rows, func(t *coded.Tally, rows []int32) {
		for _, row := range rows {
			t.Add(row, coded.Sums{Cases: f.Count[row]})
		}
	})
}

// Components returns the components that some conditions name, in the order of
// the conditions.
func (f *Frame) Components(conditions ...coded.Condition) []int {
	var vars []int
	for _, c := range conditions {
		for _, l := range c {
			if !f.Vars[l.Var].Factor && !slices.Contains(vars, l.Var) {
				vars = append(vars, l.Var)
			}
		}
	}
	return vars
}

// Columns returns the columns behind some variables, sorted. It is never nil.
func (f *Frame) Columns(vars []int) []string {
	columns := []string{}
	for _, v := range vars {
		for _, m := range f.Vars[v].Members {
			columns = append(columns, m.Column)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Names returns the names of all members of some variables.
func (f *Frame) Names(vars []int) []string {
	var names []string
	for _, v := range vars {
		for _, m := range f.Vars[v].Members {
			names = append(names, m.Name)
		}
	}
	return names
}
