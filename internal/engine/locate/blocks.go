package locate

import (
	"cmp"
	"hash/maphash"
	"math"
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
	row   int
	name  string
	count float64
	// covered is sorted by unit, and lines counts its lines.
	covered []visit
	lines   int
	stack   []frame
}

// A visit is a unit that a test ran, by its index in a tally, with its lines.
type visit struct {
	unit  int
	lines []int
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
		if f := all.failure(t, row); len(f.covered) > 0 {
			s.failures = append(s.failures, f)
		}
	}
	slices.SortFunc(s.failures, compareFailures)
	for i, f := range s.failures {
		for _, v := range f.covered {
			all.visit(f.row, v.unit, v.lines, func(at *spot) { at.failures = append(at.failures, int32(i)) })
		}
	}
	for i, weight := range all.weights(t, passed) {
		for unit, lines := range t.Covered(passed[i]) {
			all.visit(passed[i], unit, lines, func(at *spot) { at.passes += weight })
		}
	}
	s.gather(all)
	s.findHints()
	return s
}

func compareFailures(a, b failure) int {
	if order := cmp.Or(cmp.Compare(a.lines, b.lines), strings.Compare(a.name, b.name)); order != 0 {
		return order
	}
	return slices.CompareFunc(a.covered, b.covered, func(a, b visit) int {
		return cmp.Or(cmp.Compare(a.unit, b.unit), slices.Compare(a.lines, b.lines))
	})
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

// failure reads a failing row. A crash may leave no coverage; then the lines of
// its stack are all that it is known to have run.
func (all *tally) failure(t *logs.Table, row int) failure {
	f := failure{row: row, name: t.CaseID(row), count: float64(t.Count(row)), stack: framesOf(t.Stack(row))}
	for unit, lines := range t.Covered(row) {
		f.covered = append(f.covered, visit{unit, slices.Clone(lines)})
	}
	if len(f.covered) == 0 {
		for _, frame := range f.stack {
			f.covered = append(f.covered, visit{all.unit(frame.unit), frame.lines})
		}
	}
	slices.SortFunc(f.covered, func(a, b visit) int { return cmp.Compare(a.unit, b.unit) })
	for _, v := range f.covered {
		f.lines += max(1, len(v.lines))
	}
	return f
}

// weights says how much each passing row counts. Tests that run the same units
// are much alike, so m of them count as √m.
func (all *tally) weights(t *logs.Table, passed []int) []float64 {
	kinds := make([]uint64, len(passed))
	alike := map[uint64]float64{}
	for i, row := range passed {
		for unit := range t.Covered(row) {
			kinds[i] += maphash.Comparable(all.seed, unit)
		}
		alike[kinds[i]] += float64(t.Count(row))
	}
	weights := make([]float64, len(passed))
	for i, row := range passed {
		weights[i] = float64(t.Count(row)) / math.Sqrt(alike[kinds[i]])
	}
	return weights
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
