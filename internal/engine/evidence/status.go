package evidence

import (
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// Status says what the log shows about a component.
type Status string

// The statuses, which are those of package rca.
const (
	Unassessable Status = "unassessable"
	Suspect      Status = "suspect"
	Cleared      Status = "cleared"
	Unclear      Status = "unclear"
)

// level is the chance, over all components, of naming an innocent one.
const level = 0.05

// noticeable is the drop in the chance of a violation that makes a rare repair worth having.
const noticeable = 0.1

// grounds are all that a status is decided from.
type grounds struct {
	varied bool
	// p is the test's p-value, times the number of tests (Bonferroni).
	p float64
	// least and most bound its share of the violations.
	least, most float64
	// perCase is what its repair takes off the chance, in the cases that it changes.
	perCase float64
	doubts  doubts
}

// status is the one place where a status is decided, for an invariant and over all.
func (g grounds) status() Status {
	small := g.most < repair.Trifle
	matters := g.least > 0 && (!small || g.perCase >= noticeable)
	switch {
	case !g.varied:
		return Unassessable
	case g.p <= level && matters && !g.doubts.any(hiddenCause, inherits, enabler):
		return Suspect
	case small && !g.doubts.any(hiddenCause, inherits, unordered, unrepaired, noneHolds, noneViolates, suspectOnce):
		return Cleared
	}
	return Unclear
}

// groundsOf collects a finding's grounds, among so many components that were tested.
func (a *assessment) groundsOf(f *Finding, tests int) grounds {
	g := grounds{varied: f.Varied, p: 1, doubts: f.doubts}
	if rate := a.Verdicts.Rate(); rate > 0 {
		g.least = f.Interval[0] / rate
		// A small part of a cause that many share clears nobody, if repairing it alone removes much.
		g.most = max(f.Interval[1], f.Alone) / rate
	}
	switch {
	case f.Own > 0:
		// What no other component explains is the owner's by the user's word.
		return grounds{varied: true, least: f.Own / a.Verdicts.Rate(), most: g.most, perCase: 1}
	case f.Player >= 0:
		g.p = pValue(a.Tests[f.Var].Z) * a.Tests[f.Var].Tries * float64(tests)
		g.perCase = max(f.Alone, f.Influence) / a.Model.Changed(f.Player)
	}
	return g
}
