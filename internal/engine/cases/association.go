package cases

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Cross counts the cases by the coarse groups of one variable and the states
// of every other.
type Cross struct {
	frame  *Frame
	v      int
	counts [][]float32 // by group and feature
}

// Cross returns the counts of v against all other variables. The first call for v
// makes one pass over the data.
func (f *Frame) Cross(v int) *Cross { return f.crossed[v]() }

func (f *Frame) cross(v int) *Cross {
	groups := f.Coarse(v)
	tally := f.Data.NewTally()
	c := &Cross{frame: f, v: v, counts: make([][]float32, groups.Groups)}
	for group := range c.counts {
		f.Tally(tally, f.Where(v, groups.States(group)))
		c.counts[group] = make([]float32, 0, f.Data.Feature(len(f.Vars), 0))
		for u := range f.Vars {
			for _, sums := range tally.Of(u) {
				c.counts[group] = append(c.counts[group], float32(sums.Cases))
			}
		}
	}
	return c
}

// Both returns the cases in which the crossed variable is in one of its own
// states, or in a state grouped with one, and u is in one of others.
func (c *Cross) Both(own coded.States, u int, others coded.States) float64 {
	var groups coded.States
	for state, group := range c.frame.Coarse(c.v).Of {
		if own.Has(state) {
			groups.Add(group)
		}
	}
	total := 0.0
	for group := range groups.All() {
		for state := range others.All() {
			if state < len(c.frame.totals[u]) {
				total += float64(c.counts[group][c.frame.Data.Feature(u, state)])
			}
		}
	}
	return total
}

// Test is the G-test of the independence of the crossed variable and another.
func (c *Cross) Test(u int) stats.ChiSquare {
	g := c.frame.Coarse(u)
	table := make([]float64, len(c.counts)*g.Groups)
	for row, counts := range c.counts {
		for state, group := range g.Of {
			table[row*g.Groups+group] += float64(counts[c.frame.Data.Feature(u, state)])
		}
	}
	return stats.GTest(table, g.Groups)
}

// TestGiven is the G-test of the independence of two variables within the strata of
// some others: the sum of the strata's statistics, and of their freedoms.
func (f *Frame) TestGiven(v, u int, given []int) (test stats.ChiSquare) {
	stratum, strata := f.Strata(given)
	rows := f.Coarse(v)
	columns := f.Coarse(u)
	size := rows.Groups * columns.Groups
	if strata*size > 1<<22 {
		return test // far more cells than any log fills
	}
	tables := make([]float64, strata*size)
	for _, row := range f.Rows {
		cell := rows.Of[f.Code(v, row)]*columns.Groups + columns.Of[f.Code(u, row)]
		tables[int(stratum[row])*size+cell] += f.Count[row]
	}
	for table := range slices.Chunk(tables, size) {
		test = test.Plus(stats.GTest(table, columns.Groups))
	}
	return test
}
