// Package matrix describes verdicts by the exact states of their cases, with no model:
// which cases ran under one configuration, whether those disagree, and the simplest
// condition that fits. It serves where a log is too thin for the later stages, as one run
// of a CI matrix is.
package matrix

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// Settings returns a table's factors and components, but for the time, which no two runs share.
func Settings(t *logs.Table) []*logs.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns()), func(c *logs.Column) bool {
		return c.Role() == logs.Invariant || c.Role() == logs.Factor && c.Name() == "time"
	})
}

// Hash returns a well mixed hash of some texts, and 0 if they are all empty.
func Hash(texts ...string) uint64 {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
		return 0
	}
	hasher := fnv.New64a()
	hasher.Write([]byte(strings.Join(texts, "\x00")))
	return mix(hasher.Sum64())
}

func mix(x uint64) uint64 { return coded.Hash(int(x>>32), int(uint32(x))) }

// Combine hashes a sequence of hashes.
func Combine(hashes ...uint64) (sum uint64) {
	for _, h := range hashes {
		sum = mix(sum + h)
	}
	return sum
}

// Configurations gives two rows the same hash if they agree on all Settings.
func Configurations(t *logs.Table) coded.Hashes {
	hashes := make(coded.Hashes, t.Rows())
	for v, c := range Settings(t) {
		for row := range hashes {
			if c.Numeric() {
				low, high := c.Range(row)
				hashes[row] += Combine(uint64(v), math.Float64bits(low), math.Float64bits(high))
			} else {
				hashes[row] += coded.Hash(v, c.State(row))
			}
		}
	}
	return hashes
}

// A Cell counts some cases with the same states, which are those of Row.
type Cell struct {
	Row            int
	Violated, Held float64
}

// Cells gathers cases into cells, in the order of their first appearance.
type Cells struct {
	List  []Cell
	index map[uint64]int
}

// Add counts the cases of a row in the cell with some key.
func (c *Cells) Add(key uint64, row int, cases float64, violated bool) {
	at, known := c.index[key]
	if !known {
		if c.index == nil {
			c.index = map[uint64]int{}
		}
		at = len(c.List)
		c.index[key] = at
		c.List = append(c.List, Cell{Row: row})
	}
	if violated {
		c.List[at].Violated += cases
	} else {
		c.List[at].Held += cases
	}
}

// Mixed reports whether a cell has both verdicts.
func (c Cell) Mixed() bool { return c.Violated > 0 && c.Held > 0 }

// Verdict returns a row's verdict on an invariant.
func Verdict(invariant *logs.Column, row int) logs.Verdict {
	if state := invariant.State(row); state != logs.NotLogged {
		return logs.Verdict(invariant.States()[state])
	}
	return logs.NotChecked
}

// Flaky reports whether cases with the same id, input and states disagree on an invariant,
// or the attempts of one case do. The id of a row with a count only names a group of cases.
func Flaky(t *logs.Table, configurations coded.Hashes, invariant *logs.Column) bool {
	key := func(row int) uint64 {
		return Combine(Hash(t.CaseID(row)), configurations[row], uint64(t.Input(row)))
	}
	violated := map[uint64]bool{}
	for row := range invariant.Rows() {
		if Verdict(invariant, row) != logs.Violated {
			continue
		}
		if t.Test(row).Flaky {
			return true
		}
		if t.CaseID(row) != "" && t.Count(row) == 1 {
			violated[key(row)] = true
		}
	}
	for row := range invariant.Rows() {
		if len(violated) > 0 && Verdict(invariant, row) == logs.Held && t.Count(row) == 1 && violated[key(row)] {
			return true
		}
	}
	return false
}

// Jobs counts the cases of one or more tests in each job of a matrix.
type Jobs struct {
	cells Cells
	tests []uint64 // of each cell
}

// Add counts a row, unless it has no job. The key of its test stands for its states too.
func (j *Jobs) Add(t *logs.Table, test uint64, row int, violated bool) {
	if job := t.Test(row).Job; job != "" {
		if j.cells.Add(Combine(test, Hash(job)), row, 1, violated); len(j.tests) < len(j.cells.List) {
			j.tests = append(j.tests, test)
		}
	}
}

// Disagree returns the tests that are violated in one job and hold throughout another. Both
// verdicts within a job show nothing, since it may span a part of the matrix that has no name.
func (j *Jobs) Disagree() map[uint64]bool {
	violated, both := map[uint64]bool{}, map[uint64]bool{}
	for i, cell := range j.cells.List {
		violated[j.tests[i]] = violated[j.tests[i]] || cell.Violated > 0
	}
	for i, cell := range j.cells.List {
		if cell.Violated == 0 && violated[j.tests[i]] {
			both[j.tests[i]] = true
		}
	}
	return both
}
