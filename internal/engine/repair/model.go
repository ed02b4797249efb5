// Package repair is the engine's fourth stage. It joins the mechanisms into the causal
// Model of one invariant, chooses the baseline in which a repair holds each component,
// and computes what repairs would remove: alone, as Shapley values, and in order.
package repair

import (
	"context"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Trifle is the share of the violation rate that is too small to matter.
const Trifle = 0.1

// Input is what the earlier stages found.
type Input struct {
	Frame       *cases.Frame
	Graph       *structure.Graph
	Components  *mechanism.Components
	Constraints *Constraints
	Verdicts    *cases.Verdicts
	Mechanism   *mechanism.Verdict
	// Forced holds, for some variables, the only states that may be the baseline.
	Forced map[int]coded.States
}

// Model is the causal network of one verdict: its conditions, the components
// that they name, and whatever decides those.
type Model struct {
	// Nodes holds the variables that a repair can change, parents first.
	Nodes   []mechanism.Node
	Players []Player
	// Baselines holds the baseline of each variable that has players.
	Baselines map[int]Baseline
	// Values holds the rate, and what each player's repair takes off it.
	Values game.Values

	frame       *cases.Frame
	graph       *structure.Graph
	components  *mechanism.Components
	constraints *Constraints
	verdicts    *cases.Verdicts
	mechanism   *mechanism.Verdict
	fit         *noisyor.Fit // the mechanism's
	forced      map[int]coded.States

	// rivals holds conditions that the search passed over but the data do not rule out.
	rivals []coded.Condition
	// core marks the variables that matter by more than enabling another, and opaque
	// those that no repair changes where they are not logged.
	core, opaque map[int]bool
	// needs holds the variables on which each node depends.
	needs map[int][]int
	// literals holds the sets of states that any mechanism asks of each variable.
	literals map[int][]coded.States
	// gains holds what holding a variable in each of its possible baselines removes.
	gains map[int]map[int]float64

	contexts contexts
	params   game.Params
	game     game.Game
}

// Player is a component that can be repaired.
type Player struct{ Var, Option int }

// New builds and solves the model. With no checked case it has no players. If ctx
// ends, the result is of no use.
func New(ctx context.Context, in Input) *Model {
	m := &Model{
		frame: in.Frame, graph: in.Graph, components: in.Components, constraints: in.Constraints,
		verdicts: in.Verdicts, mechanism: in.Mechanism, fit: in.Mechanism.Fit,
		forced: in.Forced, opaque: map[int]bool{},
	}
	if in.Verdicts.Checked == 0 {
		return m
	}
	m.rivals = in.Mechanism.Rivals()
	m.build()
	m.count()
	m.findOpaque()
	m.solve(ctx, nil)
	return m
}

// build makes the network around the fit. Nodes follow the order of the conditions,
// since deciding them in that order keeps few conditions open at a time.
func (m *Model) build() {
	m.Nodes = nil
	m.Players = nil
	m.core = map[int]bool{}
	m.needs = map[int][]int{}
	named := m.frame.Components(m.fit.Conditions...)
	for _, v := range named {
		m.include(v)
	}
	enablers := map[int][]int{}
	for _, v := range slices.Sorted(maps.Keys(m.core)) {
		for _, a := range m.constraints.enablers(v) {
			closesCycle := slices.Contains(m.graph.Reach(a, m.Parents), v)
			if !closesCycle {
				enablers[v] = append(enablers[v], a)
				m.needs[v] = append(m.needs[v], a)
			}
		}
	}
	for _, v := range named {
		m.place(v, enablers)
	}
	for _, n := range m.Nodes {
		for option := range m.frame.Vars[n.Var].Options() {
			m.Players = append(m.Players, Player{n.Var, option})
		}
	}
	m.listLiterals()

	// The rivals' variables become nodes too, so that a repair reaches them, but not players.
	for _, v := range m.frame.Components(m.rivals...) {
		if len(m.graph.Parents(v)) > 0 {
			m.include(v)
			m.place(v, nil)
		}
	}
}

// include adds v to the core, with all that its mechanism looks at.
func (m *Model) include(v int) {
	if m.core[v] {
		return
	}
	m.core[v] = true
	node := m.components.Node(v)
	m.needs[v] = m.frame.Components(node.Conditions()...)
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
	node := mechanism.RootNode(m.frame, v)
	if m.core[v] {
		node = m.components.Node(v)
	}
	for _, a := range enablers[v] {
		enabler := &m.frame.Vars[a]
		node.Needs = node.Needs.With(coded.Literal{Var: a, States: enabler.Ran().Or(enabler.Unlogged)})
	}
	m.Nodes = append(m.Nodes, node)
}

// mechanisms returns the conditions of the verdict and the nodes.
func (m *Model) mechanisms() []coded.Condition {
	all := slices.Clone(m.fit.Conditions)
	for _, n := range m.Nodes {
		all = append(all, n.Conditions()...)
	}
	return all
}

func (m *Model) listLiterals() {
	m.literals = map[int][]coded.States{}
	for _, c := range m.mechanisms() {
		for _, l := range c {
			m.literals[l.Var] = append(m.literals[l.Var], l.States)
		}
	}
}

// Literals returns the sets of v's states that any mechanism asks for.
func (m *Model) Literals(v int) []coded.States { return m.literals[v] }

// differ reports whether any mechanism tells two states of a variable apart.
func (m *Model) differ(v, a, b int) bool {
	return slices.ContainsFunc(m.literals[v], func(states coded.States) bool { return states.Has(a) != states.Has(b) })
}

// Node returns a variable's node, or nil.
func (m *Model) Node(v int) *mechanism.Node { return mechanism.Find(m.Nodes, v) }

// Parents returns the components on which a node depends.
func (m *Model) Parents(v int) []int { return m.needs[v] }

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
