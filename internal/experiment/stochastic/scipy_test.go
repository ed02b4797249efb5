package stochastic

import (
	"math"
	"slices"
	"testing"
)

var (
	x = []float64{5.12, 4.87, 6.03, 5.55, 4.21, 5.91, 5.34, 4.66, 6.48, 5.07, 5.72, 4.95}
	y = []float64{5.83, 5.41, 6.92, 5.30, 5.26, 6.77, 6.15, 4.59, 7.31, 5.98, 6.21, 5.64}
	z = []float64{6.4, 5.2, 7.7, 6.1, 8.3, 5.9, 7.05, 6.6, 4.9}
	a = []float64{1, 2, 2, 3, 3, 3, 4, 2, 1, 3, 2, 4, 3, 2}
	b = []float64{2, 3, 4, 4, 3, 5, 4, 3, 3, 5, 1, 5, 4, 4}
)

// counted returns counts[v] copies of each v.
func counted(counts ...int) (sample []float64) {
	for v, n := range counts {
		sample = append(sample, slices.Repeat([]float64{float64(v)}, n)...)
	}
	return sample
}

// strided returns (i·step mod modulus)·scale + shift for i below n.
func strided(n, step, modulus int, scale, shift float64) (sample []float64) {
	for i := range n {
		sample = append(sample, float64(i*step%modulus)*scale+shift)
	}
	return sample
}

// Each p-value is that of the call to scipy.stats (1.17.1) that names its row.
func TestAgainstSciPy(t *testing.T) {
	for _, c := range []struct {
		call      string
		test      Test
		x, y      []float64
		p, effect float64
	}{
		{"ks_2samp(x, y)", Test{Kind: Same, Scale: Numeric}, x, y, 0.2557751845677543, 5. / 12},
		{"ks_2samp(x, z)", Test{Kind: Same, Scale: Numeric}, x, z, 0.04143843772326744, 7. / 12},
		{"ks_2samp(x*1.1, z)", Test{Kind: Scaled, Scale: Numeric, By: 1.1}, x, z, 0.4271595277787228, 13. / 36},
		{"ks_2samp(x-0.5, y)", Test{Kind: Shifted, Scale: Numeric, By: -0.5}, x, y, 0.007859014050964517, 2. / 3},
		{"permutation_test((a[:8], b[:8]), D)", Test{Kind: Same, Scale: Numeric}, a[:8], b[:8], 0.4560994560994561, 0.375},
		{"wilcoxon(y, x)", Test{Kind: Same, Scale: Numeric, Paired: true}, x, y, 0.00244140625, 72. / 78},
		{"wilcoxon(b, a, method=PermutationMethod)", Test{Kind: Same, Scale: Numeric, Paired: true}, a, b, 0.00390625, 70. / 78},
		{"mannwhitneyu(b, a)", Test{Kind: Same, Scale: Ordinal}, a, b, 0.013729363990805155, 0.5357142857142858},
		{"mannwhitneyu(b, a, 'less')", Test{Kind: Increasing, Scale: Numeric}, a, b, 0.99399171174384, 0.5357142857142858},
		{"mannwhitneyu(b, a, 'greater')", Test{Kind: Decreasing, Scale: Numeric}, a, b, 0.006864681995402577, 0.5357142857142858},
		{"mannwhitneyu(a, b, 'less')", Test{Kind: NotWorse, Scale: Ordinal}, b, a, 0.006864681995402577, -0.5357142857142858},
		{"binomtest(11, 12)", Test{Kind: Same, Scale: Ordinal, Paired: true}, a, b, 0.00634765625, 10. / 14},
		{"binomtest(11, 12, 'greater')", Test{Kind: Decreasing, Scale: Ordinal, Paired: true}, a, b, 0.003173828125, 10. / 14},
		{"ttest_ind(x+0.2, z, equal_var=False, 'less')", Test{Kind: NotWorse, Scale: Numeric, Margin: 0.2}, z, x, 0.02122916719062906, -1.1352777777777776},
		{"ttest_rel(x+0.3, y, 'less')", Test{Kind: NotWorse, Scale: Numeric, Margin: 0.3, Paired: true, LowerIsBetter: true}, x, y, 0.008722963031642954, 0.6216666666666665},
		{"ttest_ind(z±0.4, x, equal_var=False, 'greater'), added", Test{Kind: Equivalent, Scale: Numeric, Margin: 0.4}, x, z, 0.05126985719127511, 1.1352777777777776},
		{"chi2_contingency([[30,20,10],[18,22,25]])", Test{Kind: Same, Scale: Nominal}, counted(30, 20, 10), counted(18, 22, 25), 0.0093781218696741, 29. / 130},
		{"chi2_contingency([[30,20,6],[18,22,12]])", Test{Kind: Same, Scale: Nominal}, counted(30, 20, 3, 3), counted(18, 22, 6, 6), 0.08399964551922229, 30./56 - 18./52},
		{"fisher_exact([[12,3],[5,9]])", Test{Kind: Same, Scale: Nominal}, counted(12, 3), counted(5, 9), 0.02532768703367614, 12./15 - 5./14},
		{"binomtest(2, 11)", Test{Kind: Same, Scale: Nominal, Paired: true}, counted(13, 2), slices.Concat(counted(4, 9), counted(2)), 0.0654296875, 7. / 15},
	} {
		c.test.Level = 0.05
		r, err := c.test.Run([][]float64{c.x, c.y})
		if err != nil || r.P == nil {
			t.Fatalf("%s: %v, %v", c.call, r, err)
		}
		if math.Abs(*r.P-c.p) > 1e-10 || math.Abs(*r.Effect-c.effect) > 1e-10 {
			t.Errorf("%s: p = %v, effect = %v; want %v, %v", c.call, *r.P, *r.Effect, c.p, c.effect)
		}
		if violated := r.Held != nil && !*r.Held; violated != (c.p <= 0.05) {
			t.Errorf("%s: violated is %v at p = %v", c.call, violated, c.p)
		}
	}
}

func TestLargeSamplesAgainstSciPy(t *testing.T) {
	// wilcoxon(v, u, method='asymptotic')
	if p := signedRank(strided(150, 37, 101, 1, 0), strided(150, 53, 103, 1, 4)).p; math.Abs(p-0.34286594809111726) > 1e-10 {
		t.Errorf("signed-rank p = %v", p)
	}
	// ks_2samp(u, v, method='exact'), which the limit only approaches
	if p := kolmogorovSmirnov(strided(6000, 7919, 10007, 1, 0), strided(6000, 104729, 10007, 1.02, 0.001)).p; math.Abs(p-0.19623904327250752) > 1e-4 {
		t.Errorf("Kolmogorov–Smirnov p = %v", p)
	}
}

// ttest_rel(y - margin, x, 'less') gives 0.0364 for margin 0.85, and 0.0079 for 0.95.
func TestEquivalenceMustBeShown(t *testing.T) {
	for margin, shown := range map[float64]bool{0.85: false, 0.95: true} {
		r, err := Test{Kind: Equivalent, Scale: Numeric, Paired: true, Level: 0.01, Margin: margin}.Run([][]float64{x, y})
		if err != nil || (r.Held != nil) != shown || shown && !*r.Held {
			t.Errorf("margin %v: %v, %v", margin, r, err)
		}
	}
}
