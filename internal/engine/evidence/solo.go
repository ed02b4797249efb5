package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// A solo is one variable's repair, with nothing else repaired. It returns what
// that takes off the violation rate of units with the given weights.
type solo func(weights []float64) float64

// solo returns the repair that holds v in a state.
func (m *Model) solo(v, state int) solo {
	if slices.ContainsFunc(m.Nodes, func(n repair.Node) bool { return n.Needs != nil || n.Rules != nil || n.Causes != nil }) {
		return m.compiledSolo(v, state)
	}
	return m.directSolo(v, state)
}

func (m *Model) compiledSolo(v, state int) solo {
	game := m.compile(map[int]Baseline{v: {State: state}})
	return func(weights []float64) float64 {
		p := m.params
		p.Weights = weights
		// The options of a choice never act in the same context, so their gains add up.
		_, gains := game.Gains(p, make([]bool, len(m.Players)))
		return floats.Sum(gains)
	}
}

// directSolo serves where no node depends on another. A repair then changes
// only the conditions that name its variable.
func (m *Model) directSolo(v, state int) solo {
	s, gains := m.study, make([]float64, len(m.units.rows))
	if m.units.hazards == nil {
		cells := noisyor.Group(m.Data, m.units.rows, m.Conditions)
		hazards := cells.Hazards(m.params.Hazards)
		for _, row := range m.units.rows {
			m.units.hazards = append(m.units.hazards, hazards[cells.Of[row]])
		}
	}
	type term struct {
		states coded.States
		rest   coded.Condition
		hazard float64
	}
	var terms []term
	for k, c := range m.Conditions {
		if states, named := c.On(v); named {
			terms = append(terms, term{states, c.Without(v), m.params.Hazards[k]})
		}
	}
	for unit, row := range m.units.rows {
		from, to := s.Code(v, row), s.Target(v, Baseline{State: state}, row)
		if to == repair.Stay {
			to = s.Vars[v].Mended[from]
		}
		before, change := m.units.hazards[unit], 0.0
		for _, t := range terms {
			if t.states.Has(from) == t.states.Has(to) || !t.rest.Holds(s.Data.State(int(row))) {
				continue
			} else if t.states.Has(to) {
				change += t.hazard
			} else {
				change -= t.hazard
			}
		}
		if change != 0 {
			gains[unit] = math.Exp(-before-change) - math.Exp(-before)
		}
	}
	return func(weights []float64) float64 { return floats.Dot(gains, weights) / floats.Sum(weights) }
}
