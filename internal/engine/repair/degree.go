package repair

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// DegreeInfluences returns the mean degree of violation, and each player's Shapley
// value in it. Its conditions may name the allowed variables, and the variables in
// baselines keep those.
//
// A case counts as the fraction degree/largest of an event, so the same
// mechanism models the mean degree. The counts are scaled by the ratio of the
// binomial variance to the observed one, as in quasi-likelihood.
func (m *Model) DegreeInfluences(
	ctx context.Context, allowed []bool, baselines map[int]Baseline,
) (float64, map[Player]float64) {
	y := m.verdicts
	mean := floats.Sum(y.Degree) / y.Checked
	variance := y.Squares/y.Checked - mean*mean
	if variance <= 1e-9 {
		return mean * y.MaxDegree, nil
	}

	// The mean of cases that differ by little would count as too sure without a cap.
	scale := min(mean*(1-mean)/variance, 1e3)
	p := noisyor.NewProblem(m.frame.Data, allowed)
	for _, row := range m.frame.Rows {
		p.Events[row] = scale * y.Degree[row]
		p.Quiet[row] = scale * (y.Cases(row) - y.Degree[row])
	}
	graded := *m
	graded.rivals = nil
	graded.fit = noisyor.Refit(ctx, p, m.fit.Model)
	graded.fit.Improve()
	graded.build()
	graded.count(p.Events, p.Quiet)
	graded.solve(ctx, baselines)

	influences := map[Player]float64{}
	for i, influence := range graded.Values.Influence {
		influences[graded.Players[i]] = stats.Denoise(influence)*y.MaxDegree + 0 // adding 0 turns −0 into 0
	}
	return mean * y.MaxDegree, influences
}
