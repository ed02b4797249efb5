package stats

import (
	"math"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// The first x of n cases have one property, and every set of y cases is tried for the other.
func TestLogChanceAgainstEnumeration(t *testing.T) {
	const n = 9
	for x := range n + 1 {
		for y := range n + 1 {
			ways := make([]float64, n+1)
			for set := range uint(1 << n) {
				if bits.OnesCount(set) == y {
					ways[bits.OnesCount(set&(1<<x-1))]++
				}
			}
			table := TwoByTwo(n, float64(x), float64(y), 0)
			least, most := table.Support()
			for k, count := range ways {
				got := 0.0
				if k := float64(k); least <= k && k <= most {
					got = math.Exp(table.LogChance(k))
				}
				if want := count / floats.Sum(ways); math.Abs(got-want) > 1e-12 {
					t.Errorf("x = %d, y = %d, both = %d: got %v, want %v", x, y, k, got, want)
				}
			}
		}
	}
}
