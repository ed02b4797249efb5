package next

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
)

// mostExamples bounds the violated cases that a plan starts from, and the others.
const mostExamples = 1500

// An example is a logged case, as a plan would ask for it again.
type example struct {
	// source is its row in the log.
	source int
	row    []int
}

// sampleRows returns evenly spaced cases of a log, violated and not. They are
// spaced by a hash of their states, so the log's order does not matter.
func sampleRows(t *logs.Table) (sample []int) {
	hashes, violated := make([]uint64, t.Rows()), make([]bool, t.Rows())
	for i, column := range t.Columns() {
		bad := len(column.States())
		if column.Role() == logs.Invariant {
			bad = slices.Index(column.States(), logs.Violated)
		}
		for row := range hashes {
			state := column.State(row)
			hashes[row] += coded.Hash(i, state+1)
			violated[row] = violated[row] || state == bad && bad >= 0
		}
	}
	for _, wanted := range []bool{true, false} {
		var rows []int
		var cases float64
		for row := range hashes {
			if violated[row] == wanted {
				rows, cases = append(rows, row), cases+float64(t.Count(row))
			}
		}
		slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(hashes[a], hashes[b]) })
		step, due := max(1, cases/mostExamples), 0.0
		for _, row := range rows {
			for due += float64(t.Count(row)); due >= step; due -= step {
				sample = append(sample, row)
			}
		}
	}
	return sample
}

// spaceOf returns the states that some rows of a log ask for, with equal chances.
// A component that never varied gets the other position of its switch too.
func spaceOf(t *logs.Table, rows []int, neverVaried func(name string) bool) (s plan.Space) {
	for _, name := range t.Names(logs.Factor, logs.Component) {
		column := t.Column(name)
		v, asked := plan.Variable{Name: name, Factor: column.Role() == logs.Factor}, plan.Asked(column, nil)
		if v.Factor {
			for _, row := range rows {
				if state := column.State(row); state != logs.NotLogged {
					v.States = append(v.States, asked[state])
				}
			}
		} else if v.States = asked; neverVaried(name) {
			if v.States = append(asked, logs.Skipped); slices.Equal(asked, []string{logs.Skipped}) {
				v.States = append(asked, logs.OK)
			}
		}
		slices.Sort(v.States)
		if v.States = slices.DeleteFunc(slices.Compact(v.States), func(s string) bool { return s == "" }); len(v.States) > 0 {
			v.Chances = slices.Repeat([]float64{1 / float64(len(v.States))}, len(v.States))
			s.Variables = append(s.Variables, v)
		}
	}
	return s
}

// examplesOf returns some rows of a log as rows of a space. A state that cannot be
// asked for is drawn, and a row that the constraints then refuse is left out.
func examplesOf(t *logs.Table, rows []int, space plan.Space, rng *rand.Rand) []example {
	examples := make([]example, len(rows))
	for i, row := range rows {
		examples[i] = example{row, space.Draw(rng)}
	}
	for v, variable := range space.Variables {
		column := t.Column(variable.Name)
		if column == nil {
			continue
		}
		asked, index := plan.Asked(column, nil), map[string]int{}
		for i, state := range variable.States {
			index[state] = i
		}
		for _, e := range examples {
			if code := column.State(e.source); code != logs.NotLogged {
				if state, ok := index[asked[code]]; ok {
					e.row[v] = state
				}
			}
		}
	}
	return slices.DeleteFunc(examples, func(e example) bool { return !space.Allowed(e.row) })
}
