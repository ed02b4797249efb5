package repair

import (
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Baselines clash if together they meet a condition of the violation. Each was the best
// alone, but two components that must merely agree can then be the worst together.

// clashing returns the components of the conditions that some baselines meet, and
// whether any of those conditions joins several.
func (m *Model) clashing(baselines map[int]Baseline) (vars []int, joint bool) {
	averted := func(l coded.Literal) bool {
		b, ok := baselines[l.Var]
		return ok && (b.Per != nil || !l.States.Has(b.State))
	}
	for _, c := range m.fit.Conditions {
		if !slices.ContainsFunc(c, averted) {
			named := m.frame.Components(c)
			vars = append(vars, named...)
			joint = joint || len(named) > 1
		}
	}
	slices.Sort(vars)
	return slices.Compact(vars), joint
}

// A settlement keeps the best of the proposals to change clashing baselines.
type settlement[Baselines any] struct {
	// violations is the number in the log, which sets the scale.
	violations float64

	best  Baselines
	score float64
	found bool
}

// needed returns the violations that a change must remove. A component that meets a
// condition all by itself does harm in each of its states, and its baseline is already
// the one with the least; that stays unless it would leave half of the violations.
func (s *settlement[Baselines]) needed(joint bool) float64 {
	if joint {
		return Trifle / 2 * s.violations
	}
	return s.violations / 2
}

// propose offers baselines that leave gain fewer violations with everything repaired.
// Among those that gain enough, the highest gain less cost wins, and then the first.
func (s *settlement[Baselines]) propose(baselines Baselines, gain, cost float64, joint bool) {
	if gain > s.needed(joint) && (!s.found || gain-cost > s.score+tied) {
		s.best = baselines
		s.score = gain - cost
		s.found = true
	}
}

// settleClash changes one baseline that the model chose, if that settles a clash. Of
// equal changes it takes the one that costs its own repair least.
func (m *Model) settleClash() bool {
	clashing, joint := m.clashing(m.Baselines)
	if clashing == nil {
		return false
	}
	s := settlement[map[int]Baseline]{violations: m.verdicts.Violations}
	checked := m.verdicts.Checked
	now := m.left(m.Baselines)
	if now*checked < s.needed(joint) {
		return false
	}
	for _, v := range clashing {
		chosen := m.Baselines[v].State
		for _, state := range slices.Sorted(maps.Keys(m.gains[v])) {
			if state == chosen {
				continue
			}
			trial := maps.Clone(m.Baselines)
			trial[v] = Baseline{State: state}
			cost := Trifle * (m.gains[v][chosen] - m.gains[v][state])
			s.propose(trial, (now-m.left(trial))*checked, cost*checked, joint)
		}
	}
	if s.found {
		m.Baselines = s.best
	}
	return s.found
}
