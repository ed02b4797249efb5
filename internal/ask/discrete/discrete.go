// Package discrete turns a log's columns into the few named states that networks
// and tests of independence need, and finds the state that a user typed.
package discrete

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

// Coding holds each row's state, from 0 to Size−1, or logs.NotLogged.
type Coding struct {
	Codes []int32
	Size  int
}

// Of returns a column's own states.
func Of(t *logs.Table, c *logs.Column) Coding {
	codes := make([]int32, t.Rows())
	c.Codes(codes, 0)
	return Coding{codes, len(c.States())}
}

// Cases counts the cases in each state.
func (c Coding) Cases(t *logs.Table) []float64 {
	cases := make([]float64, c.Size)
	for row, code := range c.Codes {
		if code >= 0 {
			cases[code] += float64(t.Count(row))
		}
	}
	return cases
}

// Merge renumbers each state s as into[s], in place.
func (c *Coding) Merge(into []int32) {
	c.Size = int(slices.Max(into)) + 1
	for row, code := range c.Codes {
		if code >= 0 {
			c.Codes[row] = into[code]
		}
	}
}

// Bin merges neighbouring states, if there are more than most, into at most that
// many bins of about equally many cases.
func (c *Coding) Bin(t *logs.Table, most int) {
	if c.Size > most {
		c.Merge(stats.Bins(c.Cases(t), most, stats.Rebalanced))
	}
}
