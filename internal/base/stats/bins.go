package stats

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A BinRule says where Bins ends a bin. The rules differ only in what they do with
// the weight by which a bin misses its share. The bounds that they give appear in
// results, so a caller cannot change its rule without changing its answers.
type BinRule int

const (
	// AtQuantiles ends the k-th of n bins once the first k hold k/n of the weight.
	AtQuantiles BinRule = iota
	// AtLeastShare ends a bin once it alone holds 1/n of the weight, so that only the
	// last can be small.
	AtLeastShare
	// Rebalanced shares what is left afresh among the bins to come, and ends a bin
	// nearest to that share. One very common value thus costs only one bin.
	Rebalanced
)

// Bins cuts ordered values, given by their positive weights, into at most n runs of
// about equal weight, and returns the run of each. No more than n values each get
// their own.
func Bins(weights []float64, n int, rule BinRule) []int32 {
	total := floats.Sum(weights)
	bins := make([]int32, len(weights))
	bin := 0
	var closed, open float64 // the weight in the earlier bins, and in this one
	full := func(next float64) bool {
		switch rule {
		case AtQuantiles:
			return (closed+open)*float64(n) >= float64(bin+1)*total
		case AtLeastShare:
			return open >= total/float64(n)
		}
		return bin < n-1 && open+next/2 > (total-closed)/float64(n-bin)
	}
	for i, weight := range weights {
		if i > 0 && (len(weights) <= n || full(weight)) {
			bin++
			closed += open
			open = 0
		}
		bins[i] = int32(bin)
		open += weight
	}
	return bins
}

// Rank sorts some weighted values, none below 0, into at most n bins of about equal weight. It
// returns the bin of each, and the number of bins. Values that are equal in their first ten
// bits, a thousandth, share a bin, which leaves few to sort.
func Rank(values, weights []float64, n int) ([]int32, int) {
	const dropped = 52 - 10
	key := func(x float64) uint64 { return math.Float64bits(x) >> dropped }
	sizeOf := map[uint64]float64{}
	for i, value := range values {
		sizeOf[key(value)] += weights[i]
	}
	distinct := slices.Sorted(maps.Keys(sizeOf))
	sizes := make([]float64, len(distinct))
	for i, k := range distinct {
		sizes[i] = sizeOf[k]
	}
	bins := Bins(sizes, n, Rebalanced)

	var lowest []uint64 // of each bin after the first
	for i, bin := range bins {
		if int(bin) > len(lowest) {
			lowest = append(lowest, distinct[i])
		}
	}
	ranks := make([]int32, len(values))
	for i, value := range values {
		above, _ := slices.BinarySearch(lowest, key(value)+1)
		ranks[i] = int32(above)
	}
	return ranks, len(lowest) + 1
}
