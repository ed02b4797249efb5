package system

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

const maxRules = 48

// fitRules grows a decision tree for the choice of the component's state. It is
// kept only if another component takes part; otherwise each case's logged state
// says all, and keeps its ties to the other roots.
func (s *System) fitRules(m *Mechanism, allowed []bool) {
	t := tree{System: s, v: m.Var}
	callees := s.Callees(m.Var)
	for u, ok := range allowed {
		if ok && !slices.Contains(callees, u) {
			t.parents = append(t.parents, u)
		}
	}
	called := Reach(m.Var, s.Callees)
	t.remote = slices.DeleteFunc(s.remote(m.Var), func(u int) bool { return slices.Contains(called, u) })
	overall := t.count(s.Rows)
	t.grow(nil, s.Rows, maxRules)
	if !slices.ContainsFunc(t.leaves, s.namesComponent) {
		return
	}
	m.Free = coded.States{}
	for i, when := range t.leaves {
		rule, counts := repair.Rule{When: when}, t.counts[i]
		decided, cases := slices.ContainsFunc(when, s.Broken), floats.Sum(counts)
		// A failure that calls a fallback leaves open which one runs.
		var free coded.States
		if skipped := m.Skipped; !decided {
			free = s.Vars[m.Var].Single
		} else if skipped >= 0 && counts[skipped]/cases < overall[skipped]/s.Cases {
			free = s.Vars[m.Var].Single.Minus(coded.Only(skipped))
		}
		for state, n := range counts {
			if n > 0 {
				rule.Drawn.Add(state)
			}
			if !free.Has(state) || n == 0 && cases*overall[state]/s.Cases >= frame.Enough {
				rule.Barred.Add(state)
			}
			counts[state] = n / cases
		}
		m.Free = m.Free.Or(rule.Drawn.And(free))
		m.Rules, m.Chances = append(m.Rules, rule), append(m.Chances, counts)
	}
}

// A tree's leaves are disjoint, and cover every combination of states.
type tree struct {
	*System
	v       int
	parents []int
	remote  []int
	leaves  []coded.Condition
	counts  [][]float64
}

// count returns the cases by chosen state: a failure counts as a choice to run.
func (t *tree) count(rows []int32) []float64 {
	counts := make([]float64, len(t.Vars[t.v].Mended))
	for _, row := range rows {
		counts[t.Vars[t.v].Mended[t.Code(t.v, row)]] += t.Count[row]
	}
	return counts
}

func logLikelihood(counts []float64) float64 {
	total, value := floats.Sum(counts), 0.0
	for _, n := range counts {
		if n > 0 {
			value += n * math.Log(n/total)
		}
	}
	return value
}

// grow splits while the likelihood gains more than the Bayesian information
// criterion asks, making at most room leaves.
func (t *tree) grow(when coded.Condition, rows []int32, room int) {
	counts := t.count(rows)
	seen := len(slices.DeleteFunc(slices.Clone(counts), func(n float64) bool { return n == 0 }))
	best := logLikelihood(counts) + float64(seen-1)*math.Log(floats.Sum(counts))/2 + math.Log(float64(4*max(len(t.parents), 1)))
	split := coded.Literal{Var: -1}
	for i, u := range slices.Concat(t.parents, t.remote) {
		if room == 1 || seen == 1 {
			break
		}
		states, value := t.bestSplit(u, rows, counts)
		if i >= len(t.parents) {
			value -= remoteCost + math.Log(float64(len(t.remote)))
		}
		if value > best {
			split, best = coded.Literal{Var: u, States: states}, value
		}
	}
	if split.Var < 0 {
		t.leaves, t.counts = append(t.leaves, when), append(t.counts, counts)
		return
	}
	before := len(t.leaves)
	rest := coded.Literal{Var: split.Var, States: coded.Span(0, len(t.Vars[split.Var].Members[0].States)).Minus(split.States)}
	t.grow(when.With(split), t.Data.Meeting(rows, coded.Condition{split}), room-1)
	t.grow(when.With(rest), t.Data.Meeting(rows, coded.Condition{rest}), room-(len(t.leaves)-before))
}

// bestSplit tries each state of u against the rest, each threshold of a number,
// and a component's not working against its working.
func (t *tree) bestSplit(u int, rows []int32, all []float64) (best coded.States, value float64) {
	states, width := t.Data.Vars[u].States, len(all)
	table := make([]float64, states*width)
	for _, row := range rows {
		table[t.Code(u, row)*width+t.Vars[t.v].Mended[t.Code(t.v, row)]] += t.Count[row]
	}
	if t.onlyFeeds(u) {
		return t.splitByFate(u, table, all)
	}
	var candidates []coded.States
	if !t.Vars[u].Factor {
		candidates = append(candidates, t.Vars[u].Failed.Or(t.Vars[u].Skipped).And(coded.Span(0, states)))
	}
	for state := range states {
		if state < t.Data.Vars[u].Ordered {
			candidates = append(candidates, coded.Span(0, state+1))
		} else {
			candidates = append(candidates, coded.Only(state))
		}
	}
	value = math.Inf(-1)
	for _, candidate := range candidates {
		in := sumStates(table, width, candidate)
		if v := logLikelihood(in) + logLikelihood(floats.SubTo(make([]float64, width), all, in)); v > value {
			best, value = candidate, v
		}
	}
	return best, value
}

// sumStates adds up some rows of a table.
func sumStates(table []float64, width int, states coded.States) []float64 {
	sum := make([]float64, width)
	for state := range states.All() {
		if state < len(table)/width {
			floats.Add(sum, table[state*width:(state+1)*width])
		}
	}
	return sum
}

// onlyFeeds reports whether u's state is a free choice that nobody declared to
// decide the tree's component. Using its output does not show that: the two may
// just be switched on together.
func (t *tree) onlyFeeds(u int) bool {
	skipped := t.Vars[u].Skipped
	return !t.Vars[u].Factor && !t.Fixed(u, t.v) && (skipped.Len() == 0 || t.FreeStates(u).And(skipped).Len() > 0)
}

// splitByFate is bestSplit for a component that only feeds. Its failures count by
// how they differ from its other runs, and its absence only if that always stops
// the tree's component.
func (t *tree) splitByFate(u int, table, all []float64) (best coded.States, value float64) {
	variable, width := &t.Vars[u], len(all)
	failed, worked, absent := sumStates(table, width, variable.Failed), sumStates(table, width, variable.Running), sumStates(table, width, variable.Skipped)
	best, value = variable.Failed, logLikelihood(all)+logLikelihood(failed)+logLikelihood(worked)-logLikelihood(floats.AddTo(make([]float64, width), failed, worked))
	if skipped := frame.First(t.Vars[t.v].Skipped); skipped >= 0 && absent[skipped] == floats.Sum(absent) && t.predicts(u, variable.Skipped, t.v, t.Ran(t.v)) {
		if v := logLikelihood(floats.SubTo(make([]float64, width), all, absent)); v > value {
			return variable.Skipped, v
		}
	}
	return best, value
}
