package evidence

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

const heldOut = 0.25

// A holdout is the check of the model on cases that it has not seen.
type holdout struct {
	// off is set if the predictions for some group of cases were clearly wrong.
	// predicted and observed are then the worst group's rates.
	off                 bool
	predicted, observed float64
}

// trainingCases draws three quarters of the cases, or of the inputs if there are many.
func (c *checker) trainingCases() *cases.Verdicts {
	f := c.Frame
	y := c.Mechanism.Evidence
	rng := rand.New(rand.NewPCG(4, 4))
	keep := make([]bool, f.Inputs)
	for input := range keep {
		keep[input] = rng.Float64() > heldOut
	}
	kept := func(n float64, row int32) float64 {
		whole := math.Ceil(n) // a repeat is worth a part of a case
		switch byInput := f.Inputs >= repair.FewInputs && f.Input[row] != f.NoInput; {
		case n == 0 || byInput && !keep[f.Input[row]]:
			return 0
		case byInput:
			return n
		case whole > 20:
			return distuv.Binomial{N: whole, P: 1 - heldOut, Src: rng}.Rand() * n / whole
		}
		kept := 0.0
		for range int(whole) {
			if rng.Float64() >= heldOut {
				kept += n / whole
			}
		}
		return kept
	}
	events := make([]float64, len(f.Rows))
	quiet := make([]float64, len(f.Rows))
	for _, row := range c.fit.Rows {
		events[row] = kept(y.Violated[row], row)
		quiet[row] = kept(y.Held[row], row)
	}
	return f.NewVerdicts(y.Invariant, events, quiet)
}

// holdout fits the mechanism's numbers to the training cases, and predicts the rest. Whether
// its components are the right ones is the test's question.
func (c *checker) holdout() (h holdout) {
	y := c.Mechanism.Evidence
	train := c.trainingCases()
	cells := c.fit.Group(c.Frame.Data, c.fit.Rows)
	events := cells.Sum(c.fit.Rows, train.Violated)
	quiet := cells.Sum(c.fit.Rows, train.Held)
	model := c.fit.Refitted(cells, events, quiet, nil)
	violated := cells.Sum(c.fit.Rows, y.Violated)
	held := cells.Sum(c.fit.Rows, y.Held)
	floats.Sub(violated, events)
	floats.Sub(held, quiet)

	for cell, hazard := range model.CellHazards(cells) {
		p := noisyor.Chance(hazard)
		// Both parts of the log are noisy, and the error must also matter.
		n := violated[cell] + held[cell]
		if c.Frame.Input != nil || n < 30 {
			continue
		}
		noise := 4.5 * math.Sqrt(0.25/n/(1-heldOut))
		if math.Abs(violated[cell]/n-p) > max(0.1, noise, math.Abs(h.observed-h.predicted)) {
			h = holdout{off: true, predicted: p, observed: violated[cell] / n}
		}
	}
	return h
}
