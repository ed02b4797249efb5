package study

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// units are the rows that the model and its rivals can tell apart. They are the
// game's contexts.
type units struct {
	rows                     []int32
	events, quiet, unchecked []float64
	hazards                  []float64 // of the verdict; filled when first needed
}

// count sets the network's numbers.
func (m *Model) count(events, quiet []float64) {
	s := m.study
	m.collapse(events, quiet)
	m.params = repair.Params{Weights: floats.AddTo(make([]float64, len(m.units.rows)), m.units.events, m.units.quiet), Hazards: m.fit.Hazards}
	for _, n := range m.Nodes {
		var chances [][]float64
		var failure []float64
		if n.Rules != nil {
			chances = s.Mechanism(n.Var).Chances
		}
		if n.Causes != nil {
			failure = s.Mechanism(n.Var).Failure.Hazards
		}
		m.params.Chances, m.params.Failure = append(m.params.Chances, chances), append(m.params.Failure, failure)
	}
}

// classes gives the states of a variable the same key if no condition tells
// them apart.
func classes(v int, conditions []coded.Condition) (keys [coded.MaxStates]uint64) {
	for k, c := range conditions {
		if states, ok := c.On(v); ok {
			for state := range states.All() {
				keys[state] += coded.Hash(v, coded.MaxStates+k)
			}
		}
	}
	return keys
}

func (m *Model) collapse(events, quiet []float64) {
	s, all := m.study, append(m.mechanisms(), m.rivals...)
	hashes := make([]uint64, len(s.Rows))
	add := func(v int, keys [coded.MaxStates]uint64) {
		for row, code := range s.Data.Vars[v].Codes {
			hashes[row] += keys[code]
		}
	}
	for _, v := range coded.Variables(all) {
		if m.Node(v) == nil {
			add(v, classes(v, all))
		}
	}
	for _, n := range m.Nodes {
		var keys [coded.MaxStates]uint64
		for state := range n.Mended {
			keys[state] = coded.Hash(n.Var, state)
		}
		add(n.Var, keys)
		for state, rows := range s.Barred(n.Var) {
			for row, barred := range rows {
				if barred {
					hashes[row] += coded.Hash(len(s.Vars)+1+n.Var, state)
				}
			}
		}
	}
	for row, input := range s.Input {
		hashes[row] += coded.Hash(len(s.Vars), int(input))
	}

	numbers, distinct := coded.Hashes(hashes).Number()
	n := len(distinct)
	m.units = units{make([]int32, n), make([]float64, n), make([]float64, n), make([]float64, n), nil}
	for row, unit := range numbers {
		m.units.rows[unit] = int32(row)
		m.units.events[unit] += events[row]
		m.units.quiet[unit] += quiet[row]
		m.units.unchecked[unit] += s.Count[row] - s.Violated[row] - s.Held[row]
	}
}
