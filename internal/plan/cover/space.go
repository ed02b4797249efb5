// Package cover builds covering arrays: few rows, in which every combination of
// the states of any t variables occurs. Such a combination is a tuple, and t is the strength.
package cover

import (
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
)

// Space is the rows that may be used. A row holds a state for each variable.
type Space struct {
	// Sizes holds each variable's number of states.
	Sizes []int
	// Forbidden holds the combinations that no row may contain.
	Forbidden [][]plan.Pick
	// Allows, if not nil, is a further rule for whole rows.
	Allows func(row []int) bool
}

const (
	unset = -1
	// guesses bounds the rows tried against Allows, and backtracks the choices
	// made against Forbidden, for one combination. Both were chosen by hand.
	guesses    = 3000
	backtracks = 20_000
)

// solver finds allowed rows.
type solver struct {
	Space
	// rules holds, for each variable, the forbidden combinations that name it.
	rules [][][]plan.Pick
	rng   *rand.Rand
	// known holds allowed rows, from which others are often a few changes away.
	known [][]int
}

func newSolver(space Space, rng *rand.Rand) *solver {
	s := &solver{Space: space, rules: make([][][]plan.Pick, len(space.Sizes)), rng: rng}
	for _, rule := range space.Forbidden {
		for _, p := range rule {
			s.rules[p.Variable] = append(s.rules[p.Variable], rule)
		}
	}
	return s
}

func contains(row []int, picks []plan.Pick) bool {
	return !slices.ContainsFunc(picks, func(p plan.Pick) bool { return !p.In(row) })
}

// clashes reports whether the state of v completes a forbidden combination.
func (s *solver) clashes(row []int, v int) bool {
	return slices.ContainsFunc(s.rules[v], func(rule []plan.Pick) bool { return contains(row, rule) })
}

// allowedAfter reports whether an allowed row still is, after a change to v.
func (s *solver) allowedAfter(row []int, v int) bool {
	return !s.clashes(row, v) && (s.Allows == nil || s.Allows(row))
}

// complete returns an allowed row that contains the picks, or nil if it finds
// none. Forbidden is met by backtracking. Allows cannot be looked into, so it is
// met by guessing: in turn a random row, and a known one with some states redrawn.
func (s *solver) complete(picks []plan.Pick) []int {
	for guess := range guesses {
		row := slices.Repeat([]int{unset}, len(s.Sizes))
		near := guess%2 == 1 && s.known != nil
		if near {
			copy(row, s.known[s.rng.IntN(len(s.known))])
			for range s.rng.IntN(len(row)/2 + 1) {
				row[s.rng.IntN(len(row))] = unset
			}
		}
		for _, p := range picks {
			row[p.Variable] = p.State
		}
		left := backtracks
		clash := slices.ContainsFunc(picks, func(p plan.Pick) bool { return s.clashes(row, p.Variable) })
		filled := !clash && s.fill(row, &left)
		switch {
		case filled && (s.Allows == nil || s.Allows(row)):
			return row
		case !filled && !near:
			return nil // the search from the picks alone failed, and so would another
		}
	}
	return nil
}

// fill gives every unset variable a state, the one with the fewest options first.
// It gives up when it has made as many choices as are left.
func (s *solver) fill(row []int, left *int) bool {
	next := unset
	var options []int
	for v := range row {
		if row[v] == unset && s.rules[v] != nil {
			if open := s.options(row, v); next == unset || len(open) < len(options) {
				next, options = v, open
			}
		}
	}
	if next == unset { // no rule names the others
		for v := range row {
			if row[v] == unset {
				row[v] = s.rng.IntN(s.Sizes[v])
			}
		}
		return true
	}
	for _, i := range s.rng.Perm(len(options)) {
		*left--
		if *left < 0 {
			break
		}
		row[next] = options[i]
		if s.fill(row, left) {
			return true
		}
	}
	row[next] = unset
	return false
}

func (s *solver) options(row []int, v int) (states []int) {
	for state := range s.Sizes[v] {
		row[v] = state
		if !s.clashes(row, v) {
			states = append(states, state)
		}
	}
	row[v] = unset
	return states
}
