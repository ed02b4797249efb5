package cases

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// Verdicts holds one invariant's counts for each row of a frame.
type Verdicts struct {
	Violated, Held []float64
	// Degree is nil unless the verdicts are graded. It sums the degrees of each
	// row's cases, and Squares sums all their squares, in units of MaxDegree.
	Degree             []float64
	Squares, MaxDegree float64
}

// Verdicts counts an invariant's verdicts.
func (f *Frame) Verdicts(c *logs.Column) Verdicts {
	out := Verdicts{Violated: make([]float64, len(f.Count)), Held: make([]float64, len(f.Count))}
	violated, states := int32(slices.Index(c.States(), logs.Violated)), make([]int32, chunk)
	for from := 0; from < len(f.RowOf); from += chunk {
		part := f.RowOf[from:min(from+chunk, len(f.RowOf))]
		c.Codes(states[:len(part)], from)
		for i, into := range part {
			if states[i] >= 0 && states[i] == violated {
				out.Violated[into] += float64(f.table.Count(from + i))
			} else if states[i] >= 0 {
				out.Held[into] += float64(f.table.Count(from + i))
			}
		}
	}
	if c.Graded() {
		f.sumDegrees(c, int(violated), &out)
	}
	return out
}

// sumDegrees rounds each degree to a multiple of 2⁻²⁴, so that the sums are
// exact and do not depend on the order of cases. A violation without a degree
// counts as the largest, and a degree below 0 as 0.
func (f *Frame) sumDegrees(c *logs.Column, violated int, out *Verdicts) {
	for row := range f.RowOf {
		if degree := c.Degree(row); degree > out.MaxDegree && !math.IsInf(degree, 1) {
			out.MaxDegree = degree
		}
	}
	out.Degree = make([]float64, len(f.Count))
	round := func(x float64) float64 { return math.Round(x*(1<<24)) / (1 << 24) }
	for row, into := range f.RowOf {
		degree := c.Degree(row)
		if state := c.State(row); state < 0 || out.MaxDegree == 0 || math.IsNaN(degree) && state != violated {
			continue
		} else if math.IsNaN(degree) {
			degree = out.MaxDegree
		}
		unit, count := min(max(degree/out.MaxDegree, 0), 1), float64(f.table.Count(row))
		out.Degree[into] += count * round(unit)
		out.Squares += count * round(unit*unit)
	}
}
