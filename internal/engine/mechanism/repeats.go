package mechanism

import (
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// repeatWeights returns what a case of each row is worth, where a row's cases repeat
// one input with the same states. It is nil if they all count in full.
//
// Such repeats share whatever decides their verdict and is not logged. Their intraclass
// correlation is B / (B + W), with W the variance of verdicts within a row, and B that
// between rows beyond what the fit and the input explain. If repeats never differ, it is 1.
func repeatWeights(f *cases.Frame, y *cases.Verdicts, fit *noisyor.Fit) []float64 {
	if f.Input == nil {
		return nil
	}
	type sums struct{ rows, cases, residual float64 }
	inputs := make([]sums, f.Inputs)
	var within, repeats float64
	residual := func(row int32) float64 { return y.Violated[row] - y.Cases(row)*fit.RowRisk(row) }
	for _, row := range fit.Rows {
		if input := f.Input[row]; input != f.NoInput {
			within += y.Violated[row] * y.Held[row] / y.Cases(row)
			repeats += y.Cases(row) - 1
			inputs[input].rows++
			inputs[input].cases += y.Cases(row)
			inputs[input].residual += residual(row)
		}
	}
	if repeats == 0 {
		return nil
	}
	within /= repeats

	// A row of n cases has a squared mean residual of B + W/n, on average.
	var excess, cases float64
	for _, row := range fit.Rows {
		n := y.Cases(row)
		input := inputs[f.Input[row]]
		if n < 2 || input.rows == 0 {
			continue
		}
		mean := residual(row) / n
		freedom := 1.0
		if input.rows > 1 {
			mean -= input.residual / input.cases
			freedom -= n / input.cases
		}
		excess += n*mean*mean - freedom*within
		cases += freedom * n
	}
	correlation := 1.0
	if within > 0 {
		between := max(excess/cases, 0)
		correlation = between / (between + within)
	}
	if correlation == 0 {
		return nil
	}

	weights := make([]float64, len(f.Rows))
	for _, row := range fit.Rows {
		weights[row] = 1
		if f.Input[row] != f.NoInput {
			weights[row] /= stats.DesignEffect(y.Cases(row), correlation)
		}
	}
	return weights
}
