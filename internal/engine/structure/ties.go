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

// TiedGivenCauses is Tied within the strata of v's factors and parents.
func (g *Graph) TiedGivenCauses(v, u int) bool {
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
