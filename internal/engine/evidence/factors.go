package study

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// FactorEffect is what goes away if a factor is always in its Best states.
type FactorEffect struct {
	Var    int
	Best   coded.States
	Effect float64
}

// FactorEffects holds each factor of the model in turn at its best value.
func (s *Study) FactorEffects() []FactorEffect {
	if s.Model == nil {
		return nil
	}
	m := s.Model.WithFailures()
	var effects []FactorEffect
	for _, v := range coded.Variables(m.mechanisms()) {
		if !s.Vars[v].Factor || s.Vars[v].InputsOf != "" {
			continue
		}
		best := FactorEffect{Var: v, Effect: tied * s.Rate()}
		for _, states := range m.alike(v) {
			if effect := m.holdFactor(v, slices.Min(slices.Collect(states.All()))); effect > best.Effect+tied*s.Rate() {
				best.Best, best.Effect = states, effect
			}
		}
		if best.Best.Len() > 0 {
			effects = append(effects, best)
		}
	}
	return effects
}

// alike sorts a factor's logged states into sets that the model treats alike.
// Those of a number are ranges.
func (m *Model) alike(v int) []coded.States {
	s := m.study
	var sets []coded.States
	for state := range s.seen(v).Minus(s.Vars[v].Unlogged).All() {
		i := slices.IndexFunc(sets, func(set coded.States) bool {
			if s.Vars[v].Cuts != nil {
				return set.Has(state-1) && !m.differ(v, state-1, state)
			}
			return !m.differ(v, slices.Min(slices.Collect(set.All())), state)
		})
		if i < 0 {
			i, sets = len(sets), append(sets, coded.States{})
		}
		sets[i].Add(state)
	}
	return sets
}

func (m *Model) holdFactor(v, state int) float64 {
	node := m.study.PlainNode(v)
	network := repair.Network{Data: m.Data, Nodes: append([]repair.Node{node}, m.Nodes...), Conditions: m.Conditions}
	plan := repair.Plan{Rows: m.units.rows, Repairs: make([]*repair.Repair, len(network.Nodes)), Players: 1}
	plan.Repairs[0] = &repair.Repair{Players: make([]int, len(node.Mended)), Targets: slices.Repeat([]int16{int16(state)}, len(plan.Rows))}
	p := m.params
	p.Chances, p.Failure = append([][][]float64{nil}, p.Chances...), append([][]float64{nil}, p.Failure...)
	_, gains := network.Compile(plan, p.Weights).Gains(p, []bool{false})
	return gains[0]
}
