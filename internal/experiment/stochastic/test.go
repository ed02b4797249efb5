// Package stochastic decides invariants of systems with random output, by
// statistical tests on repeated executions.
//
// In every test the invariant is the null hypothesis, so a sound system is
// called violated in at most a share Level of the cases.
package stochastic

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Kind is what a test claims about the follow-ups.
type Kind string

// The kinds of claim. Scaled and Shifted are Same after the source's values
// have been multiplied by, or increased by, Test.By.
const (
	Same       Kind = "same"
	Scaled     Kind = "scaled"
	Shifted    Kind = "shifted"
	Equivalent Kind = "equivalent"
	NotWorse   Kind = "not_worse"
	Increasing Kind = "increasing"
	Decreasing Kind = "decreasing"
)

// Scale says which comparisons of values mean something.
type Scale string

// Nominal values are only equal or not; ordinal ones have an order; numeric
// ones also have differences.
const (
	Numeric Scale = "numeric"
	Ordinal Scale = "ordinal"
	Nominal Scale = "nominal"
)

// Test is a claim about samples of a source and its follow-ups.
type Test struct {
	Kind  Kind
	Scale Scale
	// Paired says that the i-th values of all samples belong together.
	Paired bool
	// Level is the highest chance of a false alarm.
	Level float64
	// By is the factor of Scaled, or the amount of Shifted.
	By float64
	// Margin is the difference of means that Equivalent and NotWorse allow.
	Margin float64
	// LowerIsBetter turns NotWorse round, for costs and errors.
	LowerIsBetter bool
}

// Result is the outcome of a test. P and Effect are nil when the samples were
// too few to compute them.
type Result struct {
	// Held is nil if the claim was not checked.
	Held   *bool  `json:"-"`
	Method string `json:"method"`
	// P is the p-value of the claim, adjusted for the number of comparisons.
	P      *float64 `json:"p"`
	Effect *float64 `json:"effect"`
	// Measure names the effect size.
	Measure string `json:"measure"`
	// Reason says why the claim was not checked.
	Reason string `json:"reason,omitempty"`
}

// comparison is the outcome of a test of two samples.
type comparison struct {
	method, measure string
	p, effect       float64
	// inconclusive marks a claim that is not shown, even if it is not refuted.
	inconclusive bool
}

// minSample is the smallest sample on which any test is run. Below it the normal
// and t approximations do not keep their level.
const minSample = 8

// Check reports what is wrong with the test's settings.
func (t Test) Check() error {
	kinds := []Kind{Same, Scaled, Shifted, Equivalent, NotWorse, Increasing, Decreasing}
	needsDifferences := t.Margin != 0 || slices.Contains([]Kind{Scaled, Shifted, Equivalent}, t.Kind)
	switch {
	case !slices.Contains(kinds, t.Kind):
		return fmt.Errorf("unknown claim %q: choose one of %v", t.Kind, kinds)
	case t.Scale != Numeric && t.Scale != Ordinal && t.Scale != Nominal:
		return fmt.Errorf("unknown scale %q: choose numeric, ordinal or nominal", t.Scale)
	case !(t.Level > 0 && t.Level < 0.5):
		return fmt.Errorf("level %v is no chance of a false alarm: choose one between 0 and 0.5, such as 0.01", t.Level)
	case t.Scale == Nominal && t.Kind != Same:
		return fmt.Errorf("nominal values have no order, so they cannot be %s: claim same", t.Kind)
	case t.Scale == Ordinal && needsDifferences:
		return errors.New("ordinal values have no differences: use scale numeric, or drop the amount or margin")
	case !(t.Margin >= 0), t.Kind == Equivalent && t.Margin == 0:
		return fmt.Errorf("%s needs a margin above 0", t.Kind)
	case t.Margin != 0 && t.Kind != Equivalent && t.Kind != NotWorse:
		return fmt.Errorf("%s takes no margin: claim equivalent or not_worse", t.Kind)
	}
	return nil
}

// Run tests the claim. samples[0] is the source's, and the others are the
// follow-ups'. Nominal values are coded as numbers, and all must be finite.
//
// A trend compares every sample with every later one; the other claims compare
// each follow-up with the source. The smallest p-value is multiplied by the
// number of comparisons (Bonferroni), and its effect size is reported.
func (t Test) Run(samples [][]float64) (Result, error) {
	if err := t.Check(); err != nil {
		return Result{}, err
	}
	if len(samples) < 2 {
		return Result{}, errors.New("a test needs a source and at least one follow-up")
	}
	pairs := t.pairs(len(samples))
	level := t.Level / float64(len(pairs))
	worst := comparison{p: math.Inf(1)}
	inconclusive := false
	for _, pair := range pairs {
		x, y := samples[pair[0]], samples[pair[1]]
		if t.Paired && len(x) != len(y) {
			return Result{}, fmt.Errorf("paired samples have %d and %d values: drop paired, or give equally many",
				len(x), len(y))
		}
		if !t.enough(len(x), len(y), level) {
			reason := fmt.Sprintf("%d and %d values are too few for level %v", len(x), len(y), t.Level)
			return Result{Reason: reason}, nil
		}
		c := t.compare(x, y)
		inconclusive = inconclusive || c.inconclusive
		if c.p < worst.p {
			worst = c
		}
	}
	p := min(1, worst.p*float64(len(pairs)))
	r := Result{Held: new(p > t.Level), Method: worst.method, Measure: worst.measure, P: &p, Effect: &worst.effect}
	switch {
	case math.IsInf(worst.p, 0):
		return Result{}, errors.New("the values are too large to compare: rescale them")
	case inconclusive && *r.Held:
		r.Held = nil
		r.Reason = "too few values to place the difference inside or outside the margin"
	}
	return r, nil
}

