package coded

import (
	"encoding/binary"
	"slices"
)

// Literal holds where a variable is in one of some states.
type Literal struct {
	Var    int
	States States
}

// Condition is a conjunction of literals on distinct variables, sorted by
// variable. It is never changed in place.
type Condition []Literal

// On returns the states that the condition asks of a variable, if it names it.
func (c Condition) On(v int) (States, bool) {
	for _, l := range c {
		if l.Var == v {
			return l.States, true
		}
	}
	return States{}, false
}

// Names reports whether the condition has a literal on a variable.
func (c Condition) Names(v int) bool {
	_, named := c.On(v)
	return named
}

// With returns the conjunction of c and l.
func (c Condition) With(l Literal) Condition {
	i, found := slices.BinarySearchFunc(c, l.Var, func(l Literal, v int) int { return l.Var - v })
	out := append(make(Condition, 0, len(c)+1), c...)
	if found {
		out[i].States = out[i].States.And(l.States)
		return out
	}
	return slices.Insert(out, i, l)
}

// Without returns c less its literal on a variable.
func (c Condition) Without(v int) Condition {
	return slices.DeleteFunc(slices.Clone(c), func(l Literal) bool { return l.Var == v })
}

// Implies reports whether every row that meets c must meet d.
func (c Condition) Implies(d Condition) bool {
	for _, l := range d {
		if states, ok := c.On(l.Var); !ok || !states.Within(l.States) {
			return false
		}
	}
	return true
}

// Holds reports whether the condition is met where each variable v is in the
// state state(v).
func (c Condition) Holds(state func(v int) int) bool {
	for i := range c {
		if !c[i].States.Has(state(c[i].Var)) {
			return false
		}
	}
	return true
}

// Key returns a string that equal conditions share.
func (c Condition) Key() string {
	key := make([]byte, 0, 8*len(c))
	for _, l := range c {
		key = binary.AppendUvarint(key, uint64(l.Var))
		for _, word := range l.States {
			key = binary.AppendUvarint(key, word)
		}
	}
	return string(key)
}

// Variables returns the variables that the conditions name, in rising order.
func Variables(conditions []Condition) []int {
	var vars []int
	for _, c := range conditions {
		for _, l := range c {
			vars = append(vars, l.Var)
		}
	}
	slices.Sort(vars)
	return slices.Compact(vars)
}
