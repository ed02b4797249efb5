package mechanism

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// repeatWeights returns what a case of each row is worth, where cases repeat one input
// with the same components. It is nil if they all count in full.
//
// A repeat may come at another time, or also with other factors, such as on another host.
// The view under which it is worth less holds.
func repeatWeights(f *cases.Frame, y *cases.Verdicts, fit *noisyor.Fit) []float64 {
	if f.Input == nil {
		return nil
	}
	weights := slices.Repeat([]float64{1}, len(f.Rows))
	hashes := make(coded.Hashes, len(f.Rows))
	for row, input := range f.Input {
		hashes[row] = coded.Hash(-1, int(input))
	}
	for _, factors := range []bool{false, true} {
		for v, variable := range f.Data.Vars {
			if f.Vars[v].Factor == factors && !f.Vars[v].Time() {
				hashes.Add(variable.Codes, coded.StateKeys(v, variable.States))
			}
		}
		unitOf, distinct := hashes.Number()
		units := make([]unit, len(distinct))
		rows := slices.DeleteFunc(slices.Clone(fit.Rows), func(row int32) bool { return f.Input[row] == f.NoInput })
		for _, row := range rows {
			u := &units[unitOf[row]]
			u.input = f.Input[row]
			u.cases += y.Cases(row)
			u.violations += y.Violated[row]
			u.residual += y.Violated[row] - y.Cases(row)*fit.RowRisk(row)
		}
		correlation := repeatCorrelation(units, f.Inputs)
		for _, row := range rows {
			weights[row] = min(weights[row], 1/stats.DesignEffect(units[unitOf[row]].cases, correlation))
		}
	}
	if slices.Min(weights) == 1 {
		return nil
	}
	return weights
}

// A unit sums the repeats of one input with the same states.
type unit struct {
	input                       int32
	cases, violations, residual float64
}

// repeatCorrelation returns the intraclass correlation of repeats, which share whatever
// decides their verdict and is not logged. It is B / (B + W), with W the variance of verdicts
// within a unit, and B that between units beyond what the fit and the input explain. If
// repeats never differ, it is 1.
func repeatCorrelation(units []unit, inputs int) float64 {
	byInput := make([]unit, inputs)
	var within, repeats float64
	for _, u := range units {
		if u.cases > 0 {
			within += u.violations * (u.cases - u.violations) / u.cases
			repeats += u.cases - 1
			byInput[u.input].cases += u.cases
			byInput[u.input].residual += u.residual
		}
	}
	if within == 0 {
		return 1
	}
	within /= repeats

	// A unit of n cases has a squared mean residual of B + W/n, on average.
	var excess, cases float64
	for _, u := range units {
		if u.cases < 2 {
			continue
		}
		mean := u.residual / u.cases
		freedom := 1.0
		if input := byInput[u.input]; input.cases > u.cases {
			mean -= input.residual / input.cases
			freedom -= u.cases / input.cases
		}
		excess += u.cases*mean*mean - freedom*within
		cases += freedom * u.cases
	}
	between := max(excess/cases, 0)
	return between / (between + within)
}
