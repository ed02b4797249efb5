package study

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"

	system "github.com/mtcause/mtcause/internal/engine/structure"
)

// Model is the causal network of one verdict: its conditions, the components
// that they name, and whatever decides those.
type Model struct {
	repair.Network
	Players []Player
	// Baselines holds the baseline of each variable that has players.
	Baselines map[int]Baseline
	// Gains holds, for the same variables, what holding it in each state removes.
	Gains map[int]map[int]float64

	study  *Study
	fit    *noisyor.Fit
	rivals []coded.Condition
	units  units
	params repair.Params
	game   repair.Game
	// core marks the variables that matter by more than enabling another.
	core map[int]bool
	// needs holds the variables on which each node depends.
	needs map[int][]int
	// literals holds the sets of states that any mechanism asks of each variable.
	literals map[int][]coded.States
}

// Player is a component that can be repaired.
type Player struct{ Var, Option int }

// newModel builds the network around a fit. The rivals' variables become nodes
// too, so that a repair reaches them, but not players.
func (s *Study) newModel(fit *noisyor.Fit, rivals []coded.Condition, events, quiet []float64) *Model {
	m := &Model{study: s, fit: fit, core: map[int]bool{}, needs: map[int][]int{}}
	m.Data, m.Conditions = s.Data, fit.Conditions
	named := m.components(fit.Conditions)
	for _, v := range named {
		m.include(v)
	}
	enablers := map[int][]int{}
	for v := range s.Vars {
		if !m.core[v] {
			continue
		}
		for _, a := range s.Enablers(v) {
			if !slices.Contains(system.Reach(a, m.Parents), v) {
				enablers[v], m.needs[v] = append(enablers[v], a), append(m.needs[v], a)
			}
		}
	}
	for _, v := range named {
		m.place(v, enablers)
	}
	for _, n := range m.Nodes {
		for option := range s.Vars[n.Var].Options() {
			m.Players = append(m.Players, Player{n.Var, option})
		}
	}
	m.listLiterals()
	m.rivals = rivals
	for _, v := range m.components(rivals) {
		if len(s.Parents(v)) > 0 {
			m.include(v)
			m.place(v, nil)
		}
	}
	m.count(events, quiet)
	return m
}

// WithFailures returns the model with a mechanism for the failures of every
// node, also where no repair needs one. Only then does a change of a factor reach
// the failures that it causes.
func (m *Model) WithFailures() *Model {
	s, full := m.study, *m
	full.Nodes = slices.Clone(m.Nodes)
	for i, n := range full.Nodes {
		if n.Causes == nil && n.Failed >= 0 && s.Vars[n.Var].Owner == nil {
			for _, c := range s.Mechanism(n.Var).Failure.Conditions {
				full.Nodes[i].Causes = append(full.Nodes[i].Causes, repair.Cause{When: c})
			}
		}
	}
	if slices.EqualFunc(m.Nodes, full.Nodes, func(a, b repair.Node) bool { return len(a.Causes) == len(b.Causes) }) {
		return m
	}
	full.listLiterals()
	full.count(s.Violated, s.Held)
	return &full
}

// listLiterals notes what the verdict and the nodes ask of each variable.
func (m *Model) listLiterals() {
	m.literals = map[int][]coded.States{}
	for _, c := range m.mechanisms() {
		for _, l := range c {
			m.literals[l.Var] = append(m.literals[l.Var], l.States)
		}
	}
}

// components returns the components that some conditions name, in the order of
// the conditions. Deciding nodes in that order keeps few conditions open at a time.
func (m *Model) components(conditions []coded.Condition) []int {
	var vars []int
	for _, c := range conditions {
		for _, l := range c {
			if !m.study.Vars[l.Var].Factor && !slices.Contains(vars, l.Var) {
				vars = append(vars, l.Var)
			}
		}
	}
	return vars
}

// Parents returns the components on which a node depends.
func (m *Model) Parents(v int) []int { return m.needs[v] }

func (m *Model) include(v int) {
	if m.core[v] {
		return
	}
	m.core[v] = true
	if len(m.study.Parents(v)) > 0 {
		m.needs[v] = m.components(system.Conditions(m.study.Mechanism(v).Node))
	}
	for _, u := range m.needs[v] {
		m.include(u)
	}
}

