package cases

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Grouping sorts a variable's states into a few groups.
type Grouping struct {
	Of     []int // by state
	Groups int
}

// Group keeps a variable's states apart if there are at most n of them.
// Otherwise it joins neighbouring ranges of a number into n of about equal
// size, or pools the rarest states of anything else.
func (f *Frame) Group(v, n int) Grouping {
	totals, ordered := f.totals[v], f.Data.Vars[v].Ordered
	g := Grouping{Of: make([]int, len(totals)), Groups: len(totals)}
	for state := range g.Of {
		g.Of[state] = state
	}
	switch {
	case len(totals) <= n:
	case ordered > 0:
		group, filled := 0, 0.0
		for state, total := range totals {
			if state >= ordered || filled >= f.Cases/float64(n) {
				group, filled = group+1, 0
			}
			g.Of[state], filled = group, filled+total
		}
		g.Groups = group + 1
	default:
		order := slices.Clone(g.Of)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(totals[b], totals[a]) })
		for place, state := range order {
			g.Of[state] = min(place, n-1)
		}
		g.Groups = n
	}
	return g
}

// States returns the states of one group.
func (g Grouping) States(group int) coded.States {
	var states coded.States
	for state, in := range g.Of {
		if in == group {
			states.Add(state)
		}
	}
	return states
}

// Coarse is the grouping for tests of association: eight ranges of a number,
// or up to 32 states.
func (f *Frame) Coarse(v int) Grouping { return f.coarse[v] }

func (f *Frame) groupCoarsely() {
	f.coarse = make([]Grouping, len(f.Vars))
	for v := range f.Vars {
		if f.Vars[v].Cuts != nil {
			f.coarse[v] = f.Group(v, 8)
		} else {
			f.coarse[v] = f.Group(v, 32)
		}
	}
}

// Strata numbers the combinations of some variables' groups, for each row. A
// number is cut more finely the more cases there are.
func (f *Frame) Strata(vars []int) (stratum []int32, strata int) {
	hashes := make([]uint64, len(f.Count))
	for _, v := range vars {
		n := coded.MaxStates
		if f.Vars[v].Cuts != nil {
			n = int(min(max(math.Pow(f.Cases/40, 1/float64(len(vars))), 2), 64))
		}
		var keys [coded.MaxStates]uint64
		for state, group := range f.Group(v, n).Of {
			keys[state] = coded.Hash(v, group)
		}
		for row, code := range f.Data.Vars[v].Codes {
			hashes[row] += keys[code]
		}
	}
	stratum, distinct := coded.Hashes(hashes).Number()
	return stratum, len(distinct)
}

// Cross counts the cases by the coarse groups of one variable and the states
// of every other.
type Cross struct {
	frame  *Frame
	v      int
	counts [][]float32 // by group and feature
}

// Cross makes one pass over the data.
func (f *Frame) Cross(v int) *Cross {
	g, tally := f.Coarse(v), f.Data.NewTally()
	c := &Cross{f, v, make([][]float32, g.Groups)}
	for group := range c.counts {
		f.Tally(tally, f.Data.Meeting(f.Rows, coded.Condition{{Var: v, States: g.States(group)}}))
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

// Test is a G-test of independence.
type Test struct{ G, Freedom float64 }

// Below reports whether the p-value is below a small level.
func (t Test) Below(level float64) bool {
	return t.Freedom > 0 && t.G > t.Freedom+4 && distuv.ChiSquared{K: t.Freedom}.Survival(t.G) < level
}

// Test tests the crossed variable against another.
func (c *Cross) Test(u int) Test {
	g := c.frame.Coarse(u)
	table := make([]float64, len(c.counts)*g.Groups)
	for row, counts := range c.counts {
		for state, group := range g.Of {
			table[row*g.Groups+group] += float64(counts[c.frame.Data.Feature(u, state)])
		}
	}
	return gTest(table, g.Groups)
}

// TestGiven tests two variables within the strata of some others.
func (f *Frame) TestGiven(v, u int, given []int) Test {
	stratum, strata := f.Strata(given)
	gv, gu := f.Coarse(v), f.Coarse(u)
	size := gv.Groups * gu.Groups
	if strata*size > 1<<22 {
		return Test{} // far more cells than any log fills
	}
	tables := make([]float64, strata*size)
	for row, s := range stratum {
		tables[int(s)*size+gv.Of[f.Code(v, int32(row))]*gu.Groups+gu.Of[f.Code(u, int32(row))]] += f.Count[row]
	}
	var total Test
	for table := range slices.Chunk(tables, size) {
		t := gTest(table, gu.Groups)
		total.G, total.Freedom = total.G+t.G, total.Freedom+t.Freedom
	}
	return total
}

// gTest computes G = 2 Σ O ln(O/E) with Williams's correction for small
// counts. Empty rows and columns give no freedom.
func gTest(table []float64, width int) Test {
	margins := make([]float64, len(table)/width+width)
	rows, columns, total := margins[width:], margins[:width], 0.0
	for i, n := range table {
		rows[i/width], columns[i%width], total = rows[i/width]+n, columns[i%width]+n, total+n
	}
	t, correction := Test{Freedom: 1}, 1.0
	for _, margin := range [][]float64{rows, columns} {
		filled, inverse := 0.0, 0.0
		for _, n := range margin {
			if n > 0 {
				filled, inverse = filled+1, inverse+total/n
			}
		}
		t.Freedom, correction = t.Freedom*max(filled-1, 0), correction*(inverse-1)
	}
	if t.Freedom == 0 {
		return Test{}
	}
	for i, n := range table {
		if n > 0 {
			t.G += 2 * n * math.Log(n*total/(rows[i/width]*columns[i%width]))
		}
	}
	t.G /= 1 + correction/(6*total*t.Freedom)
	return t
}

// TwoByTwo tests whether two properties are independent, given the cases that
// have both, the first, the second, and all.
func TwoByTwo(both, first, second, all float64) Test {
	return gTest([]float64{both, first - both, second - both, all - first - second + both}, 2)
}
