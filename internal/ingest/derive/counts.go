package derive

import (
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// Composite says how often the composite invariant and each part held.
type Composite struct {
	Name    string `json:"name"`
	Checked int64  `json:"checked"`
	Held    int64  `json:"held"`
	// Parts is sorted upstream first.
	Parts []Part `json:"parts"`
	// FirstBreaks holds the violated cases, in the order of the log.
	FirstBreaks []Break `json:"first_breaks"`
}

// Part counts the cases by what became of one part. Counted is Held plus First,
// and adds up to all cases with the four counts after it.
type Part struct {
	Component  string   `json:"component"`
	Invariants []string `json:"invariants"`
	Counted    int64    `json:"counted"`
	Held       int64    `json:"held"`
	// First counts the cases where it broke and nothing upstream did, and Masked
	// those where something upstream did.
	First          int64 `json:"first_to_break"`
	Masked         int64 `json:"masked"`
	Skipped        int64 `json:"skipped"`
	AllowedFailure int64 `json:"allowed_failure"`
	NotChecked     int64 `json:"not_checked"`
}

// Break names the first part to break in a case: several, if none of them is
// upstream of another.
type Break struct {
	// Case is nil for a case without an id.
	Case  *string  `json:"case"`
	Count int64    `json:"count"`
	Parts []string `json:"parts"`
	row   int
}

// count adds one row, and returns the composite's verdict on it. That is unknown
// if no part counts.
func (c *Composite) count(t *logs.Table, row int, outcomes []outcome) truth {
	n := t.Count(row)
	var first []string
	for i, became := range outcomes {
		p := &c.Parts[i]
		counters := [...]*int64{
			held: &p.Held, broke: &p.First, notChecked: &p.NotChecked,
			skipped: &p.Skipped, allowedFailure: &p.AllowedFailure, masked: &p.Masked,
		}
		*counters[became] += n
		p.Counted = p.Held + p.First
		if became == broke {
			first = append(first, p.Component)
		}
	}
	switch {
	case first != nil:
		b := Break{Count: n, Parts: first, row: row}
		if id := t.CaseID(row); id != "" {
			b.Case = &id
		}
		c.Checked += n
		c.FirstBreaks = append(c.FirstBreaks, b)
		return no
	case slices.Contains(outcomes, notChecked), !slices.Contains(outcomes, held):
		return unknown
	}
	c.Checked += n
	c.Held += n
	return yes
}

// FirstBroken names the first parts to break in a row. c may be nil.
func (c *Composite) FirstBroken(row int) []string {
	if c == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(c.FirstBreaks, row, func(b Break, row int) int { return b.row - row })
	if found {
		return c.FirstBreaks[i].Parts
	}
	return nil
}