// pairs lists the samples to compare, the earlier first.
func (t Test) pairs(samples int) (pairs [][2]int) {
	for later := 1; later < samples; later++ {
		pairs = append(pairs, [2]int{0, later})
		for earlier := 1; earlier < later && (t.Kind == Increasing || t.Kind == Decreasing); earlier++ {
			pairs = append(pairs, [2]int{earlier, later})
		}
	}
	return pairs
}

// enough reports whether the most extreme samples of these sizes would be
// rejected. If not, "held" would say nothing about the system.
func (t Test) enough(n, m int, level float64) bool {
	if min(n, m) < minSample {
		return false
	}
	// The weakest test, the sign test, reaches 2⁻³¹ with 32 pairs.
	if min(n, m) >= 32 && level >= 1e-9 {
		return true
	}
	return t.leastP(n, m) <= level
}

// leastP is the p-value of the most extreme samples of these sizes.
func (t Test) leastP(n, m int) float64 {
	const plenty = 200 // enough for any level in use, and cheap to test
	x := make([]float64, min(n, plenty))
	y := make([]float64, min(m, plenty))
	gap := 1.0
	if t.Kind == Increasing || t.Kind == NotWorse && !t.LowerIsBetter {
		gap = -1
	}
	for i := range y {
		y[i] = gap
	}
	t.Margin = 0
	if t.Kind == Scaled || t.Kind == Shifted {
		t.Kind = Same
	}
	return t.compare(x, y).p
}

// compare chooses the test that suits the claim and the scale, for a source or an
// earlier sample x and a later one y.
func (t Test) compare(x, y []float64) comparison {
	switch t.Kind {
	case Scaled:
		x = mapped(x, func(v float64) float64 { return v * t.By })
	case Shifted:
		x = mapped(x, func(v float64) float64 { return v + t.By })
	}
	x, y = withoutRounding(x, y)
	switch {
	case t.Kind == Equivalent:
		return equivalence(meanDifference(x, y, t.Paired), t.Margin, t.Level)
	case t.Kind == NotWorse && t.Scale == Numeric:
		return notWorse(meanDifference(x, y, t.Paired), t.Margin, t.LowerIsBetter)
	case t.Kind == Decreasing, t.Kind == NotWorse && t.LowerIsBetter:
		return t.byRank(x, y, above)
	case t.Kind == Increasing, t.Kind == NotWorse:
		return t.byRank(x, y, below)
	case t.Scale == Nominal && t.Paired:
		return mcNemar(x, y)
	case t.Scale == Nominal:
		return homogeneity(x, y)
	case t.Scale == Numeric && !t.Paired:
		return kolmogorovSmirnov(x, y)
	}
	return t.byRank(x, y, either)
}

func (t Test) byRank(x, y []float64, alarm side) comparison {
	switch {
	case !t.Paired:
		return mannWhitney(x, y, alarm)
	case t.Scale == Numeric && alarm == either:
		return signedRank(x, y)
	}
	return signTest(x, y, alarm)
}

func mapped(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

// withoutRounding makes values equal that differ only by rounding. Otherwise a rank
// test would find 3 × 0.1 above 0.3 every time, and raise a false alarm.
func withoutRounding(x, y []float64) (sx, sy []float64) {
	all := slices.Concat(x, y)
	slices.Sort(all)
	// A value near 0 may be what is left of larger ones, so the quartiles set a floor.
	typical := math.Abs(all[len(all)/4]) + math.Abs(all[len(all)*3/4])
	moved := map[float64]float64{}
	first := all[0]
	for _, v := range all {
		if v-first > 1e-13*max(math.Abs(v), typical) {
			first = v
		} else if v != first {
			moved[v] = first
		}
	}
	if len(moved) == 0 {
		return x, y
	}
	snap := func(v float64) float64 {
		if to, ok := moved[v]; ok {
			return to
		}
		return v
	}
	return mapped(x, snap), mapped(y, snap)
}

// String gives the result in words.
func (r Result) String() string {
	if r.P == nil {
		return r.Reason
	}
	s := fmt.Sprintf("%s: p = %.3g, %s %.3g", r.Method, *r.P, r.Measure, *r.Effect)
	if r.Reason != "" {
		s += "; " + r.Reason
	}
	return s
}
