// Package rivals weighs the conditions that could explain the violations of an
// invariant, and designs cases that tell them apart.
package rivals

import (
	"math/rand/v2"
	"strings"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
)

// Rivals are the hypotheses that could explain the violations of one invariant. They
// let a design that discriminates between them be made in advance, with no verdicts
// between its cases.
type Rivals struct {
	plan.Space
	rng    *rand.Rand
	sample []hypothesis
}

// An Outcome is a case's states, and its verdict on the invariant.
type Outcome struct {
	Row      []int
	Violated bool
}

// New weighs the conditions over a space. At least one outcome must be a violation.
func New(space plan.Space, outcomes []Outcome, rng *rand.Rand) *Rivals {
	h := newHistory(space)
	h.add(outcomes)
	return &Rivals{space, rng, infer(h, rng)}
}

// Separate changes a row, while it stays valid, until its verdict says much about
// which rival is true. It names a rival that the row meets, or returns "" if no row
// is worth running. Each call looks at another subsample, so that the rows differ.
func (r *Rivals) Separate(row []int, valid func() bool) string {
	const subsampleSize, leastGain = 24, 0.03
	var subsample []hypothesis
	for range subsampleSize {
		subsample = append(subsample, r.sample[r.rng.IntN(len(r.sample))])
	}
	if r.climb(row, newInformation(subsample, len(row)), valid) < leastGain {
		return ""
	}
	for _, h := range subsample {
		if h.when != nil && h.when.holds(row) {
			return r.brief(h.when)
		}
	}
	return ""
}

// states returns the states in which a literal holds.
func (r *Rivals) states(lit literal) (states []string) {
	for i, state := range r.Variables[lit.variable].States {
		if lit.admits(i) {
			states = append(states, state)
		}
	}
	return states
}

// brief words a condition for the reason of a case: "cache with no retry".
func (r *Rivals) brief(c condition) string {
	var words []string
	for _, lit := range c {
		name := r.Variables[lit.variable].Name
		switch states := strings.Join(r.states(lit), "/"); states {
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
