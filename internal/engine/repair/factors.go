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
	for v, variable := range m.frame.Vars {
		named := m.literals[v] != nil || m.fit.Leak.Term(v) != nil
		if !named || !variable.Factor || variable.Proxy() {
			continue
		}
		best := FactorEffect{Var: v, Effect: noise}
		for _, states := range m.equivalentStates(v) {
			if effect := m.holdFactor(v, states.First()) + m.holdTerm(v, states); effect > best.Effect+noise {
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
		full.count()
	}
	return &full
}

// equivalentStates sorts a factor's logged states into sets that the model treats
// alike. Those of a number are ranges.
func (m *Model) equivalentStates(v int) []coded.States {
	var sets []coded.States
	groups := m.frame.Coarse(v).Of // for a factor of the leak, which treats no two alike
	for state := range m.frame.Logged(v).All() {
		alike := func(other int) bool {
			apart := m.fit.Leak.Term(v) != nil && groups[other] != groups[state]
			return !apart && !m.differ(v, other, state)
		}
		i := slices.IndexFunc(sets, func(set coded.States) bool {
			if m.frame.Vars[v].Cuts != nil {
				return set.Has(state-1) && alike(state-1)
			}
			return alike(set.First())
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
	if m.literals[v] == nil {
		return 0
	}
	node := mechanism.RootNode(m.frame, v)
	nodes := append([]mechanism.Node{node}, m.Nodes...)
	network := game.Network{Data: m.frame.Data, Nodes: nodes, Conditions: m.fit.Conditions, Leak: m.fit.Leak}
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

// holdTerm returns the drop in the rate if a factor's term in the leak were always its
// mean over some states.
func (m *Model) holdTerm(v int, states coded.States) float64 {
	term := m.fit.Leak.Term(v)
	if term == nil {
		return 0
	}
	held := m.frame.Mean(v, states, term)
	drop := 0.0
	for _, row := range m.fit.Rows {
		shift := held - term[m.frame.Code(v, row)]
		drop += m.verdicts.Cases(row) * (m.fit.RowRisk(row) - m.fit.ShiftedRisk(row, shift))
	}
	return drop / m.verdicts.Checked
}
