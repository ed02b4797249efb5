package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// A thin log selects no condition, yet the user needs an order. Each component
// is weighed as the one cause: violations occur at an unknown rate where it is
// in some states, and elsewhere probably not at all.
const (
	// noOtherCause is the prior chance that nothing else causes violations.
	noOtherCause = 0.5
	// skippedOdds is the prior odds that being skipped is a cause, against running.
	skippedOdds = 0.01
	// otherCauses is the first parameter of the Beta(otherCauses, 1) rate of other
	// causes. A small one spreads that rate over many orders of magnitude.
	otherCauses = 0.1
	// maxInputStrata bounds the groups of like inputs; the last takes all the rest.
	maxInputStrata = 8
)

// bayesFactors sets each component's log Bayes factor against no logged cause. It adds
// up over groups of like inputs, so that running on hard ones counts for nothing.
func (a *assessment) bayesFactors() {
	if a.Verdicts.Violations == 0 {
		return
	}
	strata := []*coded.Tally{a.Mechanism.Evidence.Tally}
	onFactors := slices.DeleteFunc(slices.Clone(a.fit.Conditions), func(c coded.Condition) bool {
		return a.Frame.Components(c) != nil
	})
	if len(onFactors) > 1 {
		cells := noisyor.Group(a.Frame.Data, a.fit.Rows, onFactors)
		n := min(len(cells.Members), maxInputStrata)
		strata = tallyBy(a.Mechanism.Evidence, a.fit.Rows, n, func(row int32) int { return min(int(cells.Of[row]), n-1) })
	}
	for f := range a.findings.All() {
		f.logBayesFactor = math.Inf(-1)
		if !slices.Contains(a.Late, f.Var) {
			f.logBayesFactor = a.logBayesFactor(f, strata)
		}
	}
}

// logBayesFactor averages the Bayes factor over the states that might be to blame.
func (a *assessment) logBayesFactor(f *Finding, strata []*coded.Tally) float64 {
	variable := &a.Frame.Vars[f.Var]
	sets := a.contrasts(f)
	if len(sets) == 0 {
		sets = []coded.States{a.Frame.Logged(f.Var)} // it ran in every case, or in none
	}
	terms := make([]float64, len(sets))
	priors := 0.0
	for i, states := range sets {
		prior := 1.0
		if states.Within(variable.Skipped.Or(variable.Unlogged)) {
			// Most components are absent from any one case, so it takes several
			// violations to point at an absence.
			_, violations := a.Mechanism.Evidence.In(f.Var, states)
			prior = math.Pow(skippedOdds, 1+max(noisyor.LeastEvents-violations, 0))
		}
		priors += prior
		terms[i] = math.Log(prior)
		for _, stratum := range strata {
			t := tableOf(stratum, coded.Literal{Var: f.Var, States: states}, 1)
			terms[i] += oneCause(t) - background(t.eventsIn+t.eventsOut, t.quietIn+t.quietOut)
		}
	}
	return floats.LogSumExp(terms) - math.Log(max(priors, 1))
}

// background is the log marginal likelihood of cases outside the cause, under a
// spike at the rate 0 and a beta slab.
func background(events, quiet float64) float64 {
	slab := math.Log(1-noOtherCause) + mathext.Lbeta(events+otherCauses, quiet+1) - mathext.Lbeta(otherCauses, 1)
	if events > 0 {
		return slab
	}
	return math.Log(noOtherCause + math.Exp(slab))
}

// oneCause is the log marginal likelihood of a cause that acts on the cases inside, at
// a rate with a uniform prior. It is discounted by the chance that their rate is the
// higher one, in the normal approximation to the two beta posteriors.
func oneCause(t table) float64 {
	value := mathext.Lbeta(t.eventsIn+1, t.quietIn+1) + background(t.eventsOut, t.quietOut)
	if t.eventsOut == 0 {
		return value
	}
	in := (t.eventsIn + 1) / (t.eventsIn + t.quietIn + 2)
	out := (t.eventsOut + 1) / (t.eventsOut + t.quietOut + 2)
	z := (in - out) / math.Sqrt(in*(1-in)/(t.eventsIn+t.quietIn+3)+out*(1-out)/(t.eventsOut+t.quietOut+3))
	if z < -5 {
		// Far out, Φ(z) would underflow; it is about φ(z)/|z| there.
		return value - z*z/2 - math.Log(-z*math.Sqrt(2*math.Pi))
	}
	return value + math.Log(distuv.UnitNormal.CDF(z))
}
