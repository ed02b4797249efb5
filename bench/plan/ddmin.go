package main

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

// ddminOnce finds a failing case, and names the switches of its smallest failing part.
func ddminOnce(s *switchboard.System) []string {
	on, input := firstFailure(s)
	return names(s, ddmin(s, on, input))
}

// ddminRepeated has the task of the loop with --deterministic. It turns off what it has
// found, and starts again from all the rest, until that passes: on the input that failed
// and, if there are others, on as many as the loop tries.
func ddminRepeated(s *switchboard.System) []string {
	const freshInputs = 29
	on, input := firstFailure(s)
	var found []int
	for failed := on != nil; failed; {
		found = append(found, ddmin(s, on, input)...)
		on = nil
		for i := range s.Space.Variables {
			if !slices.Contains(found, i) {
				on = append(on, i)
			}
		}
		failed = on != nil && s.ViolatesOn(rowOf(s, on), input)
		for try := 0; on != nil && !failed && s.HasInputs() && try < freshInputs; try++ {
			input = s.Input()
			failed = s.ViolatesOn(rowOf(s, on), input)
		}
	}
	return names(s, found)
}

func rowOf(s *switchboard.System, on []int) []int {
	row := make([]int, len(s.Space.Variables))
	for _, i := range on {
		row[i] = 1
	}
	return row
}

func names(s *switchboard.System, switches []int) (sorted []string) {
	for _, i := range slices.Sorted(slices.Values(switches)) {
		sorted = append(sorted, s.Space.Variables[i].Name)
	}
	return sorted
}

// ddmin shrinks a failing set of switches that are on. It is the algorithm of Zeller and
// Hildebrandt, "Simplifying and Isolating Failure-Inducing Input" (2002), with a cache. It
// takes for granted that the empty set passes, and keeps to the input that failed.
func ddmin(s *switchboard.System, on []int, input float64) []int {
	known := map[string]bool{}
	fails := func(set []int) bool {
		key := fmt.Sprint(set)
		if _, seen := known[key]; !seen {
			known[key] = s.ViolatesOn(rowOf(s, set), input)
		}
		return known[key]
	}
	for parts := 2; len(on) > 1; {
		var subsets, complements [][]int
		for k := range parts {
			from, to := k*len(on)/parts, (k+1)*len(on)/parts
			subsets = append(subsets, on[from:to])
			complements = append(complements, slices.Concat(on[:from], on[to:]))
		}
		if k := slices.IndexFunc(subsets, fails); k >= 0 {
			on, parts = subsets[k], 2
		} else if k := slices.IndexFunc(complements, fails); k >= 0 {
			on, parts = complements[k], max(parts-1, 2)
		} else if parts < len(on) {
			parts = min(2*parts, len(on))
		} else {
			break
		}
	}
	return on
}

// firstFailure tries all switches on and draws from the mix in turn, each on a fresh
// input. Where there are no inputs, it tries all on only once.
func firstFailure(s *switchboard.System) (on []int, input float64) {
	for try := range budget {
		row := s.Space.Draw(s.Rand)
		if try == 0 || try%2 == 0 && s.HasInputs() {
			row = slices.Repeat([]int{1}, len(row))
		}
		if input = s.Input(); !s.ViolatesOn(row, input) {
			continue
		}
		for i, state := range row {
			if state == 1 {
				on = append(on, i)
			}
		}
		break
	}
	return on, input
}
