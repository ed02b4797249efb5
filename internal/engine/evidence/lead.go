package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// A thin log selects no condition, yet the user needs an order. Each component
// is weighed as the one cause: violations occur at an unknown rate where it is
// in some states, and elsewhere probably not at all.
const (
	// silent is the prior chance that nothing else causes violations.
	silent = 0.5
	// skippedOdds is the prior odds that being skipped is a cause, against running.
	skippedOdds = 0.01
	// strays is the first parameter of the Beta(strays, 1) rate of other causes.
	// A small one spreads that rate over many orders of magnitude.
	strays = 0.1
)

// maxLeadStrata bounds the groups of like inputs; the last takes all the rest.
const maxLeadStrata = 8

// lead sets each component's log Bayes factor against no logged cause. It adds
// up over groups of like inputs, so that running on hard ones counts for nothing.
func (s *Study) lead() {
	if s.Violations == 0 {
		return
	}
	byInputs := slices.DeleteFunc(slices.Clone(s.Fit.Conditions), func(c coded.Condition) bool { return s.Model.components([]coded.Condition{c}) != nil })
	tallies := []*coded.Tally{s.tally}
	if len(byInputs) > 1 {
		cells := noisyor.Group(s.Data, s.Fit.Rows, byInputs)
		tallies = make([]*coded.Tally, min(len(cells.Members), maxLeadStrata))
		for i := range tallies {
			tallies[i] = s.Data.NewTally()
		}
		for _, row := range s.Fit.Rows {
			tallies[min(int(cells.Of[row]), len(tallies)-1)].Add(row, coded.Sums{Cases: s.Violated[row] + s.Held[row], Events: s.Violated[row]})
		}
		for _, t := range tallies {
			t.Close()
		}
	}
	for v := range s.Findings {
		for option := range s.Findings[v] {
			if slices.Contains(s.Givens.Later, v) {
				s.Findings[v][option].Lead = math.Inf(-1)
			} else {
				s.Findings[v][option].Lead = s.leadOf(v, option, tallies)
			}
		}
	}
}

// leadOf averages the Bayes factor over the states that might be to blame.
func (s *Study) leadOf(v, option int, strata []*coded.Tally) float64 {
	variable, sets := &s.Vars[v], s.contrasts(v, option)
	if len(sets) == 0 {
		sets = []coded.States{s.seen(v).Minus(variable.Unlogged)} // it ran in every case, or in none
	}
	terms, priors := make([]float64, len(sets)), 0.0
	for i, states := range sets {
		prior := 1.0
		if _, events := s.Counts(v, states); states.Minus(variable.Skipped.Or(variable.Unlogged)).Len() == 0 {
			// Most components are absent from any one case, so it takes several
			// violations to point at an absence.
			prior = math.Pow(skippedOdds, 1+max(noisyor.LeastEvents-events, 0))
		}
		terms[i], priors = math.Log(prior), priors+prior
		for _, t := range strata {
			in := t.Over(coded.Literal{Var: v, States: states})
			out := t.Total.Minus(in)
			terms[i] += oneCause(in.Events, in.Cases-in.Events, out.Events, out.Cases-out.Events) - background(t.Total.Events, t.Total.Cases-t.Total.Events)
		}
	}
	return floats.LogSumExp(terms) - math.Log(max(priors, 1))
}

// background is the log marginal likelihood of cases outside the cause.
func background(events, quiet float64) float64 {
	some := math.Log(1-silent) + mathext.Lbeta(events+strays, quiet+1) - mathext.Lbeta(strays, 1)
	if events > 0 {
		return some
	}
	return math.Log(silent + math.Exp(some))
}

// oneCause is the log marginal likelihood of a cause that acts on the cases
// inside. It is discounted by the chance that their rate is the higher one.
func oneCause(eventsIn, quietIn, eventsOut, quietOut float64) float64 {
	value := mathext.Lbeta(eventsIn+1, quietIn+1) + background(eventsOut, quietOut)
	if eventsOut == 0 {
		return value
	}
	in, out := (eventsIn+1)/(eventsIn+quietIn+2), (eventsOut+1)/(eventsOut+quietOut+2)
	z := (in - out) / math.Sqrt(in*(1-in)/(eventsIn+quietIn+3)+out*(1-out)/(eventsOut+quietOut+3))
	if z < -5 {
		return value - z*z/2 - math.Log(-z*math.Sqrt(2*math.Pi))
	}
	return value + math.Log(math.Erfc(-z/math.Sqrt2)/2)
}
