package loop

import (
	"slices"

	"github.com/mtcause/mtcause/rca"
)

// Findings is what a loop has learnt.
type Findings struct {
	// Decided is false if the budget ran out first.
	Decided bool
	// Early says that the loop stopped with its sweep, and did not search for further faults.
	Early bool
	loop  *loop
}

// Confirmation is a component that paired cases have shown to cause violations.
type Confirmation struct {
	Component string `json:"component"`
	// Pairs counts its pairs. In OnlyWith of them only the case with the suspected
	// state violated, and in OnlyWithout only the other.
	Pairs       int `json:"pairs"`
	OnlyWith    int `json:"only_with"`
	OnlyWithout int `json:"only_without"`
	// After is the number of cases that had run when it was confirmed.
	After int `json:"after"`
}

// Confirmed lists the confirmed components, in the order of the space.
func (f *Findings) Confirmed() []Confirmation {
	l := f.loop
	list := []Confirmation{}
	for v, a := range l.ledger.accounts {
		if a.confirmedAt > 0 && (l.Whole == nil || l.suspected(v)) {
			list = append(list, Confirmation{l.Variables[v].Name, a.pairs, a.onlyWith, a.onlyWithout, a.confirmedAt})
		}
	}
	return list
}

// faults returns the reported faults of all invariants.
func (l *loop) faults() (all []*fault) {
	for _, t := range l.invariants {
		all = append(all, l.reported(t)...)
	}
	return all
}

func (l *loop) suspected(variable int) bool {
	return slices.ContainsFunc(l.faults(), func(f *fault) bool { return f.when.names(variable) })
}

// Faults lists the variables of each fault, in the order of the space.
func (f *Findings) Faults() (all [][]string) {
	for _, known := range f.loop.faults() {
		var names []string
		for _, v := range slices.Sorted(slices.Values(known.when.variables())) {
			names = append(names, f.loop.Variables[v].Name)
		}
		all = append(all, names)
	}
	return all
}

// Leads lists the components of faults that pairs have not confirmed, and those of them
// that the constraints did not let change alone.
func (f *Findings) Leads() (all, tied []string) {
	l := f.loop
	all = []string{}
	for _, known := range l.faults() {
		for _, lit := range known.when {
			if !l.unconfirmed(lit.variable) {
				continue
			}
			name := l.Variables[lit.variable].Name
			all = append(all, name)
			if !l.Allowed(with(known.row, lit.variable, max(0, slices.Index(lit.admits, false)))) {
				tied = append(tied, name)
			}
		}
	}
	slices.Sort(all)
	slices.Sort(tied)
	return slices.Compact(all), slices.Compact(tied)
}

// Uncleared returns the parts of a whole that are in no fault, and yet not in the largest
// mix that held. They may only need a guilty part, or hold a mistake of their own.
func (f *Findings) Uncleared() []string {
	l := f.loop
	names := []string{}
	for _, t := range l.invariants {
		if l.Whole == nil || len(l.reported(t)) == 0 {
			continue
		}
		for _, v := range slices.DeleteFunc(partsIn(l.largestHeld(t), off), l.suspected) {
			names = append(names, l.Variables[v].Name)
		}
	}
	return names
}

// Unexplained counts the violated cases that meet no fault. Of a whole, it counts only
// those that hold its known faults repaired and have all the rest.
func (f *Findings) Unexplained() (n int) {
	for _, c := range f.loop.cases {
		unexplained := func(t *target) bool { return c.Violated[t.name] && t.meets(c.Row) == nil }
		if (c.sought || f.loop.Whole == nil) && slices.ContainsFunc(f.loop.invariants, unexplained) {
			n++
		}
	}
	return n
}

// Smallest returns, for each fault, the index of the violated case with the fewest
// states off their baseline, among those that meet it and, if possible, no other.
func (f *Findings) Smallest() (cases []int) {
	l := f.loop
	baseline := l.baseline()
	for _, t := range l.invariants {
		for _, known := range l.reported(t) {
			best, least := -1, 0
			for i, c := range l.cases {
				size := len(differences(c.Row, baseline))
				if slices.ContainsFunc(t.faults, func(g *fault) bool { return g != known && g.when.holds(c.Row) }) {
					size += len(baseline)
				}
				if c.Violated[t.name] && known.when.holds(c.Row) && (best < 0 || size <= least) {
					best, least = i, size
				}
			}
			if best >= 0 && !slices.Contains(cases, best) {
				cases = append(cases, best)
			}
		}
	}
	return cases
}

func (l *loop) clauses(c condition) map[string]rca.Clause {
	when := map[string]rca.Clause{}
	for _, lit := range c {
		v := l.Variables[lit.variable]
		var states []string
		for i, state := range v.States {
			if lit.admits[i] {
				states = append(states, state)
			}
		}
		when[v.Name] = rca.Clause{States: states}
	}
	return when
}
