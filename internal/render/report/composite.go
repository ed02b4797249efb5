package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/render/page"
)

// compositeHeading says how often the composite invariant held.
func compositeHeading(c *derive.Composite) string {
	if c.Checked == 0 {
		return c.Name + ", part by part: it was checked in no case"
	}
	return fmt.Sprintf("%s, part by part: it held in %s of %s (%s)",
		c.Name, wording.Count(c.Held), wording.Counted(c.Checked, "case"), share(c.Held, c.Checked))
}

// compositeAnswer names the parts that most often broke first.
func compositeAnswer(c *derive.Composite) string {
	parts := slices.DeleteFunc(slices.Clone(c.Parts), func(p derive.Part) bool { return p.First == 0 })
	slices.SortStableFunc(parts, func(a, b derive.Part) int { return cmp.Compare(b.First, a.First) })
	var counts []string
	for _, p := range parts {
		counts = append(counts, p.Component+" in "+wording.Counted(p.First, "case"))
	}
	return "The first part to break was " + wording.List(counts, "and", 3) + "."
}

// compositeTable has a row for each part.
func compositeTable(c *derive.Composite) page.Table {
	t := page.NewTable(page.Left("part"), page.Left("invariants"), page.Right("counted"), page.Right("held"),
		page.Right("first to break"), page.Left("did not count"))
	reasons := []string{" broken upstream", " skipped", " allowed to fail", " not checked"}
	for _, p := range c.Parts {
		var uncounted []string
		for i, n := range []int64{p.Masked, p.Skipped, p.AllowedFailure, p.NotChecked} {
			if n > 0 {
				uncounted = append(uncounted, wording.Count(n)+reasons[i])
			}
		}
		t.Add(p.Component, strings.Join(p.Invariants, ", "), wording.Count(p.Counted), share(p.Held, p.Counted),
			wording.Count(p.First), strings.Join(uncounted, ", "))
	}
	return t
}

func share(part, whole int64) string {
	if whole == 0 {
		return ""
	}
	return wording.Percent(float64(part)/float64(whole), 1)
}
