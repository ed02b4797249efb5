package locate

import (
	"hash/maphash"
	"math"

	"github.com/mtcause/mtcause/logs"
)

// Tests that run the same code are much alike, and are not separate evidence. So a test
// with m like it, itself included, has the weight 1/√m, and together they count as √m.

// weighPasses returns the weight of each passing row. Passes are alike if they ran
// the same units.
func weighPasses(t *logs.Table, passed []int) []float64 {
	seed := maphash.MakeSeed()
	kinds := make([]uint64, len(passed))
	alike := map[uint64]float64{}
	for i, row := range passed {
		for unit := range t.Covered(row) {
			kinds[i] += maphash.Comparable(seed, unit)
		}
		alike[kinds[i]] += float64(t.Count(row))
	}
	weights := make([]float64, len(passed))
	for i, row := range passed {
		weights[i] = float64(t.Count(row)) / math.Sqrt(alike[kinds[i]])
	}
	return weights
}

// mostCompared is the number of failures with which each is compared. If there are
// more, an evenly spaced sample stands for them.
const mostCompared = 128

// weighFailures sets the weight of each failure. One fault fails many tests that differ
// in a function or two, so failures are alike by degrees: J⁴, where J is the share of
// their units that both ran. The power was chosen on the logs of docs/accuracy.md.
//
// Failures that run different code must count in full. Otherwise it would be cheaper to
// blame all of them on code that every test runs than to admit several faults.
func weighFailures(failures []failure, units int) {
	stride := (len(failures) + mostCompared - 1) / mostCompared
	alike := make([]float64, len(failures))
	ran := make([]uint8, units)
	for j := 0; j < len(failures); j += stride {
		other := &failures[j]
		clear(ran)
		for _, unit := range other.units {
			ran[unit] = 1
		}
		for i, f := range failures {
			if i == j {
				continue
			}
			both := 0
			for _, unit := range f.units {
				both += int(ran[unit])
			}
			jaccard := float64(both) / float64(len(f.units)+len(other.units)-both)
			alike[i] += float64(stride) * other.count * math.Pow(jaccard, 4)
		}
	}
	for i := range failures {
		f := &failures[i]
		f.weight = f.count / math.Sqrt(f.count+alike[i])
	}
}
