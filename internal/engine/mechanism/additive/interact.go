package additive

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

const (
	maxInteractions = 8
	// interactionLevel is the chance of adding one that is not there.
	interactionLevel = 0.02
	// scanBudget bounds cells × sets of features in one scan, to a few milliseconds.
	scanBudget = 2e6
	// leastSets is the number of sets that are scanned whatever they cost: the pairs of six.
	leastSets = 15
	// maxCombinations bounds the groups of a set. More would hold too few cases each.
	maxCombinations = 4096
)

// Interact adds, one by one, the pairs and triples among the first so many features that
// matter together. They stay in the design, so that its later fits have them too. If there
// are too many sets to try, those of the earliest features are tried.
func (f *Fit) Interact(features int) {
	d := f.design
	sets := d.sets(features)
	for len(d.crossed) < maxInteractions && sets != nil {
		best := f.strongest(sets)
		if best == nil {
			return
		}
		d.crossed = append(d.crossed, best)
		d.terms = append(d.terms, d.cross(best))
		f.backfit()
	}
}

// sets lists pairs and then triples of features, within the budget.
func (d *Design) sets(features int) (sets [][]int) {
	most := max(scanBudget/max(d.cells, 1), leastSets)
	for c := 0; c < features && len(sets) < most; c++ {
		for b := range c {
			sets = append(sets, []int{b, c})
		}
	}
	for c := 0; c < features && len(sets) < most; c++ {
		for b := range c {
			for a := range b {
				sets = append(sets, []int{a, b, c})
			}
		}
	}
	return sets
}

// strongest returns the set in whose combinations the residuals differ most, by
// Pearson's χ², or nil if chance explains them all.
func (f *Fit) strongest(sets [][]int) (best []int) {
	d := f.design
	surplus := make([]float64, d.cells)
	information := make([]float64, d.cells)
	for cell := range surplus {
		surplus[cell], information[cell] = f.derivatives(cell)
	}
	coarse := make([]scale, d.features) // whose groups are by cell
	for j := range coarse {
		byLevel := d.terms[j].cut(rangesCrossed[0])
		coarse[j] = scale{make([]int32, d.cells), byLevel.groups}
		for cell, level := range d.terms[j].level {
			coarse[j].group[cell] = byLevel.group[level]
		}
	}

	largest := 0.0
	combination := make([]int32, d.cells)
	for _, set := range sets {
		size := 1
		fitted := 1 // the degrees of freedom that the features' own terms have used
		for _, j := range set {
			size = min(size*coarse[j].groups, maxCombinations+1)
			fitted += coarse[j].groups - 1
		}
		if size > maxCombinations || slices.ContainsFunc(d.crossed, func(c []int) bool { return slices.Equal(c, set) }) {
			continue
		}

		copy(combination, coarse[set[0]].group)
		for _, j := range set[1:] {
			groups := int32(coarse[j].groups)
			for cell, group := range coarse[j].group[:len(combination)] {
				combination[cell] = combination[cell]*groups + group
			}
		}
		g := make([]float64, size)
		h := make([]float64, size)
		for cell, at := range combination {
			g[at] += surplus[cell]
			h[at] += information[cell]
		}
		statistic, groups := pearson(g, h)
		test := stats.ChiSquare{Statistic: statistic, Freedom: groups - float64(fitted)}
		// Akaike's criterion prefers a pair to the triples that hold it.
		if worth := statistic - 2*test.Freedom; test.Freedom > 0 && (best == nil || worth > largest) {
			if test.Below(interactionLevel / float64(len(sets))) {
				best = set
				largest = worth
			}
		}
	}
	return best
}
