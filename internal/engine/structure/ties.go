package structure

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

const (
	// tieLevel is the chance of a false tie, over all of one variable's tests.
	tieLevel = 0.01
	// maxTies bounds the ties of one variable; the strongest are kept.
	maxTies = 6
)

// A tie is an association with another variable that a G-test finds beyond chance.
type tie struct {
	with int
	test stats.ChiSquare
}

// level is tieLevel with Bonferroni's correction for the number of variables.
func (g *Graph) level() float64 { return tieLevel / float64(len(g.frame.Vars)) }

// Tied reports whether two variables go together beyond chance.
func (g *Graph) Tied(v, u int) bool { return g.frame.Cross(v).Test(u).Below(g.level()) }

// Factors returns the factors that go together with a component's state, the
// most strongly tied first. Each may be weak, and all together decisive.
func (g *Graph) Factors(v int) []int { return g.factors[v]() }

func (g *Graph) tiedFactors(v int) []int {
	f := g.frame
	var ties []tie
	for _, u := range g.allFactors {
		if f.Vars[u].CausesOf == "" && g.MayCause(u, f.Vars[v].Name()) && g.Tied(u, v) {
			ties = append(ties, tie{u, f.Cross(u).Test(v)})
		}
	}
	return strongest(ties)
}

// strongest returns the variables of some ties, the strongest first.
func strongest(ties []tie) (vars []int) {
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Compare(b.test.Excess(), a.test.Excess()) })
	for _, t := range ties {
		vars = append(vars, t.with)
	}
	return vars
}

// tiedGivenCauses is Tied within the strata of v's factors and parents.
func (g *Graph) tiedGivenCauses(v, u int) bool {
	factors := g.Factors(v)
	return g.frame.TestGiven(v, u, slices.Concat(factors[:min(len(factors), maxTies)], g.parents[v])).Below(g.level())
}

// Unordered returns the components whose order with v is not known. The user's graph
// settles it if it names both, unless it joins them by an arrow with two heads.
func (g *Graph) Unordered(v int) (components []int) {
	vars := g.frame.Vars
	related := g.related(v)
	for u := range vars {
		settled := g.Fixed(u, v) && !slices.Contains(g.Order.Declared.Spouses(vars[v].Name()), vars[u].Name())
		if !vars[u].Factor && !related[u] && !settled {
			components = append(components, u)
		}
	}
	return components
}

// TiedToFailures returns the components that go together with v's failures beyond
// chance, in no known order: by failing with it, or by a state that v's factors
// do not account for.
func (g *Graph) TiedToFailures(v int) []int {
	f := g.frame
	failed := f.Vars[v].Failed
	ran := f.Vars[v].Ran()
	return slices.DeleteFunc(g.Unordered(v), func(u int) bool {
		for group := range f.Coarse(u).Groups {
			states := f.Coarse(u).States(group)
			// Among v's runs, x is u's being in the group, and y is v's failing.
			table := stats.TwoByTwo(f.Total(v, ran), f.Cross(v).Both(ran, u, states),
				f.Total(v, failed), f.Cross(v).Both(failed, u, states))
			if !(table.Surplus() > 0) {
				continue
			}
			test := table.GTest()
			failTogether := states.Meets(f.Vars[u].Failed) && test.Below(tieLevel)
			if failTogether || test.Below(g.level()) && g.tiedGivenCauses(v, u) {
				return false
			}
		}
		return true
	})
}

// TiedToRuns returns the components whose failures go together with whether v runs,
// in no known order. They may decide that it runs, or it that they fail.
func (g *Graph) TiedToRuns(v int) (tied []int) {
	f := g.frame
	if !f.Vars[v].Optional() {
		return nil
	}
	for _, u := range g.Unordered(v) {
		failed := f.Vars[u].Failed
		ran := f.Vars[u].Ran()
		// Among u's runs, x is v's running, and y is u's failing.
		table := stats.TwoByTwo(f.Total(u, ran), f.Cross(v).Both(f.Vars[v].Ran(), u, ran),
			f.Total(u, failed), f.Cross(v).Both(f.Vars[v].Ran(), u, failed))
		if f.Vars[u].Fails() && table.GTest().Below(g.level()) && g.tiedGivenCauses(v, u) {
			tied = append(tied, u)
		}
	}
	return tied
}
