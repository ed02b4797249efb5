package noisyor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/additive"
)

// Index is the factors' joint part in the log-odds of an event: a sum of one smooth term
// for each, and for each interaction. It is cut into classes,
// so that rows still fall into few cells.
type Index struct {
	// Class holds each row's class, and is nil if there is only one. Values holds each
	// class's mean index.
	Class  []uint8
	Values []float64
	// Terms holds, for each factor that matters beyond chance, its own term by state.
	Terms map[int][]float64

	// freedom counts the effective parameters of all terms.
	freedom float64
}

const (
	// indexClasses of equal width lose about 1% of a normal index's variance.
	indexClasses = 20
	// termLevel is the chance of listing a factor that does not matter.
	termLevel = 0.01
)

// newIndex fits the factors' terms beside a weight for each of some conditions, so that
// a component's effect does not pass for that of the factors that go with it.
func (f *Fit) newIndex(factors []int, beside []coded.Condition) *Index {
	index := &Index{Values: []float64{0}, Terms: map[int][]float64{}}
	if len(factors) == 0 {
		return index
	}
	data := f.problem.Data
	rows := make([]int32, data.Rows)
	cases := make([]float64, data.Rows)
	for row := range rows {
		rows[row] = int32(row)
		cases[row] = f.problem.Events[row] + f.problem.Quiet[row]
	}
	var features []additive.Feature
	for _, v := range factors {
		features = append(features, additive.Of(&data.Vars[v]))
	}
	// Of very many conditions, several share a term on the number of them that are met.
	for some := range slices.Chunk(beside, 1+len(beside)/(maxRefitted+1)) {
		met := coded.Variable{Codes: make([]uint8, data.Rows), States: len(some) + 1}
		for _, c := range some {
			for _, row := range data.Meeting(rows, c) {
				met.Codes[row]++
			}
		}
		features = append(features, additive.Of(&met))
	}
	fit := additive.NewDesign(features, rows, cases).Fit(f.problem.Events, f.problem.Quiet)
	fit.Interact(len(factors))

	sets, freedom := fit.Interactions()
	index.freedom = freedom
	for j, v := range factors {
		values, wald, freedom := fit.Term(j)
		index.freedom += freedom
		shows := stats.ChiSquare{Statistic: wald, Freedom: max(freedom, 1)}.Below(termLevel / float64(len(factors)))
		if shows || slices.Contains(slices.Concat(sets...), j) {
			index.Terms[v] = values
		}
	}
	sums := make([]float64, data.Rows)
	for _, row := range rows {
		sums[row] = fit.Part(row, len(factors))
	}
	index.classify(sums, cases)
	return index
}

// classify cuts each row's index into classes, and centres their values on 0.
func (index *Index) classify(sums, cases []float64) {
	low := slices.Min(sums)
	width := (slices.Max(sums) - low) / indexClasses
	if width < 1e-9 {
		return
	}
	mean := floats.Dot(sums, cases) / floats.Sum(cases)
	index.Class = make([]uint8, len(sums))
	index.Values = make([]float64, indexClasses)
	weights := make([]float64, indexClasses)
	for row, sum := range sums {
		class := uint8(min(math.Floor((sum-low)/width), indexClasses-1))
		weight := max(cases[row], leastHazard) // a row without a verdict needs a value too
		index.Class[row] = class
		weights[class] += weight
		index.Values[class] += (sum - mean - index.Values[class]) * weight / weights[class]
	}
}
