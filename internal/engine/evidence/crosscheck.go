package evidence

import (
	"context"
	"math"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// CrossCheck is what a component's effect looks like without the model.
type CrossCheck struct {
	// AdjustmentSet blocks its back doors to the invariant, and is nil if no set does.
	AdjustmentSet []string
	// Raw is the violation rate in States less that in the component's other states. It is
	// nil unless the cases show both.
	States coded.States
	Raw    *float64
	// Adjusted is that difference within the strata of the set, if any holds both sides.
	Adjusted *float64
	// Confounder names the member of the set that makes the two disagree, if they do.
	Confounder *string
}

// CrossChecks returns the check of each component of the ranking.
func CrossChecks(ctx context.Context, in Input, findings *Findings) []CrossCheck {
	checks := make([]CrossCheck, len(findings.Ranking))
	parallel.For(len(checks), func(i int) {
		if ctx.Err() != nil {
			return
		}
		c := findings.Ranking[i]
		if in.Adjustments.Of(c.Finding.Var).Identified {
			checks[i].AdjustmentSet = in.Frame.Columns(c.Finding.Adjustment)
		}
		if c.Finding.Varied {
			in.crossCheck(c.Finding, &checks[i])
		}
	})
	return checks
}

// blamedStates returns the states that a component's difference is about.
func (in Input) blamedStates(f *Finding) coded.States {
	variable := &in.Frame.Vars[f.Var]
	logged := in.Frame.Logged(f.Var)
	mended := variable.Running.Has(f.Baseline.State) && !f.Protective
	switch {
	case variable.Choice():
		return variable.OptionStates(f.Option)
	case variable.Fails() && (f.Influence <= 0 || mended):
		return variable.Failed
	case variable.Cuts != nil:
		// The values on the other side of its first threshold, or else of its median.
		ordered := coded.Span(0, len(variable.Cuts)+1)
		side := coded.Span(0, ordered.Len()/2)
		if literals := in.Model.Literals(f.Var); literals != nil {
			side = literals[0]
		}
		if side.Has(f.Baseline.State) {
			return ordered.Minus(side)
		}
		return side
	case f.Influence <= 0 && logged.Meets(variable.Skipped):
		return logged.Minus(variable.Skipped)
	}
	return logged.Minus(coded.Only(f.Baseline.State))
}

// crossCheck fills in the differences of a check that has its adjustment set.
func (in Input) crossCheck(f *Finding, c *CrossCheck) {
	c.States = in.blamedStates(f)
	inside, violatedInside := in.Verdicts.In(f.Var, c.States)
	outside, violatedOutside := in.Verdicts.In(f.Var, in.Frame.Logged(f.Var).Minus(c.States))
	whole := stats.TwoByTwo(inside+outside, inside, violatedInside+violatedOutside, violatedInside)
	raw, ok := stats.RiskDifference([]stats.Stratum{whole})
	if !ok {
		return
	}
	c.Raw = &raw.Value

	adjusted := raw
	if len(c.AdjustmentSet) > 0 {
		adjusted, ok = in.stratified(f.Var, c.States, c.AdjustmentSet)
	}
	if !ok || c.AdjustmentSet == nil {
		return
	}
	c.Adjusted = &adjusted.Value
	if math.Abs(raw.Value-adjusted.Value) > max(adjusted.StdErr, math.Abs(raw.Value)/4) {
		c.Confounder = new(in.confounder(f.Var, c))
	}
}

// stratified returns the Mantel–Haenszel risk difference of some states of v, within
// the strata of a set of variables.
func (in Input) stratified(v int, states coded.States, set []string) (stats.Estimate, bool) {
	var vars []int
	for _, name := range set {
		if u, ok := in.Frame.Find(name); ok {
			vars = append(vars, u)
		}
	}
	stratum, strata := in.Frame.Strata(vars)
	tables := make([]stats.Stratum, strata)
	for _, row := range in.Mechanism.Fit.Rows {
		state := in.Frame.Code(v, row)
		if !in.Frame.Vars[v].Unlogged.Has(state) {
			tables[stratum[row]].Add(in.Verdicts.Violated[row], states.Indicator(state), 1)
			tables[stratum[row]].Add(in.Verdicts.Held[row], states.Indicator(state), 0)
		}
	}
	return stats.RiskDifference(tables)
}

// confounder returns the member of a check's set that alone comes nearest to the
// adjusted difference.
func (in Input) confounder(v int, c *CrossCheck) string {
	best := c.AdjustmentSet[0]
	if len(c.AdjustmentSet) == 1 {
		return best
	}
	nearest := math.Inf(1)
	for _, name := range c.AdjustmentSet {
		alone, ok := in.stratified(v, c.States, []string{name})
		if miss := math.Abs(alone.Value - *c.Adjusted); ok && miss < nearest {
			best, nearest = name, miss
		}
	}
	return best
}
