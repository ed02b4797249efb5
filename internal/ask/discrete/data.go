package discrete

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/logs"
)

// These states are not in the log.
const (
	notLogged = "not logged"
	// other is the second state of a factor that never varied, since other
	// programs refuse a variable with only one.
	other = "other"
)

// data returns some columns of a log for fitting. A numeric factor with more
// values than ranges is cut into that many. A factor or component that was not
// logged has a state that says so, and an invariant that was not checked is
// missing. Every variable gets at least two states.
func data(t *logs.Table, names []string, ranges int) *bayesnet.Data {
	d := &bayesnet.Data{Counts: make([]int64, t.Rows())}
	for row := range d.Counts {
		d.Counts[row] = t.Count(row)
	}
	for _, name := range names {
		if c := t.Column(name); c != nil {
			d.Columns = append(d.Columns, column(t, c, ranges))
		}
	}
	return d
}

func column(t *logs.Table, c *logs.Column, ranges int) bayesnet.Column {
	coding, states := Of(t, c), slices.Clone(c.States())
	if c.Numeric() && (coding.Size > ranges || c.Clock() && coding.Size > 1) {
		coding, states = cut(t, c, coding, ranges)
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
	spare := map[logs.Role][]string{
		logs.Factor:    {other, notLogged},
		logs.Component: {logs.Skipped, logs.OK},
		logs.Invariant: {logs.Held, logs.Violated},
	}
	for _, state := range spare[c.Role()] {
		if len(states) < 2 {
			declare(state)
		}
	}
	return bayesnet.Column{Name: c.Name(), States: states, Codes: coding.Codes}
}

// cut codes a numeric factor by ranges of its lowest value in each case.
func cut(t *logs.Table, c *logs.Column, coding Coding, ranges int) (Coding, []string) {
	coding.Slice(t, ranges)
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
	tops = slices.Compact(tops)
	for row, code := range coding.Codes {
		if low, _ := c.Range(row); code >= 0 {
			i, _ := slices.BinarySearch(tops, low)
			coding.Codes[row] = int32(i)
		}
	}
	return coding, rangeNames(tops, c.Clock())
}

// rangeNames names the ranges that end at tops, as rca.Clause does. The first and
// the last are open.
func rangeNames(tops []float64, clock bool) []string {
	above, atMost, format := "above ", "at most ", func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	if clock {
		above, atMost, format = "after ", "up to ", func(x float64) string { return time.Unix(int64(x), 0).UTC().Format(time.RFC3339) }
	}
	names := make([]string, len(tops))
	for i, top := range tops {
		var parts []string
		if i > 0 {
			parts = append(parts, above+format(tops[i-1]))
		}
		if i < len(tops)-1 || i == 0 {
			parts = append(parts, atMost+format(top))
		}
		names[i] = strings.Join(parts, " and ")
	}
	return names
}
