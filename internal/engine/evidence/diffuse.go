package study

import (
	"math"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Diffuse tests whether violations grow with the number of components that run,
// among those that the model does not name. Many effects that are each too small
// to show can show together. It returns the z-score of a trend test within the
// model's cells.
func (s *Study) Diffuse() float64 {
	running := make([]float64, len(s.Rows))
	for v := range s.Vars {
		if s.Vars[v].Factor || s.Vars[v].Skipped.Len() == 0 || s.Model.Node(v) != nil || !s.MayCause(v, s.Name) || s.Findings[v][0].Doubt != NoDoubt {
			continue
		}
		var ran [coded.MaxStates]float64
		for state := range s.Ran(v).All() {
			ran[state] = 1
		}
		for row, code := range s.Data.Vars[v].Codes {
			running[row] += ran[code]
		}
	}
	type sums struct{ x, xx, xy float64 }
	cells := make([]sums, len(s.Fit.Events))
	for _, row := range s.Fit.Rows {
		c, x, cases := &cells[s.Fit.Cells.Of[row]], running[row], s.Violated[row]+s.Held[row]
		c.x, c.xx, c.xy = c.x+cases*x, c.xx+cases*x*x, c.xy+s.Violated[row]*x
	}
	var score, variance float64
	for cell, c := range cells {
		if events, cases := s.Fit.Events[cell], s.Fit.Events[cell]+s.Fit.Quiet[cell]; cases > 1 {
			score += c.xy - c.x*events/cases
			variance += (c.xx - c.x*c.x/cases) * events * (cases - events) / cases / (cases - 1)
		}
	}
	if variance <= 1e-9 {
		return 0
	}
	return score / math.Sqrt(variance)
}
