package stats

import (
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

// Rank sorts some values, each with a weight, into at most n bins of about equal weight. It
// returns the bin of each, and the number of bins. Equal values share a bin.
func Rank(values, weights []float64, n int) ([]int32, int) {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	ranks := make([]int32, len(values))
	sizes := make([]float64, len(distinct))
	for i, value := range values {
		at, _ := slices.BinarySearch(distinct, value)
		ranks[i] = int32(at)
		sizes[at] += weights[i]
	}
	bins := Bins(sizes, n, Rebalanced)
	for i, at := range ranks {
		ranks[i] = bins[at]
	}
	return ranks, int(bins[len(bins)-1]) + 1
}
