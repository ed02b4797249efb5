package stochastic

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

// category counts one nominal value in the source and in the follow-up.
type category struct{ x, y float64 }

func (c category) total() float64 { return c.x + c.y }

func (c category) plus(d category) category { return category{c.x + d.x, c.y + d.y} }

// tabulate counts the values, and returns the total variation distance between
// the two samples: half the sum of the differences of their shares.
func tabulate(x, y []float64) (table []category, distance float64) {
	counts := map[float64]category{}
	for _, v := range x {
		counts[v] = category{counts[v].x + 1, 0}
	}
	for _, v := range y {
		counts[v] = category{counts[v].x, counts[v].y + 1}
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		c := counts[v]
		table = append(table, c)
		distance += math.Abs(c.x/float64(len(x))-c.y/float64(len(y))) / 2
	}
	return table, distance
}

// homogeneity is Pearson's χ² test of a 2 × k table. The rarest values are
// merged until each expects 5 in both samples; that looks only at the totals,
// so it keeps the level. Two values get Fisher's exact test. The codes must not
// depend on which sample a value came from.
func homogeneity(x, y []float64) comparison {
	table, distance := tabulate(x, y)
	n, m := float64(len(x)), float64(len(y))
	table = merged(table, 5*(n+m)/min(n, m))
	c := comparison{method: "Fisher's exact test", measure: "total variation distance", p: 1, effect: distance}
	switch len(table) {
	case 1: // both samples have one and the same value
	case 2:
		c.p = fisher(stats.TwoByTwo(n+m, n, table[0].total(), table[0].x))
	default:
		var inX, inY []float64
		for _, cell := range table {
			inX = append(inX, cell.x)
			inY = append(inY, cell.y)
		}
		c.method = "χ² test"
		c.p = stats.Homogeneity(inX, inY).P()
	}
	return c
}

// merged joins categories, rarest first, into groups of at least the given
// total. It leaves two groups if there were two categories.
func merged(table []category, least float64) (groups []category) {
	slices.SortStableFunc(table, func(a, b category) int { return cmp.Compare(a.total(), b.total()) })
	for i, c := range table {
		last := len(groups) - 1
		wouldLeaveOne := last == 0 && i == len(table)-1
		if last < 0 || groups[last].total() >= least || wouldLeaveOne {
			groups = append(groups, c)
		} else {
			groups[last] = groups[last].plus(c)
		}
	}
	if last := len(groups) - 1; last > 1 && groups[last].total() < least {
		groups[last-1] = groups[last-1].plus(groups[last])
		groups = groups[:last]
	}
	return groups
}

// fisher adds up the hypergeometric chances of all 2 × 2 tables with the same
// margins that are no likelier than the one seen.
func fisher(seen stats.Stratum) (p float64) {
	limit := seen.LogChance(seen.XY) + 1e-7 // so that rounding does not break a tie
	least, most := seen.Support()
	for k := least; k <= most; k++ {
		if l := seen.LogChance(k); l <= limit {
			p += math.Exp(l)
		}
	}
	return min(1, p)
}

// mcNemar tests paired nominal values. For each value, the pairs that left it
// and those that came to it are fair coins (McNemar 1947, exact). With more
// than two values the smallest p-value is multiplied by their number.
func mcNemar(x, y []float64) comparison {
	left := map[float64]int{}
	came := map[float64]int{}
	for i := range x {
		if x[i] != y[i] {
			left[x[i]]++
			came[y[i]]++
			left[y[i]] += 0 // so that left lists every value that changed
		}
	}
	p := 1.0
	for v := range left {
		p = min(p, either.pValue(binomialTail(came[v], left[v]), binomialTail(left[v], came[v])))
	}
	if len(left) > 2 {
		p = min(1, p*float64(len(left)))
	}
	_, distance := tabulate(x, y)
	return comparison{method: "McNemar's exact test", measure: "total variation distance", p: p, effect: distance}
}
