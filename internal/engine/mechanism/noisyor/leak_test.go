package noisyor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// No step along an axis may improve the fit, by the likelihood as Risk gives it row by row.
func TestLeakFitFindsAMaximum(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 5))
		d := randomData(rng, 8, 300)
		truth := randomModel(rng, d, 3)
		truth.Leak = &Leak{Weights: []float64{-2, 1, 0.5}, Slope: 1, Index: &Index{Values: []float64{-1, 0, 1}}}
		for range d.Rows {
			truth.Leak.Index.Class = append(truth.Leak.Index.Class, uint8(rng.IntN(3)))
		}
		p := drawEvents(rng, d, truth)
		rows := Refit(t.Context(), p, truth).Rows
		cells := truth.Group(d, rows)
		fit, logLik := truth.fitLeak(cells, cells.Sum(rows, p.Events), cells.Sum(rows, p.Quiet), nil, nil)

		penalised := func() float64 {
			value := slowLogLik(p, fit)
			for _, w := range append(slices.Clone(fit.Leak.Weights[1:]), fit.Leak.Slope) {
				value -= weightPrecision * w * w / 2
			}
			return value
		}
		if got := penalised(); math.Abs(got-logLik) > 1e-6 {
			t.Fatalf("seed %d: the log-likelihood is %v, want %v", seed, logLik, got)
		}
		for i, number := range []*float64{&fit.Leak.Weights[0], &fit.Leak.Weights[1], &fit.Leak.Weights[2], &fit.Leak.Slope, &fit.Hazards[3]} {
			best := *number
			for _, step := range []float64{-0.1, -0.01, 0.01, 0.1} {
				*number = best + step
				if gain := penalised() - logLik; gain > 1e-3 && (i == 0 || *number >= 0) {
					t.Fatalf("seed %d: a step of %v on number %d gains %v", seed, step, i, gain)
				}
			}
			*number = best
		}
	}
}
