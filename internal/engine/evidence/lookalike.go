package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// decisive reports whether a test tells a component from those that it held equal, by odds
// of 20 to 1.
func (test Test) decisive() bool { return test.Z*test.Z/2 > math.Log(20) }

// shareWithLookAlikes splits a player's influence with the components that the log cannot
// tell from it. The test held them equal, so its likelihood ratio gives the odds.
// A group of twins has the odds of all its members.
func (a *assessment) shareWithLookAlikes(f *Finding) {
	vars := a.Frame.Vars
	test := a.Tests[f.Var]
	if !f.doubts.any(lookAlike) || test.decisive() {
		return
	}
	// The strata that bound the others hold f equal, which says nothing if they stand for it.
	for _, u := range f.doubts[lookAlike] {
		for option := range a.findings.ByVariable[u] {
			a.raiseToPlain(&a.findings.ByVariable[u][option])
		}
	}
	if f.Influence <= 0 || f.Source != f || vars[f.Var].Choice() {
		return
	}
	// The repair of the right one may be sure, though it is not known which that is.
	f.AloneInterval = a.interval(f.Var, f.alone, a.test(f.Var, f.doubts[lookAlike]))

	group := []*Finding{f}
	odds := []float64{float64(len(vars[f.Var].Members))}
	for _, u := range f.doubts[lookAlike] {
		other := &a.findings.ByVariable[u][0]
		switch {
		case vars[u].Choice() || !other.Varied || a.Tests[u].decisive():
		case other.Influence == 0:
			group = append(group, other)
			odds = append(odds, math.Exp(-test.LogRatio)*float64(len(vars[u].Members)))
		default:
			// Each has a part already, and either may be the whole cause.
			link(f, other)
		}
	}

	whole := f.Influence
	for i, g := range group {
		g.Source = f
		g.Portion = odds[i] / floats.Sum(odds)
		g.Influence = whole * g.Portion
		g.Interval = [2]float64{f.Interval[0] * g.Portion, f.Interval[1]}
		g.Alone = f.Alone
		g.AloneInterval = f.AloneInterval
		if g != f {
			g.Baseline = a.Model.LeastViolating(g.Var)
		}
		for _, other := range group[:i] {
			link(g, other)
		}
	}
}

// link lists two findings as each other's look-alikes.
func link(f, g *Finding) {
	if !slices.Contains(f.Alike, g.Var) {
		f.Alike = append(f.Alike, g.Var)
		g.Alike = append(g.Alike, f.Var)
	}
}

// enables returns the components that a finding's only enables, if that is all it
// does and the log can tell it from them.
func (a *assessment) enables(f *Finding) []int {
	enabled := a.Model.OnlyEnables(f.Source.Var)
	if f.Own > 0 || slices.ContainsFunc(enabled, func(v int) bool { return slices.Contains(f.Source.Alike, v) }) {
		return nil
	}
	return enabled
}
