package report

import (
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/internal/render/report/web"
	"github.com/mtcause/mtcause/rca"
)

// This file lists everything for the web page: the text's own tables, with a row for every
// component and every invariant. A component's card shows its rows of them.

// The titles of the relations that an invariant's view can open too.
const (
	standingsTitle  = "Full ranking"
	crossCheckTitle = "Plain comparisons"
)

const crossCheckKey = "How much higher the violation rate is in some of a component's states than in the rest, in " +
	"percentage points: over all cases, and among those that agree on what could mislead the comparison."

var invariantColumn = page.Named("invariant", page.Invariant)

// componentFacts is what the cards say of the components of an analysis.
func componentFacts(res *analyze.Result, findings []finding) []web.Relation {
	var standings, crossChecks page.Table
	// A card opens with the invariants in which its component is near the top.
	var lower [][]string
	for _, f := range findings {
		t := withInvariant(f.standings(), f.Name)
		top := 0
		for i, c := range f.Ranking {
			if c.Status == rca.Suspect {
				top = i + 1
			}
		}
		standings.Columns, standings.Rows = t.Columns, append(standings.Rows, t.Rows[:top]...)
		lower = append(lower, t.Rows[top:]...)
		t = withInvariant(f.crossCheckTable(), f.Name)
		crossChecks.Columns, crossChecks.Rows = t.Columns, append(crossChecks.Rows, t.Rows...)
	}
	standings.Rows = append(standings.Rows, lower...)
	return []web.Relation{
		{Table: everyComponent(res)}, {Table: delayTable(res)},
		{Title: standingsTitle, Table: standings}, {Title: crossCheckTitle, Table: crossChecks},
	}
}

// testFacts gives the card of a suite's red test what a view would say of it, if it has none.
func (r Report) testFacts(viewed []finding) []web.Relation {
	res := r.Result
	if !byTests(res) {
		return nil
	}
	hasView := map[string]bool{}
	for _, f := range viewed {
		hasView[f.Name] = true
	}
	unviewed := map[string]finding{}
	for _, inv := range res.Violated() {
		if !hasView[inv.Name] {
			unviewed[inv.Name] = r.finding(inv, whole)
		}
	}
	warningsOf := map[string][]string{}
	for _, w := range res.Warnings {
		warningsOf[w.Invariant] = append(warningsOf[w.Invariant], w.Message)
	}

	testColumn := page.Named("test", page.Test)
	var standings page.Table
	warnings := page.NewTable(testColumn, page.Left("warning"))
	for _, g := range res.Suite.Groups {
		for _, test := range g.Tests {
			for _, name := range test.Invariants {
				f, ok := unviewed[name]
				if !ok {
					continue
				}
				if analyze.AnyVaried([]*rca.Invariant{f.Invariant}) {
					t := f.standings()
					insertColumn(&t, componentColumn(t), testColumn, func(int) string { return test.Case })
					standings.Columns, standings.Rows = t.Columns, append(standings.Rows, t.Rows...)
				}
				for _, message := range warningsOf[name] {
					warnings.Add(test.Case, message)
				}
			}
		}
	}
	return []web.Relation{{Title: "Ranking where a test has no suspect", Table: standings}, {Title: "Warnings", Table: warnings}}
}

// changeFacts is componentFacts for a comparison.
func changeFacts(res *compare.Result, moved []compare.Invariant) []web.Relation {
	t := page.NewTable(page.Named("component", page.Component), invariantColumn, page.Right("points"), page.Left(""))
	for _, inv := range moved {
		for _, part := range inv.Components {
			if part.Component != nil {
				t.Add(*part.Component, inv.Name, wording.Points(part.Change), partVerdict(part))
			}
		}
	}
	return []web.Relation{{Table: speedTable(res.Latency)}, {Title: "Changes in its behaviour", Table: t}}
}

// withInvariant puts an invariant's name beside the component's in each row of its table.
func withInvariant(t page.Table, invariant string) page.Table {
	insertColumn(&t, componentColumn(t), invariantColumn, func(int) string { return invariant })
	return t
}

func componentColumn(t page.Table) int {
	return slices.IndexFunc(t.Columns, func(c page.Column) bool { return c.Names == page.Component })
}

func insertColumn(t *page.Table, at int, column page.Column, cell func(row int) string) {
	t.Columns = slices.Insert(t.Columns, at, column)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Insert(row, at, cell(i))
	}
}

// standings is the table of suspects with a row for every component, and with each one's
// status and interval. Its last column, the reason, also takes the component's notes.
func (f finding) standings() page.Table {
	f.Rows = nil
	for i := range f.Ranking {
		f.Rows = append(f.Rows, &f.Ranking[i])
	}
	t := f.suspectTable(whole)
	reason := len(t.Columns) - 1
	for i, c := range f.Rows {
		if c.Status != rca.Suspect {
			t.Rows[i][reason] = f.Remark(c)
			continue
		}
		own := finding{Invariant: f.Invariant, words: f.words, Rows: []*rca.Component{c}}
		own.noteSuspects(whole)
		parts := slices.DeleteFunc(append([]string{t.Rows[i][reason]}, own.Notes...), func(s string) bool { return s == "" })
		t.Rows[i][reason] = strings.Join(parts, "; ")
	}
	insertColumn(&t, slices.Index(t.Columns, page.BarColumn), page.Right(intervalTitle), func(i int) string { return t.Measures[i].Range })
	insertColumn(&t, componentColumn(t)+1, page.Left("status"), func(i int) string { return picture.StatusLabel(f.Rows[i].Status) })
	return t
}

// everyComponent is the ranking over all invariants, whatever the status.
func everyComponent(res *analyze.Result) page.Table {
	t := page.NewTable(page.Right(""), page.Named("component", page.Component), page.Left("status"), page.Right(blameHeading), page.Left("suspect for"))
	violated := res.Violated()
	where := analyze.SuspectIn(violated)
	total := float64(res.Violations())
	for _, o := range res.Ranking {
		rank, share := "", ""
		if analyze.AnyVaried(violated) {
			rank = wording.Count(o.Rank)
			share = optional(o.Violations, func(n float64) string { return wholePercent(n / total) })
		}
		t.Add(rank, o.Component, picture.StatusLabel(o.Status), share, wording.List(where[o.Component], "and", inASentence))
	}
	return t
}

// everyInvariant lists the violated invariants, and then the others.
func everyInvariant(res *analyze.Result) page.Table {
	list := res.Violated()
	for i := range res.Invariants {
		if res.Invariants[i].Violations == 0 {
			list = append(list, &res.Invariants[i])
		}
	}
	return invariantTable(res, list)
}
