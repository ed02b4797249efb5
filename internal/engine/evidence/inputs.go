package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// banByInput bars from the conditions the components whose effect comes from
// the inputs that they happened to get, and reports whether there were any.
func (s *Study) banByInput(allowed []bool) bool {
	banned := false
	for _, v := range coded.Variables(s.Fit.Conditions) {
		if s.Vars[v].Factor {
			continue
		}
		without := s.Fit.Without(append(s.Descendants(v), v))
		z, expected := s.within(v, without, s.Fit.Rows, s.Input, s.Inputs)
		perInput := expected < shows+1 && z < shows
		real := z >= shows && z > expected/4 || perInput && s.acrossInputs(v, without) >= criticalZ(0.02/float64(len(s.Vars)))
		for option := range s.Findings[v] {
			f := &s.Findings[v][option]
			if f.PerInput = perInput; !real {
				f.Doubt = InputsDiffer
			}
			if f.Overstated = 0; real && !perInput && z < expected-shows {
				f.Overstated = 1 - z/expected
			}
		}
		if !real {
			allowed[v], banned = false, true
		}
	}
	return banned
}

// acrossInputs tests v's effect with each input counted once: it correlates the
// inputs' exposure to v's conditions with their unexplained rates. Under
// permutation, r·√(inputs − 1) is about standard normal.
func (s *Study) acrossInputs(v int, without *noisyor.Fit) float64 {
	cases, exposed, residual := make([]float64, s.Inputs), make([]float64, s.Inputs), make([]float64, s.Inputs)
	for _, row := range s.Fit.Rows {
		n, input := s.Violated[row]+s.Held[row], s.Input[row]
		cases[input] += n
		residual[input] += s.Violated[row] - n*without.RowRisk(row)
		if slices.ContainsFunc(s.Fit.Conditions, func(c coded.Condition) bool {
			_, named := c.On(v)
			return named && c.Holds(s.Data.State(int(row)))
		}) {
			exposed[input] += n
		}
	}
	var x, y []float64
	for input, n := range cases {
		if n > 0 {
			x, y = append(x, exposed[input]/n), append(y, residual[input]/n)
		}
	}
	if r := stat.Correlation(x, y, nil); r > 0 {
		return r * math.Sqrt(float64(len(x)-1))
	}
	return 0
}
