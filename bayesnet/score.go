package bayesnet

import (
	"math"
	"slices"
)

// mostScoredCells bounds the tables that a search considers.
const mostScoredCells = 1 << 12

// scorer gives a variable's parents their BDs score (Scutari 2016), the log chance of
// its column under a Dirichlet prior:
//
//	Σj [ln Γ(a/q) − ln Γ(a/q + Nj) + Σk (ln Γ(a/qr + Njk) − ln Γ(a/qr))]
//
// for the q rows j that have cases, r states k and a prior of a = 1 case. BDeu counts the
// empty rows too, and so rewards a parent that splits no cases, such as a constant or a
// copy of another. Each parent also costs ln(variables), which keeps chance arrows rare
// however many pairs there are.
type scorer struct {
	data    *Data
	columns []*Column
	// sizes counts a column's states, and Missing as one more if it occurs, so
	// that every choice of parents is scored on the same cases.
	sizes  []int
	counts []float64
}

func newScorer(d *Data, columns []*Column) *scorer {
	s := &scorer{data: d, columns: columns, counts: make([]float64, mostScoredCells)}
	for _, c := range columns {
		size := len(c.States)
		if slices.Contains(c.Codes, Missing) {
			size++
		}
		s.sizes = append(s.sizes, size)
	}
	return s
}

// family is a variable with some parents, and each case's cell in its table.
type family struct {
	child, parents, cells int
	// cell is negative where the child is missing.
	cell []int32
}

func (s *scorer) family(child int, parents []int) family {
	f := family{child, len(parents), len(s.columns[child].States), slices.Clone(s.columns[child].Codes)}
	for _, p := range parents {
		for row, code := range s.columns[p].Codes {
			if f.cell[row] >= 0 {
				f.cell[row] += int32(f.cells * s.slot(p, code))
			}
		}
		f.cells *= s.sizes[p]
	}
	return f
}

func (s *scorer) slot(column int, code int32) int {
	if code == Missing {
		return s.sizes[column] - 1
	}
	return int(code)
}

const noParent = -1

// score scores f with one more parent, or with noParent. It is −∞ for a table
// that is too large.
func (s *scorer) score(f family, extra int) float64 {
	cells := f.cells
	if extra != noParent {
		cells *= s.sizes[extra]
		f.parents++
	}
	if cells > mostScoredCells {
		return math.Inf(-1)
	}
	counts := s.counts[:cells]
	clear(counts)
	for row, cell := range f.cell {
		switch {
		case cell < 0:
		case extra == noParent:
			counts[cell] += s.data.count(row)
		default:
			counts[int(cell)+f.cells*s.slot(extra, s.columns[extra].Codes[row])] += s.data.count(row)
		}
	}
	return bds(counts, len(s.columns[f.child].States)) - float64(f.parents)*math.Log(float64(len(s.columns)))
}

func bds(counts []float64, states int) (score float64) {
	lgamma := func(x float64) float64 {
		y, _ := math.Lgamma(x)
		return y
	}
	filled := 0
	for row := range slices.Chunk(counts, states) {
		if slices.Max(row) > 0 {
			filled++
		}
	}
	perCell := 1 / float64(max(1, filled)*states)
	perRow := perCell * float64(states)
	emptyCell, emptyRow := lgamma(perCell), lgamma(perRow)
	for row := range slices.Chunk(counts, states) {
		total := 0.0
		for _, n := range row {
			if total += n; n > 0 {
				score += lgamma(perCell+n) - emptyCell
			}
		}
		if total > 0 {
			score -= lgamma(perRow+total) - emptyRow
		}
	}
	return score
}
