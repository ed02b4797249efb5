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

// prefer returns the examples that pass a test or, if none does, all that were given.
func prefer(examples []example, test func(example) bool) []example {
	if kept := slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return !test(e) }); len(kept) > 0 {
		return kept
	}
	return examples
}

// sampleRows returns a systematic sample of a log's violated cases, and one of the
// others. Cases are put in the order of a hash of their states, so the log's own
// order does not matter. A row with a count may be taken more than once.
func sampleRows(t *logs.Table) (sample []int) {
	hashes := make([]uint64, t.Rows())
	violated := make([]bool, t.Rows())
	for i, column := range t.Columns() {
		violation := slices.Index(column.States(), logs.Violated)
		canViolate := column.Role() == logs.Invariant && violation >= 0
		for row := range hashes {
			state := column.State(row)
			hashes[row] += coded.Hash(i, state+1)
			violated[row] = violated[row] || canViolate && state == violation
		}
	}
	for _, wanted := range []bool{true, false} {
		var rows []int
		var cases, due float64
		for row := range hashes {
			if violated[row] == wanted {
				rows = append(rows, row)
				cases += float64(t.Count(row))
			}
		}
		slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(hashes[a], hashes[b]) })
		step := max(1, cases/mostExamples)
		for _, row := range rows {
			for due += float64(t.Count(row)); due >= step; due -= step {
				sample = append(sample, row)
			}
		}
	}
	return sample
}

// spaceOf returns the states that some rows of a log ask for, with equal chances.
// A component that was constant gets the other position of its switch too.
func spaceOf(t *logs.Table, rows []int, constant []string) (s plan.Space) {
	for _, name := range t.Names(logs.Factor, logs.Component) {
		column := t.Column(name)
		factor := column.Role() == logs.Factor
		var states []string
		switch asked := plan.Asked(column, nil); {
		case factor:
			for _, row := range rows {
				if state := column.State(row); state != logs.NotLogged {
					states = append(states, asked[state])
				}
			}
		case !slices.Contains(constant, name):
			states = asked
		case slices.Equal(asked, []string{logs.Skipped}):
			states = append(asked, logs.OK)
		default:
			states = append(asked, logs.Skipped)
		}
		slices.Sort(states)
		states = slices.DeleteFunc(slices.Compact(states), func(s string) bool { return s == "" })
		if len(states) > 0 {
			s.AddUniform(plan.Variable{Name: name, Factor: factor, States: states})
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
		asked := plan.Asked(column, nil)
		index := map[string]int{}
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
