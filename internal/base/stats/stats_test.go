package stats

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"
)

func near(a, b float64) bool { return scalar.EqualWithinAbsOrRel(a, b, 1e-9, 1e-9) }

func wholeNumbers(least, most, n int) *rapid.Generator[[]float64] {
	return rapid.SliceOfN(rapid.Map(rapid.IntRange(least, most), func(i int) float64 { return float64(i) }), n, n)
}

func TestStratumMomentsAreThoseOfAllPairings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 6).Draw(t, "n")
		xs := wholeNumbers(-3, 3, n).Draw(t, "xs")
		ys := wholeNumbers(-3, 3, n).Draw(t, "ys")
		var s Stratum
		for i := range xs {
			s.Add(1, xs[i], ys[i])
		}

		var products []float64
		for _, order := range combin.Permutations(n, n) {
			product := 0.0
			for i, j := range order {
				product += xs[i] * ys[j]
			}
			products = append(products, product)
		}
		mean, variance := stat.PopMeanVariance(products, nil)
		if !near(s.Surplus(), floats.Dot(xs, ys)-mean) || !near(s.Variance(), variance) {
			t.Fatalf("surplus %v and variance %v, want %v and %v", s.Surplus(), s.Variance(), floats.Dot(xs, ys)-mean, variance)
		}
	})
}

func TestRiskDifferenceIsAWeightedMeanOfDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tables []Stratum
		var differences, weights []float64
		for range rapid.IntRange(1, 4).Draw(t, "strata") {
			c := wholeNumbers(0, 5, 4).Draw(t, "cells")
			exposed, others := c[0]+c[1], c[2]+c[3]
			tables = append(tables, TwoByTwo(exposed+others, exposed, c[0]+c[2], c[0]))
			if exposed > 0 && others > 0 {
				differences = append(differences, c[0]/exposed-c[2]/others)
				weights = append(weights, exposed*others/(exposed+others))
			}
		}
		got, ok := RiskDifference(tables)
		if ok != (weights != nil) || ok && !near(got.Value, stat.Mean(differences, weights)) {
			t.Fatalf("got %v, %v for the differences %v with weights %v", got, ok, differences, weights)
		}
	})
}

func TestTableTestsAgreeWithObservedAgainstExpected(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := rapid.IntRange(2, 6).Draw(t, "categories")
		a := wholeNumbers(1, 40, k).Draw(t, "a")
		b := wholeNumbers(1, 40, k).Draw(t, "b")
		observed := slices.Concat(a, b)
		total := floats.Sum(observed)
		var expected []float64
		var perRow, perColumn float64
		for _, row := range [][]float64{a, b} {
			perRow += total / floats.Sum(row)
			for i := range row {
				expected = append(expected, floats.Sum(row)*(a[i]+b[i])/total)
				perColumn += total / (a[i] + b[i]) / 2
			}
		}
		freedom := float64(k - 1)

		// An empty category must change nothing.
		a, b = append(a, 0), append(b, 0)
		if got, want := Homogeneity(a, b), stat.ChiSquare(observed, expected); got.Freedom != freedom || !near(got.Statistic, want) {
			t.Fatalf("Pearson's test is %v, want %v", got, want)
		}
		williams := 1 + (perRow-1)*(perColumn-1)/(6*total*freedom)
		want := 2 * stat.KullbackLeibler(observed, expected) / williams
		if got := GTest(slices.Concat(a, b), k+1); got.Freedom != freedom || !near(got.Statistic, want) {
			t.Fatalf("the G-test is %v, want %v", got, want)
		}
	})
}

func TestBelowsShortcutMissesNoSmallP(t *testing.T) {
	for freedom := 1.0; freedom < 1000; freedom++ {
		if p := (ChiSquare{freedom + 4, freedom}).P(); p < 0.02 {
			t.Fatalf("an excess of 4 on %v degrees of freedom has p = %v", freedom, p)
		}
	}
	if test := (ChiSquare{Z95 * Z95, 1}); math.Abs(test.P()-0.05) > 1e-6 {
		t.Errorf("Z95 has p = %v", test.P())
	}
}

func TestStructuralZeroNeedsEnoughExpectedCases(t *testing.T) {
	for table, want := range map[Stratum]bool{
		TwoByTwo(100, 50, 20, 0): true,
		TwoByTwo(100, 50, 19, 0): false,
		TwoByTwo(100, 50, 40, 1): false,
		TwoByTwo(0, 0, 0, 0):     false,
	} {
		if table.StructuralZero() != want {
			t.Errorf("%+v: want %v", table, want)
		}
	}
}

func TestBinsAreFewRunsWithoutGaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := wholeNumbers(1, 50, rapid.IntRange(1, 30).Draw(t, "values")).Draw(t, "weights")
		n := rapid.IntRange(1, 10).Draw(t, "n")
		rule := rapid.SampledFrom([]BinRule{AtQuantiles, AtLeastShare, Rebalanced}).Draw(t, "rule")
		bins := Bins(weights, n, rule)
		used := slices.Compact(slices.Clone(bins))
		if !slices.IsSorted(bins) || int(used[len(used)-1]) != len(used)-1 || len(used) > n {
			t.Fatalf("bins %v", bins)
		}
		if len(weights) <= n && len(used) != len(weights) {
			t.Fatalf("bins %v join values for which there is room", bins)
		}
	})
}

func TestBinRulesDifferAfterACommonValue(t *testing.T) {
	weights := []float64{6, 1, 1, 1, 1, 1, 1}
	for rule, want := range map[BinRule][]int32{
		AtQuantiles:  {0, 1, 1, 2, 2, 2, 2},
		AtLeastShare: {0, 1, 1, 1, 1, 2, 2},
		Rebalanced:   {0, 1, 1, 1, 2, 2, 2},
	} {
		if got := Bins(weights, 3, rule); !slices.Equal(got, want) {
			t.Errorf("rule %d gives %v, want %v", rule, got, want)
		}
	}
}
