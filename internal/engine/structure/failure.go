package system

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// FailureCounts splits a row's cases into failures and runs without one.
func (s *System) FailureCounts(v int, row int32, cases float64) (failed, worked float64) {
	if state := s.Code(v, row); s.Vars[v].Failed.Has(state) {
		return cases, 0
	} else if s.Vars[v].Running.Has(state) {
		return 0, cases
	}
	return 0, 0
}

// searchFailure looks among the parents, and then among all ancestors. A component
// must also show as a cause in the cases that log the factors that go with it.
func (s *System) searchFailure(v int, p noisyor.Problem) *noisyor.Fit {
	fit := noisyor.Search(s.ctx, p)
	if remote := s.remote(v); remote != nil {
		wider := p
		wider.Allowed = slices.Clone(p.Allowed)
		for _, u := range remote {
			wider.Allowed[u] = true
		}
		other := noisyor.Refit(s.ctx, wider, fit.Model)
		before := other.Score
		if other.Improve(); other.Score > before+remoteCost {
			fit, p = other, wider
		}
	}

	named, complete := coded.Variables(fit.Conditions), p
	complete.Events, complete.Quiet = slices.Clone(p.Events), slices.Clone(p.Quiet)
	var doubted []int
	for _, u := range named {
		for _, factor := range named {
			if s.Vars[u].Factor || !s.Vars[factor].Factor || s.Vars[factor].Unlogged.Len() == 0 || !s.Tied(u, factor) {
				continue
			}
			for _, row := range s.Data.Meeting(s.Rows, coded.Condition{{Var: factor, States: s.Vars[factor].Unlogged}}) {
				complete.Events[row], complete.Quiet[row] = 0, 0
			}
			doubted = append(doubted, u)
		}
	}
	if doubted == nil {
		return fit
	}
	shown := coded.Variables(noisyor.Search(s.ctx, complete).Conditions)
	p.Allowed = slices.Clone(p.Allowed)
	for _, u := range doubted {
		p.Allowed[u] = slices.Contains(shown, u)
	}
	return noisyor.Search(s.ctx, p)
}

// fitFailure finds the conditions of failing. Those that need an upstream
// failure are inherited, and go on after a repair: with p the chance of failing
// and p0 that of the own conditions, they leave (p − p0) / (1 − p0). If the
// component never ran without an upstream failure, all are its own.
func (s *System) fitFailure(m *Mechanism, allowed []bool) {
	p := noisyor.Problem{Data: s.Data, Events: make([]float64, len(s.Rows)), Quiet: make([]float64, len(s.Rows)), Allowed: allowed}
	ranClear := false
	for _, row := range s.Rows {
		p.Events[row], p.Quiet[row] = s.FailureCounts(m.Var, row, s.Count[row])
		ranClear = ranClear || p.Events[row]+p.Quiet[row] > 0 &&
			!slices.ContainsFunc(s.parents[m.Var], func(u int) bool { return s.Vars[u].Failed.Has(s.Code(u, row)) })
	}
	m.Failure = s.searchFailure(m.Var, p)
	drawn := m.Rules != nil || slices.ContainsFunc(m.Failure.Conditions, s.namesComponent)
	for _, c := range m.Failure.Conditions {
		inherited := ranClear && slices.ContainsFunc(c, s.maybeBroken)
		m.Inherited = append(m.Inherited, inherited)
		if drawn {
			m.Causes = append(m.Causes, repair.Cause{When: c, Inherited: inherited})
		}
	}
}
