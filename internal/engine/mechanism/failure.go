package mechanism

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// FailureCounts splits n cases in one state of a component into failures and runs
// without one. Cases in which it did not run are neither.
func FailureCounts(v *cases.Variable, state int, n float64) (failed, worked float64) {
	switch {
	case v.Failed.Has(state):
		return n, 0
	case v.Running.Has(state):
		return 0, n
	}
	return 0, 0
}

// fitFailure finds the conditions of failing. Those that need an upstream
// failure are inherited, and go on after a repair: with p the chance of failing
// and p0 that of the own conditions, they leave (p − p0) / (1 − p0). If the
// component never ran without an upstream failure, all are its own.
func (c *Components) fitFailure(ctx context.Context, m *Component, allowed []bool) {
	f := c.frame
	v := m.Node.Var
	p := noisyor.NewProblem(f.Data, allowed)
	ranClear := false
	for _, row := range f.Rows {
		p.Events[row], p.Quiet[row] = FailureCounts(&f.Vars[v], f.Code(v, row), f.Count[row])
		if !ranClear && p.Events[row]+p.Quiet[row] > 0 {
			failed := func(u int) bool { return f.Vars[u].Failed.Has(f.Code(u, row)) }
			ranClear = !slices.ContainsFunc(c.graph.Parents(v), failed)
		}
	}
	m.Failure = c.searchFailure(ctx, v, p)

	// Unless another component has a say, the logged failures say all.
	drawn := m.Node.Rules != nil || f.Components(m.Failure.Conditions...) != nil
	for _, when := range m.Failure.Conditions {
		inherited := ranClear && slices.ContainsFunc(when, c.maybeBroken)
		m.Inherited = append(m.Inherited, inherited)
		if drawn {
			m.Node.Causes = append(m.Node.Causes, Cause{When: when, Inherited: inherited})
		}
	}
}

// maybeBroken is Broken, but counts a state that is not logged as a failure, if
// the component ever fails.
func (c *Components) maybeBroken(l coded.Literal) bool {
	v := &c.frame.Vars[l.Var]
	mayHaveFailed := !v.Factor && v.Fails() && l.States == v.Unlogged
	return c.Broken(l) || mayHaveFailed
}

// searchFailure looks among the parents, and then among all ancestors.
func (c *Components) searchFailure(ctx context.Context, v int, p noisyor.Problem) *noisyor.Fit {
	fit := noisyor.Search(ctx, p)
	if remote := c.remote(v); len(remote) > 0 {
		wider := p
		wider.Allowed = slices.Clone(p.Allowed)
		for _, u := range remote {
			wider.Allowed[u] = true
		}
		other := noisyor.Refit(ctx, wider, fit.Model)
		before := other.Score
		other.Improve()
		if other.Score > before+remoteCost {
			fit, p = other, wider
		}
	}
	return c.confirmOnCompleteCases(ctx, fit, p)
}

// confirmOnCompleteCases keeps a component among a fit's causes only if it also shows
// as one in the cases that log the factors that go with it.
func (c *Components) confirmOnCompleteCases(ctx context.Context, fit *noisyor.Fit, p noisyor.Problem) *noisyor.Fit {
	complete := p
	complete.Events = slices.Clone(p.Events)
	complete.Quiet = slices.Clone(p.Quiet)
	var doubted []int
	for _, u := range c.frame.Components(fit.Conditions...) {
		for _, factor := range coded.Variables(fit.Conditions) {
			variable := &c.frame.Vars[factor]
			if variable.Factor && variable.Unlogged.Len() > 0 && c.graph.Tied(u, factor) {
				for _, row := range c.frame.Where(factor, variable.Unlogged) {
					complete.Events[row], complete.Quiet[row] = 0, 0
				}
				doubted = append(doubted, u)
			}
		}
	}
	if doubted == nil {
		return fit
	}

	shown := coded.Variables(noisyor.Search(ctx, complete).Conditions)
	p.Allowed = slices.Clone(p.Allowed)
	for _, u := range doubted {
		p.Allowed[u] = slices.Contains(shown, u)
	}
	return noisyor.Search(ctx, p)
}
