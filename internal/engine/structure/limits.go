package system

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
)

// maxEnablers bounds the enablers of one component; the least used are kept.
const maxEnablers = 40

// Enablers returns the plain switches without which v never runs, though
// independence predicts enough such cases.
func (s *System) Enablers(v int) []int {
	if s.Vars[v].Skipped.Len() == 0 || s.Mechanism(v).Rules != nil {
		return nil
	}
	var enablers []int
	later := s.Descendants(v)
	for a := range s.Vars {
		if a == v || !s.Vars[a].Switch() || !s.varies(a) || slices.Contains(later, a) {
			continue
		}
		if s.Crossed(v).Both(s.Ran(v), a, s.Vars[a].Skipped) == 0 && s.predicts(a, s.Vars[a].Skipped, v, s.Ran(v)) && (len(s.parents[a]) == 0 || s.Mechanism(a).Rules == nil) {
			enablers = append(enablers, a)
		}
	}
	slices.SortStableFunc(enablers, func(a, b int) int { return cmp.Compare(s.Total(a, s.Ran(a)), s.Total(b, s.Ran(b))) })
	return enablers[:min(len(enablers), maxEnablers)]
}

// Dependents returns the components that only ever run with the plain switch a.
func (s *System) Dependents(a int) []int {
	var dependents []int
	for v := 0; v < len(s.Vars) && s.Vars[a].Switch(); v++ {
		if v != a && !s.Vars[v].Factor && s.Crossed(a).Both(s.Vars[a].Skipped, v, s.Ran(v)) == 0 &&
			s.predicts(a, s.Vars[a].Skipped, v, s.Ran(v)) {
			dependents = append(dependents, v)
		}
	}
	return dependents
}

// manyVariables is the number of variables from which on a log can show only a
// small part of their combinations.
const manyVariables = 8

// predicts reports whether independence predicts enough cases with both
// variables in the given states for their absence to be a rule. A few mixes of many
// components leave gaps by chance, however often each is repeated, so there it must
// predict several distinct mixes too.
func (s *System) predicts(u int, us coded.States, v int, vs coded.States) bool {
	chance := s.Total(u, us) * s.Total(v, vs) / s.Cases / s.Cases
	if chance*s.Cases < frame.Enough {
		return false
	}
	mixes := s.mixes.get(s.countMixes)
	return mixes.variables < manyVariables || chance*mixes.distinct >= math.Log(mixes.variables)+1
}

// mixes counts the components that vary, and the distinct mixes of their states.
type mixes struct{ variables, distinct float64 }

func (s *System) countMixes() (m mixes) {
	hashes := make([]uint64, len(s.Rows))
	for v, variable := range s.Data.Vars {
		if s.Vars[v].Factor || variable.States < 2 {
			continue
		}
		var keys [coded.MaxStates]uint64
		for state := range variable.States {
			keys[state] = coded.Hash(v, state)
		}
		for row, code := range variable.Codes {
			hashes[row] += keys[code]
		}
		m.variables++
	}
	_, distinct := coded.Hashes(hashes).Number()
	m.distinct = float64(len(distinct))
	return m
}

// Barred marks, for each single state of a component, the rows that cannot be
// given that state: it was never seen with one of their other states, though
// independence predicts enough such cases. A state that any row can take is
// absent.
//
// Failures bar nothing, and neither do components whose tie to v the network
// follows by itself. Nor does time, since every rollout ends at all or none.
func (s *System) Barred(v int) map[int][]bool {
	return s.known[v].barred.get(func() map[int][]bool {
		exempt := map[int]bool{v: true}
		for _, u := range slices.Concat(s.Descendants(v), s.Enablers(v), Reach(v, s.Callees)) {
			exempt[u] = true
		}
		for _, u := range s.Ancestors(v) {
			exempt[u] = exempt[u] || s.Mechanism(v).Rules != nil
		}
		for _, u := range s.Dependents(v) {
			exempt[u] = true
		}
		barred := map[int][]bool{}
		ablated := s.ablated(v)
		for state := range s.Vars[v].Single.All() {
			for u := range s.Vars {
				if exempt[u] || s.Vars[u].InputsOf != "" || s.Vars[u].Time() {
					continue
				}
				never := s.neverWith(v, state, u)
				if ablated[u] && s.Vars[v].Skipped.Has(state) {
					never = never.Minus(s.Vars[u].Skipped)
				}
				if never.Len() == 0 {
					continue
				}
				if barred[state] == nil {
					barred[state] = make([]bool, len(s.Rows))
				}
				for row, code := range s.Data.Vars[u].Codes {
					barred[state][row] = barred[state][row] || never.Has(int(code))
				}
			}
		}
		return barred
	})
}

// ablated returns the switches that are never off together with the switch v, if
// there are several. One such switch may be v's spare; several mean that the cases
// leave out one at a time, and then the gap is the experiment's, not the system's.
func (s *System) ablated(v int) map[int]bool {
	others := map[int]bool{}
	for u := 0; u < len(s.Vars) && s.Vars[v].Switch(); u++ {
		if u != v && s.Vars[u].Switch() && s.Crossed(v).Both(s.Vars[v].Skipped, u, s.Vars[u].Skipped) == 0 {
			others[u] = true
		}
	}
	if len(others) < 2 {
		return nil
	}
	return others
}

// neverWith returns the states of u that rule out a state of v.
func (s *System) neverWith(v, state, u int) (never coded.States) {
	// A run that failed shows as well as any that running is possible.
	seen := coded.Only(state)
	if s.Vars[v].Running.Has(state) {
		for failed := range s.Vars[v].Failed.All() {
			if s.Vars[v].Mended[failed] == state {
				seen.Add(failed)
			}
		}
	}
	groups := s.Coarse(u)
	for group := range groups.Groups {
		states := groups.States(group).Minus(s.Vars[u].Unlogged)
		if !s.Vars[u].Factor {
			states = states.Minus(s.Vars[u].Failed)
		}
		if s.Crossed(v).Both(seen, u, states) == 0 && s.predicts(v, seen, u, states) {
			never = never.Or(states)
		}
	}
	return never
}
