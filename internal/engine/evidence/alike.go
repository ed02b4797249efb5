package study

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// share splits a player's influence with the components that could stand in for
// it, by the odds of each.
func (s *Study) share(player int, evidence map[int]evidence) {
	f := s.Finding(player)
	e := evidence[f.Var]
	defer func() {
		for _, u := range e.with {
			if !s.Vars[u].Factor && s.Findings[u][0].Influence == 0 {
				s.doubt(u, LookAlike, f.Var)
			}
		}
	}()
	if f.Influence <= 0 || f.Source != f || len(s.Findings[f.Var]) > 1 {
		return
	}
	group, odds := []*Finding{f}, []float64{float64(len(s.Vars[f.Var].Members))}
	for _, in := range e.standIns {
		if other := &s.Findings[in.v][0]; len(s.Findings[in.v]) == 1 && other.Influence == 0 {
			group, odds = append(group, other), append(odds, in.odds*float64(len(s.Vars[in.v].Members)))
		} else if other.Player >= 0 && slices.Contains(s.Model.OnlyEnables(in.v), f.Var) {
			pair(f, other)
		}
	}
	// Two switches that never run apart differ only by a few failures or nulls.
	for _, u := range s.Model.Parents(f.Var) {
		if other := &s.Findings[u][0]; slices.Contains(s.Model.OnlyEnables(u), f.Var) && s.Crossed(u).Both(s.Ran(u), f.Var, s.Vars[f.Var].Skipped) == 0 {
			other.Suspect, f.Alike, other.Alike = f.Suspect, append(f.Alike, u), append(other.Alike, f.Var)
		}
	}
	whole := *f
	for i, g := range group {
		g.Source, g.Portion = f, odds[i]/floats.Sum(odds)
		g.Influence, g.Guess, g.Alone, g.AloneInterval = whole.Influence*g.Portion, whole.Influence, whole.Alone, whole.AloneInterval
		g.Suspect, g.Margin, g.Doubt, g.With, g.Interval = whole.Suspect, whole.Margin, whole.Doubt, whole.With, whole.Interval
		g.Interval[0] *= g.Portion
		if g != f {
			g.Baseline = s.leastViolating(g.Var)
		}
		for _, other := range group {
			if other != g {
				g.Alike = append(g.Alike, other.Var)
			}
		}
	}
}

// pair handles a stand-in that has a part of the influence already, as the
// enabler of f. It so seldom runs without f that either may be the whole cause.
func pair(f, enabler *Finding) {
	enabler.Suspect, enabler.Margin, enabler.Doubt, enabler.With = f.Suspect, f.Margin, f.Doubt, []int{f.Var}
	f.Alike, enabler.Alike = append(f.Alike, enabler.Var), append(enabler.Alike, f.Var)
	for _, g := range []*Finding{f, enabler} {
		g.Interval = [2]float64{0, max(g.Interval[1], f.AloneInterval[1])}
	}
}

// Enables returns the components that a finding's only enables, if that is all it
// does and the log can tell it from them.
func (s *Study) Enables(f *Finding) []int {
	enabled := s.Model.OnlyEnables(f.Source.Var)
	if f.Own > 0 || slices.ContainsFunc(enabled, func(v int) bool { return slices.Contains(f.Source.Alike, v) }) {
		return nil
	}
	return enabled
}
