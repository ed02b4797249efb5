// Package cases reduces a log to what the analysis works on: its distinct rows
// in a canonical order, with counts, over variables of at most 256 states.
//
// Components that the log cannot tell apart become one variable, and so do
// components of which exactly one runs in every case.
package cases

import (
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// NotLogged labels the state of a variable that a case left null.
const NotLogged = "not logged"

// Frame is a log's distinct rows.
type Frame struct {
	Vars []Variable
	Data *coded.Data
	// Rows lists the rows: 0, 1, 2 and so on.
	Rows []int32
	// Count holds each row's cases, and Cases their total.
	Count []float64
	Cases float64
	// Input holds each row's source input, numbered from 0 to Inputs−1. It is
	// nil unless cases reuse inputs.
	Input  []int32
	Inputs int
	// RowOf gives the row that holds each row of the table.
	RowOf []int32
	// Pooled names the columns whose rarest states were pooled into one.
	Pooled []string

	table *logs.Table
	index map[string]int
	// totals holds the cases in each state of each variable.
	totals [][]float64
	coarse []Grouping
}

// Variable is a factor, a component, or several components that act as one.
type Variable struct {
	Factor bool
	// InputsOf is set for a factor that is no column, but stands for the inputs. It
	// names the component by whose states it sorts them.
	InputsOf string
	// Exclusive marks an option of a choice that is kept apart from the others,
	// because it may inherit failures.
	Exclusive bool
	// Members holds the log's columns that the variable stands for. A factor has
	// one.
	Members []Member
	// Owner is nil unless the members are the options of one choice. It then
	// gives the option that ran in each state.
	Owner []int
	// Cuts is set for a numeric factor: its state i is the range
	// (Cuts[i−1], Cuts[i]], open at both ends of the list.
	Cuts []float64
	// Clock marks numbers that are seconds since 1970.
	Clock bool

	// The kinds of a component's states. Single holds those that it can be held
	// in: neither failed, nor not logged, nor a set of several.
	Skipped, Failed, Running, Single, Unlogged coded.States
	// Mended gives the state that each becomes when own failures stop.
	Mended []int
	// Parts gives, for a state that is a set such as "v1+v2", its single states.
	Parts map[int][]int
}

// Member is one column of the log within a variable.
type Member struct {
	// Name is the member's name in conditions, and Column the log's column. They
	// differ only for the two ends of a numeric factor's range.
	Name, Column string
	// States labels the variable's states. It can go on past those that occur,
	// with states that only a repair brings about.
	States []string
	// Option numbers the options of a choice. Members that the log cannot tell
	// apart share it.
	Option int
}

// Name returns the first member's name.
func (v *Variable) Name() string { return v.Members[0].Name }

// Time reports whether the variable is the log's time.
func (v *Variable) Time() bool { return v.Factor && v.Members[0].Column == "time" }

// Options returns the number of members that can be blamed apart.
func (v *Variable) Options() int { return v.Members[len(v.Members)-1].Option + 1 }

// Switch reports whether the variable is a plain on/off component.
func (v *Variable) Switch() bool {
	return !v.Factor && v.Owner == nil && v.Skipped.Len() == 1 && v.Running.Len() == 1 &&
		v.Members[0].States[First(v.Running)] == logs.OK
}

// First returns the lowest state of a set, or −1.
func First(states coded.States) int {
	for state := range states.All() {
		return state
	}
	return -1
}

// Find returns the variable that holds a column of the log.
func (f *Frame) Find(column string) (v int, ok bool) {
	v, ok = f.index[column]
	return v, ok
}

// Code returns a variable's state in a row.
func (f *Frame) Code(v int, row int32) int { return int(f.Data.Vars[v].Codes[row]) }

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

// Tally counts some rows by every state of every variable, into t. The sums are
// Cases: cases.
func (f *Frame) Tally(t *coded.Tally, rows []int32) {
	t.Fill(rows, func(t *coded.Tally, rows []int32) {
		for _, row := range rows {
			t.Add(row, coded.Sums{Cases: f.Count[row]})
		}
	})
}

// classify sorts a component's states into kinds, given the cases in each, and
// adds the states that only a repair brings about.
func (v *Variable) classify(totals []float64) {
	label := func(state int) string {
		if v.Owner == nil {
			return v.Members[0].States[state]
		}
		return v.Members[slices.IndexFunc(v.Members, func(m Member) bool { return m.Option == v.Owner[state] })].States[state]
	}
	for state := range totals {
		switch label(state) {
		case NotLogged:
			v.Unlogged.Add(state)
		case logs.Failed:
			v.Failed.Add(state)
		case logs.Skipped:
			v.Skipped.Add(state)
		default:
			v.Running.Add(state)
		}
	}
	if v.Factor {
		return
	}
	v.Single = v.Running.Or(v.Skipped)
	if v.Owner == nil {
		v.splitSets()
		if v.Failed.Len() > 0 && v.Running.Len() == 0 {
			v.addState(logs.OK)
		}
	}
	v.Mended = make([]int, len(v.Members[0].States))
	for state := range v.Mended {
		v.Mended[state] = state
		if v.Failed.Has(state) {
			v.Mended[state] = v.working(state, totals)
		}
	}
}

// working returns the most used running state of the component that failed.
func (v *Variable) working(failed int, totals []float64) int {
	best := First(v.Running)
	weight := func(state int) float64 {
		if state >= len(totals) || v.Owner != nil && v.Owner[state] != v.Owner[failed] {
			return 0
		}
		return totals[state]
	}
	for state := range v.Running.All() {
		if weight(state) > weight(best) {
			best = state
		}
	}
	return best
}

// splitSets finds the states that are sets. A variant that merely has a plus in
// its name shares no part with another state.
func (v *Variable) splitSets() {
	labels := slices.Clone(v.Members[0].States)
	if !slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, "+") }) {
		return
	}
	uses := map[string]int{}
	for _, label := range labels {
		for part := range strings.SplitSeq(label, "+") {
			uses[part]++
		}
	}
	v.Parts = map[int][]int{}
	for state, label := range labels {
		parts := strings.Split(label, "+")
		if len(parts) < 2 || slices.Contains(parts, "") || !slices.ContainsFunc(parts, func(p string) bool { return uses[p] > 1 }) {
			continue
		}
		v.Single = v.Single.Minus(coded.Only(state))
		for _, part := range parts {
			single := slices.Index(v.Members[0].States, part)
			if single < 0 && len(v.Members[0].States) < coded.MaxStates {
				single = v.addState(part)
			}
			if single >= 0 {
				v.Parts[state] = append(v.Parts[state], single)
			}
		}
	}
}

func (v *Variable) addState(label string) int {
	state := len(v.Members[0].States)
	for i := range v.Members {
		v.Members[i].States = append(slices.Clip(v.Members[i].States), label)
	}
	if v.Single.Add(state); label == logs.Skipped {
		v.Skipped.Add(state)
	} else {
		v.Running.Add(state)
	}
	return state
}
