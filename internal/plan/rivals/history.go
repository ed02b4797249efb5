package rivals

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/plan/loop"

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

// within reports whether c has all the literals of d.
func (c condition) within(d condition) bool {
	return !slices.ContainsFunc(d, func(l literal) bool { return !slices.Contains(c, l) })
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

func (s set) and(t set) set {
	both := slices.Clone(s)
	both.keep(t)
	return both
}

func (s set) without(t set) set {
	rest := make(set, len(s))
	for i, word := range s {
		rest[i] = word &^ t[i]
	}
	return rest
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

// history holds the cases so far, indexed for counting.
type history struct {
	rows [][]int
	// literals lists all that a condition can have, each with the log of its chance
	// beforehand of being part of a fault, and the cases that meet it.
	literals  []literal
	logPriors []float64
	meeting   []set
	index     map[literal]int
	// invariants is sorted by name.
	invariants []*invariant
}

type invariant struct {
	name              string
	checked, violated set
	faults            []*fault
	// unchecked holds the conditions under which it is never checked.
	unchecked []condition
	// turn is where the search for the next open question starts.
	turn int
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
	h := &history{index: map[literal]int{}}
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
			h.index[l] = len(h.literals)
			h.literals = append(h.literals, l)
			h.logPriors = append(h.logPriors, math.Log(priorWeight(v, l)/total/float64(len(varying))))
		}
	}
	h.meeting = make([]set, len(h.literals))
	return h
}

func (h *history) add(outcomes []loop.Outcome) {
	byName := func(inv *invariant, name string) int { return strings.Compare(inv.name, name) }
	for _, o := range outcomes {
		n := len(h.rows)
		h.rows = append(h.rows, o.Row)
		for i, l := range h.literals {
			h.meeting[i].put(n, l.holds(o.Row))
		}
		for name := range o.Violated {
			if i, found := slices.BinarySearchFunc(h.invariants, name, byName); !found {
				h.invariants = slices.Insert(h.invariants, i, &invariant{name: name})
			}
		}
		for _, inv := range h.invariants {
			violated, checked := o.Violated[inv.name]
			inv.checked.put(n, checked)
			inv.violated.put(n, violated)
		}
	}
}

// A scope is the cases in which one fault of an invariant is judged: those that
// meet the faults of which it is a special case, no other fault, and no condition under
// which it is never checked.
type scope struct {
	base   condition
	others []condition
}

// scopeOf returns the scope of a condition among the faults, except one.
func (inv *invariant) scopeOf(c condition, except *fault) (s scope) {
	s.others = slices.Clone(inv.unchecked)
	for _, f := range inv.faults {
		switch {
		case f == except:
		case c.within(f.when):
			added := slices.DeleteFunc(slices.Clone(f.when), func(l literal) bool { return slices.Contains(s.base, l) })
			s.base = s.base.with(added...)
		default:
			s.others = append(s.others, f.when)
		}
	}
	return s
}

func (s scope) holds(row []int) bool {
	return s.base.holds(row) && !slices.ContainsFunc(s.others, func(c condition) bool { return c.holds(row) })
}

// within returns the cases of a scope.
func (h *history) within(s scope) (in set) {
	for i, row := range h.rows {
		in.put(i, s.holds(row))
	}
	return in
}

// cases returns those of them that checked an invariant.
func (h *history) cases(inv *invariant, s scope) set { return h.within(s).and(inv.checked) }
