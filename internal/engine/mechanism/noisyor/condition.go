// Package noisyor fits a noisy-OR over conditions, and searches for the
// conditions.
//
// A condition is a conjunction of literals, and a literal is a set of states of
// one variable. Each condition k has a hazard θk ≥ 0, and
//
//	P(event) = 1 − exp(−Σ θk over the conditions met).
//
// The empty condition, which every row meets, is the leak.
package noisyor

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// MaxStates is the most states that a variable can have.
const MaxStates = 256

// States is a set of a variable's states.
type States [MaxStates / 64]uint64

// Only returns the set of the given states.
func Only(states ...int) States {
	var s States
	for _, state := range states {
		s.Add(state)
	}
	return s
}

// Span returns the set of the states from low up to, but without, high.
func Span(low, high int) States {
	var s States
	for state := low; state < high; state++ {
		s.Add(state)
	}
	return s
}

// Add puts a state in the set.
func (s *States) Add(state int) { s[state>>6] |= 1 << (state & 63) }

// Has reports whether the set holds a state. It holds no negative one.
func (s States) Has(state int) bool { return state >= 0 && s[state>>6]>>(state&63)&1 == 1 }

// Len returns the size of the set.
func (s States) Len() int {
	return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) + bits.OnesCount64(s[2]) + bits.OnesCount64(s[3])
}

// And returns the intersection.
func (s States) And(t States) States {
	return States{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]}
}

// Or returns the union.
func (s States) Or(t States) States {
	return States{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}

// Minus returns the states that are not in t.
func (s States) Minus(t States) States {
	return States{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]}
}

// All yields the states in rising order.
func (s States) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(w<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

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
		if states, ok := c.On(l.Var); !ok || states.And(l.States) != states {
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

func (c Condition) key() string {
	key := make([]byte, 0, 8*len(c))
	for _, l := range c {
		key = binary.AppendUvarint(key, uint64(l.Var))
		for _, word := range l.States {
			key = binary.AppendUvarint(key, word)
		}
	}
	return string(key)
}

// Model is a fitted noisy-OR. Its first condition is the leak.
type Model struct {
	Conditions []Condition
	Hazards    []float64
}

// Chance turns a hazard into the chance of at least one event.
func Chance(hazard float64) float64 { return -math.Expm1(-hazard) }

// Risk returns the chance of the event where each variable v is in the state
// state(v).
func (m Model) Risk(state func(v int) int) float64 {
	hazard := 0.0
	for k, c := range m.Conditions {
		if c.Holds(state) {
			hazard += m.Hazards[k]
		}
	}
	return Chance(hazard)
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
