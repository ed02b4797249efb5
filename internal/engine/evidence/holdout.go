package evidence

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

const (
	heldOut = 0.25
	// searchAgainBelow is the number of cases from which on the search cannot
	// flatter itself by much, so that the check only refits the hazards.
	searchAgainBelow = 50_000
)

// A holdout is the check of the method on cases that it has not seen.
type holdout struct {
	// useless is set if its predictions did no better than the overall rate.
	useless bool
	// off is set if the predictions for some group of cases were clearly wrong.
	// predicted and observed are then the worst group's rates.
	off                 bool
	predicted, observed float64
}

// trainingCases draws three quarters of the cases, or of the inputs if there are many.
func (a *assessment) trainingCases() noisyor.Problem {
	f := a.Frame
	rng := rand.New(rand.NewPCG(4, 4))
	keep := make([]bool, f.Inputs)
	for input := range keep {
		keep[input] = rng.Float64() > heldOut
	}
	kept := func(n float64, row int32) (kept float64) {
		switch {
		case f.Inputs >= repair.FewInputs && keep[f.Input[row]]:
			return n
		case f.Inputs >= repair.FewInputs:
			return 0
		case n > 20:
			return distuv.Binomial{N: n, P: 1 - heldOut, Src: rng}.Rand()
		}
		for range int(n) {
			if rng.Float64() >= heldOut {
				kept++
			}
		}
		return kept
	}
	allowed := mechanism.Candidates(f, a.Graph, a.Verdicts.Invariant, a.Late, a.findings.Varied)
	train := noisyor.NewProblem(f.Data, allowed)
	for _, row := range a.fit.Rows {
		train.Events[row] = kept(a.Verdicts.Violated[row], row)
		train.Quiet[row] = kept(a.Verdicts.Held[row], row)
	}
	return train
}

// holdout searches again on the training cases, and predicts the rest.
func (a *assessment) holdout(ctx context.Context) (h holdout) {
	train := a.trainingCases()
	var fit *noisyor.Fit
	if a.Verdicts.Checked < searchAgainBelow {
		fit = noisyor.Search(ctx, train)
	} else {
		fit = noisyor.Refit(ctx, train, a.fit.Model)
	}
	cells := noisyor.Group(a.Frame.Data, a.fit.Rows, fit.Conditions)
	violated := make([]float64, len(cells.Members))
	held := make([]float64, len(cells.Members))
	for _, row := range a.fit.Rows {
		violated[cells.Of[row]] += a.Verdicts.Violated[row] - train.Events[row]
		held[cells.Of[row]] += a.Verdicts.Held[row] - train.Quiet[row]
	}

	events := floats.Sum(train.Events)
	trained := events + floats.Sum(train.Quiet)
	rate := (events + 0.5) / (trained + 1)
	// Predictions are kept off 0 and 1, or one surprise would outweigh all else.
	floor := 1 / math.Sqrt(trained+4)
	gain := 0.0 // in log-likelihood, over predicting the rate
	for cell, hazard := range cells.Hazards(fit.Hazards) {
		p := min(max(noisyor.Chance(hazard), floor*rate), 1-floor*(1-rate))
		gain += violated[cell]*math.Log(p/rate) + held[cell]*math.Log((1-p)/(1-rate))

		// Both parts of the log are noisy, and the error must also matter.
		n := violated[cell] + held[cell]
		if a.Frame.Input != nil || n < 30 {
			continue
		}
		noise := 4.5 * math.Sqrt(0.25/n/(1-heldOut))
		if math.Abs(violated[cell]/n-p) > max(0.1, noise, math.Abs(h.observed-h.predicted)) {
			h = holdout{off: true, predicted: p, observed: violated[cell] / n}
		}
	}
	h.useless = len(fit.Conditions) == 1 || gain <= 0
	return h
}
