package locate

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/logs"
)

// A spectrum is the evidence: which tests ran which lines.
type spectrum struct {
	// failures is in the order in which they are explained: fewest lines first.
	failures []failure
	// units holds those that a failure covered or has on its stack.
	units []unit
	// lines counts the lines that any test ran.
	lines int
}

type failure struct {
	row  int
	name string
	// count is the number of cases that the row stands for, and weight what they count as evidence.
	count, weight float64
	// units holds the sorted indexes, in a tally, of the units that it ran. lines counts
	// their lines, and lineSum adds up their numbers, which breaks ties.
	units          []int32
	lines, lineSum int
	stack          []frame
}

type unit struct {
	name   string
	blocks []*block
	// hints holds the failures whose name or stack points to the unit.
	hints []hint
}

// A block is those lines of a unit that exactly the same tests ran, so that no
// evidence tells them apart. At least one of the tests failed.
type block struct {
	unit     int
	lines    []int
	failures set
	// passes is the weighted number of passing tests that ran it.
	passes float64
}

// noLine stands for all of a unit whose lines were not logged.
const noLine = 0

var wholeUnit = []int{noLine}

// A spot is the evidence on one line.
type spot struct {
	line int
	// tests is the sum of the hashes of the rows that ran it, which identifies their set.
	tests    uint64
	passes   float64
	failures []int32
}

// A tally holds the spots of each unit, sorted by line.
type tally struct {
	names []string
	index map[string]int
	spots [][]spot
	seed  maphash.Seed
}

func newSpectrum(t *logs.Table, failed, passed []int) *spectrum {
	all := &tally{index: map[string]int{}, seed: maphash.MakeSeed()}
	for _, name := range t.Units() {
		all.unit(name)
	}
	s := &spectrum{}
	for _, row := range failed {
		if f := all.failure(t, row); len(f.units) > 0 {
			s.failures = append(s.failures, f)
		}
	}
	slices.SortFunc(s.failures, compareFailures)
	weighFailures(s.failures, len(all.names))
	for i, f := range s.failures {
		for unit, lines := range all.ran(t, f) {
			all.visit(f.row, unit, lines, func(at *spot) { at.failures = append(at.failures, int32(i)) })
		}
	}
	for i, weight := range weighPasses(t, passed) {
		for unit, lines := range t.Covered(passed[i]) {
			all.visit(passed[i], unit, lines, func(at *spot) { at.passes += weight })
		}
	}
	s.gather(all)
	s.findHints()
	return s
}

func compareFailures(a, b failure) int {
	return cmp.Or(cmp.Compare(a.lines, b.lines), strings.Compare(a.name, b.name),
		slices.Compare(a.units, b.units), cmp.Compare(a.lineSum, b.lineSum))
}

// unit returns the index of a unit, which it adds if it is new.
func (all *tally) unit(name string) int {
	i, known := all.index[name]
	if !known {
		i = len(all.names)
		all.index[name] = i
		all.names = append(all.names, name)
		all.spots = append(all.spots, nil)
	}
	return i
}

func (all *tally) failure(t *logs.Table, row int) failure {
	f := failure{row: row, name: t.CaseID(row), count: float64(t.Count(row)), stack: framesOf(t.Stack(row))}
	for unit, lines := range all.ran(t, f) {
		f.units = append(f.units, int32(unit))
		f.lines += max(1, len(lines))
		for _, line := range lines {
			f.lineSum += line
		}
	}
	slices.Sort(f.units)
	return f
}

// ran yields the units that a failure ran, with their lines. A crash may leave no
// coverage; then the lines of its stack are all that it is known to have run.
func (all *tally) ran(t *logs.Table, f failure) iter.Seq2[int, []int] {
	for range t.Covered(f.row) {
		return t.Covered(f.row)
	}
	return func(yield func(int, []int) bool) {
		for _, frame := range f.stack {
			if !yield(all.unit(frame.unit), frame.lines) {
				return
			}
		}
	}
}

// visit notes that a row ran some ascending lines of a unit, and updates their spots.
func (all *tally) visit(row, unit int, lines []int, update func(*spot)) {
	if len(lines) == 0 {
		lines = wholeUnit
	}
	hash := maphash.Comparable(all.seed, row)
	spots := all.spots[unit]
	known, i := len(spots), 0
	for _, line := range lines {
		for i < known && spots[i].line < line {
			i++
		}
		at := i
		if i == known || spots[i].line != line {
			at = len(spots)
			spots = append(spots, spot{line: line})
		}
		spots[at].tests += hash
		update(&spots[at])
	}
	if len(spots) > known {
		slices.SortFunc(spots, func(a, b spot) int { return cmp.Compare(a.line, b.line) })
		all.spots[unit] = spots
	}
}

// gather makes the units and their blocks.
func (s *spectrum) gather(all *tally) {
	onStack := map[int]bool{}
	for _, f := range s.failures {
		for _, frame := range f.stack {
			onStack[all.unit(frame.unit)] = true
		}
	}
	for i, spots := range all.spots {
		s.lines += len(spots)
		u := unit{name: all.names[i]}
		byTests := map[uint64]*block{}
		for _, at := range spots {
			if len(at.failures) == 0 {
				continue
			}
			b := byTests[at.tests]
			if b == nil {
				b = &block{unit: len(s.units), failures: setOf(at.failures, len(s.failures)), passes: at.passes}
				byTests[at.tests] = b
				u.blocks = append(u.blocks, b)
			}
			b.lines = append(b.lines, at.line)
		}
		if len(u.blocks) > 0 || onStack[i] {
			s.units = append(s.units, u)
		}
	}
}
