package repair

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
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

// in returns the baseline's state in a row.
func (b Baseline) in(frame *cases.Frame, row int32) int {
	if b.Per != nil {
		return b.Per[frame.Code(b.By, row)]
	}
	return b.State
}

// Forced reports whether the user gave a variable's baseline.
func (m *Model) Forced(v int) bool { return m.forced[v].Len() > 0 }

// Candidates returns a component's possible baselines in the order in which
// they win a tie: ok, then the state that takes part in the fewest violating
// sets, then the most used.
func (m *Model) Candidates(v int) []int {
	variable := &m.frame.Vars[v]
	free := m.components.FreeStates(v)
	if m.Forced(v) {
		free = m.forced[v]
	}
	notOK := func(state int) int {
		if !variable.Choice() && variable.Members[0].States[state] == logs.OK {
			return 0
		}
		return 1
	}
	rateInSets := func(single int) float64 {
		var sets coded.States
		for set, parts := range variable.Parts {
			if slices.Contains(parts, single) {
				sets.Add(set)
			}
		}
		checked, violations := m.verdicts.In(v, sets)
		return violations / max(checked, 1)
	}
	use := func(state int) float64 { return m.frame.Total(v, coded.Only(state)) }
	return slices.SortedStableFunc(free.All(), func(a, b int) int {
		return cmp.Or(notOK(a)-notOK(b), cmp.Compare(rateInSets(a), rateInSets(b)), cmp.Compare(use(b), use(a)))
	})
}

// UsualBaseline is the baseline of a component whose states make no difference.
func (m *Model) UsualBaseline(v, option int) Baseline {
	variable := &m.frame.Vars[v]
	candidates := m.Candidates(v)
	if i := slices.IndexFunc(candidates, func(state int) bool { return variable.Option(state) == option }); i > 0 {
		candidates = candidates[i:]
	}
	// A fallback is skipped wherever it is free, but skipping it is no repair.
	onlySkipped := len(candidates) == 1 && variable.Skipped.Has(candidates[0]) && variable.Running.Len() > 0
	if len(candidates) == 0 || onlySkipped && !m.Forced(v) {
		return Baseline{State: max(variable.Running.First(), 0), Stay: true}
	}
	return Baseline{State: candidates[0]}
}

// ForOption returns a baseline as one option of a choice sees it: a state of its own, if
// that does as well.
func (m *Model) ForOption(v, option int, b Baseline) Baseline {
	variable := &m.frame.Vars[v]
	if b.Per != nil || variable.Option(b.State) == option {
		return b
	}
	for _, state := range m.Candidates(v) {
		if variable.Option(state) == option && !m.differ(v, state, b.State) {
			b.State = state
			break
		}
	}
	return b
}

// LeastViolating is the baseline of a component that stands in for another.
func (m *Model) LeastViolating(v int) Baseline {
	best := m.UsualBaseline(v, 0)
	lowest := math.Inf(1)
	for _, state := range m.Candidates(v) {
		checked, violations := m.verdicts.In(v, coded.Only(state))
		if !best.Stay && checked > 0 && violations/checked < lowest {
			best.State = state
			lowest = violations / checked
		}
	}
	return best
}

// chooseBaselines gives each variable the state with the lowest violation rate
// after its repair, unless given has one for it.
func (m *Model) chooseBaselines(ctx context.Context, given map[int]Baseline) {
	m.Baselines = map[int]Baseline{}
	m.gains = map[int]map[int]float64{}
	for _, p := range m.Players {
		if b, ok := given[p.Var]; ok {
			m.Baselines[p.Var] = b
		} else if p.Option == 0 {
			m.Baselines[p.Var] = m.bestBaseline(ctx, p.Var)
		}
	}
	for range m.Players {
		if ctx.Err() != nil || !m.settleClash() {
			break
		}
	}
}

// tied is the difference in rate, as a part of the rate, that counts as none.
const tied = 1e-6

