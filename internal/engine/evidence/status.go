package evidence

import (
	"math"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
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

// status decides a component's status for one invariant. Whether it is a suspect is
// first said by accuse; a look-alike or an owner can then become one too, and a hidden
// cause takes it back.
func (a *assessment) status(f *Finding) Status {
	switch {
	case !f.Varied:
		return Unassessable
	case f.suspect:
		return Suspect
	case a.cleared(f):
		return Cleared
	}
	return Unclear
}

// accuse makes a player a suspect if the log is explained worse without it, nothing
// else could take its place, and its repair does something worth having.
func (a *assessment) accuse(f *Finding, m margin, draws []game.Values) {
	f.margin = m.nats
	f.doubt = m.doubt
	f.with = m.with
	shown := m.nats >= 0 && m.doubt == noDoubt
	f.suspect = shown && f.Influence > 0 && !a.trifling(f)
	if !a.Model.ActsAlone(f.Var) {
		// Its evidence is shared with others, so its own influence must stand out too:
		// one-sided at 2.5%, with Bonferroni's correction for the players.
		z := f.Influence / max(a.influenceSpread(f, draws).low, 1e-12)
		needed := stats.CriticalZ(0.025 / float64(len(a.Model.Players)))
		f.suspect = f.suspect && z >= needed
		f.margin = min(f.margin, (z*z-needed*needed)/2)
	}

	if !shown {
		f.Interval[0] = min(f.Interval[0], 0)
		f.AloneInterval[0] = min(f.AloneInterval[0], 0)
	}
	if f.doubt == confounded {
		f.widen(a.totalBound(f, nil))
	}
}

// most is the most that a component may do. A small part of a cause that many share
// clears nobody, if repairing that part alone removes much.
func (f *Finding) most() float64 { return max(f.Interval[1], f.Alone) }

// trifling reports whether a component surely has a small share, and its repair
// does little even for the cases that it changes.
func (a *assessment) trifling(f *Finding) bool {
	const noticeable = 0.1 // the drop in the chance of a violation, in those cases
	return f.most() < a.trifle && max(f.Alone, f.Influence) < noticeable*a.Model.Changed(f.Player)
}

// cleared reports whether a component that is no suspect surely has little influence.
func (a *assessment) cleared(f *Finding) bool {
	if f.Player >= 0 && (a.Model.Forced(f.Var) || f.blocked) {
		return false // it matters, but its figures are for a repair that does not show that
	}
	small := a.Verdicts.Violations == 0 || f.most() < a.trifle
	return small && a.Verdicts.Checked > 0 && !f.doubt.unbounded()
}

// status decides a component's status over all invariants, given their violations.
func (t *total) status(violations float64) Status {
	switch {
	case !t.varied:
		return Unassessable
	case t.suspect:
		return Suspect
	case !t.unbounded && (violations == 0 || t.most < repair.Trifle*violations):
		return Cleared
	}
	return Unclear
}

// moreCases scales the log until the interval, shrinking with the square root of
// its size around the present guess, either clears the component or lies far
// enough from 0 to name it.
func (a *assessment) moreCases(f *Finding) *int64 {
	const naming = 1.8 // half-widths between 0 and a suspect's estimate
	y := a.Verdicts
	// More of the same helps only where the interval's width is all that is wrong.
	doubted := f.doubt != noDoubt || f.blocked || f.PerInput
	forbidden := f.Player < 0 && !a.Graph.MayCause(f.Var, y.Invariant)
	wide := f.most() >= a.trifle && y.Violations < y.Checked
	if doubted || forbidden || !wide {
		return nil
	}

	// Counting alone leaves a few violations uncertain, wherever the interval ends.
	have := max(f.Interval[1]-f.guess, 2*math.Sqrt(math.Abs(f.guess)/y.Checked))
	need := max(a.trifle-f.guess, f.guess/naming)
	more := y.Checked * max(have*have/(need*need)-1, 0.25)
	unit := math.Pow(10, max(math.Floor(math.Log10(more))-1, 0)) // for two significant digits
	return new(int64(math.Ceil(more/unit) * unit))
}
