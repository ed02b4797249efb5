package cases

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// Enough is the number of cases that independence must predict before their
// absence counts as a rule of the system.
const Enough = 10

// coverBudget bounds the steps of the search for choices.
const coverBudget = 2e7

// An option is a component that is sometimes skipped.
type option struct {
	column int
	ran    []uint64 // the rows in which it ran
	// unlogged holds the rows that do not log it, and is nil if there are none.
	unlogged []uint64
	share    float64
	taken    bool
}

// mergeChoices makes one variable of components of which exactly one runs in
// every case, where chance does not explain that. Finding them is an exact
// cover problem, solved by backtracking within a budget.
func (f *Frame) mergeChoices(columns []column, downstream func(string) bool) []column {
	s := cover{rows: len(f.Count), budget: coverBudget}
	for i, c := range columns {
		labels := c.Members[0].States
		skipped := slices.Index(labels, logs.Skipped)
		unlogged := slices.Index(labels, NotLogged)
		if c.Factor || skipped < 0 || len(labels) < 2 || len(labels) == 2 && unlogged >= 0 {
			continue
		}
		o := &option{column: i, ran: make([]uint64, (s.rows+63)/64), share: 1 - c.totals[skipped]/f.Cases}
		for row, code := range c.codes {
			o.ran[row>>6] |= uint64(min(code^uint8(skipped), 1)) << (row & 63)
		}
		if unlogged >= 0 {
			o.unlogged, o.share = make([]uint64, len(o.ran)), 1-c.totals[skipped]/(f.Cases-c.totals[unlogged])
			for row, code := range c.codes {
				if int(code) == unlogged {
					o.unlogged[row>>6] |= 1 << (row & 63)
					o.ran[row>>6] &^= 1 << (row & 63)
				}
			}
		}
		s.options = append(s.options, o)
	}
	gone := make([]bool, len(columns))
	for _, seed := range s.options {
		// The options of a choice are all logged or all not, and one of them runs in
		// the first row that logs them.
		first := s.firstClear(seed.unlogged)
		if seed.taken || seed.ran[first>>6]>>(first&63)&1 == 0 {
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
				o.taken, columns[o.column].Exclusive = true, true
			}
		} else if merged, ok := f.joinOptions(columns, chosen); ok {
			for _, o := range chosen {
				o.taken, gone[o.column] = true, true
			}
			columns[chosen[0].column], gone[chosen[0].column] = merged, false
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
	return downstream != nil && slices.Contains(c.Members[0].States, logs.Failed) && slices.ContainsFunc(c.Members, func(m Member) bool { return downstream(m.Name) })
}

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
		if s.steps > 0 && !o.taken && s.disjoint(o.ran, covered) && slices.Equal(o.unlogged, chosen[0].unlogged) {
			free = append(free, o)
		}
	}
	for _, o := range free {
		if o.ran[next>>6]>>(next&63)&1 == 0 || s.steps <= 0 {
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
		if s.steps--; word&b[w] != 0 {
			return false
		}
	}
	return true
}

// beyondChance reports whether independent components would hardly run one at
// a time in all cases, though the set was picked among so many.
func (f *Frame) beyondChance(chosen []*option, among int) bool {
	none, odds := 1.0, 0.0
	for _, o := range chosen {
		none *= 1 - o.share
		odds += o.share / (1 - o.share)
	}
	return -f.Cases*math.Log(none*odds) >= float64(len(chosen)-1)*math.Log(float64(among))+Enough/2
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
			source, out.Owner, out.totals = append(source, state), append(out.Owner, n), append(out.totals, c.totals[state])
		}
	}
	working := false
	for n, o := range chosen {
		members := columns[o.column].Members
		for _, m := range members {
			labels := make([]string, len(source))
			for state := range labels {
				if out.Owner[state] == 0 && columns[chosen[0].column].Members[0].States[source[state]] == NotLogged {
					labels[state] = NotLogged
				} else if labels[state] = m.States[slices.Index(members[0].States, logs.Skipped)]; out.Owner[state] == n {
					labels[state] = m.States[source[state]]
					working = working || labels[state] != logs.Failed
				}
			}
			out.Members = append(out.Members, Member{m.Name, m.Column, labels, n})
		}
	}
	return out, working && len(source) <= maxKept
}
