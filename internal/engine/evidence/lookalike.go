package evidence

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// shareWithStandIns splits a player's influence with the components that could stand in
// for it, by the odds of each. A group of twins has the odds of all its members.
func (a *assessment) shareWithStandIns(f *Finding, m margin) {
	vars := a.Frame.Vars
	if f.Influence <= 0 || f.Source != f || vars[f.Var].Options() > 1 {
		return
	}
	group := []*Finding{f}
	odds := []float64{float64(len(vars[f.Var].Members))}
	for _, in := range m.standIns {
		other := &a.findings.ByVariable[in.v][0]
		if vars[in.v].Options() == 1 && other.Influence == 0 {
			group = append(group, other)
			odds = append(odds, in.odds*float64(len(vars[in.v].Members)))
		} else if other.Player >= 0 && slices.Contains(a.Model.OnlyEnables(in.v), f.Var) {
			pairWithEnabler(f, other)
		}
	}
	// Two switches that never run apart differ only by a few failures or nulls.
	for _, u := range a.Model.Parents(f.Var) {
		if !slices.Contains(a.Model.OnlyEnables(u), f.Var) ||
			a.Frame.Cross(u).Both(vars[u].Ran(), f.Var, vars[f.Var].Skipped) > 0 {
			continue
		}
		other := &a.findings.ByVariable[u][0]
		other.suspect = f.suspect
		f.Alike = append(f.Alike, u)
		other.Alike = append(other.Alike, f.Var)
	}

	whole := *f
	for i, g := range group {
		g.Source = f
		g.Portion = odds[i] / floats.Sum(odds)
		g.Influence = whole.Influence * g.Portion
		g.guess = whole.Influence
		g.Interval = [2]float64{whole.Interval[0] * g.Portion, whole.Interval[1]}
		g.Alone = whole.Alone
		g.AloneInterval = whole.AloneInterval
		g.adoptEvidence(&whole, whole.with)
		if g != f {
			g.Baseline = a.Model.LeastViolating(g.Var)
		}
		for _, other := range group {
			if other != g {
				g.Alike = append(g.Alike, other.Var)
			}
		}
	}
}

// adoptEvidence gives f the evidence of a component that the log cannot tell from it.
func (f *Finding) adoptEvidence(of *Finding, with []int) {
	f.suspect = of.suspect
	f.margin = of.margin
	f.doubt = of.doubt
	f.with = with
}

// pairWithEnabler handles a stand-in that has a part of the influence already, as the
// enabler of f. It so seldom runs without f that either may be the whole cause.
func pairWithEnabler(f, enabler *Finding) {
	enabler.adoptEvidence(f, []int{f.Var})
	f.Alike = append(f.Alike, enabler.Var)
	enabler.Alike = append(enabler.Alike, f.Var)
	for _, g := range []*Finding{f, enabler} {
		g.Interval = [2]float64{0, max(g.Interval[1], f.AloneInterval[1])}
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
