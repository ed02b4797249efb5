package repair

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// FactorEffect is what goes away if a factor is always in its Best states.
type FactorEffect struct {
	Var    int
	Best   coded.States
	Effect float64
}

// FactorEffects holds each factor of the model in turn at its best value.
func (m *Model) FactorEffects() []FactorEffect {
	m = m.WithFailures()
	noise := tied * m.verdicts.Rate()
	var effects []FactorEffect
	for _, v := range coded.Variables(m.mechanisms()) {
		if !m.frame.Vars[v].Factor || m.frame.Vars[v].InputsOf != "" {
			continue
		}
		best := FactorEffect{Var: v, Effect: noise}
		for _, states := range m.equivalentStates(v) {
			if effect := m.holdFactor(v, states.First()); effect > best.Effect+noise {
				best = FactorEffect{v, states, effect}
			}
		}
		if best.Best.Len() > 0 {
			effects = append(effects, best)
		}
	}
	return effects
}

// WithFailures returns the model with a mechanism for the failures of every
// node, also where no repair needs one. Only then does a change of a factor reach
// the failures that it causes.
func (m *Model) WithFailures() *Model {
	full := *m
	full.Nodes = slices.Clone(m.Nodes)
	added := false
	for i, n := range full.Nodes {
		if n.Causes == nil && n.Failed >= 0 && !m.frame.Vars[n.Var].Choice() {
			for _, c := range m.components.Of(n.Var).Failure.Conditions {
				full.Nodes[i].Causes = append(full.Nodes[i].Causes, mechanism.Cause{When: c})
			}
			added = true
		}
	}
	if added {
		full.listLiterals()
		full.count(m.verdicts.Violated, m.verdicts.Held)
	}
	return &full
}

// equivalentStates sorts a factor's logged states into sets that the model treats
// alike. Those of a number are ranges.
func (m *Model) equivalentStates(v int) []coded.States {
	var sets []coded.States
	for state := range m.frame.Logged(v).All() {
		i := slices.IndexFunc(sets, func(set coded.States) bool {
			if m.frame.Vars[v].Cuts != nil {
				return set.Has(state-1) && !m.differ(v, state-1, state)
			}
			return !m.differ(v, set.First(), state)
		})
		if i < 0 {
			sets = append(sets, coded.Only(state))
		} else {
			sets[i].Add(state)
		}
	}
	return sets
}

// holdFactor returns the drop in the rate under do(v = state): a game whose one player
// is the factor, as a node before all others.
func (m *Model) holdFactor(v, state int) float64 {
	node := mechanism.RootNode(m.frame, v)
	nodes := append([]mechanism.Node{node}, m.Nodes...)
	network := game.Network{Data: m.frame.Data, Nodes: nodes, Conditions: m.fit.Conditions}
	plan := game.Plan{Rows: m.contexts.rows, Repairs: make([]*game.Repair, len(nodes)), Players: 1}
	plan.Repairs[0] = &game.Repair{
		Players: make([]int, len(node.Mended)),
		Targets: slices.Repeat([]int16{int16(state)}, len(plan.Rows)),
	}
	p := m.params
	p.Chances = append([][][]float64{nil}, p.Chances...)
	p.Failure = append([][]float64{nil}, p.Failure...)
	_, gains := network.Compile(plan, p.Weights).Gains(p, []bool{false})
	return gains[0]
}
