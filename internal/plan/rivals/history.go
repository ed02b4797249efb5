package rivals

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
)

// A literal asks that a variable be in a state or, if negated, in any other.
type literal struct {
	variable, state int
	negated         bool
}

func (l literal) admits(state int) bool { return (state == l.state) != l.negated }

func (l literal) holds(row []int) bool { return l.admits(row[l.variable]) }

// A condition is a conjunction of literals, sorted by variable. Unlike a
// coded.Condition it has few possible literals, so that history can index them all.
type condition []literal

func (c condition) holds(row []int) bool {
	for _, l := range c {
		if !l.holds(row) {
			return false
		}
	}
	return true
}

func (c condition) names(variable int) bool {
	return slices.ContainsFunc(c, func(l literal) bool { return l.variable == variable })
}

func (c condition) with(more ...literal) condition {
	all := slices.Concat(c, more)
	slices.SortFunc(all, func(a, b literal) int { return a.variable - b.variable })
	return all
}

// set is a bitset of cases, by their number. The sets of one history have one length.
type set []uint64

func (s *set) put(i int, member bool) {
	for len(*s) <= i/64 {
		*s = append(*s, 0)
	}
	if member {
		(*s)[i/64] |= 1 << (i % 64)
	}
}

// keep removes the cases that are not in t.
func (s set) keep(t set) {
	for i := range s {
		s[i] &= t[i]
	}
}

// common returns the size of the intersection.
func (s set) common(t set) (n int) {
	t = t[:len(s)]
	for i, word := range s {
		n += bits.OnesCount64(word & t[i])
	}
	return n
}

func (s set) size() int { return s.common(s) }

// history holds the cases, indexed for counting.
type history struct {
	// literals lists all that a condition can have, each with the log of its chance
	// beforehand of being part of a fault, and the cases that meet it.
	literals  []literal
	logPriors []float64
	meeting   []set
	// cases holds them all, and violated those that are.
	cases, violated set
}

// priorWeight weighs a literal against the others of its variable. Code that runs is
// likelier to be at fault than code that does not.
func priorWeight(v plan.Variable, l literal) float64 {
	if skipped := l.state == v.Off(); skipped == l.negated {
		return 3
	}
	return 1
}

// newHistory lists a space's literals. Each variable that varies is equally likely to be
// part of a fault, and its literals share that chance by their priorWeight.
func newHistory(space plan.Space) *history {
	h := &history{}
	varying := space.Varying()
	for _, i := range varying {
		v := space.Variables[i]
		var own []literal
		for state := range v.States {
			own = append(own, literal{i, state, false})
			if len(v.States) > 2 { // with two, the negation is the other state
				own = append(own, literal{i, state, true})
			}
		}
		total := 0.0
		for _, l := range own {
			total += priorWeight(v, l)
		}
		for _, l := range own {
			h.literals = append(h.literals, l)
			h.logPriors = append(h.logPriors, math.Log(priorWeight(v, l)/total/float64(len(varying))))
		}
	}
	h.meeting = make([]set, len(h.literals))
	return h
}

// add indexes some cases.
func (h *history) add(outcomes []Outcome) {
	for n, o := range outcomes {
		for i, l := range h.literals {
			h.meeting[i].put(n, l.holds(o.Row))
		}
		h.cases.put(n, true)
		h.violated.put(n, o.Violated)
	}
}
