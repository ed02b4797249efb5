package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/explain"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

// Explanation lays out the explanation of one case.
func Explanation(c *explain.Result, call shell.Call) *page.Page {
	p := &page.Page{}
	if len(c.Explanations) == 0 {
		p.Answer("Case " + c.Case + " violated no invariant, so there is nothing to explain.")
		if c.Table.Column(calltree.Status) != nil && c.Table.Column(calltree.Latency) == nil {
			p.Sentence("If it is too slow, give the limit with --max-latency.")
		}
	}
	explanations, more := first(c.Explanations, long.detailed)
	for _, e := range explanations {
		for i := range c.Analysis.Invariants {
			if inv := &c.Analysis.Invariants[i]; inv.Name == e.Invariant {
				explainViolation(p, c, e, inv)
			}
		}
	}
	if more > 0 {
		p.Sentence("It violated " + wording.Counted(more, "more invariant") + seeJSON + ".")
	}
	if len(c.FirstBroken) > 0 {
		p.Sentence("First part to break: " + wording.List(c.FirstBroken, "and", short.names) + ".")
	}
	warn(p, c.Warnings, short.warnings)
	purpose := "see what to fix first over all cases"
	if c.Table != nil && c.Table.HasCoverage() {
		purpose = "see which code the failures point to"
	}
	p.Next(page.Step{Purpose: purpose, Command: call.Command("analyze")})
	return p
}

func explainViolation(p *page.Page, c *explain.Result, e rca.Explanation, inv *rca.Invariant) {
	p.Heading(fmt.Sprintf("%s violated %s, as %s of such cases do", c.Case, e.Invariant, wholePercent(e.Risk)))
	p.Answer(caseAnswer(e, inv))

	t := page.NewTable(page.Left("condition that it met"), page.Right("chance that it was the cause"))
	for _, cause := range e.Causes {
		when := "none that the log shows"
		if len(cause.Condition.When) > 0 {
			when = vocabulary{c.Table}.condition(cause.Condition)
		}
		t.Add(when, wholePercent(cause.Chance))
	}
	p.Table(t)

	t = page.NewTable(page.Left("component"), page.Right("blame"), page.BarColumn, page.Left("in the whole log"))
	blamed, more := first(e.Blame, short.rows)
	for _, b := range blamed {
		status := value(componentOf(inv, b.Component)).Status
		t.Add(b.Component, wholePercent(b.Share), page.Bar(b.Share), picture.StatusLabel(status))
	}
	if more > 0 {
		t.Add("and "+wording.Count(more)+" more", "", "", "")
	}
	if len(blamed) > 0 && e.Background >= 0.005 {
		label := "(not explained yet)"
		if analyze.Decided(inv) {
			label = "(no component)"
		}
		t.Add(label, wholePercent(e.Background), page.Bar(e.Background), "")
	}
	p.Table(t)

	for _, o := range e.Origins {
		likely := ""
		if o.Chance < 0.995 {
			likely = " (" + wholePercent(o.Chance) + " likely)"
		}
		// A failure that is already named as the start of a path needs no note of its own.
		begins := func(other rca.Origin) bool { return len(other.Path) > 1 && other.Path[0] == o.Path[0] }
		if last := len(o.Path) - 1; last > 0 {
			p.Note(fmt.Sprintf("the failure of %s began in %s: %s%s",
				o.Path[last], o.Path[0], strings.Join(o.Path, " → "), likely))
		} else if last == 0 && !slices.ContainsFunc(e.Origins, begins) {
			p.Note("the failure of " + o.Path[0] + " was not inherited from another component" + likely)
		}
	}
}

// caseAnswer names the components with the most blame, to within half a point.
func caseAnswer(e rca.Explanation, inv *rca.Invariant) string {
	if len(e.Blame) == 0 || e.Background > 0.5 {
		if !analyze.Decided(inv) {
			return "This violation is not explained yet."
		}
		return "The log pins this violation on no component."
	}
	var top []string
	for _, b := range e.Blame {
		if e.Blame[0].Share-b.Share < 0.005 {
			top = append(top, b.Component)
		}
	}
	s := fmt.Sprintf("Look at %s: %s of the blame", wording.List(top, "and", 4), wholePercent(e.Blame[0].Share))
	if len(top) > 1 {
		s += " each"
	} else if value(componentOf(inv, top[0])).Protective {
		s += ", for being skipped"
	}
	return s + "."
}
