// Package stats holds the statistics that more than one part of mtcause needs:
// tests on tables of counts, and the cutting of numbers into ranges. Counts are
// float64, since weighted cases are counted too. Distributions come from gonum.
package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Z95 is the normal quantile of a two-sided 95% interval.
const Z95 = 1.959964

// CriticalZ returns the z-score that chance exceeds with probability level. For a
// two-sided test, halve the level.
func CriticalZ(level float64) float64 { return -distuv.UnitNormal.Quantile(level) }

// XLogY returns x·ln(y), the log-likelihood of x events of chance y. It is 0 where
// x is, and finite where y is 0, so that two impossible fits can be subtracted.
func XLogY(x, y float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(max(y, 1e-300))
}

// Denoise rounds away the error of floating point, so that no rate is 1e-17.
func Denoise(x float64) float64 { return math.Round(x*1e12) / 1e12 }

// LogLikelihood is the multinomial's at its maximum: Σ n·ln(n/total).
func LogLikelihood(counts []float64) float64 {
	total := floats.Sum(counts)
	value := 0.0
	for _, n := range counts {
		value += XLogY(n, n/total)
	}
	return value
}

// DesignEffect is the factor by which a cluster of n cases with an intraclass
// correlation is worth fewer than n independent ones (Kish 1965).
func DesignEffect(n, correlation float64) float64 { return 1 + max(n-1, 0)*correlation }
