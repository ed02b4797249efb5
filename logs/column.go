package logs

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A Role is the part that a variable plays.
type Role uint8

const (
	// Factor is a property of the input or environment. It is never blamed.
	Factor Role = iota
	// Component is a part of the system under test.
	Component
	// Invariant is a property that a case checks.
	Invariant
)

// String returns "factor", "component" or "invariant".
func (r Role) String() string {
	return [...]string{"factor", "component", "invariant"}[r]
}

func (r Role) withArticle() string {
	if r == Invariant {
		return "an invariant"
	}
	return "a " + r.String()
}

// The states of a component. Any other state is a variant.
const (
	Skipped = "skipped"
	OK      = "ok"
	Failed  = "failed"
)

// A Verdict is Held, Violated or NotChecked.
type Verdict string

// The verdicts. The first two are also the states of an invariant's column.
const (
	Held       = "held"
	Violated   = "violated"
	NotChecked = ""
)

// NotLogged is the code of a null state, and of an invariant that was not checked.
const NotLogged = -1

// A Column is one variable of a [Table].
type Column struct {
	name           string
	role           Role
	rows           int
	numeric, clock bool
	graded         bool
	low, high      floats // a numeric factor's values, or an invariant's degrees
	mentions       packed // a bit for each of a row's executions whose event lines name this component

	// The stored codes follow the order of reading. They are translated on the
	// way out, which spares a pass over the log.
	codes   packed
	labels  []string // stored code → state; "" is not logged
	stateOf []int32  // stored code → index in states
	states  []string
	coded   sync.Once // a numeric factor is coded only if someone asks
}

// Name returns the variable's name.
func (c *Column) Name() string { return c.name }

// Role returns the variable's role.
func (c *Column) Role() Role { return c.role }

// States returns the states that occur, sorted. They do not depend on the order
// of the cases: of spellings that differ in letter case, the first in sorted
// order is kept. The states of a numeric factor are its distinct values in
// numeric order, which may be as many as the rows; see [Column.Range].
func (c *Column) States() []string {
	c.code()
	return c.states
}

// State returns the index in States of a row's state, or NotLogged.
func (c *Column) State(row int) int {
	c.code()
	return int(c.stateOf[c.codes.get(row)])
}

// Codes fills dst with the State of the rows from, from+1, and so on.
func (c *Column) Codes(dst []int32, from int) {
	c.code()
	c.codes.translate(dst, from, c.stateOf)
}

// Find returns the index in States of a value as a user would type it, in any
// letter case or spelling ("off" finds Skipped), or NotLogged if it never occurs.
func (c *Column) Find(value string) int {
	if c.role == Factor {
		return vocabulary.FindSpelling(c.States(), value)
	}
	return vocabulary.Find(c.States(), value)
}

// Numeric reports whether the column is a factor whose values are all numbers.
func (c *Column) Numeric() bool { return c.numeric }

// Range returns the lowest and highest value of a numeric factor over a row's
// executions. Both are NaN if it was not logged or the column is not numeric.
func (c *Column) Range(row int) (low, high float64) {
	if !c.numeric {
		return math.NaN(), math.NaN()
	}
	return span(&c.low, &c.high, row)
}

// Clock reports whether the numeric values are seconds since 1970.
func (c *Column) Clock() bool { return c.clock }

// Graded reports whether the column is an invariant with degrees of violation.
func (c *Column) Graded() bool { return c.graded }

// Degree returns a row's degree of violation, or NaN if it has none.
func (c *Column) Degree(row int) float64 {
	if !c.graded {
		return math.NaN()
	}
	_, worst := span(&c.low, &c.high, row)
	return worst
}

// index derives the states from the labels that occur.
func (c *Column) index() {
	used := c.codes.used(c.rows, len(c.labels))
	for code, label := range c.labels {
		if used[code] && label != "" {
			c.states = append(c.states, label)
		}
	}
	slices.Sort(c.states)
	c.states = slices.Clip(slices.Compact(c.states))
	c.stateOf = make([]int32, len(c.labels))
	for code, label := range c.labels {
		c.stateOf[code] = NotLogged
		if i, found := slices.BinarySearch(c.states, label); found {
			c.stateOf[code] = int32(i)
		}
	}
}

func (c *Column) code() {
	if c.numeric {
		c.coded.Do(c.codeNumbers)
	}
}

// codeNumbers makes a state of each distinct range of a numeric factor.
func (c *Column) codeNumbers() {
	codeOf := map[[2]float64]uint32{}
	for row := range c.rows {
		if low, high := c.Range(row); !math.IsNaN(low) {
			codeOf[[2]float64{low, high}] = 0
		}
	}
	c.stateOf = []int32{NotLogged}
	for i, r := range slices.SortedFunc(maps.Keys(codeOf), func(a, b [2]float64) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
	}) {
		codeOf[r] = uint32(i + 1)
		c.stateOf = append(c.stateOf, int32(i))
		c.states = append(c.states, strings.Join(rangeLabels(r[0], r[1]), "+"))
	}
	for row := range c.rows {
		low, high := c.Range(row)
		c.codes.set(row, codeOf[[2]float64{low, high}])
	}
}

func rangeLabels(low, high float64) []string {
	if low == high {
		return []string{vocabulary.FormatNumber(low)}
	}
	return []string{vocabulary.FormatNumber(low), vocabulary.FormatNumber(high)}
}
