package study

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// DegreeInfluences returns the mean degree of violation, and each player's
// Shapley value in it.
//
// A case counts as the fraction degree/largest of an event, so the same
// mechanism models the mean degree. The counts are scaled by the ratio of the
// binomial variance to the observed one, as in quasi-likelihood.
func (s *Study) DegreeInfluences() (mean float64, influences map[Player]float64) {
	mean = floats.Sum(s.Degree) / s.Checked
	variance := s.Squares/s.Checked - mean*mean
	if variance <= 1e-9 {
		return mean * s.MaxDegree, nil
	}
	// The mean of cases that differ by little would otherwise count as too sure.
	scale := math.Min(mean*(1-mean)/variance, 1e3)
	events, quiet := make([]float64, len(s.Rows)), make([]float64, len(s.Rows))
	for row, degree := range s.Degree {
		events[row], quiet[row] = scale*degree, scale*(s.Violated[row]+s.Held[row]-degree)
	}
	fit := noisyor.Refit(s.ctx, noisyor.Problem{Data: s.Data, Events: events, Quiet: quiet, Allowed: s.allowed()}, s.Fit.Model)
	fit.Improve()
	m := s.newModel(fit, nil, events, quiet)
	given := map[int]Baseline{}
	for p := range s.Model.Players {
		if f := s.Finding(p); f.Influence != 0 {
			given[f.Var] = f.Baseline
		}
	}
	m.chooseBaselines(given)
	influences = map[Player]float64{}
	for p, influence := range m.solve().Influence {
		influences[m.Players[p]] = tidy(influence) * s.MaxDegree
	}
	return mean * s.MaxDegree, influences
}
