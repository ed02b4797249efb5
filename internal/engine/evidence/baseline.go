package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
	"github.com/mtcause/mtcause/logs"
)

// Baseline is the state in which a repair holds a component.
type Baseline struct {
	State int
	// Stay is set where no state is a free choice, so that a repair only stops
	// the component's own failures.
	Stay bool
	// Per, if not nil, gives a state for each state of the factor By.
	Per []int
	By  int
}

// In returns the baseline's state in a row.
func (b Baseline) In(s *Study, row int32) int {
	if b.Per != nil {
		return b.Per[s.Code(b.By, row)]
	}
	return b.State
}

// Target returns the state to which a repair brings a row, or repair.Stay.
func (s *Study) Target(v int, b Baseline, row int32) int {
	state := b.In(s, row)
	if s.opaque[v] && s.Vars[v].Unlogged.Has(s.Code(v, row)) {
		return repair.Stay
	}
	if barred := s.Barred(v)[state]; b.Stay || barred != nil && barred[row] {
		return repair.Stay
	}
	return state
}

// Candidates returns a component's possible baselines in the order in which
// they win a tie: ok, then the state that takes part in the fewest violating
// sets, then the most used.
func (s *Study) Candidates(v int) []int {
	variable, free := &s.Vars[v], s.FreeStates(v)
	if forced, ok := s.Givens.Baselines[v]; ok {
		free = forced
	}
	states := slices.Collect(free.All())
	inSets := func(single int) float64 {
		var sets coded.States
		for set, parts := range variable.Parts {
			if slices.Contains(parts, single) {
				sets.Add(set)
			}
		}
		cases, violations := s.Counts(v, sets)
		return violations / max(cases, 1)
	}
	isOK := func(state int) float64 {
		if variable.Owner == nil && variable.Members[0].States[state] == logs.OK {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(states, func(a, b int) int {
		return cmp.Or(cmp.Compare(isOK(b), isOK(a)), cmp.Compare(inSets(a), inSets(b)),
			cmp.Compare(s.Total(v, coded.Only(b)), s.Total(v, coded.Only(a))))
	})
	return states
}

// usualBaseline is the baseline of a component whose states make no difference.
func (s *Study) usualBaseline(v, option int) Baseline {
	variable, candidates := &s.Vars[v], s.Candidates(v)
	_, forced := s.Givens.Baselines[v]
	if i := slices.IndexFunc(candidates, func(state int) bool { return variable.Owner == nil || variable.Owner[state] == option }); i > 0 {
		candidates = candidates[i:]
	}
	// A fallback is skipped wherever it is free, but skipping it is no repair.
	onlySkipped := len(candidates) == 1 && variable.Skipped.Has(candidates[0]) && variable.Running.Len() > 0
	if len(candidates) == 0 || onlySkipped && !forced {
		return Baseline{State: max(frame.First(variable.Running), 0), Stay: true}
	}
	return Baseline{State: candidates[0]}
}

// Own returns a baseline as one option of a choice sees it: a state of its own, if
// that does as well.
func (m *Model) Own(v, option int, b Baseline) Baseline {
	variable := &m.study.Vars[v]
	if variable.Owner == nil || b.Per != nil || variable.Owner[b.State] == option {
		return b
	}
	for _, state := range m.study.Candidates(v) {
		if variable.Owner[state] == option && !m.differ(v, state, b.State) {
			b.State = state
			break
		}
	}
	return b
}

// leastViolating is the baseline of a component that stands in for another.
func (s *Study) leastViolating(v int) Baseline {
	best, lowest := s.usualBaseline(v, 0), math.Inf(1)
	for _, state := range s.Candidates(v) {
		if cases, violations := s.Counts(v, coded.Only(state)); !best.Stay && cases > 0 && violations/cases < lowest {
			best.State, lowest = state, violations/cases
		}
	}
	return best
}

// chooseBaselines gives each variable the state with the lowest violation rate
// after its repair, unless given has one for it.
func (m *Model) chooseBaselines(given map[int]Baseline) {
	m.Baselines, m.Gains = map[int]Baseline{}, map[int]map[int]float64{}
	for _, p := range m.Players {
		if b, ok := given[p.Var]; ok {
			m.Baselines[p.Var] = b
		} else if p.Option == 0 {
			m.Baselines[p.Var] = m.bestBaseline(p.Var)
		}
	}
	fixed := func(v int) bool { _, ok := given[v]; return ok }
	for range m.Players {
		if m.study.ctx.Err() != nil || !m.settleClash(fixed) {
			break
		}
	}
}

// tied is the difference in rate, as a part of the rate, that counts as none.
const tied = 1e-6

func (m *Model) bestBaseline(v int) Baseline {
	s := m.study
	best := s.usualBaseline(v, 0)
	if best.Stay || s.ctx.Err() != nil {
		return best
	}
	if _, given := s.Givens.Baselines[v]; !given && s.Vars[v].Running.Len() == 1 && m.onlyRelays(v) {
		return Baseline{State: frame.First(s.Vars[v].Running), Stay: true}
	}
	candidates, games := s.Candidates(v), map[int]solo{}
	m.Gains[v] = map[int]float64{}
	for i, state := range candidates {
		// A state that no mechanism tells from an earlier one does as well as that.
		if j := slices.IndexFunc(candidates[:i], func(other int) bool {
			return !m.differ(v, state, other) && slices.Equal(s.Barred(v)[state], s.Barred(v)[other]) && m.Node(v).Rules == nil && m.Node(v).Causes == nil
		}); j >= 0 {
			m.Gains[v][state] = m.Gains[v][candidates[j]]
			continue
		}
		if len(candidates) > 1 {
			games[state] = m.solo(v, state)
			m.Gains[v][state] = games[state](m.params.Weights)
		}
		if i == 0 || m.Gains[v][state] > m.Gains[v][best.State]+tied*s.Rate() {
			best.State = state
		}
	}
	return m.byFactor(v, best, games)
}

// onlyRelays reports whether a component has its runs assigned, and does harm only
// by failing. Switching it off would hide failures, but mend nothing.
func (m *Model) onlyRelays(v int) bool {
	return m.study.Assigned(v) && !slices.ContainsFunc(m.Conditions, func(c coded.Condition) bool {
		states, _ := c.On(v)
		return states.And(m.study.Vars[v].Running).Len() > 0
	})
}

// clearly is the number of standard errors by which another state must beat the
// baseline within one value of a factor.
const clearly = 2.5

// byFactor lets the baseline differ with the factor for which that gains most.
func (m *Model) byFactor(v int, single Baseline, games map[int]solo) Baseline {
	s, best, most := m.study, single, 0.0
	if len(games) < 2 || len(m.Literals(v)) < 2 {
		return single
	}
	var beside []coded.Condition
	for _, c := range m.Conditions {
		if _, ok := c.On(v); ok {
			beside = append(beside, c)
		}
	}
	for _, factor := range coded.Variables(beside) {
		if !s.Vars[factor].Factor {
			continue
		}
		b, total := Baseline{State: single.State, By: factor, Per: make([]int, s.Data.Vars[factor].States)}, 0.0
		keys := classes(factor, beside)
		for state := range b.Per {
			if first := slices.Index(keys[:], keys[state]); first < state {
				b.Per[state] = b.Per[first]
				continue
			}
			var gain float64
			b.Per[state], gain = m.bestWithin(v, single.State, games, func(row int32) bool { return keys[s.Code(factor, row)] == keys[state] })
			total += gain
		}
		if total > most && total > Trifle/4*s.Rate() {
			best, most = b, total
		}
	}
	return best
}

// bestWithin returns the best state for some contexts, and what it gains over
// the usual one, if that is clear.
func (m *Model) bestWithin(v, usual int, games map[int]solo, within func(row int32) bool) (best int, gain float64) {
	weights, events := make([]float64, len(m.units.rows)), 0.0
	for unit, row := range m.units.rows {
		if within(row) {
			weights[unit], events = m.params.Weights[unit], events+m.units.events[unit]
		}
	}
	cases := floats.Sum(weights)
	if cases == 0 {
		return usual, 0
	}
	best, base := usual, games[usual](weights)
	bar := clearly * 2 * math.Sqrt(events*(cases-events)/cases) / cases
	for _, state := range m.study.Candidates(v) {
		if game, ok := games[state]; ok {
			if more := game(weights) - base; more > max(bar, gain+tied) {
				best, gain = state, more
			}
		}
	}
	return best, gain * cases / floats.Sum(m.params.Weights)
}
