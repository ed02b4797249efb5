package structure

import (
	"slices"
	"sync"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/stats"
)

// Adjustment says what must be held equal to see a component's effect on an invariant.
type Adjustment struct {
	// Set d-separates the back doors. Identified is false if no set does.
	Set        []int
	Identified bool
	// FrontDoor holds, if no set does, components through which all of its effect
	// passes, and whose own effect a set identifies.
	FrontDoor []int
}

// Adjustments gives each component its Adjustment for one invariant. It reads no verdict:
// whatever the user's graph allows to cause the invariant is taken to do so. It is safe
// for concurrent use.
type Adjustments struct {
	found []func() Adjustment
}

// anyVerdict stands for an invariant that the user's graph does not name. No column can
// have this name.
const anyVerdict = "\x00"

// Adjustments returns the adjustments for an invariant, which are found when first asked for.
func (g *Graph) Adjustments(invariant string) *Adjustments {
	if g.Order.Declares(invariant) {
		return g.newAdjustments(invariant)
	}
	return g.undeclared()
}

// Of returns a component's adjustment.
func (a *Adjustments) Of(v int) Adjustment { return a.found[v]() }

func (g *Graph) newAdjustments(invariant string) *Adjustments {
	a := &Adjustments{}
	causal := sync.OnceValue(func() *dag.Graph { return g.worstCase(invariant) })
	for v := range g.frame.Vars {
		a.found = append(a.found, sync.OnceValue(func() Adjustment {
			if !slices.ContainsFunc(g.frame.Names([]int{v}), g.Order.Graph.Has) {
				// Its parents are its factors, and each is a back door of its own.
				return Adjustment{Set: g.Factors(v), Identified: true}
			}
			return g.adjust(causal(), v, invariant)
		}))
	}
	return a
}

// worstCase returns the known order, with an arrow into each of its components from the
// factors that go with it, and into the invariant from all that may cause it.
func (g *Graph) worstCase(invariant string) *dag.Graph {
	out := g.Order.Graph.Clone()
	out.AddNode(invariant)
	for v, variable := range g.frame.Vars {
		for _, m := range variable.Members {
			if variable.CausesOf != "" || !variable.Factor && !g.Order.Graph.Has(m.Column) {
				continue
			}
			out.AddNode(m.Column)
			g.connect(out, m.Column, invariant, true)
			if variable.Factor {
				continue
			}
			for _, u := range g.Factors(v) {
				g.connect(out, g.frame.Vars[u].Members[0].Column, m.Column, true)
			}
		}
	}
	return out
}

// adjust asks dsep about all members of a variable together.
func (g *Graph) adjust(causal *dag.Graph, v int, invariant string) Adjustment {
	members := slices.DeleteFunc(g.frame.Names([]int{v}), func(name string) bool { return !causal.Has(name) })
	if set, ok, err := dsep.MinimalAdjustment(causal, members, []string{invariant}); err == nil && ok {
		return Adjustment{Set: g.variables(set), Identified: true}
	}
	// The frame has a proxy for the hidden cause only if that reaches the invariant directly.
	set, ok, err := dsep.FrontDoor(causal, members, []string{invariant})
	if err == nil && ok && g.Order.mediated(members[0], invariant) {
		return Adjustment{FrontDoor: g.variables(set)}
	}
	return Adjustment{}
}

// variables returns those that hold some columns.
func (g *Graph) variables(columns []string) (vars []int) {
	for u, variable := range g.frame.Vars {
		for _, m := range variable.Members {
			if slices.Contains(columns, m.Column) && !slices.Contains(vars, u) {
				vars = append(vars, u)
			}
		}
	}
	return vars
}

const (
	// mixesPerCompanion is the rule of ten observations for each covariate. More
	// companions would single out each mix of states, and leave nothing to compare.
	mixesPerCompanion = 10
	maxCompanions     = 16
	// companionLevel is lax, since holding one too many equal costs little.
	companionLevel = 0.02
)

// Companions returns the components that go together with v in no known order, the
// closest first. An unknown cause may lie behind both, so each is a back door if it
// matters. The first so many are tied to v beyond doubt.
func (g *Graph) Companions(v int) (companions []int, tied int) {
	var ties []tie
	for _, u := range g.Unordered(v) {
		if test := g.frame.Cross(v).Test(u); test.Below(companionLevel) {
			ties = append(ties, tie{u, test})
		}
	}
	most := min(max(int(g.mixes().distinct/mixesPerCompanion), 1), maxCompanions)
	companions = strongest(ties)[:min(len(ties), most)]
	for tied < len(companions) && g.Tied(v, companions[tied]) {
		tied++
	}
	return companions, tied
}

// Explains returns the part of v's entropy that u's state accounts for (Theil's
// uncertainty coefficient). It makes one pass over the data for each u.
func (g *Graph) Explains(u, v int) float64 {
	groups := g.frame.Coarse(v)
	counts := make([]float64, groups.Groups)
	for group := range counts {
		counts[group] = g.frame.Total(v, groups.States(group))
	}
	// The G statistic is twice the cases times the mutual information.
	return g.frame.Cross(u).Test(v).Statistic / 2 / max(-stats.LogLikelihood(counts), 1e-9)
}
