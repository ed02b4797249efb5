package main

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

// ddmin finds a failing case, shrinks the set of its switches that are on, and returns
// their names. It is the algorithm of Zeller and Hildebrandt, "Simplifying and Isolating
// Failure-Inducing Input" (2002), with a cache. It takes for granted that the empty set
// passes, and keeps to the input that failed.
func ddmin(s *switchboard.System) (names []string) {
	on, input := firstFailure(s)
	known := map[string]bool{}
	fails := func(set []int) bool {
		key := fmt.Sprint(set)
		if _, seen := known[key]; !seen {
			row := make([]int, len(s.Space.Variables))
			for _, i := range set {
				row[i] = 1
			}
			known[key] = s.ViolatesOn(row, input)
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
	for _, i := range on {
		names = append(names, s.Space.Variables[i].Name)
	}
	return names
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
