package evidence

import (
	"context"
	"math"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/structure"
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
	// Contradicts is set if the adjusted difference speaks against the status.
	Contradicts bool
}

// CrossChecks returns the check of each component of the ranking, in the causal graph g.
func CrossChecks(ctx context.Context, in Input, findings *Findings, g *dag.Graph) []CrossCheck {
	a := in.assessment(findings)
	checks := make([]CrossCheck, len(findings.Ranking))
	parallel.For(len(checks), func(i int) {
		if ctx.Err() != nil {
			return
		}
		c := findings.Ranking[i]
		checks[i].AdjustmentSet = structure.AdjustmentSet(g, c.Member.Name, in.Verdicts.Invariant)
		if c.Finding.Varied {
			a.crossCheck(c.Finding, &checks[i])
		}
	})
	return checks
}

// blamedStates returns the states that a component's difference is about.
func (a *assessment) blamedStates(f *Finding) coded.States {
	variable := &a.Frame.Vars[f.Var]
	logged := a.Frame.Logged(f.Var)
	mended := variable.Running.Has(f.Baseline.State) && !f.Protective
	switch {
	case variable.Choice():
		return variable.OptionStates(f.Option)
	case variable.Fails() && (f.Influence <= 0 || mended):
		return variable.Failed
	case f.Influence <= 0 && logged.Meets(variable.Skipped):
		return logged.Minus(variable.Skipped)
	}
	return logged.Minus(coded.Only(f.Baseline.State))
}

// crossCheck fills in the differences of a check that has its adjustment set.
func (a *assessment) crossCheck(f *Finding, c *CrossCheck) {
	c.States = a.blamedStates(f)
	inside, violatedInside := a.Verdicts.In(f.Var, c.States)
	outside, violatedOutside := a.Verdicts.In(f.Var, a.Frame.Logged(f.Var).Minus(c.States))
	whole := stats.TwoByTwo(inside+outside, inside, violatedInside+violatedOutside, violatedInside)
	raw, ok := stats.RiskDifference([]stats.Stratum{whole})
	if !ok {
		return
	}
	c.Raw = &raw.Value

	adjusted := raw
	if len(c.AdjustmentSet) > 0 {
		adjusted, ok = a.stratified(f.Var, c.States, c.AdjustmentSet)
	}
	if !ok || c.AdjustmentSet == nil {
		return
	}
	c.Adjusted = &adjusted.Value
	if math.Abs(raw.Value-adjusted.Value) > max(adjusted.StdErr, math.Abs(raw.Value)/4) {
		c.Confounder = new(a.confounder(f.Var, c))
	}
	part := inside / a.Verdicts.Checked
	c.Contradicts = a.contradicts(f, stats.Estimate{Value: adjusted.Value * part, StdErr: adjusted.StdErr * part})
}

// contradicts reports whether the excess violations of a component's blamed states, as a
// rate, are far too many for one that is cleared, or far too few for a suspect.
func (a *assessment) contradicts(f *Finding, excess stats.Estimate) bool {
	if f.Status == Cleared {
		return excess.Value-4*excess.StdErr > a.trifle && a.Graph.Parents(f.Var) == nil
	}
	// One contrast stands for a repair only if that does one thing, and does good.
	variable := &a.Frame.Vars[f.Var]
	twoFaults := variable.Fails() && variable.Optional()
	oneThing := f.Baseline.Per == nil && f.Own == 0 && !twoFaults
	doesGood := f.Status == Suspect && f.AloneInterval[0] > 0
	return oneThing && doesGood && excess.Value+3*excess.StdErr < f.AloneInterval[0]/2
}

// stratified returns the Mantel–Haenszel risk difference of some states of v, within
// the strata of a set of variables.
func (a *assessment) stratified(v int, states coded.States, set []string) (stats.Estimate, bool) {
	var vars []int
	for _, name := range set {
		if u, ok := a.Frame.Find(name); ok {
			vars = append(vars, u)
		}
	}
	stratum, strata := a.Frame.Strata(vars)
	tables := make([]stats.Stratum, strata)
	for _, row := range a.fit.Rows {
		state := a.Frame.Code(v, row)
		if !a.Frame.Vars[v].Unlogged.Has(state) {
			tables[stratum[row]].Add(a.Verdicts.Violated[row], states.Indicator(state), 1)
			tables[stratum[row]].Add(a.Verdicts.Held[row], states.Indicator(state), 0)
		}
	}
	return stats.RiskDifference(tables)
}

// confounder returns the member of a check's set that alone comes nearest to the
// adjusted difference.
func (a *assessment) confounder(v int, c *CrossCheck) string {
	best := c.AdjustmentSet[0]
	if len(c.AdjustmentSet) == 1 {
		return best
	}
	nearest := math.Inf(1)
	for _, name := range c.AdjustmentSet {
		alone, ok := a.stratified(v, c.States, []string{name})
		if miss := math.Abs(alone.Value - *c.Adjusted); ok && miss < nearest {
			best, nearest = name, miss
		}
	}
	return best
}
