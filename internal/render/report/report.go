// Package report puts the results of analyze, explain and compare into words and
// tables: for a terminal, as Markdown, as CSV and as a web page. formats.go lists
// the outputs.
package report

import (
	"io"
	"math"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

// Report is an analysis, and what is to be said beside it.
type Report struct {
	Result *analyze.Result
	// Sources names the logs.
	Sources []string
	// Call is how they were read, which the next step repeats.
	Call shell.Call
	// All lifts the limits that keep the text and Markdown forms short.
	All bool
	// Stderr is told if a PNG cannot show some name.
	Stderr io.Writer
}

// Picture shows who is to blame, and by which path, under the answer.
func (r Report) Picture() *picture.Picture { return pictureOf(r.Result, r.title()) }

// Graph is Picture with the arrows that the log rules out, for those who will
// give it back as their graph.
func (r Report) Graph() *picture.Picture {
	return picture.New(r.Result, r.title(), headlined(r.Result), true)
}

// title is the answer with its first caution.
func (r Report) title() string {
	a := overallAnswer(r.Result)
	for _, s := range a.More {
		if s.Caution {
			return a.Lead + " " + s.Text
		}
	}
	return a.Lead
}

// limits bounds what a report shows. What it leaves out, it counts.
type limits struct {
	// detailed invariants get a section, and listed ones a line.
	detailed, listed int
	// rows bounds a ranking, leads one without suspects, and names a list.
	rows, leads, names int
	// conditions bounds those of a violation, failures those of a component, and examples their cases.
	conditions, failures, examples int
	warnings                       int
}

const all = math.MaxInt

var (
	short = limits{detailed: 5, listed: 15, rows: 10, leads: 5, names: 8, conditions: 15, failures: 3, examples: 2, warnings: 10}
	long  = limits{detailed: 40, rows: 25, names: 12}
	// whole is for the web page, which lists elsewhere the leads and names that it leaves out.
	whole     = limits{detailed: all, listed: all, rows: all, leads: 10, names: 12, conditions: all, failures: all, examples: all, warnings: all}
	unlimited = limits{detailed: all, listed: all, rows: all, leads: all, names: all,
		conditions: all, failures: all, examples: all, warnings: all}
)

// first returns at most n items, and how many it left out.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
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

// value is *p, or the zero value if p is nil.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
