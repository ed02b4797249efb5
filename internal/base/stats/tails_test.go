package stats

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

// The slow way deals each table's ys to its cases in every way.
func TestTailsAgainstEveryDeal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tables []Stratum
		sums, observed := []int{0}, 0
		for range rapid.IntRange(0, 3).Draw(t, "tables") {
			n := rapid.IntRange(1, 5).Draw(t, "cases")
			xs, ys := rapid.UintRange(0, 1<<n-1).Draw(t, "xs"), rapid.UintRange(0, 1<<n-1).Draw(t, "ys")
			ones := func(set uint) float64 { return float64(bits.OnesCount(set)) }
			tables = append(tables, TwoByTwo(float64(n), ones(xs), ones(ys), ones(xs&ys)))
			observed += bits.OnesCount(xs & ys)
			var next []int
			for deal := range uint(1) << n {
				for i := 0; i < len(sums) && ones(deal) == ones(ys); i++ {
					next = append(next, sums[i]+bits.OnesCount(xs&deal))
				}
			}
			sums = next
		}
		slices.Sort(sums)
		below, _ := slices.BinarySearch(sums, observed)
		upTo, _ := slices.BinarySearch(sums, observed+1)
		atMost, atLeast := Tails(tables)
		if all := float64(len(sums)); math.Abs(atMost-float64(upTo)/all)+math.Abs(atLeast-1+float64(below)/all) > 1e-9 {
			t.Fatal(atMost, atLeast, below, upTo, all)
		}
	})
}

func TestTailsOfManyPairsAreBinomial(t *testing.T) {
	pairs := slices.Concat(slices.Repeat([]Stratum{TwoByTwo(2, 1, 1, 1)}, 530), slices.Repeat([]Stratum{TwoByTwo(2, 1, 1, 0)}, 470))
	if _, got := Tails(pairs); math.Abs(got-distuv.Binomial{N: 1000, P: 0.5}.Survival(529)) > 1e-4 {
		t.Error(got)
	}
}
