package study

import (
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Clashing returns the components of the conditions that some baselines meet, and
// whether any of those conditions joins several.
func (m *Model) Clashing(baselines map[int]Baseline) (vars []int, joint bool) {
	for _, c := range m.Conditions {
		if !slices.ContainsFunc(c, func(l coded.Literal) bool {
			b, ok := baselines[l.Var]
			return ok && (b.Per != nil || !l.States.Has(b.State))
		}) {
			named := m.components([]coded.Condition{c})
			vars, joint = append(vars, named...), joint || len(named) > 1
		}
	}
	slices.Sort(vars)
	return slices.Compact(vars), joint
}

// Left returns the violation rate with every player repaired to some baselines.
func (m *Model) Left(baselines map[int]Baseline) float64 {
	rate, _ := m.compile(baselines).Gains(m.params, slices.Repeat([]bool{true}, len(m.Players)))
	return rate
}

// settleClash changes one baseline if the baselines meet a condition, and another
// choice leaves clearly fewer violations with everything repaired. Of equal changes
// it takes the one that costs its own repair least.
//
// A baseline that meets a condition all by itself is the lesser of two evils, and
// stays unless it would leave half of the violations.
func (m *Model) settleClash(fixed func(v int) bool) bool {
	clashing, joint := m.Clashing(m.Baselines)
	if clashing == nil {
		return false
	}
	needed := m.study.Rate() / 2
	if joint {
		needed *= Trifle
	}
	var best map[int]Baseline
	now, lowest := m.Left(m.Baselines), math.Inf(1)
	for _, v := range slices.DeleteFunc(clashing, fixed) {
		for _, state := range slices.Sorted(maps.Keys(m.Gains[v])) {
			if now < needed || state == m.Baselines[v].State {
				continue
			}
			trial := maps.Clone(m.Baselines)
			trial[v] = Baseline{State: state}
			rate := m.Left(trial)
			if score := rate + Trifle*(m.Gains[v][m.Baselines[v].State]-m.Gains[v][state]); rate < now-needed && score < lowest {
				best, lowest = trial, score
			}
		}
	}
	if best != nil {
		m.Baselines = best
	}
	return best != nil
}
