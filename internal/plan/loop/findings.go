package loop

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Findings is what a loop has learnt.
type Findings struct {
	// Decided is false if the budget ran out first.
	Decided bool
	loop    *loop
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
	list := []Confirmation{}
	for i, a := range f.loop.ledger.accounts {
		if a.confirmedAt > 0 {
			name := f.loop.Variables[i].Name
			list = append(list, Confirmation{name, a.pairs, a.onlyWith, a.onlyWithout, a.confirmedAt})
		}
	}
	return list
}

// Leads lists the components that the model suspects but pairs have not confirmed,
// and those of them that the constraints never let change alone.
func (f *Findings) Leads() (all, tied []string) {
	// With random numbers of its own, so that asking again gives the same answer.
	d := f.loop.designer
	d.rng = rand.New(rand.NewPCG(1, 1))
	all = []string{}
	for _, inv := range d.invariants {
		checked := scope{others: inv.unchecked}
		for _, known := range inv.faults {
			for _, lit := range f.loop.unconfirmed(known.likely) {
				needs := func(other literal) bool {
					return d.implies(other, lit, checked) && !d.implies(lit, other, checked)
				}
				if slices.ContainsFunc(known.when, needs) {
					continue // it is there only because another part, or the check, needs it
				}
				name := d.Variables[lit.variable].Name
				all = append(all, name)
				if !d.switchable(lit, known.when) {
					tied = append(tied, name)
				}
			}
		}
	}
	slices.Sort(all)
	slices.Sort(tied)
	return slices.Compact(all), slices.Compact(tied)
}

// implies reports whether b holds in every allowed case of a scope in which a does,
// as far as a random search for a counterexample can tell.
func (d designer) implies(a, b literal, sc scope) bool {
	b.negated = !b.negated
	return a.variable != b.variable && d.find(condition{a, b}, sc) == nil
}

// switchable reports whether some case that meets a condition and a literal is
// still allowed with only that literal changed.
func (d designer) switchable(lit literal, when condition) bool {
	for range tries / 4 {
		row := d.find(append(slices.Clip(when), lit), scope{})
		if row == nil {
			return false
		}
		d.set(row, lit, false)
		if d.Allowed(row) {
			return true
		}
	}
	return false
}

// states returns the states in which a literal holds.
func (d designer) states(lit literal) (states []string) {
	for i, state := range d.Variables[lit.variable].States {
		if lit.admits(i) {
			states = append(states, state)
		}
	}
	return states
}

func (d designer) clauses(c condition) map[string]rca.Clause {
	when := map[string]rca.Clause{}
	for _, lit := range c {
		when[d.Variables[lit.variable].Name] = rca.Clause{States: d.states(lit)}
	}
	return when
}

// brief words a condition for the reason of a case: "cache with no retry".
func (d designer) brief(c condition) string {
	var words []string
	for _, lit := range c {
		name := d.Variables[lit.variable].Name
		switch states := strings.Join(d.states(lit), "/"); states {
		case logs.OK:
			words = append(words, name)
		case logs.Skipped:
			words = append(words, "no "+name)
		default:
			words = append(words, name+"="+states)
		}
	}
	return strings.Join(words, " with ")
}
