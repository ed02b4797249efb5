package cases

import (
	"iter"
	"math"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/logs"
)

// OnlyNumber names a range with two bounds as "64" if that is the only value that a column
// has in it, in some logs. For any other range, and for times, it returns "".
func OnlyNumber(bounds ranges.Range, column string, tables ...*logs.Table) string {
	if bounds.Above == nil || bounds.AtMost == nil {
		return ""
	}
	only := math.NaN()
	for _, t := range tables {
		for x := range numbersOf(t, t.Column(column)) {
			if !bounds.Holds(x) || x == only {
				continue
			}
			if !math.IsNaN(only) {
				return ""
			}
			only = x
		}
	}
	if math.IsNaN(only) {
		return ""
	}
	return strconv.FormatFloat(only, 'f', -1, 64)
}

// numbersOf yields the values of a numeric factor or setting, and NaN for what is no number.
func numbersOf(t *logs.Table, c *logs.Column) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		if c == nil || c.Clock() {
			return
		}
		if !c.Numeric() {
			for _, state := range c.States() {
				if !yield(ranges.Value(state)) {
					return
				}
			}
			return
		}
		for row := range t.Rows() {
			if low, high := c.Range(row); !yield(low) || !yield(high) {
				return
			}
		}
	}
}
