package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// ChiSquare is a test whose statistic has a χ² distribution under the null
// hypothesis. The zero value is a test that could not be made.
type ChiSquare struct{ Statistic, Freedom float64 }

// Plus returns the joint test of two independent tables.
func (t ChiSquare) Plus(u ChiSquare) ChiSquare {
	return ChiSquare{t.Statistic + u.Statistic, t.Freedom + u.Freedom}
}

// Excess is the statistic less its mean under the null hypothesis. It orders tests
// whose p-values are too small to tell apart.
func (t ChiSquare) Excess() float64 { return t.Statistic - t.Freedom }

// P returns the p-value, which is 1 with no degree of freedom.
func (t ChiSquare) P() float64 {
	if t.Freedom <= 0 {
		return 1
	}
	return distuv.ChiSquared{K: t.Freedom}.Survival(t.Statistic)
}

// Below reports whether the p-value is below a level of at most 0.02.
func (t ChiSquare) Below(level float64) bool {
	// An excess of 4 has p ≥ 0.025 for any freedom, so most tests need no tail.
	return t.Excess() > 4 && t.P() < level
}

// Homogeneity is Pearson's test that two samples share one distribution, given
// their counts by category. With n and m their sizes,
//
//	χ² = Σ (a·m − b·n)² / (n·m·(a + b)).
//
// Categories that neither sample has give no freedom.
func Homogeneity(a, b []float64) ChiSquare {
	n := floats.Sum(a)
	m := floats.Sum(b)
	if n == 0 || m == 0 {
		return ChiSquare{}
	}
	t := ChiSquare{Freedom: -1}
	for i := range a {
		if total := a[i] + b[i]; total > 0 {
			excess := a[i]*m - b[i]*n
			t.Statistic += excess * excess / (n * m * total)
			t.Freedom++
		}
	}
	return t
}

// GTest tests the independence of the rows and columns of a table, which is stored
// row by row. G = 2 Σ O ln(O/E) is divided by Williams's correction for small counts,
//
//	q = 1 + (N Σ 1/row − 1)(N Σ 1/column − 1) / (6·N·freedom).
//
// Empty rows and columns give no freedom.
func GTest(table []float64, width int) ChiSquare {
	margins := make([]float64, width+len(table)/width)
	columns := margins[:width]
	rows := margins[width:]
	total := 0.0
	for i, n := range table {
		rows[i/width] += n
		columns[i%width] += n
		total += n
	}

	t := ChiSquare{Freedom: 1}
	correction := 1.0
	for _, margin := range [][]float64{rows, columns} {
		var filled, inverse float64
		for _, n := range margin {
			if n > 0 {
				filled++
				inverse += total / n
			}
		}
		t.Freedom *= max(filled-1, 0)
		correction *= inverse - 1
	}
	if t.Freedom == 0 {
		return ChiSquare{}
	}

	for i, n := range table {
		if n > 0 {
			t.Statistic += 2 * n * math.Log(n*total/(rows[i/width]*columns[i%width]))
		}
	}
	t.Statistic /= 1 + correction/(6*total*t.Freedom)
	return t
}
