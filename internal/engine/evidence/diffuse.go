package evidence

import "github.com/mtcause/mtcause/internal/base/stats"

// diffuse tests whether violations grow with the number of components that run,
// among those that the model does not name. Many effects that are each too small
// to show can show together. It returns the z-score of Mantel's test of trend within
// the model's cells.
func (a *assessment) diffuse() float64 {
	f := a.Frame
	running := make([]float64, len(f.Rows))
	for v := range f.Vars {
		switched := !f.Vars[v].Factor && f.Vars[v].Optional()
		if !switched || a.Model.Node(v) != nil {
			continue
		}
		if a.Graph.MayCause(v, a.Verdicts.Invariant) && a.findings.ByVariable[v][0].doubt == noDoubt {
			for _, row := range f.Where(v, f.Vars[v].Ran()) {
				running[row]++
			}
		}
	}
	cells := make([]stats.Stratum, len(a.fit.Cells.Members))
	for _, row := range a.fit.Rows {
		cells[a.fit.Cells.Of[row]].Add(a.Verdicts.Violated[row], running[row], 1)
		cells[a.fit.Cells.Of[row]].Add(a.Verdicts.Held[row], running[row], 0)
	}
	return stats.MantelHaenszel(cells).Z()
}
