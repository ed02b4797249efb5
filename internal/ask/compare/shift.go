package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
)

// timeFactor always differs between an earlier and a later log, and so says
// nothing about their inputs.
const timeFactor = "time"

// covariate is a property on which matched cases agree. It describes the inputs unless
// it names components, whose use it then describes.
type covariate struct {
	components []string
	codes      codes
}

// shift is the covariate shift: what is distributed differently in the two logs.
type shift struct {
	covariates []covariate
	// clusters codes the reused inputs, unless there are few enough to be mere covariates.
	clusters codes
}

// imbalance is Pearson's test that a variable is distributed alike in both logs.
type imbalance struct {
	name string
	// states counts those that occur, and overlap is the part of one log's cases
	// that has a counterpart in the other's: Σ min(share before, share after).
	states     int
	overlap, p float64
	// strength is the statistic per degree of freedom.
	strength float64
}

func (p pair) imbalance(name string, c codes, states int) imbalance {
	counts := [2][]float64{make([]float64, states), make([]float64, states)}
	for side, log := range p {
		for row, code := range c[side] {
			counts[side][code] += float64(log.Table.Count(row))
		}
	}
	test := stats.Homogeneity(counts[before], counts[after])
	out := imbalance{name: name, states: int(test.Freedom) + 1, p: test.P()}
	out.strength = test.Statistic / max(1, test.Freedom)
	for code := range states {
		old := counts[before][code] / float64(p[before].Table.Cases())
		now := counts[after][code] / float64(p[after].Table.Cases())
		out.overlap += min(old, now)
	}
	return out
}

// shift finds the factors, source inputs and components whose mix changed. It
// keeps the strongest, while matched cases remain to be compared.
func (p pair) shift(res *Result) shift {
	// These bounds, and those on the inputs' overlap below, are chosen by hand.
	const casesPerStratum, noOverlap = 10, 0.02
	// Each covariate multiplies the number of strata by its states. room is the factor
	// by which that number may still grow.
	room := max(2, float64(min(p[before].Table.Cases(), p[after].Table.Cases()))/casesPerStratum)
	var s shift
	fits := func(c imbalance) bool {
		if float64(c.states) > room {
			return false
		}
		room /= float64(c.states)
		return true
	}
	for _, c := range p.shifted(logs.Factor) {
		if !fits(c) {
			continue
		}
		coded, _ := p.assigned(c.name)
		s.covariates = append(s.covariates, covariate{codes: coded})
		if c.overlap < noOverlap {
			res.Warnings.Add(NoOverlap, []string{c.name},
				"the logs have almost no value of the factor %s in common, "+
					"so a change of behaviour cannot be told from it; "+
					"if it only labels the run, give --ignore %[1]s", c.name)
		}
	}
	inputs, states := p.inputs()
	switch c := p.imbalance("", inputs, states); {
	case states == 1:
		// No case names an input.
	case c.overlap > 0.25:
		// Cases of one input are each other's best match. With a few uses of each, no test
		// would show that their mix has changed, so none is asked.
		s.covariates = append(s.covariates, covariate{codes: inputs})
		if !fits(c) {
			s.clusters = inputs
		}
	default:
		// Too few inputs are shared to match on, so they only widen the variances.
		s.clusters = inputs
	}
	var replaced []string
	for _, c := range p.shifted(logs.Component) {
		if c.overlap < noOverlap {
			replaced = append(replaced, c.name)
		} else if fits(c) {
			coded, _ := p.assigned(c.name)
			s.covariates = append(s.covariates, covariate{[]string{c.name}, coded})
		}
	}
	res.Warnings.AddIfAny("replaced", replaced,
		"the logs have no state of %s in common; a change of behaviour that names no component may come from there",
		wording.List(replaced, "or", mostNamed))
	return s
}

// shifted lists the variables of a role whose mix changed, the strongest first.
// The level is divided by √variables, which is milder than Bonferroni's correction: a
// needless covariate costs only power, and a missed one can pass for a regression.
func (p pair) shifted(role logs.Role) []imbalance {
	names := union(p[before].Table.Names(role), p[after].Table.Names(role))
	var found []imbalance
	for _, name := range names {
		// A factor that one log lacks cannot be matched on.
		inBoth := p[before].Table.Column(name) != nil && p[after].Table.Column(name) != nil
		if role == logs.Factor && (name == timeFactor || !inBoth) {
			continue
		}
		coded, states := p.assigned(name)
		if c := p.imbalance(name, coded, states); c.p < falseAlarms/math.Sqrt(float64(len(names))) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b imbalance) int { return cmp.Compare(b.strength, a.strength) })
	return found
}
