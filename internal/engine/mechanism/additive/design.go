// Package additive fits the chance of an event as a smooth function of some features:
//
//	logit P(event) = intercept + Σ f(one feature) + Σ g(two or three features together).
//
// It is a generalised additive model with interactions (Lou et al., KDD 2013). Each term
// is shrunk as far as its own data suggest, so a feature may have any number of levels,
// and one that does not matter costs little.
package additive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Feature gives each row a level, from 0 to Levels−1. The first Ordered levels are
// ranges of a number, in rising order.
type Feature struct {
	Level           func(row int32) int
	Levels, Ordered int
}

// Of returns a variable as a feature.
func Of(v *coded.Variable) Feature {
	return Feature{func(row int32) int { return int(v.Codes[row]) }, v.States, v.Ordered}
}

// Design sorts rows into cells that agree on every feature, so that a fit costs what
// the cells cost.
type Design struct {
	rows []int32
	// cellOf holds the cell of each of the rows, by row.
	cellOf []int32
	cells  int
	// terms holds a term for each feature, and then the interactions found so far.
	terms    []*term
	features int
	crossed  [][]int
}

// A term is one summand of the log-odds. It has a value for each of its levels.
type term struct {
	level  []int32 // by cell
	levels int
	// rank holds, for the ordered levels, the part of the cases below their middle.
	rank []float64
	// score is rank on the normal scale, along which the term has a slope.
	score []float64
	// scales group the levels, coarsest first. The last leaves each alone.
	scales []scale
}

type scale struct {
	group  []int32 // by level
	groups int
}

// The numbers of ranges in which a number is seen, alone and in an interaction. Each
// scale refines the one before, as in a Haar basis.
var (
	rangesAlone   = []int{4, 16, 64}
	rangesCrossed = []int{4, 8, 16}
)

// NewDesign prepares the features for some rows. count gives the cases of every row.
func NewDesign(features []Feature, rows []int32, count []float64) *Design {
	hashes := make(coded.Hashes, len(rows))
	for j, f := range features {
		keys := make([]uint64, f.Levels)
		for level := range keys {
			keys[level] = coded.Hash(j, level)
		}
		for i, row := range rows {
			hashes[i] += keys[f.Level(row)]
		}
	}
	numbers, distinct := hashes.Number()
	d := &Design{rows: rows, cellOf: make([]int32, len(count)), cells: len(distinct), features: len(features)}
	example := make([]int32, d.cells)
	for i, row := range rows {
		d.cellOf[row] = numbers[i]
		example[numbers[i]] = row
	}

	cases := d.sum(count)
	for _, f := range features {
		t := &term{level: make([]int32, d.cells), levels: f.Levels}
		sizes := make([]float64, f.Levels)
		for cell, row := range example {
			t.level[cell] = int32(f.Level(row))
			sizes[t.level[cell]] += cases[cell]
		}
		t.order(sizes[:f.Ordered])
		d.terms = append(d.terms, t)
	}
	return d
}

// Cell returns the cell of one of the design's rows. Cells are numbered from 0.
func (d *Design) Cell(row int32) int { return int(d.cellOf[row]) }

// sum adds up counts by cell.
func (d *Design) sum(byRow []float64) []float64 {
	sums := make([]float64, d.cells)
	for _, row := range d.rows {
		sums[d.cellOf[row]] += byRow[row]
	}
	return sums
}

// order gives a feature's term its ranks and scales, given the cases in its ordered levels.
func (t *term) order(sizes []float64) {
	total := floats.Sum(sizes)
	below := 0.0
	for _, n := range sizes {
		// Half a case at each end keeps an empty level's score finite.
		rank := (below + n/2 + 0.5) / (total + 1)
		t.rank = append(t.rank, rank)
		t.score = append(t.score, distuv.UnitNormal.Quantile(rank))
		below += n
	}
	for _, ranges := range rangesAlone {
		if ranges < len(sizes) {
			t.scales = append(t.scales, t.cut(ranges))
		}
	}
	t.scales = append(t.scales, t.cut(math.MaxInt))
}

// cut groups the ordered levels into so many ranges of about equal size.
func (t *term) cut(ranges int) scale {
	ranges = min(ranges, len(t.rank))
	s := scale{group: make([]int32, t.levels), groups: ranges + t.levels - len(t.rank)}
	for level := range s.group {
		switch {
		case level >= len(t.rank):
			s.group[level] = int32(ranges + level - len(t.rank))
		case ranges == len(t.rank):
			s.group[level] = int32(level)
		default:
			s.group[level] = int32(t.rank[level] * float64(ranges))
		}
	}
	return s
}

// cross returns the term whose levels are the combinations of some features' ranges. If all
// are numbers, its slope is along the product of their scores.
func (d *Design) cross(features []int) *term {
	t := &term{}
	for _, ranges := range slices.Backward(rangesCrossed) {
		hashes := make(coded.Hashes, d.cells)
		for _, j := range features {
			groups := d.terms[j].cut(ranges).group
			for cell, level := range d.terms[j].level {
				hashes[cell] += coded.Hash(j, int(groups[level]))
			}
		}
		numbers, distinct := hashes.Number()
		if t.level == nil {
			t.level = numbers
			t.levels = len(distinct)
		} else if len(distinct) == t.scales[0].groups {
			continue
		}

		s := scale{group: make([]int32, t.levels), groups: len(distinct)}
		for cell, level := range t.level {
			s.group[level] = numbers[cell]
		}
		t.scales = slices.Insert(t.scales, 0, s)
	}

	if slices.ContainsFunc(features, func(j int) bool { return len(d.terms[j].score) < d.terms[j].levels }) {
		return t
	}
	t.score = make([]float64, t.levels)
	cells := make([]float64, t.levels)
	for cell, level := range t.level {
		product := 1.0
		for _, j := range features {
			product *= d.terms[j].score[d.terms[j].level[cell]]
		}
		cells[level]++
		t.score[level] += (product - t.score[level]) / cells[level] // a running mean
	}
	return t
}
