package repair

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// decided reports whether rules or causes of failure have a say in a node's state.
func (m *Model) decided(v int) bool { return m.Node(v).Rules != nil || m.Node(v).Causes != nil }

// OnlyEnables returns the components that v enables, if that is all it does.
func (m *Model) OnlyEnables(v int) []int {
	children := m.Children(v)
	if !m.core[v] {
		return children
	}
	f := m.frame
	variable := &m.frame.Vars[v]
	runsWithout := func(u int) bool { return f.Cross(u).Both(f.Vars[u].Ran(), v, variable.Skipped) > 0 }
	harms := variable.Fails() || slices.Contains(coded.Variables(m.fit.Conditions), v)
	if !variable.Switch() || harms || slices.ContainsFunc(children, runsWithout) {
		return nil
	}
	return children
}

// onlyRelays reports whether a component has its runs assigned, and does harm only
// by failing. Switching it off would hide failures, but mend nothing.
func (m *Model) onlyRelays(v int) bool {
	return m.graph.Assigned(v) && !slices.ContainsFunc(m.fit.Conditions, func(c coded.Condition) bool {
		states, _ := c.On(v)
		return states.Meets(m.frame.Vars[v].Running)
	})
}

// Relayed returns the components whose failures a player passes on, if its only
// harm is to fail, it mostly inherits its failures, and its repair is to be skipped.
func (m *Model) Relayed(player int) []int {
	v := m.Players[player].Var
	variable := &m.frame.Vars[v]
	b := m.Baselines[v]
	skips := !b.Stay && variable.Skipped.Has(b.State)
	if !skips || m.Node(v).Causes == nil || slices.ContainsFunc(m.literals[v], variable.Running.Meets) {
		return nil
	}
	var own, all float64
	for context, row := range m.contexts.rows {
		if variable.Failed.Has(m.frame.Code(v, row)) {
			own += m.params.Weights[context] * m.ownPart(v, row)
			all += m.params.Weights[context]
		}
	}
	if own >= all/2 {
		return nil
	}
	return m.Parents(v)
}

// ownPart returns the chance that a failure in a row would not have been
// inherited anyway, and 1 for any other state.
func (m *Model) ownPart(v int, row int32) float64 {
	if m.Node(v).Causes == nil || !m.frame.Vars[v].Failed.Has(m.frame.Code(v, row)) {
		return 1
	}
	hazards := m.components.Of(v).Failure.Hazards
	var all, inherited float64
	for k, cause := range m.Node(v).Causes {
		if cause.When.Holds(m.frame.Data.State(int(row))) {
			all += hazards[k]
			if cause.Inherited {
				inherited += hazards[k]
			}
		}
	}
	return 1 - noisyor.Chance(inherited)/max(noisyor.Chance(all), 1e-12)
}

// Changed returns the part of the checked cases whose chance of a violation a
// player's repair changes. For one that acts through other components, those are
// all cases in which it changes a state that matters.
func (m *Model) Changed(player int) float64 {
	p := m.Players[player]
	indirect := m.Children(p.Var) != nil
	changed := 0.0
	for context, row := range m.contexts.rows {
		from := m.frame.Code(p.Var, row)
		to := m.repaired(p.Var, m.Baselines[p.Var], row)
		if m.frame.Vars[p.Var].Option(from) != p.Option || !m.differ(p.Var, from, to) {
			continue
		}
		averted := func(c coded.Condition) bool {
			states, named := c.On(p.Var)
			return named && !states.Has(to) && c.Holds(m.frame.Data.State(int(row)))
		}
		if indirect || slices.ContainsFunc(m.fit.Conditions, averted) {
			changed += m.params.Weights[context] * m.ownPart(p.Var, row)
		}
	}
	return changed / m.verdicts.Checked
}

// OutOfReach returns the violations that a player's conditions cause in the cases
// that its repair leaves as they are.
func (m *Model) OutOfReach(player int) (violations float64) {
	p := m.Players[player]
	variable := &m.frame.Vars[p.Var]
	b := m.Baselines[p.Var]
	if b.Stay || b.Per != nil {
		return 0
	}
	for k, c := range m.fit.Conditions {
		if states, named := c.On(p.Var); !named || states.Has(b.State) {
			continue
		}
		for _, row := range m.fit.Met(k) {
			state := m.frame.Code(p.Var, row)
			own := variable.Single.Has(state) && variable.Option(state) == p.Option
			if own && m.target(p.Var, b, row) == game.Stay {
				violations += m.verdicts.Cases(row) * noisyor.Chance(m.fit.Hazards[k])
			}
		}
	}
	return violations
}

// Unshown returns the part of the checked cases that cannot be given a
// variable's baseline, though it would matter.
func (m *Model) Unshown(v int) float64 {
	variable := &m.frame.Vars[v]
	b := m.Baselines[v]
	unshown := 0.0
	for context, row := range m.contexts.rows {
		state := m.frame.Code(v, row)
		barred := !b.Stay && m.target(v, b, row) == game.Stay
		working := !variable.Failed.Has(state) && !variable.Unlogged.Has(state)
		if barred && working && m.differ(v, state, b.in(m.frame, row)) {
			unshown += m.params.Weights[context]
		}
	}
	return unshown / m.verdicts.Checked
}
