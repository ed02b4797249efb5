package cases

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Grouping sorts a variable's states into a few groups.
type Grouping struct {
	Of     []int // by state
	Groups int
}

// Ungrouped gives each of so many states a group of its own.
func Ungrouped(states int) Grouping {
	g := Grouping{Of: make([]int, states), Groups: states}
	for state := range g.Of {
		g.Of[state] = state
	}
	return g
}

// Group keeps a variable's states apart if there are at most n of them.
// Otherwise it joins neighbouring ranges of a number into n of about equal
// size, or pools the rarest states of anything else.
func (f *Frame) Group(v, n int) Grouping {
	totals := f.totals[v]
	ordered := f.Data.Vars[v].Ordered
	g := Ungrouped(len(totals))
	switch {
	case len(totals) <= n:
	case ordered > 0:
		for state, bin := range stats.Bins(totals, n, stats.AtLeastShare) {
			g.Of[state] = int(bin)
			if state >= ordered {
				g.Of[state] = g.Of[state-1] + 1 // "not logged" is no range
			}
		}
		g.Groups = g.Of[len(totals)-1] + 1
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
	const casesPerStratum, mostRanges = 40, 64
	hashes := make(coded.Hashes, len(f.Rows))
	for _, v := range vars {
		n := coded.MaxStates
		if f.Vars[v].Cuts != nil {
			ranges := math.Pow(f.Cases/casesPerStratum, 1/float64(len(vars)))
			n = int(min(max(ranges, 2), mostRanges))
		}
		hashes.Add(f.Data.Vars[v].Codes, coded.GroupKeys(v, f.Group(v, n).Of))
	}
	stratum, distinct := hashes.Number()
	return stratum, len(distinct)
}
