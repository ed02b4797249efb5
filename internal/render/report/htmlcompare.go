package report

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report/web"
)

// writeComparisonHTML writes a comparison as Report.WriteHTML does an analysis.
func writeComparisonHTML(res *compare.Result, w io.Writer) error {
	p := comparison(res, whole)
	var moved, steady []compare.Invariant
	for _, name := range p.Topics() {
		moved = append(moved, res.Invariants[slices.IndexFunc(res.Invariants, func(inv compare.Invariant) bool { return inv.Name == name })])
	}
	// The text gives the others only a row.
	for _, inv := range res.Invariants {
		if !res.Suites && urgency(inv) == 0 && inv.Before.Events+inv.After.Events > 0 {
			steady = append(steady, inv)
			changeSection(p, inv, res.Tables, whole)
		}
	}
	earlier, later := analyze.MatrixOf(res.Tables[0]), analyze.MatrixOf(res.Tables[1])
	s := newSite(p, slices.Concat(changeFacts(res, moved), jobFacts(later, earlier)))
	s.Sources = res.Names[0] + " → " + res.Names[1]
	s.Summary = wording.Count(res.Tables[0].Cases()) + " → " + wording.Counted(res.Tables[1].Cases(), "case")
	s.Next = comparisonStep(res)
	for i, inv := range slices.Concat(moved, steady) {
		s.Views[i].Tally = wording.Points(inv.Change)
	}

	// Each of these goes straight under the answer, and so above the one before.
	s.insert(1, "What changed", s.table(causeTable(moved))...)
	s.insert(1, "Jobs", s.jobGrid(later, earlier)...)
	if res.Speed != nil {
		s.insert(1, "Call graph", s.keep(web.Figure(changedCalls(res, ""))))
	}
	// The text names only a few of them.
	if len(res.Vanished) > whole.names {
		t := page.NewTable(page.Named("vanished", page.Test))
		for _, id := range res.Vanished {
			t.Add(id)
		}
		s.add("All that vanished", s.table(t)...)
	}
	return s.write(w)
}

// causeTable adds to each change the largest of its parts.
func causeTable(moved []compare.Invariant) page.Table {
	t := changeTable(moved)
	insertColumn(&t, len(t.Columns)-1, page.Left("largest cause"), func(row int) string {
		inv := moved[row]
		if len(inv.Components) > 0 {
			part := slices.MaxFunc(inv.Components, func(a, b compare.Part) int { return cmp.Compare(math.Abs(a.Change), math.Abs(b.Change)) })
			if math.Abs(part.Change) >= max(math.Abs(inv.Inputs), math.Abs(inv.Use), math.Abs(inv.Unexplained)) {
				return behaviourOf(part)
			}
		}
		return otherCause(inv)
	})
	return t
}
