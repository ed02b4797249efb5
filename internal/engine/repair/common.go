package repair

import (
	"maps"
	"slices"
)

// Rebased is a model's answer when each component has one baseline for all invariants.
type Rebased struct {
	Baselines map[int]Baseline
	// Influence holds the players' Shapley values.
	Influence []float64
}

// Rebase gives each component on whose baseline the models disagree the one that is
// best for the total of violations, and solves each model again.
func Rebase(models []*Model) []Rebased {
	common := commonBaselines(models)
	all := make([]Rebased, len(models))
	for i, m := range models {
		all[i] = Rebased{m.rebased(common), m.Values.Influence}
		if !sameStates(all[i].Baselines, m.Baselines) {
			all[i].Influence = m.compile(all[i].Baselines).Values(m.params).Influence
		}
	}
	return all
}

// A stateName identifies a variable's state across frames.
type stateName struct{ member, label string }

func (m *Model) stateName(v, state int) stateName {
	member := m.frame.Vars[v].Active(state)
	return stateName{member.Name, member.States[state]}
}

// namedBaselines holds baselines by the name of their variable.
type namedBaselines map[string]stateName

func commonBaselines(models []*Model) namedBaselines {
	candidates := map[string][]stateName{}
	gains := map[string]map[stateName]float64{}
	for _, m := range models {
		for v, byState := range m.gains {
			name := m.frame.Vars[v].Name()
			// The first invariant's own choice comes first, and so wins a tie.
			for _, state := range append([]int{m.Baselines[v].State}, m.Candidates(v)...) {
				if !slices.Contains(candidates[name], m.stateName(v, state)) {
					candidates[name] = append(candidates[name], m.stateName(v, state))
				}
			}
			if gains[name] == nil {
				gains[name] = map[stateName]float64{}
			}
			for state, gain := range byState {
				gains[name][m.stateName(v, state)] += gain * m.verdicts.Checked
			}
		}
	}

	common := namedBaselines{}
	for name, states := range candidates {
		if !disagree(models, name) {
			continue
		}
		common[name] = states[0]
		for _, state := range states {
			if gains[name][state] > gains[name][common[name]]+tied {
				common[name] = state
			}
		}
	}
	for range candidates {
		if len(common) == 0 || !settleCommonClash(models, common, candidates) {
			break
		}
	}
	return common
}

// disagree reports whether the models chose different baselines for a component.
func disagree(models []*Model, name string) bool {
	chosen := map[stateName]bool{}
	for _, m := range models {
		if v, _ := m.frame.Find(name); m.gains[v] != nil {
			chosen[m.stateName(v, m.Baselines[v].State)] = true
		}
	}
	return len(chosen) > 1
}

// settleCommonClash changes one or two of the common baselines, if that settles a clash.
func settleCommonClash(models []*Model, common namedBaselines, candidates map[string][]stateName) bool {
	type change struct {
		name  string
		state stateName
	}
	var changes []change
	var s settlement[namedBaselines]
	joint := map[string]bool{}
	now := make([]float64, len(models))
	for i, m := range models {
		s.violations += m.verdicts.Violations
		if len(m.Players) == 0 {
			continue
		}
		baselines := m.rebased(common)
		now[i] = m.left(baselines)
		clashing, together := m.clashing(baselines)
		for _, v := range clashing {
			name := m.frame.Vars[v].Name()
			joint[name] = joint[name] || together
			for _, state := range candidates[name] {
				if state != m.stateName(v, baselines[v].State) && !slices.Contains(changes, change{name, state}) {
					changes = append(changes, change{name, state})
				}
			}
		}
	}

	propose := func(first, second change, penalty float64) {
		trial := maps.Clone(common)
		trial[first.name] = first.state
		trial[second.name] = second.state
		gain := 0.0
		for i, m := range models {
			if baselines := m.rebased(trial); !sameStates(baselines, m.rebased(common)) {
				gain += (now[i] - m.left(baselines)) * m.verdicts.Checked
			}
		}
		s.propose(trial, gain-penalty, 0, joint[first.name] || joint[second.name])
	}
	const maxPairs = 8 // of more changes than this, none are tried in pairs
	for i, first := range changes {
		for _, second := range changes[:i] {
			if len(changes) <= maxPairs && first.name != second.name {
				propose(first, second, Trifle/4*s.violations) // a second change must earn its place
			}
		}
		propose(first, first, 0)
	}
	maps.Copy(common, s.best)
	return s.found
}

func sameStates(a, b map[int]Baseline) bool {
	return maps.EqualFunc(a, b, func(x, y Baseline) bool { return x.State == y.State })
}

// rebased returns the model's baselines with the common ones in place of its own.
func (m *Model) rebased(common namedBaselines) map[int]Baseline {
	baselines := maps.Clone(m.Baselines)
	for v, byState := range m.gains {
		wanted, ok := common[m.frame.Vars[v].Name()]
		for state := range byState {
			if ok && m.stateName(v, state) == wanted && state != baselines[v].State {
				baselines[v] = Baseline{State: state}
			}
		}
	}
	return baselines
}
