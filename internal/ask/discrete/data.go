package discrete

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/logs"
)

// These states are not in the log.
const (
	notLogged = "not logged"
	// other is the second state of a factor that never varied, since other
	// programs refuse a variable with only one.
	other = "other"
)

// Data returns some columns of a log for fitting. A numeric factor with more than
// maxRanges values is cut into that many ranges. A factor or component that was not
// logged has a state that says so, and an invariant that was not checked is
// missing. Every variable gets at least two states.
func Data(t *logs.Table, names []string, maxRanges int) *bayesnet.Data {
	d := &bayesnet.Data{Counts: make([]int64, t.Rows())}
	for row := range d.Counts {
		d.Counts[row] = t.Count(row)
	}
	for _, name := range names {
		if c := t.Column(name); c != nil {
			d.Columns = append(d.Columns, column(t, c, maxRanges))
		}
	}
	return d
}

// spareStates holds, for each role, what to add to a variable with fewer than two states.
var spareStates = map[logs.Role][]string{
	logs.Factor:    {other, notLogged},
	logs.Component: {logs.Skipped, logs.OK},
	logs.Invariant: {logs.Held, logs.Violated},
}

func column(t *logs.Table, c *logs.Column, maxRanges int) bayesnet.Column {
	coding := Of(t, c)
	states := slices.Clone(c.States())
	// Times always become ranges, since a single instant never comes again.
	needsRanges := coding.Size > maxRanges || c.Clock() && coding.Size > 1
	if c.Numeric() && needsRanges {
		states = cut(t, c, &coding, maxRanges)
	}
	declare := func(state string) int32 {
		if !slices.Contains(states, state) {
			states = append(states, state)
		}
		return int32(slices.Index(states, state))
	}
	if c.Role() != logs.Invariant && slices.Contains(coding.Codes, logs.NotLogged) {
		own := declare(notLogged)
		for row, code := range coding.Codes {
			if code == logs.NotLogged {
				coding.Codes[row] = own
			}
		}
	}
	for _, state := range spareStates[c.Role()] {
		if len(states) < 2 {
			declare(state)
		}
	}
	return bayesnet.Column{Name: c.Name(), States: states, Codes: coding.Codes}
}

// cut recodes a numeric factor by ranges of its lowest value in each case, and returns
// their names.
func cut(t *logs.Table, c *logs.Column, coding *Coding, maxRanges int) []string {
	coding.Bin(t, maxRanges)
	tops := slices.Repeat([]float64{math.Inf(-1)}, coding.Size)
	for row, code := range coding.Codes {
		if low, _ := c.Range(row); code >= 0 {
			tops[code] = max(tops[code], low)
		}
	}
	if c.Clock() {
		for i := range tops {
			tops[i] = math.Ceil(tops[i]) // the names hold whole seconds
		}
	}
	// Bins may now share a top, so the tops, not the bins, decide each row's range.
	tops = slices.Compact(tops)
	for row, code := range coding.Codes {
		if low, _ := c.Range(row); code >= 0 {
			i, _ := slices.BinarySearch(tops, low)
			coding.Codes[row] = int32(i)
		}
	}
	// The first and the last range are open, unless they are one.
	names := make([]string, len(tops))
	for i := range tops {
		r := ranges.Range{Time: c.Clock()}
		if i > 0 {
			r.Above = &tops[i-1]
		}
		if i == 0 || i < len(tops)-1 {
			r.AtMost = &tops[i]
		}
		names[i] = r.String()
	}
	return names
}