func (m *Model) bestBaseline(ctx context.Context, v int) Baseline {
	best := m.UsualBaseline(v, 0)
	if best.Stay || ctx.Err() != nil {
		return best
	}
	if running := m.frame.Vars[v].Running; running.Len() == 1 && !m.Forced(v) && m.onlyRelays(v) {
		return Baseline{State: running.First(), Stay: true}
	}

	barred := m.constraints.barredRows(v)
	candidates := m.Candidates(v)
	repairs := map[int]solo{}
	gains := map[int]float64{}
	m.gains[v] = gains
	for i, state := range candidates {
		// A state that no mechanism tells from an earlier one does as well as that.
		same := slices.IndexFunc(candidates[:i], func(other int) bool {
			return !m.decided(v) && !m.differ(v, state, other) && slices.Equal(barred[state], barred[other])
		})
		if same >= 0 {
			gains[state] = gains[candidates[same]]
			continue
		}
		if len(candidates) > 1 {
			repairs[state] = m.solo(v, state)
			gains[state] = repairs[state](m.params.Weights)
		}
		if i == 0 || gains[state] > gains[best.State]+tied*m.verdicts.Rate() {
			best.State = state
		}
	}
	best = m.byFactor(v, best, repairs)
	best.State = m.central(v, best.State)
	return best
}

// central returns, for a value of a numeric setting, the middle one of those that do as
// well. A value beside a threshold would be a risky choice, since that is only estimated.
func (m *Model) central(v, state int) int {
	ordered := m.frame.Data.Vars[v].Ordered
	if state >= ordered || m.Forced(v) {
		return state
	}
	barred := m.constraints.barredRows(v)
	alike := slices.DeleteFunc(slices.Collect(coded.Span(0, ordered).All()), func(other int) bool {
		return m.differ(v, state, other) || !slices.Equal(barred[state], barred[other])
	})
	return alike[len(alike)/2]
}

// byFactor lets the baseline differ with the factor for which that gains most.
func (m *Model) byFactor(v int, single Baseline, repairs map[int]solo) Baseline {
	if len(repairs) < 2 || len(m.literals[v]) < 2 {
		return single
	}
	beside := slices.DeleteFunc(slices.Clone(m.fit.Conditions), func(c coded.Condition) bool { return !c.Names(v) })
	best := single
	most := Trifle / 4 * m.verdicts.Rate()
	for _, factor := range coded.Variables(beside) {
		if !m.frame.Vars[factor].Factor {
			continue
		}
		b := Baseline{State: single.State, By: factor, Per: make([]int, m.frame.Seen(factor).Len())}
		total := 0.0
		keys := literalKeys(factor, beside)
		for state := range b.Per {
			// Values that no condition tells apart are decided together.
			if first := slices.Index(keys[:], keys[state]); first < state {
				b.Per[state] = b.Per[first]
				continue
			}
			within := func(row int32) bool { return keys[m.frame.Code(factor, row)] == keys[state] }
			var gain float64
			b.Per[state], gain = m.bestWithin(v, single.State, repairs, within)
			total += gain
		}
		if total > most {
			best, most = b, total
		}
	}
	return best
}

// clearly is the number of standard errors by which another state must beat the
// baseline within one value of a factor.
const clearly = 2.5

// bestWithin returns the best state for some contexts, and what it gains over
// the usual one, if that is clear.
func (m *Model) bestWithin(v, usual int, repairs map[int]solo, within func(row int32) bool) (best int, gain float64) {
	weights := make([]float64, len(m.contexts.rows))
	var events, n float64
	for context, row := range m.contexts.rows {
		if within(row) {
			weights[context] = m.params.Weights[context]
			events += m.contexts.events[context]
			n += m.contexts.events[context] + m.contexts.quiet[context]
		}
	}
	if n == 0 {
		return usual, 0
	}

	// The difference between the rates of two halves has the standard error 2·√(p(1 − p)/n).
	bar := clearly * 2 * math.Sqrt(events*(n-events)/n) / n
	base := repairs[usual](weights)
	best = usual
	for _, state := range m.Candidates(v) {
		if repair, ok := repairs[state]; ok {
			if more := repair(weights) - base; more > max(bar, gain+tied) {
				best, gain = state, more
			}
		}
	}
	return best, gain * floats.Sum(weights) / floats.Sum(m.params.Weights)
}
