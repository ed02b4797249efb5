package cases

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

// coverBudget bounds the steps of the search for choices.
const coverBudget = 2e7

// An option is a component that is sometimes skipped.
type option struct {
	column int
	ran    []uint64 // the rows in which it ran
	// unlogged holds the rows that do not log it, and is nil if there are none.
	unlogged []uint64
	// share is the part of the cases that log it in which it ran.
	share float64
	taken bool
}

// asOption returns nil unless a column is a component that both runs and is skipped.
func (f *Frame) asOption(i int, c column) *option {
	labels := c.Members[0].States
	skipped := slices.Index(labels, logs.Skipped)
	unlogged := slices.Index(labels, NotLogged)
	runs := slices.ContainsFunc(labels, func(label string) bool { return label != logs.Skipped && label != NotLogged })
	if c.Factor || skipped < 0 || !runs {
		return nil
	}

	o := &option{column: i, ran: make([]uint64, (len(f.Rows)+63)/64)}
	for row, code := range c.codes {
		// The bit is 1 where the code differs from skipped; this avoids a branch.
		o.ran[row>>6] |= uint64(min(code^uint8(skipped), 1)) << (row & 63)
	}
	logged := f.Cases
	if unlogged >= 0 {
		logged -= c.totals[unlogged]
		o.unlogged = make([]uint64, len(o.ran))
		for row, code := range c.codes {
			if int(code) == unlogged {
				o.unlogged[row>>6] |= 1 << (row & 63)
				o.ran[row>>6] &^= 1 << (row & 63)
			}
		}
	}
	o.share = 1 - c.totals[skipped]/logged
	return o
}

// has reports whether a row is in a set.
func has(set []uint64, row int) bool { return set[row>>6]>>(row&63)&1 == 1 }

// mergeChoices makes one variable of components of which exactly one runs in
// every case, where chance does not explain that. Finding them is an exact
// cover problem, solved by backtracking within a budget.
func (f *Frame) mergeChoices(columns []column, downstream func(string) bool) []column {
	s := cover{rows: len(f.Count), budget: coverBudget}
	for i, c := range columns {
		if o := f.asOption(i, c); o != nil {
			s.options = append(s.options, o)
		}
	}

	gone := make([]bool, len(columns))
	for _, seed := range s.options {
		// The options of a choice are all logged or all not, and one of them runs in
		// the first row that logs them.
		first := s.firstClear(seed.unlogged)
		if seed.taken || !has(seed.ran, first) {
			continue
		}
		// Each seed gets a part of the budget, so that one cannot use it all.
		s.steps = s.budget / 4
		chosen := s.extend([]*option{seed}, union(seed.ran, seed.unlogged), s.options)
		s.budget -= s.budget/4 - s.steps
		if chosen == nil || !f.beyondChance(chosen, len(s.options)) {
			continue
		}
		slices.SortFunc(chosen, func(a, b *option) int { return a.column - b.column })
		if slices.ContainsFunc(chosen, func(o *option) bool { return columns[o.column].inherits(downstream) }) {
			for _, o := range chosen {
				o.taken = true
				columns[o.column].Exclusive = true
			}
		} else if merged, ok := f.joinOptions(columns, chosen); ok {
			for _, o := range chosen {
				o.taken = true
				gone[o.column] = true
			}
			columns[chosen[0].column] = merged
			gone[chosen[0].column] = false
		}
	}
	var out []column
	for i, c := range columns {
		if !gone[i] {
			out = append(out, c)
		}
	}
	return out
}

// inherits reports whether a column fails, and comes after another component.
func (c column) inherits(downstream func(string) bool) bool {
	return downstream != nil && slices.Contains(c.Members[0].States, logs.Failed) &&
		slices.ContainsFunc(c.Members, func(m Member) bool { return downstream(m.Name) })
}

// A cover is the search for an exact cover of the rows by options.
type cover struct {
	options       []*option
	rows          int
	budget, steps int
}

// extend completes a set of disjoint options, which cover the given rows, from
// the candidates, or returns nil.
func (s *cover) extend(chosen []*option, covered []uint64, candidates []*option) []*option {
	next := s.firstClear(covered)
	if next >= s.rows {
		return chosen
	}
	var free []*option
	for _, o := range candidates {
		if s.steps <= 0 || o.taken {
			continue
		}
		if s.disjoint(o.ran, covered) && slices.Equal(o.unlogged, chosen[0].unlogged) {
			free = append(free, o)
		}
	}
	for _, o := range free {
		if !has(o.ran, next) || s.steps <= 0 {
			continue
		}
		if found := s.extend(append(slices.Clip(chosen), o), union(covered, o.ran), free); found != nil {
			return found
		}
	}
	return nil
}

// firstClear returns the first row that is not in a set, which may be nil.
func (s *cover) firstClear(set []uint64) int {
	if w := slices.IndexFunc(set, func(word uint64) bool { return word != math.MaxUint64 }); w >= 0 {
		return w<<6 + bits.TrailingZeros64(^set[w])
	}
	return len(set) << 6
}

func union(a, b []uint64) []uint64 {
	out := slices.Clone(a)
	for w, word := range b {
		out[w] |= word
	}
	return out
}

func (s *cover) disjoint(a, b []uint64) bool {
	for w, word := range a {
		s.steps--
		if word&b[w] != 0 {
			return false
		}
	}
	return true
}

// beyondChance reports whether independent components would hardly run one at
// a time in all cases, though the set was picked among so many. With shares p, exactly
// one runs in a case with chance Π(1 − p) · Σ p/(1 − p).
func (f *Frame) beyondChance(chosen []*option, among int) bool {
	none, odds := 1.0, 0.0
	for _, o := range chosen {
		none *= 1 - o.share
		odds += o.share / (1 - o.share)
	}
	return -f.Cases*math.Log(none*odds) >= float64(len(chosen)-1)*math.Log(float64(among))+stats.EnoughExpected/2
}

// joinOptions builds the variable whose states are those of the option that ran.
// The first option also holds the state "not logged".
func (f *Frame) joinOptions(columns []column, chosen []*option) (column, bool) {
	out := column{codes: make([]uint8, len(f.Count))}
	var source []int // the option's own state, for each merged state
	for n, o := range chosen {
		c := columns[o.column]
		for state, label := range c.Members[0].States {
			if label == logs.Skipped || label == NotLogged && n > 0 {
				continue
			}
			for row, code := range c.codes {
				if int(code) == state {
					out.codes[row] = uint8(len(source))
				}
			}
			source = append(source, state)
			out.OptionOf = append(out.OptionOf, n)
			out.totals = append(out.totals, c.totals[state])
		}
	}
	working := false
	for n, o := range chosen {
		members := columns[o.column].Members
		for _, m := range members {
			labels := make([]string, len(source))
			for state, ran := range out.OptionOf {
				switch {
				case ran == 0 && columns[chosen[0].column].Members[0].States[source[state]] == NotLogged:
					labels[state] = NotLogged
				case ran == n:
					labels[state] = m.States[source[state]]
					working = working || labels[state] != logs.Failed
				default:
					labels[state] = m.States[slices.Index(members[0].States, logs.Skipped)]
				}
			}
			out.Members = append(out.Members, Member{m.Name, m.Column, labels, n})
		}
	}
	return out, working && len(source) <= maxKept
}
