package stochastic

import (
	"math"
	"slices"
)

// exactCells is the largest product of sample sizes with an exact p-value. Chosen by hand.
const exactCells = 25_000_000

// kolmogorovSmirnov is the two-sided test on D, the largest gap between the two
// empirical distribution functions, which is also the effect size.
func kolmogorovSmirnov(x, y []float64) comparison {
	x = slices.Sorted(slices.Values(x))
	y = slices.Sorted(slices.Values(y))
	n, m := int64(len(x)), int64(len(y))
	// The gap, times nm, can only be seen where a run of equal values ends.
	ends := make([]bool, n+m+1)
	var gap, i, j int64
	for i < n || j < m {
		var next float64
		if j == m || i < n && x[i] < y[j] {
			next = x[i]
		} else {
			next = y[j]
		}
		for i < n && x[i] == next {
			i++
		}
		for j < m && y[j] == next {
			j++
		}
		ends[i+j] = true
		gap = max(gap, i*m-j*n, j*n-i*m)
	}
	c := comparison{method: "Kolmogorov–Smirnov", measure: "largest gap in distribution"}
	c.effect = float64(gap) / float64(n*m)
	if n*m <= exactCells {
		c.p = gapAtLeast(n, m, gap, ends)
	} else {
		c.p = kolmogorovTail(c.effect * math.Sqrt(float64(n*m)/float64(n+m)))
	}
	return c
}

// gapAtLeast is the chance that a random split of the pooled values has such a
// gap. A split is a lattice path from (0, 0) to (n, m) (Hodges 1958); the chance
// flows along the paths and is collected where |im − jn| first reaches the gap
// at the end of a run of ties. Cost: O(nm) time, O(m) space.
func gapAtLeast(n, m, gap int64, ends []bool) (p float64) {
	row := make([]float64, m+2)
	row[0] = 1
	for i := range n + 1 {
		for j := range m + 1 {
			switch {
			case row[j] == 0:
			case ends[i+j] && max(i*m-j*n, j*n-i*m) >= gap:
				p += row[j]
				row[j] = 0
			case i+j < n+m:
				each := row[j] / float64(n+m-i-j)
				row[j+1] += each * float64(m-j)
				row[j] = each * float64(n-i)
			}
		}
	}
	return min(1, p)
}

// kolmogorovTail is the limit of P(D √(nm/(n+m)) ≥ z): 2 Σ (−1)^(k−1) exp(−2k²z²).
func kolmogorovTail(z float64) (p float64) {
	if z < 0.2 { // the series converges slowly here, to 1
		return 1
	}
	weight := 2.0
	for k := 1.0; k <= 30; k++ {
		p += weight * math.Exp(-2*k*k*z*z)
		weight = -weight
	}
	return min(1, p)
}
