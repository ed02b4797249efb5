package structure

import (
	"math"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// manyVariables is the number of variables from which on a log can show only a
// small part of their combinations.
const manyVariables = 8

// Excludes reports whether the log shows that v cannot be in the states vs while u is
// in the states us.
func (g *Graph) Excludes(v int, vs coded.States, u int, us coded.States) bool {
	return g.frame.Cross(v).Both(vs, u, us) == 0 && g.WouldExclude(v, vs, u, us)
}

// WouldExclude reports whether the absence of such cases would be a structural zero,
// and no gap in the sample. A few mixes of many components leave gaps by chance, however
// often each is repeated, so there independence must predict several distinct mixes too.
func (g *Graph) WouldExclude(v int, vs coded.States, u int, us coded.States) bool {
	table := stats.TwoByTwo(g.frame.Cases, g.frame.Total(u, us), g.frame.Total(v, vs), 0)
	if !table.StructuralZero() {
		return false
	}
	mixes := g.mixes()
	chance := table.X * table.Y / table.N / table.N
	return mixes.variables < manyVariables || chance*mixes.distinct >= math.Log(mixes.variables)+1
}

// mixes counts the components that vary, and the distinct mixes of their states.
type mixes struct{ variables, distinct float64 }

func (g *Graph) countMixes() (m mixes) {
	hashes := make(coded.Hashes, len(g.frame.Rows))
	for v, variable := range g.frame.Data.Vars {
		if !g.frame.Vars[v].Factor && variable.States > 1 {
			hashes.Add(variable.Codes, coded.StateKeys(v, variable.States))
			m.variables++
		}
	}
	_, distinct := hashes.Number()
	m.distinct = float64(len(distinct))
	return m
}

// Dependents returns the components that only ever run with the plain switch a.
func (g *Graph) Dependents(a int) (dependents []int) {
	vars := g.frame.Vars
	if !vars[a].Switch() {
		return nil
	}
	for v := range vars {
		if v != a && !vars[v].Factor && g.Excludes(a, vars[a].Skipped, v, vars[v].Ran()) {
			dependents = append(dependents, v)
		}
	}
	return dependents
}

// Ablated returns the switches that are never off together with the switch v, if
// there are several. One such switch may be v's spare; several mean that the cases
// leave out one at a time, and then the gap is the experiment's, not the system's.
func (g *Graph) Ablated(v int) map[int]bool {
	vars := g.frame.Vars
	if !vars[v].Switch() {
		return nil
	}
	others := map[int]bool{}
	for u := range vars {
		if u != v && vars[u].Switch() && g.frame.Cross(v).Both(vars[v].Skipped, u, vars[u].Skipped) == 0 {
			others[u] = true
		}
	}
	if len(others) < 2 {
		return nil
	}
	return others
}

// NeverWith returns the states of u that rule out a state of v. A component's failures
// rule out nothing, and neither does a state that is not logged.
func (g *Graph) NeverWith(v, state, u int) (never coded.States) {
	vars := g.frame.Vars
	// A run that failed shows as well as any that running is possible.
	seen := coded.Only(state)
	for failed := range vars[v].Failed.All() {
		if vars[v].Running.Has(state) && vars[v].Mended[failed] == state {
			seen.Add(failed)
		}
	}
	groups := g.frame.Coarse(u)
	for group := range groups.Groups {
		states := groups.States(group).Minus(vars[u].Unlogged)
		if !vars[u].Factor {
			states = states.Minus(vars[u].Failed)
		}
		if g.Excludes(v, seen, u, states) {
			never = never.Or(states)
		}
	}
	return never
}
