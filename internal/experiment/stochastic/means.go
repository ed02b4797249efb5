package stochastic

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// difference is the follow-up's mean less the source's, with its standard
// error and degrees of freedom. Tests on it assume roughly normal means.
type difference struct {
	method                string
	mean, stdErr, freedom float64
}

// meanDifference follows Student for pairs, and otherwise Welch (1947):
// se² = a + b with a = var(x)/n, b = var(y)/m, and
// se⁴ / (a²/(n − 1) + b²/(m − 1)) degrees of freedom.
func meanDifference(x, y []float64, paired bool) difference {
	n, m := float64(len(x)), float64(len(y))
	if paired {
		d := make([]float64, len(x))
		for i := range d {
			d[i] = y[i] - x[i]
		}
		mean, variance := stat.MeanVariance(d, nil)
		return difference{"paired t", mean, math.Sqrt(max(0, variance) / n), n - 1}
	}
	meanX, varianceX := stat.MeanVariance(x, nil)
	meanY, varianceY := stat.MeanVariance(y, nil)
	a := max(0, varianceX) / n
	b := max(0, varianceY) / m
	share := a / (a + b)
	freedom := 1 / (share*share/(n-1) + (1-share)*(1-share)/(m-1))
	return difference{"Welch's t", meanY - meanX, math.Sqrt(a + b), freedom}
}

// exceeds is the p-value of "the true difference is at most bound".
func (d difference) exceeds(bound float64) float64 {
	excess := d.mean - bound
	if math.IsNaN(excess) || math.IsInf(excess, 0) || !(d.stdErr < math.Inf(1)) { // the sums overflowed
		return math.NaN()
	}
	// With no spread, the difference is known for certain.
	if rounding := 1e-12 * max(math.Abs(d.mean), math.Abs(bound)); d.stdErr <= rounding {
		if excess > rounding {
			return 0
		}
		return 1
	}
	return distuv.StudentsT{Sigma: 1, Nu: d.freedom}.CDF(-excess / d.stdErr)
}

// fallsBelow is the p-value of "the true difference is at least bound".
func (d difference) fallsBelow(bound float64) float64 {
	d.mean = -d.mean
	return d.exceeds(-bound)
}

func (d difference) comparison(p float64) comparison {
	return comparison{method: d.method, measure: "difference of means", p: p, effect: d.mean}
}

// notWorse refutes the claim when the follow-up is worse by more than margin.
func notWorse(d difference, margin float64, lowerIsBetter bool) comparison {
	if lowerIsBetter {
		return d.comparison(d.exceeds(margin))
	}
	return d.comparison(d.fallsBelow(-margin))
}

// equivalence tests |difference| ≤ margin from both sides. Its p-value is the
// chance, with the true difference on the margin, of one at least as far from
// 0 as the one seen. The claim is inconclusive unless two one-sided tests
// (Schuirmann 1987) place the difference inside the margin.
func equivalence(d difference, margin, level float64) comparison {
	far := d
	far.mean = math.Abs(d.mean)
	c := d.comparison(min(1, far.exceeds(margin)+far.exceeds(-margin)))
	c.inconclusive = far.fallsBelow(margin) > level
	return c
}
