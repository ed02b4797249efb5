package repair

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// A solo is one variable's repair, with nothing else repaired. It returns what
// that takes off the violation rate of contexts with the given weights.
type solo func(weights []float64) float64

// solo returns the repair that holds v in a state.
func (m *Model) solo(v, state int) solo {
	if m.fit.Leak != nil || slices.ContainsFunc(m.Nodes, func(n mechanism.Node) bool { return !n.Root() }) {
		return m.compiledSolo(v, state)
	}
	return m.directSolo(v, state)
}

func (m *Model) compiledSolo(v, state int) solo {
	g := m.compile(map[int]Baseline{v: {State: state}})
	return func(weights []float64) float64 {
		p := m.params
		p.Weights = weights
		// The options of a choice never act in the same context, so their gains add up.
		_, gains := g.Gains(p, make([]bool, len(m.Players)))
		return floats.Sum(gains)
	}
}

// directSolo serves where no node depends on another, and the leak is constant. A repair then
// changes only the conditions that name its variable, and gains
// exp(−hazard after) − exp(−hazard before).
func (m *Model) directSolo(v, state int) solo {
	rows := m.contexts.rows
	if m.contexts.hazards == nil {
		cells := noisyor.Group(m.frame.Data, rows, m.fit.Conditions)
		hazards := cells.Hazards(m.params.Hazards)
		for _, row := range rows {
			m.contexts.hazards = append(m.contexts.hazards, hazards[cells.Of[row]])
		}
	}
	type term struct {
		states coded.States
		rest   coded.Condition
		hazard float64
	}
	var terms []term
	for k, c := range m.fit.Conditions {
		if states, named := c.On(v); named {
			terms = append(terms, term{states, c.Without(v), m.params.Hazards[k]})
		}
	}

	gains := make([]float64, len(rows))
	for context, row := range rows {
		from := m.frame.Code(v, row)
		to := m.repaired(v, Baseline{State: state}, row)
		change := 0.0
		for _, t := range terms {
			switch {
			case t.states.Has(from) == t.states.Has(to) || !t.rest.Holds(m.frame.Data.State(int(row))):
			case t.states.Has(to):
				change += t.hazard
			default:
				change -= t.hazard
			}
		}
		if before := m.contexts.hazards[context]; change != 0 {
			gains[context] = math.Exp(-before-change) - math.Exp(-before)
		}
	}
	return func(weights []float64) float64 { return floats.Dot(gains, weights) / floats.Sum(weights) }
}

// repaired returns a variable's state in a row after its repair, if nothing else decides it.
func (m *Model) repaired(v int, b Baseline, row int32) int {
	if state := m.target(v, b, row); state != game.Stay {
		return state
	}
	return m.frame.Vars[v].Mended[m.frame.Code(v, row)]
}
