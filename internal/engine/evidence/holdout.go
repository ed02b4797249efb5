package study

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

const (
	heldOut = 0.25
	// searchAgainBelow is the number of cases from which on the search cannot
	// flatter itself by much, so that the check only refits the hazards.
	searchAgainBelow = 50_000
)

// Holdout is the check of the method on cases that it has not seen.
type Holdout struct {
	// Useless is set if its predictions did no better than the overall rate.
	Useless bool
	// Off is set if the predictions for some group of cases were clearly wrong.
	// Predicted and Observed are then the worst group's rates.
	Off                 bool
	Predicted, Observed float64
}

// Holdout searches again on three quarters of the cases, or of the inputs, and
// predicts the rest.
func (s *Study) Holdout() Holdout {
	train := noisyor.Problem{Data: s.Data, Events: make([]float64, len(s.Rows)), Quiet: make([]float64, len(s.Rows)), Allowed: s.allowed()}
	rng := rand.New(rand.NewPCG(4, 4))
	keep := make([]bool, s.Inputs)
	for input := range keep {
		keep[input] = rng.Float64() > heldOut
	}
	kept := func(cases float64, row int32) float64 {
		switch {
		case s.Inputs >= fewInputs && keep[s.Input[row]]:
			return cases
		case s.Inputs >= fewInputs:
			return 0
		case cases > 20:
			return distuv.Binomial{N: cases, P: 1 - heldOut, Src: rng}.Rand()
		}
		n := 0.0
		for range int(cases) {
			n += min(math.Floor(rng.Float64()/heldOut), 1)
		}
		return n
	}
	var events, cases float64
	for _, row := range s.Fit.Rows {
		train.Events[row], train.Quiet[row] = kept(s.Violated[row], row), kept(s.Held[row], row)
		events, cases = events+train.Events[row], cases+train.Events[row]+train.Quiet[row]
	}
	var fit *noisyor.Fit
	if s.Checked < searchAgainBelow {
		fit = noisyor.Search(s.ctx, train)
	} else {
		fit = noisyor.Refit(s.ctx, train, s.Fit.Model)
	}

	cells := noisyor.Group(s.Data, s.Fit.Rows, fit.Conditions)
	violated, held := make([]float64, len(cells.Members)), make([]float64, len(cells.Members))
	for _, row := range s.Fit.Rows {
		violated[cells.Of[row]] += s.Violated[row] - train.Events[row]
		held[cells.Of[row]] += s.Held[row] - train.Quiet[row]
	}
	var h Holdout
	rate, floor, gain := (events+0.5)/(cases+1), 1/math.Sqrt(cases+4), 0.0
	for cell, hazard := range cells.Hazards(fit.Hazards) {
		p, n := min(max(noisyor.Chance(hazard), floor*rate), 1-floor*(1-rate)), violated[cell]+held[cell]
		gain += violated[cell]*math.Log(p/rate) + held[cell]*math.Log((1-p)/(1-rate))
		// Both parts of the log are noisy, and the error must also matter.
		miss := math.Abs(violated[cell]/max(n, 1) - p)
		if s.Input == nil && n >= 30 && miss > max(0.1, 4.5*math.Sqrt(0.25/n/(1-heldOut)), math.Abs(h.Observed-h.Predicted)) {
			h.Off, h.Predicted, h.Observed = true, p, violated[cell]/n
		}
	}
	h.Useless = len(fit.Conditions) == 1 || gain <= 0
	return h
}
