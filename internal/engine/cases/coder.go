package cases

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

const (
	// maxKept leaves room among a variable's states for the pooled rest, for
	// "failed", for "not logged" and for a repair's "ok".
	maxKept = 252
	// OtherStates labels the pooled rest of a column with too many states.
	OtherStates = "(any other)"
	// chunk is the number of rows that are coded at a time.
	chunk = 4096
)

// A coder turns one column of the log into small codes.
type coder struct {
	variable Variable
	pooled   bool
	// fill sets dst to the codes of the rows from the given one on. It may use
	// scratch, which is at least as long.
	fill func(dst []uint8, from int, scratch []int32)
}

// nominalCoder codes a column's states. The column counts as failed wherever
// one of the given invariants is violated.
func nominalCoder(t *logs.Table, c *logs.Column, broken []*logs.Column) coder {
	labels, code, cuts := orderSetting(t, c)
	if cuts == nil {
		labels, code = keepStates(t, c)
	}
	pooled := cuts == nil && len(labels) < len(c.States())
	failed := slices.Index(labels, logs.Failed)
	if failed < 0 && len(broken) > 0 {
		failed = len(labels)
		labels = append(labels, logs.Failed)
	}
	code[0] = uint8(len(labels))
	labels = append(labels, NotLogged)
	member := Member{Name: c.Name(), Column: c.Name(), States: labels}
	return coder{
		variable: Variable{Factor: c.Role() == logs.Factor, Cuts: cuts, Members: []Member{member}},
		pooled:   pooled,
		fill: func(dst []uint8, from int, scratch []int32) {
			scratch = scratch[:len(dst)]
			c.Codes(scratch, from)
			for i, state := range scratch {
				dst[i] = code[state+1]
			}
			for _, invariant := range broken {
				violated := int32(slices.Index(invariant.States(), logs.Violated))
				invariant.Codes(scratch, from)
				for i, state := range scratch {
					if state >= 0 && state == violated {
						dst[i] = uint8(failed)
					}
				}
			}
		},
	}
}

// keepStates returns a column's labels, and the code of each state s at s+1.
// Of too many states it keeps those that stand out by their violations, and then the
// most used.
func keepStates(t *logs.Table, c *logs.Column) (labels []string, code []uint8) {
	states := c.States()
	code = make([]uint8, len(states)+1)
	kept := make([]int, len(states))
	for state := range kept {
		kept[state] = state
	}
	if len(states) > maxKept {
		counts := stateCounts(t, c)
		for state, outlier := range outliers(t, c) {
			if slices.Contains(outcomes, states[state]) {
				counts[state] = math.Inf(1)
			} else if outlier {
				counts[state] += float64(t.Cases())
			}
		}
		slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
		kept = kept[:maxKept]
		slices.Sort(kept)
		for i := range code {
			code[i] = maxKept
		}
	}
	for i, state := range kept {
		code[state+1] = uint8(i)
		labels = append(labels, states[state])
	}
	if len(kept) < len(states) {
		labels = append(labels, OtherStates)
	}
	return labels, code
}

// numericCoders codes a numeric factor by ranges. One whose executions differ
// within a case gives two variables, for its lowest and its highest value.
func numericCoders(t *logs.Table, c *logs.Column) []coder {
	low := func(row int) float64 { x, _ := c.Range(row); return x }
	high := func(row int) float64 { _, x := c.Range(row); return x }
	for row := range t.Rows() {
		if a, b := c.Range(row); a < b {
			return []coder{rangeCoder(t, c, " (highest)", high), rangeCoder(t, c, " (lowest)", low)}
		}
	}
	return []coder{rangeCoder(t, c, "", low)}
}

func rangeCoder(t *logs.Table, c *logs.Column, suffix string, value func(row int) float64) coder {
	cuts := quantileCuts(t, value)
	labels := make([]string, len(cuts)+2)
	labels[len(cuts)+1] = NotLogged
	member := Member{Name: c.Name() + suffix, Column: c.Name(), States: labels}
	return coder{
		variable: Variable{Factor: true, Cuts: cuts, Clock: c.Clock(), Members: []Member{member}},
		fill: func(dst []uint8, from int, _ []int32) {
			for i := range dst {
				if x := value(from + i); math.IsNaN(x) {
					dst[i] = uint8(len(cuts) + 1)
				} else {
					dst[i] = uint8(sort.SearchFloat64s(cuts, x))
				}
			}
		},
	}
}

// quantileCuts splits the values into at most maxKept ranges of about equal
// counts. Fewer distinct values each get their own.
func quantileCuts(t *logs.Table, value func(row int) float64) []float64 {
	values := make([]float64, 0, t.Rows())
	extra := map[float64]int64{} // the cases beyond one a row, by value
	for row := range t.Rows() {
		if x := value(row); !math.IsNaN(x) {
			values = append(values, x)
			if t.Count(row) != 1 {
				extra[x] += t.Count(row) - 1
			}
		}
	}
	slices.Sort(values)

	var counts []float64
	for i, x := range values {
		if i == 0 || x > values[i-1] {
			counts = append(counts, float64(extra[x]))
		}
		counts[len(counts)-1]++
	}
	values = slices.Compact(values)

	cuts := []float64{}
	for i, bin := range stats.Bins(counts, maxKept, stats.AtQuantiles) {
		if int(bin) > len(cuts) {
			cuts = append(cuts, roundest(values[i-1], values[i]))
		}
	}
	return cuts
}

// roundest returns the number in [low, high) that is shortest to write. Between
// whole numbers it is low itself, since "above 256" then reads as the log does.
func roundest(low, high float64) float64 {
	if low == math.Trunc(low) && high == math.Trunc(high) {
		return low
	}
	for digits := range 17 {
		for _, x := range []float64{low, low/2 + high/2} {
			if r, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64); low <= r && r < high {
				return r
			}
		}
	}
	return low
}
