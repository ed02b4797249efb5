package evidence

import "github.com/mtcause/mtcause/internal/base/stats"

// diffuse tests whether violations grow with the number of components that run,
// among those that the model does not name. Many effects that are each too small
// to show can show together. It returns the z-score of Mantel's test of trend within
// the model's cells.
func (c *checker) diffuse() float64 {
	f := c.Frame
	running := make([]float64, len(f.Rows))
	for v := range f.Vars {
		switched := !f.Vars[v].Factor && f.Vars[v].Optional()
		if !switched || c.Model.Node(v) != nil {
			continue
		}
		if c.Graph.MayCause(v, c.Verdicts.Invariant) && len(c.findings.ByVariable[v][0].doubts) == 0 {
			for _, row := range f.Where(v, f.Vars[v].Ran()) {
				running[row]++
			}
		}
	}
	cells := make([]stats.Stratum, len(c.fit.Cells.Members))
	for _, row := range c.fit.Rows {
		cells[c.fit.Cells.Of[row]].Add(c.Mechanism.Evidence.Violated[row], running[row], 1)
		cells[c.fit.Cells.Of[row]].Add(c.Mechanism.Evidence.Held[row], running[row], 0)
	}
	return stats.MantelHaenszel(cells).Z()
}
