package check

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/stats"
)

// These limits were chosen by hand.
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
func pooledP(tables []stats.Stratum) float64 {
	score := stats.MantelHaenszel(tables)
	surplus, variance := score.Surplus, score.Variance
	if variance == 0 || surplus == 0 {
		return 1
	}
	tail := distuv.UnitNormal.Survival(math.Abs(surplus) / math.Sqrt(variance))
	if variance < normalFrom {
		// P(Poisson(v) ≥ v + |surplus|) is a regularized incomplete gamma function.
		tail = mathext.GammaIncReg(variance+math.Abs(surplus), variance)
	}
	if variance < exactBelow && tail < 0.2 {
		// Far out, the exact tail has lost its terms, and the Poisson tail is the floor.
		tail = max(exactTail(tables, surplus > 0), min(tail, 1e5*negligible))
	}
	return min(1, 2*tail)
}

// exactTail convolves the tables' distributions, and returns the chance of a total at
// least, or else at most, the one seen. Both ends are trimmed after each table, so a
// step costs the product of two widths of some tens of standard deviations.
func exactTail(tables []stats.Stratum, upper bool) (tail float64) {
	total := []float64{1} // total[i] is the chance of first+i more than was seen
	first := 0.0
	for _, t := range tables {
		chances, least := hypergeometric(t)
		sum := make([]float64, len(total)+len(chances)-1)
		for i, p := range chances {
			floats.AddScaled(sum[i:i+len(total)], p, total)
		}
		first += least - t.XY
		for sum[0] < negligible {
			sum = sum[1:]
			first++
		}
		for sum[len(sum)-1] < negligible {
			sum = sum[:len(sum)-1]
		}
		total = sum
	}
	for i, p := range total {
		if more := first + float64(i); more == 0 || (more > 0) == upper {
			tail += p
		}
	}
	return tail
}

// hypergeometric gives the chances of XY = least, least+1, … under independence, as
// far from the mean as they matter. Each follows from the one before:
//
//	P(k+1) / P(k) = (X − k)(Y − k) / ((k + 1)(N − X − Y + k + 1)).
func hypergeometric(t stats.Stratum) (chances []float64, least float64) {
	mean := math.Round(t.X * t.Y / t.N)
	reach := math.Ceil(30 + 13*math.Sqrt(t.Variance()))
	least, most := t.Support()
	least = max(least, mean-reach)
	most = min(most, mean+reach)
	chances = make([]float64, int(most-least)+1)
	p := 1.0
	for i := range chances {
		k := least + float64(i)
		chances[i] = p
		p *= (t.X - k) * (t.Y - k) / ((k + 1) * (t.N - t.X - t.Y + k + 1))
		if p > 1e100 { // rescale before it overflows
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
	// variance is that of the pooled surplus. It grows with the cases that were compared.
	variance float64
}

// testableAlone is the variance from which a table is tested by itself. Chosen by hand.
const testableAlone = 2

// testTables tests the pooled surplus, which finds a dependence with one direction even
// if every stratum is tiny. Where k ≥ 2 strata are large enough to be tested alone, it
// also combines their p-values by Fisher's method (−2 Σ ln p is χ² with 2k degrees of
// freedom), which finds one whose direction differs. The first test gets 3/4 of the
// error rate, and the second the rest.
func testTables(tables []stats.Stratum) evidence {
	pooled := stats.MantelHaenszel(tables)
	if pooled.Variance == 0 {
		return evidence{p: 1}
	}
	e := evidence{pooledP(tables), pooled.Surplus*pooled.Surplus/pooled.Variance - 1, pooled.Variance}
	var alone, fisher stats.ChiSquare
	for i, t := range tables {
		if v := t.Variance(); v >= testableAlone {
			p := max(pooledP(tables[i:i+1]), 1e-300)
			alone = alone.Plus(stats.ChiSquare{Statistic: t.Surplus() * t.Surplus() / v, Freedom: 1})
			fisher = fisher.Plus(stats.ChiSquare{Statistic: -2 * math.Log(p), Freedom: 2})
		}
	}
	if alone.Freedom >= 2 {
		e.p = min(1, e.p/0.75, fisher.P()/0.25)
		e.strength = max(e.strength, alone.Excess())
	}
	return e
}

// canReject reports whether any counts with these margins could give a p-value
// below 0.001. It does not look at the counts that were seen.
func canReject(tables []stats.Stratum) bool {
	if stats.MantelHaenszel(tables).Variance >= testableAlone {
		return true
	}
	// The log-chances that every table is at its lowest, and at its highest.
	var lowest, highest float64
	for _, t := range tables {
		least, most := t.Support()
		lowest += t.LogChance(least)
		highest += t.LogChance(most)
	}
	return 2*math.Exp(min(lowest, highest)) < 0.001
}
