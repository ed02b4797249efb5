package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// The figures, most of which docs/accuracy.md defines. aloneCovered is covered for the gain of
// fixing one alone, and missBy the sum of the errors in influence as a part of the rate.
const (
	first = iota
	ochiaiFirst
	found
	framed
	cleared
	wronglyCleared
	covered
	aloneCovered
	missBy
	figures
)

var headings = [figures]string{
	"first", "Ochiai first", "found", "framed", "cleared", "wrongly cleared", "covered", "fix alone covered", "error",
}

// A score holds the sum and the number of each figure's observations.
type score [figures]struct{ sum, count float64 }

func (s *score) observe(figure int, x float64) {
	s[figure].sum += x
	s[figure].count++
}

func (s *score) count(figure int, yes bool) {
	if s.observe(figure, 0); yes {
		s[figure].sum++
	}
}

func (s *score) add(other score) {
	for figure, o := range other {
		s[figure].sum += o.sum
		s[figure].count += o.count
	}
}

func (s score) String() string {
	cells := make([]string, figures)
	for figure, f := range s {
		if cells[figure] = "–"; f.count > 0 {
			cells[figure] = fmt.Sprintf("%.1f%%", 100*f.sum/f.count)
		}
	}
	return strings.Join(cells, " | ")
}

func judge(ranking []rca.Component, ochiai map[string]float64, truth simulate.Truth) (s score) {
	ours, anyFramed, missed := map[string]float64{}, false, 0.0
	for _, c := range ranking {
		ours[c.Component] = -float64(c.Rank)
		influence, estimate := truth.Influence[c.Component], 0.0
		if c.Influence != nil {
			estimate = *c.Influence
		}
		missed += math.Abs(estimate - influence)
		if influence == 0 {
			anyFramed = anyFramed || c.Status == rca.Suspect
			s.count(cleared, c.Status == rca.Cleared)
			continue
		}
		s.count(covered, within(c.Interval, influence))
		s.count(aloneCovered, within(c.FixAloneInterval, truth.FixAlone[c.Component]))
		if influence >= truth.Rate/10 {
			s.count(found, c.Status == rca.Suspect)
			s.count(wronglyCleared, c.Status == rca.Cleared)
		}
	}
	s.count(framed, anyFramed)
	s.observe(missBy, missed/truth.Rate)
	if len(truth.Influence) > 0 {
		s.observe(first, rightFirst(ours, truth))
		s.observe(ochiaiFirst, rightFirst(ochiai, truth))
	}
	return s
}

func within(interval *rca.Interval, x float64) bool {
	return interval != nil && interval[0] <= x && x <= interval[1]
}

// rightFirst returns the part of the top-scoring components that have at least
// nine tenths of the largest influence.
func rightFirst(scores map[string]float64, truth simulate.Truth) float64 {
	top, largest := math.Inf(-1), 0.0
	for name, x := range scores {
		top, largest = max(top, x), max(largest, truth.Influence[name])
	}
	var right, tied float64
	for name, x := range scores {
		if x == top {
			if tied++; truth.Influence[name] >= 0.9*largest {
				right++
			}
		}
	}
	return right / tied
}

// ochiai scores each state of a component by violations in it / √(cases in it),
// which orders them as the formula does, and takes the component's best state.
// Being skipped is no coverage, and for a component that fails only failures are.
func ochiai(cases []logs.Case) map[string]float64 {
	type element struct{ component, state string }
	covered, violated := map[element]float64{}, map[element]float64{}
	for _, c := range cases {
		if c.Invariants[simulate.Invariant] == logs.NotChecked {
			continue
		}
		for name, state := range c.Components {
			if covered[element{name, state}]++; c.Invariants[simulate.Invariant] == logs.Violated {
				violated[element{name, state}]++
			}
		}
	}
	scores := map[string]float64{}
	for e, n := range covered {
		if e.state == logs.Failed || e.state != logs.Skipped && covered[element{e.component, logs.Failed}] == 0 {
			scores[e.component] = max(scores[e.component], violated[e]/math.Sqrt(n))
		}
	}
	return scores
}
