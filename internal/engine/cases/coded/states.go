// Package coded holds a table of small state codes, with the sets of states and the
// conditions that the engine asks of it. It knows nothing of logs or components.
package coded

import (
	"iter"
	"math/bits"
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

// First returns the lowest state, or −1.
func (s States) First() int {
	for state := range s.All() {
		return state
	}
	return -1
}

// Indicator is 1 for a state of the set, and 0 for any other.
func (s States) Indicator(state int) float64 { return float64(s[state>>6] >> (state & 63) & 1) }

// Meets reports whether the two sets share a state.
func (s States) Meets(t States) bool { return s.And(t) != States{} }

// Within reports whether t holds every state of s.
func (s States) Within(t States) bool { return s.Minus(t) == States{} }
