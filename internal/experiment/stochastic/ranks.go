package stochastic

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// side says where the follow-up must lie, relative to the source, to alarm.
type side int

const (
	either side = iota
	above
	below
)

// pValue picks from the chances of a result at least as high and as low.
func (s side) pValue(high, low float64) float64 {
	switch s {
	case above:
		return high
	case below:
		return low
	}
	return min(1, 2*min(high, low))
}

// normalTail is P(Z ≥ z), accurate far into the tail.
func normalTail(z float64) float64 { return distuv.UnitNormal.CDF(-z) }

// midranks ranks values from 1; ties get their mean rank. It also returns
// Σ (t³ − t) over the sizes t of the ties.
func midranks(values []float64) (ranks []float64, ties float64) {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	ranks = make([]float64, len(values))
	// Each round takes one run of equal values, order[from:to].
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		for _, i := range order[from:to] {
			ranks[i] = float64(from+to+1) / 2
		}
		t := float64(to - from)
		ties += t*t*t - t
	}
	return ranks, ties
}

// mannWhitney is the test of Mann and Whitney (1947). U counts the pairs with
// y above x, and is taken as normal with mean nm/2 and variance
// nm/12 · (N + 1 − Σ(t³ − t)/(N(N − 1))), with a continuity correction.
// The effect is P(y > x) − P(y < x). Cost: O(N log N).
func mannWhitney(x, y []float64, alarm side) comparison {
	ranks, ties := midranks(slices.Concat(x, y))
	n, m := float64(len(x)), float64(len(y))
	u := -m * (m + 1) / 2
	for _, r := range ranks[len(x):] {
		u += r
	}
	c := comparison{method: "Mann–Whitney", measure: "rank-biserial correlation", p: 1, effect: 2*u/(n*m) - 1}
	if variance := n * m / 12 * (n + m + 1 - ties/((n+m)*(n+m-1))); variance > 0 {
		excess := u - n*m/2
		sd := math.Sqrt(variance)
		c.p = alarm.pValue(normalTail((excess-0.5)/sd), normalTail((-excess-0.5)/sd))
	}
	return c
}

// signTest counts the pairs that went up and down; under the claim each
// unequal pair is a fair coin. It is exact, and needs only an order.
func signTest(x, y []float64, alarm side) comparison {
	var up, down int
	for i := range x {
		switch {
		case y[i] > x[i]:
			up++
		case y[i] < x[i]:
			down++
		}
	}
	return comparison{
		method: "sign test", measure: "share up less share down",
		p:      alarm.pValue(binomialTail(up, down), binomialTail(down, up)),
		effect: float64(up-down) / float64(len(x)),
	}
}

// binomialTail is the chance of at least so many heads in heads + tails fair tosses:
// the regularized incomplete beta function I_½(heads, tails + 1).
func binomialTail(heads, tails int) float64 {
	if heads == 0 {
		return 1
	}
	return mathext.RegIncBeta(float64(heads), float64(tails+1), 0.5)
}

// exactPairs is the most unequal pairs for which signedRank is exact. Chosen by hand.
const exactPairs = 100

// signedRank is the two-sided test of Wilcoxon (1945). Equal pairs are dropped,
// and W is the sum of the ranks of |y − x| over the pairs that went up. Up to
// exactPairs its distribution under random signs is exact, ties included, in
// O(n³); beyond, W is normal with variance Σ r²/4.
func signedRank(x, y []float64) comparison {
	var differences []float64
	for i := range x {
		if y[i] != x[i] {
			differences = append(differences, y[i]-x[i])
		}
	}
	c := comparison{method: "Wilcoxon signed-rank", measure: "rank-biserial correlation", p: 1}
	if len(differences) == 0 {
		return c
	}
	ranks, _ := midranks(mapped(differences, math.Abs))
	var w, total, squares float64
	for i, r := range ranks {
		total += r
		squares += r * r
		if differences[i] > 0 {
			w += r
		}
	}
	c.effect = 2*w/total - 1
	if len(ranks) > exactPairs {
		c.p = 2 * normalTail(math.Abs(w-total/2)/math.Sqrt(squares/4))
	} else {
		c.p = min(1, 2*rankSumAtMost(ranks, min(w, total-w)))
	}
	return c
}

// rankSumAtMost is the chance that a random subset of the ranks, which are
// multiples of a half, adds up to no more than limit.
func rankSumAtMost(ranks []float64, limit float64) (p float64) {
	chance := make([]float64, int(2*limit)+1) // of each sum so far, in halves
	chance[0] = 1
	for _, r := range ranks {
		step := int(2 * r)
		for sum := len(chance) - 1; sum >= 0; sum-- {
			if sum >= step {
				chance[sum] += chance[sum-step]
			}
			chance[sum] /= 2
		}
	}
	for _, c := range chance {
		p += c
	}
	return p
}
