package study

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// changed returns the part of the checked cases whose chance of a violation a
// player's repair changes. For one that acts through other components, those are
// all cases in which it changes a state that matters.
func (m *Model) changed(player int) float64 {
	p, s := m.Players[player], m.study
	variable, b, direct, cases := &s.Vars[p.Var], m.Baselines[p.Var], m.Children(p.Var) == nil, 0.0
	for unit, row := range m.units.rows {
		state, target := s.Code(p.Var, row), s.Target(p.Var, b, row)
		if target == repair.Stay {
			target = variable.Mended[state]
		}
		if variable.Owner != nil && variable.Owner[state] != p.Option || !m.differ(p.Var, state, target) {
			continue
		}
		if !direct || slices.ContainsFunc(m.Conditions, func(c coded.Condition) bool {
			states, named := c.On(p.Var)
			return named && !states.Has(target) && c.Holds(s.Data.State(int(row)))
		}) {
			cases += m.params.Weights[unit] * m.ownPart(p.Var, row)
		}
	}
	return cases / s.Checked
}

// ownPart returns the chance that a failure in a row would not have been
// inherited anyway, and 1 for any other state.
func (m *Model) ownPart(v int, row int32) float64 {
	s := m.study
	if m.Node(v).Causes == nil || !s.Vars[v].Failed.Has(s.Code(v, row)) {
		return 1
	}
	var all, inherited float64
	for k, cause := range m.Node(v).Causes {
		if hazard := s.Mechanism(v).Failure.Hazards[k]; cause.When.Holds(s.Data.State(int(row))) {
			if all += hazard; cause.Inherited {
				inherited += hazard
			}
		}
	}
	return 1 - noisyor.Chance(inherited)/max(noisyor.Chance(all), 1e-12)
}

// Relayed returns the components whose failures a player passes on, if its only
// harm is to fail, it mostly inherits its failures, and its repair is to be skipped.
func (m *Model) Relayed(player int) []int {
	s, v := m.study, m.Players[player].Var
	if b := m.Baselines[v]; b.Stay || !s.Vars[v].Skipped.Has(b.State) || m.Node(v).Causes == nil ||
		slices.ContainsFunc(m.Literals(v), func(states coded.States) bool { return states.And(s.Vars[v].Running).Len() > 0 }) {
		return nil
	}
	var own, all float64
	for unit, row := range m.units.rows {
		if s.Vars[v].Failed.Has(s.Code(v, row)) {
			own, all = own+m.params.Weights[unit]*m.ownPart(v, row), all+m.params.Weights[unit]
		}
	}
	if own >= all/2 {
		return nil
	}
	return m.Parents(v)
}

// outOfReach returns the violations that a player's conditions cause in the cases
// that its repair leaves as they are.
func (m *Model) outOfReach(player int) (violations float64) {
	s, p := m.study, m.Players[player]
	variable, b := &s.Vars[p.Var], m.Baselines[p.Var]
	for k, c := range m.Conditions {
		states, named := c.On(p.Var)
		if !named || b.Stay || b.Per != nil || states.Has(b.State) {
			continue
		}
		for _, row := range m.fit.Met(k) {
			state := s.Code(p.Var, row)
			if !variable.Single.Has(state) || variable.Owner != nil && variable.Owner[state] != p.Option {
				continue
			}
			if s.Target(p.Var, b, row) == repair.Stay {
				violations += (s.Violated[row] + s.Held[row]) * noisyor.Chance(m.fit.Hazards[k])
			}
		}
	}
	return violations
}

// Unshown returns the part of the checked cases that cannot be given a
// variable's baseline.
func (m *Model) Unshown(v int) float64 {
	b, cases := m.Baselines[v], 0.0
	for unit, row := range m.units.rows {
		if !b.Stay && m.study.Target(v, b, row) == repair.Stay && !m.study.Vars[v].Failed.Or(m.study.Vars[v].Unlogged).Has(m.study.Code(v, row)) && m.differ(v, m.study.Code(v, row), b.In(m.study, row)) {
			cases += m.params.Weights[unit]
		}
	}
	return cases / m.study.Checked
}
