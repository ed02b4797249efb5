package rca

import (
	"maps"
	"slices"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	study "github.com/mtcause/mtcause/internal/engine/evidence"
)

// A stateName identifies a variable's state across frames.
type stateName struct {
	member, label string
}

func nameState(v *frame.Variable, state int) stateName {
	m := v.Members[0]
	if v.Owner != nil {
		m = member(v, optionNames(v, v.Owner[state])[0])
	}
	return stateName{m.Name, m.States[state]}
}

// commonBaselines returns the state that is best for the total, for each
// variable on whose baseline the invariants disagree.
func (a *analysis) commonBaselines() map[string]stateName {
	gains, chosen := map[string]map[stateName]float64{}, map[string][]stateName{}
	for _, s := range a.studies {
		if s.Model == nil {
			continue
		}
		for v, byState := range s.Model.Gains {
			variable := &s.Vars[v]
			name := variable.Name()
			if gains[name] == nil {
				gains[name] = map[stateName]float64{}
			}
			// The invariant's own choice comes first, and so wins a tie.
			for _, state := range append([]int{s.Model.Baselines[v].State}, s.Candidates(v)...) {
				if !slices.Contains(chosen[name], nameState(variable, state)) {
					chosen[name] = append(chosen[name], nameState(variable, state))
				}
			}
			for state, gain := range byState {
				gains[name][nameState(variable, state)] += gain * s.Checked
			}
		}
	}
	common := map[string]stateName{}
	for name, states := range chosen {
		if !a.disagree(name) {
			continue
		}
		best := states[0]
		for _, state := range states {
			if gains[name][state] > gains[name][best]+1e-6 {
				best = state
			}
		}
		common[name] = best
	}
	for range chosen {
		if len(common) == 0 || !a.settleClash(common, chosen) {
			break
		}
	}
	return common
}

// settleClash makes the change of one or two baselines that leaves the fewest
// violations with everything repaired, if that is clearly fewer. Baselines that are
// each best alone can be the worst together.
func (a *analysis) settleClash(common map[string]stateName, candidates map[string][]stateName) bool {
	// maxPairs bounds the changes among which pairs are tried too.
	const maxPairs = 8
	type change struct {
		name  string
		state stateName
	}
	var changes []change
	joint := map[string]bool{}
	violations, now := 0.0, make([]float64, len(a.studies))
	for i, s := range a.studies {
		if violations += s.Violations; s.Model == nil || len(s.Model.Players) == 0 {
			continue
		}
		baselines := rebased(s, common)
		clashing, together := s.Model.Clashing(baselines)
		for _, v := range clashing {
			joint[s.Vars[v].Name()] = joint[s.Vars[v].Name()] || together
			for _, state := range candidates[s.Vars[v].Name()] {
				if c := (change{s.Vars[v].Name(), state}); state != nameState(&s.Vars[v], baselines[v].State) && !slices.Contains(changes, c) {
					changes = append(changes, c)
				}
			}
		}
		now[i] = s.Model.Left(baselines)
	}

	var best map[string]stateName
	most := study.Trifle / 2 * violations
	for i, first := range changes {
		for j, second := range changes[:i+1] {
			if j < i && (len(changes) > maxPairs || first.name == second.name) {
				continue
			}
			trial, gain := maps.Clone(common), 0.0
			trial[first.name], trial[second.name] = first.state, second.state
			for n, s := range a.studies {
				if s.Model == nil {
					continue
				}
				if baselines := rebased(s, trial); !sameStates(baselines, rebased(s, common)) {
					gain += (now[n] - s.Model.Left(baselines)) * s.Checked
				}
			}
			if j < i {
				gain -= study.Trifle / 4 * violations // a second change must earn its place
			}
			// As within an invariant, the lesser of two evils stays unless it leaves half.
			if gain > most+1e-6 && (joint[first.name] || joint[second.name] || gain > violations/2) {
				best, most = trial, gain
			}
		}
	}
	maps.Copy(common, best)
	return best != nil
}

func sameStates(a, b map[int]study.Baseline) bool {
	return maps.EqualFunc(a, b, func(x, y study.Baseline) bool { return x.State == y.State })
}

// rebased returns a study's baselines with the common ones in place of its own.
func rebased(s *study.Study, common map[string]stateName) map[int]study.Baseline {
	baselines := maps.Clone(s.Model.Baselines)
	for v, byState := range s.Model.Gains {
		wanted, ok := common[s.Vars[v].Name()]
		for state := range byState {
			if ok && nameState(&s.Vars[v], state) == wanted && state != baselines[v].State {
				baselines[v] = study.Baseline{State: state}
			}
		}
	}
	return baselines
}

// disagree reports whether the invariants chose different baselines for a component.
func (a *analysis) disagree(name string) bool {
	seen := map[stateName]bool{}
	for _, s := range a.studies {
		if v, _ := s.Find(name); s.Model != nil && s.Model.Gains[v] != nil {
			seen[nameState(&s.Vars[v], s.Model.Baselines[v].State)] = true
		}
	}
	return len(seen) > 1
}

// rebase returns a study's baselines and influences with the common baselines
// in place of its own.
func rebase(s *study.Study, common map[string]stateName) (map[int]study.Baseline, []float64) {
	if s.Model == nil {
		return nil, nil
	}
	baselines, influences := rebased(s, common), s.Values.Influence
	if !sameStates(baselines, s.Model.Baselines) {
		influences = s.Model.Influences(baselines)
	}
	rounded := make([]float64, len(influences))
	for p, x := range influences {
		rounded[p] = round(x)
	}
	return baselines, rounded
}
