package repair

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
)

// DegreeInfluences returns the mean degree of violation, and each player's Shapley
// value in it. The variables in baselines keep those.
//
// A case counts as the fraction degree/largest of an event, so the same
// mechanism models the mean degree. The counts are scaled by the ratio of the
// binomial variance to the observed one, as in quasi-likelihood.
func (m *Model) DegreeInfluences(ctx context.Context, baselines map[int]Baseline) (float64, map[Player]float64) {
	y := m.verdicts
	mean := floats.Sum(y.Degree) / y.Checked
	variance := y.Squares/y.Checked - mean*mean
	if variance <= 1e-9 {
		return mean * y.MaxDegree, nil
	}

	// The mean of cases that differ by little would count as too sure without a cap.
	scale := min(mean*(1-mean)/variance, 1e3)
	events := make([]float64, len(m.frame.Rows))
	quiet := make([]float64, len(m.frame.Rows))
	for _, row := range m.fit.Rows {
		n := scale * m.mechanism.Evidence.Cases(row)
		events[row] = n * y.Degree[row] / y.Cases(row)
		quiet[row] = n - events[row]
	}
	graded := *m
	graded.rivals = nil
	graded.mechanism = m.mechanism.Like(ctx, m.frame.NewVerdicts(y.Invariant, events, quiet))
	graded.fit = graded.mechanism.Fit
	graded.build()
	graded.count()
	graded.solve(ctx, baselines)

	influences := map[Player]float64{}
	for i, influence := range graded.Values.Influence {
		influences[graded.Players[i]] = stats.Denoise(influence)*y.MaxDegree + 0 // adding 0 turns −0 into 0
	}
	return mean * y.MaxDegree, influences
}
