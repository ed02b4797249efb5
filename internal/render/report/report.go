// Package report puts the result of an analysis into words and tables: for a
// terminal, as Markdown, as CSV and as a web page.
package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Report is an analysis, and what is to be said beside it.
type Report struct {
	Result *rca.Result
	// Table is the log that was analysed. It only refines the wording.
	Table *logs.Table
	// Sources names the logs.
	Sources []string
	// Composite, if set, is shown after the invariants.
	Composite *Section
	// All lifts the limits that keep the text and Markdown forms short.
	All bool
}

func (r Report) words() vocabulary {
	if r.Table == nil {
		return nil
	}
	return vocabulary{r.Table}
}

// Section is an account of one invariant, in a sentence and a table.
type Section struct {
	Invariant, Answer string
	Heading           string
	Table             page.Table
}

// limits bounds what a report shows. What it leaves out, it counts.
type limits struct {
	// detailed invariants get a section, and listed ones a line.
	detailed, listed int
	// rows bounds a ranking, leads one without suspects, and names a list.
	rows, leads, names int
	// context is the length to which other components fill a short ranking.
	context int
	// reasons bounds the width of what a component is blamed for.
	reasons    int
	conditions int
	warnings   int
}

const all = math.MaxInt

var (
	short     = limits{detailed: 5, listed: 15, rows: 10, leads: 5, names: 8, reasons: 80, conditions: 15, warnings: 10}
	long      = limits{detailed: 40, listed: 1000, rows: 25, leads: 10, names: 12, context: 8, conditions: 40, warnings: 100}
	unlimited = limits{detailed: all, listed: all, rows: all, leads: all, names: all, reasons: all, conditions: all, warnings: all}
)

// first returns at most n items, and how many it left out.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}

// violated lists the invariants with a violation: those with a suspect first,
// and then the most violated.
func violated(res *rca.Result) []*rca.Invariant {
	var list []*rca.Invariant
	for i := range res.Invariants {
		if res.Invariants[i].Violations > 0 {
			list = append(list, &res.Invariants[i])
		}
	}
	slices.SortStableFunc(list, func(a, b *rca.Invariant) int {
		return cmp.Or(cmp.Compare(min(1, len(b.FixOrder)), min(1, len(a.FixOrder))), cmp.Compare(b.Violations, a.Violations))
	})
	return list
}

func totalViolations(res *rca.Result) (n int64) {
	for i := range res.Invariants {
		n += res.Invariants[i].Violations
	}
	return n
}

// having lists an invariant's components of one status, best first.
func having(inv *rca.Invariant, status rca.Status) []*rca.Component {
	var list []*rca.Component
	for i := range inv.Ranking {
		if inv.Ranking[i].Status == status {
			list = append(list, &inv.Ranking[i])
		}
	}
	return list
}

func componentOf(inv *rca.Invariant, name string) *rca.Component {
	for i := range inv.Ranking {
		if inv.Ranking[i].Component == name {
			return &inv.Ranking[i]
		}
	}
	return nil
}

func names(components []*rca.Component) []string {
	list := make([]string, len(components))
	for i, c := range components {
		list[i] = c.Component
	}
	return list
}

// Suspects names the components that are suspects over all invariants, best
// first.
func Suspects(res *rca.Result) []string {
	var list []string
	for _, o := range res.Ranking {
		if o.Status == rca.Suspect {
			list = append(list, o.Component)
		}
	}
	return list
}

// value is *p, or the zero value if p is nil.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
