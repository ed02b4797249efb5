package evidence

import (
	"slices"

	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A doubt says why the log cannot settle a component, however long it gets.
type doubt int

const (
	noDoubt doubt = iota
	// lookAlike: another component would explain the violations as well.
	lookAlike
	// confounded: a factor would.
	confounded
	// inputsDiffer: the effect does not show among cases with the same input.
	inputsDiffer
	// unlogged: the effect does not show where the states are logged.
	unlogged
	// unordered: it goes together with a suspect's failures, in unknown order.
	unordered
	// hiddenCause: the user's graph declares one.
	hiddenCause
)

// unbounded reports whether no interval expresses the doubt.
func (d doubt) unbounded() bool { return d == unordered || d == hiddenCause }

// addDoubt notes that a component may act through another variable, or in its place.
// Its interval then reaches up to its effect by all paths. The first kind of doubt stands.
func (a *assessment) addDoubt(u int, d doubt, with int) {
	for option := range a.findings.ByVariable[u] {
		f := &a.findings.ByVariable[u][option]
		otherDoubt := f.doubt != noDoubt && f.doubt != d
		if !f.Varied || otherDoubt || slices.Contains(f.Alike, with) {
			continue
		}
		f.doubt = d
		f.with = append(f.with, with)
		if !f.suspect {
			f.widen(a.totalBound(f, nil))
		}
	}
}

// doubtStandIns doubts the components that stepped in for v, and got no share of it.
func (a *assessment) doubtStandIns(v int, m margin) {
	for _, u := range m.with {
		if !a.Frame.Vars[u].Factor && a.findings.ByVariable[u][0].Influence == 0 {
			a.addDoubt(u, lookAlike, v)
		}
	}
}

// doubtOrder keeps from being cleared the components that may lie behind a
// suspect's failures, or whose failures may decide that it runs.
func (a *assessment) doubtOrder() {
	for _, p := range a.Model.Players {
		if !a.findings.Of(p).suspect {
			continue
		}
		variable := &a.Frame.Vars[p.Var]
		tied := a.Graph.TiedToRuns(p.Var)
		byFailing := slices.ContainsFunc(a.Model.Literals(p.Var), func(states coded.States) bool {
			return states.Has(variable.Failed.First()) && !states.Has(variable.Running.First())
		})
		if byFailing {
			tied = append(tied, a.Graph.TiedToFailures(p.Var)...)
		}
		for _, u := range tied {
			a.addDoubt(u, unordered, p.Var)
		}
	}
}

// doubtFactors finds the components that could take a factor's place.
func (a *assessment) doubtFactors() {
	named := coded.Variables(a.fit.Conditions)
	for _, factor := range named {
		tied := func(options []Finding) bool { return options != nil && a.Graph.Tied(factor, options[0].Var) }
		if !a.Frame.Vars[factor].Factor || !slices.ContainsFunc(a.findings.ByVariable, tied) {
			continue
		}
		without := a.fit.Without([]int{factor})
		for _, u := range coded.Variables(without.Conditions) {
			if a.fit.Score-without.Score < decisive && !slices.Contains(named, u) {
				a.addDoubt(u, confounded, factor)
			}
		}
	}
}

// doubtHidden gives up on the components whose effect the user's graph leaves
// without an adjustment set.
func (a *assessment) doubtHidden() {
	declared := a.Graph.Order.Declared
	invariant := a.Verdicts.Invariant
	if !declared.Has(invariant) || a.Verdicts.Violations == 0 {
		return
	}
	for _, name := range declared.Ancestors(invariant) {
		v, logged := a.Frame.Find(name)
		if !logged || a.Frame.Vars[v].Factor {
			continue
		}
		if _, found, err := dsep.MinimalAdjustment(declared, []string{name}, []string{invariant}); err != nil || found {
			continue
		}
		for option := range a.findings.ByVariable[v] {
			f := &a.findings.ByVariable[v][option]
			f.doubt = hiddenCause
			f.suspect = false
			f.Interval = [2]float64{min(f.Interval[0], 0), max(f.Interval[1], a.Verdicts.Rate())}
			f.AloneInterval = f.Interval
		}
	}
}
