package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// maxRules bounds the leaves of a tree.
const maxRules = 48

// fitRules grows a decision tree for the choice of the component's state. It is
// kept only if another component takes part; otherwise each case's logged state
// says all, and keeps its ties to the other roots.
func (c *Components) fitRules(m *Component, allowed []bool) {
	v := m.Node.Var
	// It decides whether its callees run, and not they whether it does.
	t := tree{components: c, frame: c.frame, v: v}
	for u, ok := range allowed {
		if ok && !slices.Contains(c.graph.Callees(v), u) {
			t.parents = append(t.parents, u)
		}
	}
	called := c.graph.Reach(v, c.graph.Callees)
	t.remote = slices.DeleteFunc(c.remote(v), func(u int) bool { return slices.Contains(called, u) })
	t.grow(nil, c.frame.Rows, maxRules)
	if c.frame.Components(t.leaves...) == nil {
		return
	}

	overall := t.count(c.frame.Rows)
	m.free = coded.States{}
	for i, when := range t.leaves {
		counts := t.counts[i]
		total := floats.Sum(counts)
		free := c.frame.Vars[v].Single
		if slices.ContainsFunc(when, c.Broken) {
			// A failure decides the state, but one that calls a fallback leaves open which runs.
			skipped := m.Node.Skipped
			if skipped >= 0 && counts[skipped]/total < overall[skipped]/c.frame.Cases {
				free = free.Minus(coded.Only(skipped))
			} else {
				free = coded.States{}
			}
		}

		rule := Rule{When: when}
		for state, n := range counts {
			if n > 0 {
				rule.Drawn.Add(state)
			}
			if !free.Has(state) || stats.TwoByTwo(c.frame.Cases, total, overall[state], n).StructuralZero() {
				rule.Barred.Add(state)
			}
			counts[state] = n / total
		}
		m.free = m.free.Or(rule.Drawn.And(free))
		m.Node.Rules = append(m.Node.Rules, rule)
		m.Chances = append(m.Chances, counts)
	}
}

// A tree is a classification tree for the chosen state of v. Its leaves are
// disjoint, and cover every combination of states.
type tree struct {
	components      *Components
	frame           *cases.Frame
	v               int
	parents, remote []int // the variables that it may split on
	leaves          []coded.Condition
	counts          [][]float64 // by leaf and chosen state
}

// chosen returns the state that was chosen in a row: a failure was a choice to run.
func (t *tree) chosen(row int32) int { return t.frame.Vars[t.v].Mended[t.frame.Code(t.v, row)] }

// count returns the cases by chosen state.
func (t *tree) count(rows []int32) []float64 {
	counts := make([]float64, len(t.frame.Vars[t.v].Mended))
	for _, row := range rows {
		counts[t.chosen(row)] += t.frame.Count[row]
	}
	return counts
}

// grow splits while the likelihood gains more than the Bayesian information criterion
// asks for the new chances, plus the cost of choosing the split. It makes at most room leaves.
func (t *tree) grow(when coded.Condition, rows []int32, room int) {
	counts := t.count(rows)
	seen := floats.Count(func(n float64) bool { return n > 0 }, counts)
	best := stats.LogLikelihood(counts) + float64(seen-1)*math.Log(floats.Sum(counts))/2 +
		math.Log(float64(4*max(len(t.parents), 1)))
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
			best = value
			split = coded.Literal{Var: u, States: states}
		}
	}
	if split.Var < 0 {
		t.leaves = append(t.leaves, when)
		t.counts = append(t.counts, counts)
		return
	}

	before := len(t.leaves)
	all := coded.Span(0, len(t.frame.Vars[split.Var].Members[0].States))
	rest := coded.Literal{Var: split.Var, States: all.Minus(split.States)}
	t.grow(when.With(split), t.frame.Data.Meeting(rows, coded.Condition{split}), room-1)
	t.grow(when.With(rest), t.frame.Data.Meeting(rows, coded.Condition{rest}), room-(len(t.leaves)-before))
}

// bestSplit tries each state of u against the rest, each threshold of a number, and a
// component's not working against its working. It returns the best log-likelihood.
func (t *tree) bestSplit(u int, rows []int32, all []float64) (best coded.States, value float64) {
	f := t.frame
	width := len(all)
	states := f.Data.Vars[u].States
	table := make([]float64, states*width)
	for _, row := range rows {
		table[f.Code(u, row)*width+t.chosen(row)] += f.Count[row]
	}
	// countsIn returns the cases by chosen state, where u is in one of some states.
	countsIn := func(set coded.States) []float64 {
		sum := make([]float64, width)
		for state := range set.And(f.Seen(u)).All() {
			floats.Add(sum, table[state*width:][:width])
		}
		return sum
	}
	if t.onlyFeeds(u) {
		return t.splitByOutcome(u, countsIn, all)
	}

	var candidates []coded.States
	if !f.Vars[u].Factor {
		candidates = append(candidates, f.Vars[u].Failed.Or(f.Vars[u].Skipped).And(f.Seen(u)))
	}
	for state := range states {
		if state < f.Data.Vars[u].Ordered {
			candidates = append(candidates, coded.Span(0, state+1))
		} else {
			candidates = append(candidates, coded.Only(state))
		}
	}
	value = math.Inf(-1)
	for _, candidate := range candidates {
		in := countsIn(candidate)
		out := floats.SubTo(make([]float64, width), all, in)
		if v := stats.LogLikelihood(in) + stats.LogLikelihood(out); v > value {
			best, value = candidate, v
		}
	}
	return best, value
}

// onlyFeeds reports whether u's state is a free choice that nobody declared to
// decide the tree's component. Using its output does not show that: the two may
// just be switched on together.
func (t *tree) onlyFeeds(u int) bool {
	if t.frame.Vars[u].Factor || t.components.graph.Fixed(u, t.v) {
		return false
	}
	return !t.frame.Vars[u].Optional() || t.components.FreelySkipped(u)
}

// splitByOutcome is bestSplit for a component that only feeds. Its failures count by
// how they differ from its other runs, and its absence only if that always stops
// the tree's component.
func (t *tree) splitByOutcome(u int, countsIn func(coded.States) []float64, all []float64) (coded.States, float64) {
	feeder := &t.frame.Vars[u]
	own := &t.frame.Vars[t.v]
	value := stats.LogLikelihood(all) + stats.LogLikelihood(countsIn(feeder.Failed)) + stats.LogLikelihood(countsIn(feeder.Running)) -
		stats.LogLikelihood(countsIn(feeder.Ran()))

	absent := countsIn(feeder.Skipped)
	stops := own.Optional() && absent[own.Skipped.First()] == floats.Sum(absent)
	if stops && t.components.graph.WouldExclude(t.v, own.Ran(), u, feeder.Skipped) {
		if v := stats.LogLikelihood(floats.SubTo(make([]float64, len(all)), all, absent)); v > value {
			return feeder.Skipped, v
		}
	}
	return feeder.Failed, value
}
