package repair

import (
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// contexts are the rows that the model and its rivals can tell apart. The game costs
// what they cost, however many rows there are.
type contexts struct {
	rows []int32 // one row of each
	// events, quiet and unchecked count the verdicts as evidence, and all the frame's cases.
	events, quiet, unchecked, all []float64
	hazards                       []float64 // of the verdict; filled when first needed
}

// count finds the contexts, and sets the network's numbers.
func (m *Model) count() {
	numbers, distinct := m.hashRows().Number()
	zeros := func() []float64 { return make([]float64, len(distinct)) }
	c := contexts{rows: make([]int32, len(distinct)), events: zeros(), quiet: zeros(), unchecked: zeros(), all: zeros()}
	weights := zeros()
	for _, row := range m.frame.Rows {
		context := numbers[row]
		c.rows[context] = row
		c.events[context] += m.mechanism.Evidence.Violated[row]
		c.quiet[context] += m.mechanism.Evidence.Held[row]
		c.unchecked[context] += m.frame.Count[row] - m.verdicts.Units.Cases(row)
		c.all[context] += m.frame.Count[row]
		weights[context] += m.verdicts.Cases(row)
	}
	m.contexts = c

	m.params = game.Params{
		Weights: weights,
		Hazards: m.fit.Hazards,
		Leak:    m.fit.Leak,
		Chances: make([][][]float64, len(m.Nodes)),
		Failure: make([][]float64, len(m.Nodes)),
	}
	for i, n := range m.Nodes {
		if n.Rules != nil {
			m.params.Chances[i] = m.components.Of(n.Var).Chances
		}
		if n.Causes != nil {
			m.params.Failure[i] = m.components.Of(n.Var).Failure.Hazards
		}
	}
}

// hashRows tells rows apart by the nodes' states, by the literals that they meet on
// other variables, by the repairs that they bar, by their input and by the leak's class.
func (m *Model) hashRows() coded.Hashes {
	f := m.frame
	all := append(m.mechanisms(), m.rivals...)
	hashes := make(coded.Hashes, len(f.Rows))
	for _, v := range coded.Variables(all) {
		if m.Node(v) == nil {
			hashes.Add(f.Data.Vars[v].Codes, literalKeys(v, all))
		}
	}
	// Inputs and bars are hashed as further variables, numbered past the frame's.
	for _, n := range m.Nodes {
		hashes.Add(f.Data.Vars[n.Var].Codes, coded.StateKeys(n.Var, len(n.Mended)))
		for state, rows := range m.constraints.barredRows(n.Var) {
			for row, barred := range rows {
				if barred {
					hashes[row] += coded.Hash(len(f.Vars)+1+n.Var, state)
				}
			}
		}
	}
	if m.fit.Leak != nil {
		hashes.Add(m.fit.Leak.Index.Class, coded.StateKeys(-1, coded.MaxStates))
	}
	for row, input := range f.Input {
		hashes[row] += coded.Hash(len(f.Vars), int(input))
	}
	return hashes
}

// literalKeys gives the states of a variable the same key if no condition tells
// them apart.
func literalKeys(v int, conditions []coded.Condition) *coded.Keys {
	var keys coded.Keys
	for k, c := range conditions {
		states, _ := c.On(v)
		for state := range states.All() {
			keys[state] += coded.Hash(v, coded.MaxStates+k)
		}
	}
	return &keys
}