// place appends v's node after those on which it depends.
func (m *Model) place(v int, enablers map[int][]int) {
	if m.Node(v) != nil {
		return
	}
	for _, u := range m.needs[v] {
		m.place(u, enablers)
	}
	node := m.study.PlainNode(v)
	if m.core[v] && len(m.study.Parents(v)) > 0 {
		node = m.study.Mechanism(v).Node
	}
	for _, a := range enablers[v] {
		node.Needs = node.Needs.With(coded.Literal{Var: a, States: m.study.Ran(a).Or(m.study.Vars[a].Unlogged)})
	}
	m.Nodes = append(m.Nodes, node)
}

// Node returns a variable's node, or nil.
func (m *Model) Node(v int) *repair.Node {
	if i := slices.IndexFunc(m.Nodes, func(n repair.Node) bool { return n.Var == v }); i >= 0 {
		return &m.Nodes[i]
	}
	return nil
}

// Params returns the network's numbers.
func (m *Model) Params() repair.Params { return m.params }

// Children returns the players' variables that depend on v.
func (m *Model) Children(v int) []int {
	var children []int
	for _, p := range m.Players {
		if p.Option == 0 && slices.Contains(m.needs[p.Var], v) {
			children = append(children, p.Var)
		}
	}
	return children
}

// OnlyEnables returns the components that v enables, if that is all it does.
func (m *Model) OnlyEnables(v int) []int {
	s, children := m.study, m.Children(v)
	if m.core[v] && (!s.Vars[v].Switch() || s.Vars[v].Failed.Len() > 0 || slices.Contains(coded.Variables(m.Conditions), v) ||
		slices.ContainsFunc(children, func(u int) bool { return s.Crossed(u).Both(s.Ran(u), v, s.Vars[v].Skipped) > 0 })) {
		return nil
	}
	return children
}

// plain reports whether a variable is one player that acts on the verdict alone.
func (m *Model) plain(v int) bool {
	return m.study.Vars[v].Owner == nil && m.Children(v) == nil && m.Node(v).Causes == nil && m.Node(v).Rules == nil
}

// mechanisms returns the conditions of the verdict and the nodes.
func (m *Model) mechanisms() []coded.Condition {
	all := slices.Clone(m.Conditions)
	for _, n := range m.Nodes {
		all = append(all, system.Conditions(n)...)
	}
	return all
}

// plan sets up the game of the variables that have a baseline. Each player
// keeps its number.
func (m *Model) plan(baselines map[int]Baseline) repair.Plan {
	plan := repair.Plan{Rows: m.units.rows, Repairs: make([]*repair.Repair, len(m.Nodes)), Players: len(m.Players)}
	for i, n := range m.Nodes {
		b, ok := baselines[n.Var]
		if !ok {
			continue
		}
		r := &repair.Repair{Players: make([]int, len(n.Mended)), Targets: make([]int16, len(plan.Rows))}
		first := slices.Index(m.Players, Player{Var: n.Var})
		for state := range r.Players {
			if r.Players[state] = first; m.study.Vars[n.Var].Owner != nil {
				r.Players[state] += m.study.Vars[n.Var].Owner[state]
			}
		}
		for context, row := range plan.Rows {
			r.Targets[context] = int16(m.study.Target(n.Var, b, row))
		}
		plan.Repairs[i] = r
	}
	return plan
}

func (m *Model) compile(baselines map[int]Baseline) repair.Game {
	return m.Compile(m.plan(baselines), m.params.Weights)
}

func (m *Model) solve() repair.Values {
	m.game = m.compile(m.Baselines)
	return m.game.Values(m.params)
}

// Influences returns the players' Shapley values under other baselines.
func (m *Model) Influences(baselines map[int]Baseline) []float64 {
	return m.compile(baselines).Values(m.params).Influence
}

// differ reports whether any mechanism tells two states of a variable apart.
func (m *Model) differ(v, a, b int) bool {
	return slices.ContainsFunc(m.Literals(v), func(states coded.States) bool { return states.Has(a) != states.Has(b) })
}

// Literals returns the sets of v's states that any mechanism asks for.
func (m *Model) Literals(v int) []coded.States { return m.literals[v] }
