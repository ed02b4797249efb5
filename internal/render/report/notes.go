package report

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// note adds a remark under a finding's ranking.
func (f *finding) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (f *finding) noteSuspects(lim limits) {
	grouped := map[string]bool{}
	for _, c := range f.Rows {
		if c.Status != rca.Suspect {
			continue
		}
		if len(c.SameAs) > 0 && !grouped[c.Component] {
			f.note("%s cannot be told from %s in this log, so they share the blame",
				c.Component, wording.List(c.SameAs, "and", lim.names))
			for _, name := range c.SameAs {
				grouped[name] = true
			}
		}
		if c.BaselineBy != nil {
			f.note("%s is best %s", c.Component, bestState(c))
		}
		if own := f.words.ownFailures(c, lim); own != "" {
			f.note("%s", own)
		}
		if d := c.Difference; analyze.Confounded(f.Invariant, c) {
			f.note("%s distorts the plain comparison for %s: %s", *d.Confounder, c.Component, f.rawAndAdjusted(c))
		}
	}
}

// noteBackground accounts for the violations that no repair would remove.
func (f *finding) noteBackground() {
	n := analyze.InViolations(f.Invariant, f.Background)
	amount := wording.Rounded(n) + " (" + wording.Percent(min(1, f.Background/f.Rate), 0) + ")"
	switch {
	case n < 0.5:
	case analyze.Decided(f.Invariant):
		f.note("no component's fault: about %s would be left with every component fixed", amount)
	default:
		f.note("not explained yet: about %s, which may still come from a component", amount)
	}
}

// noteOthers lists, by status, the components that have no row.
func (f *finding) noteOthers(lim limits) {
	others := func(status rca.Status) []*rca.Component {
		return slices.DeleteFunc(analyze.Having(f.Invariant, status), f.hasRow)
	}
	list := func(label string, components []*rca.Component, tail string) {
		if len(components) > 0 {
			f.note("%s: %s%s", label, wording.List(names(components), "and", lim.names), tail)
		}
	}
	unclear := others(rca.Unclear)
	cleared := others(rca.Cleared)
	list("more suspects", others(rca.Suspect), "")
	list("unclear, so neither blamed nor cleared", unclear, casesNeeded(unclear))
	list("cleared", cleared, "")
	f.noteConfounded(cleared, lim)
	f.noteDegrees(slices.Concat(unclear, cleared), lim)
	list("never varied, so cannot be judged", others(rca.Unassessable), "")
}

// casesNeeded says how many more cases would decide some unclear components.
func casesNeeded(unclear []*rca.Component) string {
	var needs []int64
	for _, c := range unclear {
		if c.MoreCases != nil {
			needs = append(needs, *c.MoreCases)
		}
	}
	if len(needs) == 0 {
		return ""
	}
	whom := "them"
	if len(needs) < len(unclear) {
		whom = wording.Count(len(needs)) + " of them"
	} else if len(unclear) == 1 {
		whom = "it"
	}
	return "; about " + wording.Counted(slices.Max(needs), "more case") + " like these should decide " + whom
}

// noteDegrees names those that make violations larger, if not more frequent.
func (f *finding) noteDegrees(components []*rca.Component, lim limits) {
	var parts []string
	for _, c := range components {
		if part := value(c.DegreeInfluence); part > 0 && part >= value(f.MeanDegree)/10 {
			parts = append(parts, c.Component+" ("+degree(part)+")")
		}
	}
	if len(parts) > 0 {
		f.note("no suspect, but adding to the mean degree: %s", wording.List(parts, "and", lim.names))
	}
}

// noteConfounded names the cleared components that look guilty, by confounder.
func (f *finding) noteConfounded(cleared []*rca.Component, lim limits) {
	byConfounder := map[string][]*rca.Component{}
	var confounders []string
	for _, c := range cleared {
		if f.Remark(c) != "" {
			by := *c.Difference.Confounder
			byConfounder[by] = append(byConfounder[by], c)
			if len(byConfounder[by]) == 1 {
				confounders = append(confounders, by)
			}
		}
	}
	confounders, more := first(confounders, lim.leads)
	for _, by := range confounders {
		if group := byConfounder[by]; len(group) == 1 {
			f.note("%s %s", group[0].Component, f.Remark(group[0]))
		} else {
			f.note("%s look guilty only because of %s (the first: %s)",
				wording.List(names(group), "and", lim.leads), by, f.rawAndAdjusted(group[0]))
		}
	}
	if more > 0 {
		f.note("others look guilty only because of %s", wording.Counted(more, "more variable"))
	}
}
