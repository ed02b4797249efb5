package stats

import "math"

// Stratum sums two measures x and y over the N cases of one stratum: themselves,
// their squares and their product. If both are 0 or 1, it is a 2×2 table.
type Stratum struct{ N, X, Y, XX, YY, XY float64 }

// TwoByTwo is the table of n cases, of which x have one property, y have another,
// and both have the two.
func TwoByTwo(n, x, y, both float64) Stratum {
	return Stratum{N: n, X: x, Y: y, XX: x, YY: y, XY: both}
}

// Add counts some cases with the same x and y.
func (s *Stratum) Add(cases, x, y float64) {
	s.N += cases
	s.X += cases * x
	s.Y += cases * y
	s.XX += cases * x * x
	s.YY += cases * y * y
	s.XY += cases * x * y
}

// Surplus is Σxy less its mean over all ways to pair the xs with the ys. In a 2×2
// table, that is the observed less the expected count.
func (s Stratum) Surplus() float64 { return s.XY - s.X*s.Y/s.N }

// Variance is that of Surplus over the same pairings. In a 2×2 table, it is the
// hypergeometric variance. It needs more than one case.
func (s Stratum) Variance() float64 {
	scale := s.N * s.N * (s.N - 1)
	if s.XX == s.X && s.YY == s.Y {
		// The same value for a 2×2 table, with no difference of large squares. The order
		// of the factors decides the last digit of the p-values that `check` prints.
		return s.X * s.Y * (s.N - s.X) * (s.N - s.Y) / scale
	}
	return (s.N*s.XX - s.X*s.X) * (s.N*s.YY - s.Y*s.Y) / scale
}

// GTest tests the independence of a 2×2 table's two properties.
func (s Stratum) GTest() ChiSquare {
	return GTest([]float64{s.XY, s.X - s.XY, s.Y - s.XY, s.N - s.X - s.Y + s.XY}, 2)
}

// Score is a statistic whose mean is 0 under the null hypothesis, with its variance.
type Score struct{ Surplus, Variance float64 }

// Z returns the z-score, or 0 if the variance is only rounding error.
func (s Score) Z() float64 {
	if s.Variance <= 1e-9 {
		return 0
	}
	return s.Surplus / math.Sqrt(s.Variance)
}

// MantelHaenszel tests whether x and y go together within strata, by adding up the
// strata's surpluses and variances. For 2×2 tables it is the Cochran–Mantel–Haenszel
// test, and for other measures Mantel's test of trend. Strata may be tiny; one with a
// single case adds nothing.
func MantelHaenszel(strata []Stratum) Score {
	var score Score
	for _, s := range strata {
		if s.N > 1 {
			score.Surplus += s.Surplus()
			score.Variance += s.Variance()
		}
	}
	return score
}

// Estimate is a value with its standard error.
type Estimate struct{ Value, StdErr float64 }

// RiskDifference is the Mantel–Haenszel mean, over 2×2 tables, of the rate of y among
// the cases with x less that among the others. A table weighs X(N − X)/N, which makes
// its weighted difference its Surplus, and so gives the standard error under independence.
// It reports false if no table has cases both with and without x.
func RiskDifference(tables []Stratum) (Estimate, bool) {
	var sum, total float64
	for _, t := range tables {
		if t.X > 0 && t.X < t.N {
			weight := t.X * (t.N - t.X) / t.N
			sum += weight * (t.XY/t.X - (t.Y-t.XY)/(t.N-t.X))
			total += weight
		}
	}
	return Estimate{sum / total, math.Sqrt(MantelHaenszel(tables).Variance) / total}, total > 0
}

// EnoughExpected is the number of cases that independence must predict for a
// combination before its absence counts as a rule of the system. Chance leaves such
// a cell empty about once in e¹⁰ = 22,000 times.
const EnoughExpected = 10

// StructuralZero reports whether a 2×2 table shows that its two properties cannot
// occur together: they never do, though independence predicts EnoughExpected such cases.
func (s Stratum) StructuralZero() bool {
	return s.XY == 0 && s.N > 0 && s.X*s.Y >= EnoughExpected*s.N
}
