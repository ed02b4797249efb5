package compare

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
)

// A jobIndex says which jobs of a suite have a case of some ids. One broken package can
// break hundreds, so the log is passed over once for all of them.
type jobIndex struct {
	table *logs.Table
	// firsts holds the first row of each job.
	firsts []int
	// has holds pairs of an id and a job with a verdict on Completes.
	has map[[2]string]bool
}

func newJobIndex(t *logs.Table, ids map[string][]testTally) *jobIndex {
	j := &jobIndex{table: t, has: map[[2]string]bool{}}
	completes := t.Column(logs.Completes)
	if completes == nil {
		return j
	}
	for row := range completes.Rows() {
		if id := t.CaseID(row); ids[id] != nil {
			j.has[[2]string{id, t.Test(row).Job}] = true
		}
	}
	seen := map[string]bool{"": true}
	for row := range t.Rows() {
		if job := t.Test(row).Job; !seen[job] {
			seen[job] = true
			j.firsts = append(j.firsts, row)
		}
	}
	return j
}

// without returns a held cell for each configuration whose jobs lack a case of a failure
// outside any test: a build that works leaves none.
func (j *jobIndex) without(id string, settings []*logs.Column) (cells []matrix.Cell) {
	for _, row := range j.firsts {
		alike := func(cell matrix.Cell) bool {
			return !slices.ContainsFunc(settings, func(c *logs.Column) bool { return c.State(row) != c.State(cell.Row) })
		}
		if !j.has[[2]string{id, j.table.Test(row).Job}] && !slices.ContainsFunc(cells, alike) {
			cells = append(cells, matrix.Cell{Row: row, Held: 1})
		}
	}
	return cells
}
