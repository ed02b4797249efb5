package check

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// square is one stratum's 2×2 table: of n cases, x have one state of one
// variable, y have one of the other, and both have the two. If the variables are
// independent there, both is hypergeometric given the rest, however small n is.
type square struct {
	n, x, y, both float64
	// row is some row of the stratum.
	row int
}

func (s square) surplus() float64 { return s.both - s.x*s.y/s.n }
func (s square) variance() float64 {
	return s.x * s.y * (s.n - s.x) * (s.n - s.y) / (s.n * s.n * (s.n - 1))
}

func (s square) bounds() (least, most float64) { return max(0, s.x+s.y-s.n), min(s.x, s.y) }

func (s square) logChance(both float64) float64 {
	choose := combin.LogGeneralizedBinomial
	return choose(s.x, both) + choose(s.n-s.x, s.y-both) - choose(s.n, s.y)
}

func moments(squares []square) (surplus, variance float64) {
	for _, s := range squares {
		surplus, variance = surplus+s.surplus(), variance+s.variance()
	}
	return surplus, variance
}

const (
	// exactBelow is the variance from which the approximate tail is close enough.
	exactBelow = 200
	// normalFrom is the variance from which skew no longer matters.
	normalFrom = 1e6
	// negligible is the chance below which the exact tail stops keeping track.
	negligible = 1e-30
)

// pooledP is the two-sided p-value of the total surplus: Birch's (1964) exact form
// of the Cochran–Mantel–Haenszel test.
//
// The total is a sum of independent coin flips (Vatutin and Mikhailov 1982), and a
// Poisson variable is the most skewed such sum for its variance. Its tail, which
// errs on the safe side, stands in where the answer is not in doubt or the
// variance is large.
func pooledP(squares []square) float64 {
	surplus, variance := moments(squares)
	if variance == 0 || surplus == 0 {
		return 1
	}
	tail := distuv.UnitNormal.Survival(math.Abs(surplus) / math.Sqrt(variance))
	if variance < normalFrom {
		tail = mathext.GammaIncReg(variance+math.Abs(surplus), variance)
	}
	if variance < exactBelow && tail < 0.2 {
		tail = max(exactTail(squares, surplus > 0), min(tail, 1e5*negligible))
	}
	return min(1, 2*tail)
}

// exactTail convolves the strata's distributions, and returns the chance of a
// total at least, or else at most, the one seen.
func exactTail(squares []square, upper bool) (tail float64) {
	total, first := []float64{1}, 0.0 // total[i] is the chance of first+i more than was seen
	for _, s := range squares {
		chances, least := s.distribution()
		sum := make([]float64, len(total)+len(chances)-1)
		for i, p := range chances {
			floats.AddScaled(sum[i:i+len(total)], p, total)
		}
		for first += least - s.both; sum[0] < negligible; first++ {
			sum = sum[1:]
		}
		for sum[len(sum)-1] < negligible {
			sum = sum[:len(sum)-1]
		}
		total = sum
	}
	for i, p := range total {
		if more := first + float64(i); more == 0 || more > 0 == upper {
			tail += p
		}
	}
	return tail
}

// distribution gives the chances of both = least, least+1, … as far as they matter.
func (s square) distribution() (chances []float64, least float64) {
	least, most := s.bounds()
	mean, reach := math.Round(s.x*s.y/s.n), math.Ceil(30+13*math.Sqrt(s.variance()))
	least, most = max(least, mean-reach), min(most, mean+reach)
	chances = make([]float64, int(most-least)+1)
	p := 1.0
	for i := range chances {
		k := least + float64(i)
		chances[i] = p
		if p *= (s.x - k) * (s.y - k) / ((k + 1) * (s.n - s.x - s.y + k + 1)); p > 1e100 {
			floats.Scale(1/p, chances)
			p = 1
		}
	}
	floats.Scale(1/floats.Sum(chances), chances)
	return chances, least
}

// evidence is what the strata say against independence.
type evidence struct {
	p float64
	// strength is a χ² statistic less its degrees of freedom. It orders findings
	// whose p is too small to tell apart.
	strength float64
	variance float64
}

// weigh tests the pooled surplus, which finds a dependence with one direction even
// if every stratum is tiny. Where several strata are large enough to be tested
// alone, it also combines their p-values by Fisher's method, which finds one whose
// direction differs. The two tests share the error rate.
func weigh(squares []square) evidence {
	surplus, variance := moments(squares)
	if variance == 0 {
		return evidence{p: 1}
	}
	e := evidence{pooledP(squares), surplus*surplus/variance - 1, variance}
	var large, fisher, chi float64
	for i, s := range squares {
		if v := s.variance(); v >= 2 {
			large, chi = large+1, chi+s.surplus()*s.surplus()/v
			fisher -= 2 * math.Log(max(pooledP(squares[i:i+1]), 1e-300))
		}
	}
	if large >= 2 {
		e.p = min(1, e.p/0.75, distuv.ChiSquared{K: 2 * large}.Survival(fisher)/0.25)
		e.strength = max(e.strength, chi-large)
	}
	return e
}

// canReject reports whether any counts with these margins could give a p-value
// below 0.001. It does not look at the counts that were seen.
func canReject(squares []square) bool {
	if _, variance := moments(squares); variance >= 2 {
		return true
	}
	var lowest, highest float64
	for _, s := range squares {
		least, most := s.bounds()
		lowest, highest = lowest+s.logChance(least), highest+s.logChance(most)
	}
	return 2*math.Exp(min(lowest, highest)) < 0.001
}
