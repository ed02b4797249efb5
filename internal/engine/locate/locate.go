// Package locate says which units of code hold the faults behind failing tests.
//
// The model is that any covered line may be faulty, and that a faulty line fails a
// test that runs it with an unknown chance. blocks.go gathers the evidence on each
// line, weights.go discounts tests that are alike, hints.go reads stacks and names, and
// faults.go sums over the sets of faults that would explain every failure.
// docs/method.md has the formula.
package locate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/logs"
)

// Location is a unit that a failing test covered or has on its stack.
type Location struct {
	// Rank starts at 1, and ties share it.
	Rank int
	Unit string
	// Chance is the probability that the unit holds a fault.
	Chance float64
	// Lines is the unit's likeliest block. It is empty if the log has no lines.
	Lines []int
	// Failures holds the failing rows that ran that block.
	Failures []int

	// score, that of the block, orders the units whose chance is too small to find.
	score float64
}

// Rank lists the locations, best first, given the rows of the table that failed
// and those that passed. The order of the rows does not matter.
func Rank(ctx context.Context, t *logs.Table, failed, passed []int) ([]Location, error) {
	s := newSpectrum(t, failed, passed)
	found, err := s.explain(ctx, usualLimits)
	if err != nil {
		return nil, err
	}
	locations := make([]Location, len(s.units))
	for u := range s.units {
		locations[u] = s.location(u, found)
	}
	order := func(a, b Location) int {
		if a.Chance == 0 && b.Chance == 0 {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(b.Chance, a.Chance)
	}
	slices.SortFunc(locations, func(a, b Location) int { return cmp.Or(order(a, b), strings.Compare(a.Unit, b.Unit)) })
	for i := range locations {
		locations[i].Rank = i + 1
		if i > 0 && order(locations[i-1], locations[i]) == 0 {
			locations[i].Rank = locations[i-1].Rank
		}
	}
	return locations, nil
}

func (s *spectrum) location(u int, found posterior) Location {
	unit := &s.units[u]
	l := Location{Unit: unit.name, Chance: min(1, rounded(found.units[u])), score: math.Inf(-1)}
	if len(unit.blocks) == 0 {
		return l
	}
	// Where the search has not reached, a block's promise as the first fault orders it.
	alone := func(b *block) float64 {
		return s.logScore(b, s.cause(b.failures)) - float64(b.failures.size())*math.Log(costOfFailure)
	}
	best := slices.MaxFunc(unit.blocks, func(a, b *block) int {
		if order := cmp.Compare(rounded(found.blocks[a]), rounded(found.blocks[b])); order != 0 {
			return order
		}
		return cmp.Compare(rounded(alone(a)), rounded(alone(b)))
	})
	l.score = rounded(alone(best))
	l.Lines = slices.DeleteFunc(slices.Clone(best.lines), func(line int) bool { return line == noLine })
	for f := range best.failures.all() {
		l.Failures = append(l.Failures, s.failures[f].row)
	}
	return l
}

// rounded keeps nine digits, so that sums taken in another order still tie.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 9, 64), 64)
	return x
}
