package evidence

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// A doubt says why more of the same cases would not settle a component.
type doubt int

const (
	// lookAlike: another component nearly always has the same state.
	lookAlike doubt = iota
	// confounded: a factor nearly decides its state, or accounts for its violations.
	confounded
	// inputsDiffer: the inputs that it got do.
	inputsDiffer
	// perInput: its state hardly varies within an input.
	perInput
	// unlogged: its effect does not show where its confounders are logged.
	unlogged
	// unchecked: whether a case has a verdict depends on its state.
	unchecked
	// unordered: failures tie it to a cause, in unknown order.
	unordered
	// hiddenCause: the user's graph leaves its effect unidentified.
	hiddenCause
	// inherits: it comes after a component that fails in every case.
	inherits
	// unrepaired: it matters, but its figures are for a repair that does not show that.
	unrepaired
	// noneHolds: every case violates, so any component may be one cause among others.
	noneHolds
	// noneViolates: no checked case violates, but its state decides which are checked.
	noneViolates
	// enabler: all that it does is let another component run.
	enabler
	// suspectOnce: it is a suspect for one invariant, which may be chance among so many.
	suspectOnce
)

// doubts is a set of doubts, each with the other variables that it is about.
type doubts map[doubt][]int

func (all doubts) any(some ...doubt) bool {
	return slices.ContainsFunc(some, func(d doubt) bool {
		_, has := all[d]
		return has
	})
}

// Confounders returns the factors whose effect the log cannot tell from a component's.
func (f *Finding) Confounders() []int { return f.doubts[confounded] }

// decides is the part of a component's entropy that another variable must account for
// to be taken for it. Two even switches then differ in at most one case in 25.
const decides = 0.75

// doubtsOf returns the doubts about a component that varied.
func (a *assessment) doubtsOf(f *Finding) doubts {
	all := doubts{}
	note := func(d doubt, applies bool, with ...int) {
		if applies {
			all[d] = append(all[d], with...)
		}
	}
	v := f.Var
	y := a.Verdicts
	note(unchecked, a.losesVerdicts(v))
	if y.Violations == 0 {
		note(noneViolates, all.any(unchecked))
		return all
	}

	refuted := slices.Contains(a.Refuted, v)
	incomplete := a.incomplete(v)
	note(unlogged, refuted && len(incomplete) > 0, incomplete...)
	for _, u := range f.Adjustment {
		other := &a.Frame.Vars[u]
		stands := refuted && len(incomplete) == 0 && other.Factor || a.Graph.Explains(u, v) >= decides
		switch {
		case other.InputsOf != "":
			note(inputsDiffer, stands)
		case other.Factor:
			note(confounded, stands, u)
		case !slices.Contains(a.Graph.Ancestors(v), u):
			note(lookAlike, stands, u)
			// Either may lie behind the other, if failures pass between them.
			failures := a.harmsByFailing(u) || a.Frame.Vars[v].Fails() && a.Model.Literals(u) != nil
			note(unordered, failures && a.Graph.TiedGivenCauses(u, v), u)
		}
	}
	shared := a.decidedBy(v)
	note(perInput, shared != nil && shared.time < 0)
	note(enabler, f.Player >= 0 && a.Model.OnlyEnables(v) != nil)

	adjustment := a.Adjustments.Of(v)
	note(hiddenCause, !adjustment.Identified && adjustment.FrontDoor == nil)
	sources := a.alwaysFailingBefore(v)
	note(inherits, sources != nil && (f.Player < 0 || a.harmsByFailing(v)), sources...)
	note(unrepaired, f.Player >= 0 && (a.Model.Forced(v) || a.Model.OutOfReach(f.Player) >= repair.Trifle*y.Violations))
	note(noneHolds, y.Violations == y.Checked)
	return all
}

// alwaysFailingBefore returns, for a component that fails, those before it that fail
// wherever they are logged. The log cannot tell its own failures from theirs.
func (a *assessment) alwaysFailingBefore(v int) (sources []int) {
	for _, u := range a.Graph.Ancestors(v) {
		if a.Frame.Vars[v].Fails() && a.Frame.Vars[u].Fails() && a.Frame.Logged(u) == a.Frame.Vars[u].Failed {
			sources = append(sources, u)
		}
	}
	return sources
}

// harmsByFailing reports whether a mechanism tells a component's failures from its other runs.
func (a *assessment) harmsByFailing(v int) bool {
	variable := &a.Frame.Vars[v]
	return slices.ContainsFunc(a.Model.Literals(v), func(states coded.States) bool {
		return states.Has(variable.Failed.First()) && !states.Has(variable.Running.First())
	})
}
