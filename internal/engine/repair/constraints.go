package repair

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// maxEnablers bounds the enablers of one component; the least used are kept.
const maxEnablers = 40

// Constraints says which repairs a system allows, whatever the invariant. It is safe
// for concurrent use.
type Constraints struct {
	frame      *cases.Frame
	graph      *structure.Graph
	components *mechanism.Components
	barred     []func() map[int][]bool
}

// NewConstraints prepares the constraints, which are found when first asked for.
func NewConstraints(frame *cases.Frame, graph *structure.Graph, components *mechanism.Components) *Constraints {
	c := &Constraints{frame: frame, graph: graph, components: components}
	for v := range frame.Vars {
		c.barred = append(c.barred, sync.OnceValue(func() map[int][]bool { return c.findBarred(v) }))
	}
	return c
}

// enablers returns the plain switches without which v never runs, unless rules
// already decide either of the two.
func (c *Constraints) enablers(v int) (enablers []int) {
	f := c.frame
	if !f.Vars[v].Optional() || c.components.Node(v).Rules != nil {
		return nil
	}
	later := c.graph.Descendants(v)
	for a := range f.Vars {
		switched := f.Vars[a].Switch() && f.Logged(a).Len() > 1
		if a == v || !switched || slices.Contains(later, a) {
			continue
		}
		if c.graph.Excludes(v, f.Vars[v].Ran(), a, f.Vars[a].Skipped) && c.components.Node(a).Rules == nil {
			enablers = append(enablers, a)
		}
	}
	runs := func(a int) float64 { return f.Total(a, f.Vars[a].Ran()) }
	slices.SortStableFunc(enablers, func(a, b int) int { return cmp.Compare(runs(a), runs(b)) })
	return enablers[:min(len(enablers), maxEnablers)]
}

// barredRows marks, for each single state of a component, the rows that cannot be
// given that state, because it would make a structural zero with one of their other
// states. A state that any row can take is absent.
func (c *Constraints) barredRows(v int) map[int][]bool { return c.barred[v]() }

func (c *Constraints) findBarred(v int) map[int][]bool {
	f := c.frame
	// A component bars nothing if the network follows its tie to v by itself.
	followed := slices.Concat([]int{v}, c.graph.Descendants(v), c.graph.Reach(v, c.graph.Callees),
		c.enablers(v), c.graph.Dependents(v))
	if c.components.Node(v).Rules != nil {
		followed = append(followed, c.graph.Ancestors(v)...)
	}
	exempt := make([]bool, len(f.Vars))
	for u := range exempt {
		// Nor does time, since every rollout ends at all or none.
		exempt[u] = f.Vars[u].Time() || f.Vars[u].Proxy()
	}
	for _, u := range followed {
		exempt[u] = true
	}

	barred := map[int][]bool{}
	ablated := c.graph.Ablated(v)
	for state := range f.Vars[v].Single.All() {
		for u := range f.Vars {
			if exempt[u] {
				continue
			}
			never := c.graph.NeverWith(v, state, u)
			if ablated[u] && f.Vars[v].Skipped.Has(state) {
				never = never.Minus(f.Vars[u].Skipped)
			}
			if never.Len() == 0 {
				continue
			}
			if barred[state] == nil {
				barred[state] = make([]bool, len(f.Rows))
			}
			for _, row := range f.Where(u, never) {
				barred[state][row] = true
			}
		}
	}
	return barred
}

// findOpaque marks the players whose unlogged cases cannot be given to them. A
// repair gains there only if the state seems lost at random, and no other player's
// is lost with it.
func (m *Model) findOpaque() {
	const level = 0.003 // three standard errors
	f := m.frame
	for _, p := range m.Players {
		unlogged := f.Vars[p.Var].Unlogged
		if unlogged.Len() == 0 {
			continue
		}
		checked, violations := m.verdicts.In(p.Var, unlogged)
		table := stats.TwoByTwo(m.verdicts.Checked, checked, m.verdicts.Violations, violations)
		informative := table.GTest().Below(level)
		lostTogether := slices.ContainsFunc(m.Players, func(other Player) bool {
			both := f.Cross(p.Var).Both(unlogged, other.Var, f.Vars[other.Var].Unlogged)
			return other.Var != p.Var && both > f.Total(p.Var, unlogged)/2
		})
		m.opaque[p.Var] = f.Vars[p.Var].Choice() || informative || lostTogether
	}
}

// Opaque reports whether a repair leaves a variable as it is where it is not logged.
func (m *Model) Opaque(v int) bool { return m.opaque[v] }

// target returns the state to which a repair brings a row, or game.Stay.
func (m *Model) target(v int, b Baseline, row int32) int {
	if b.Stay || m.opaque[v] && m.frame.Vars[v].Unlogged.Has(m.frame.Code(v, row)) {
		return game.Stay
	}
	state := b.in(m.frame, row)
	if barred := m.constraints.barredRows(v)[state]; barred != nil && barred[row] {
		return game.Stay
	}
	return state
}
