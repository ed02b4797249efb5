package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/executions"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

// Case explains one case. Its JSON form is what
// `mtcause explain --case ID --format json` prints.
type Case struct {
	Version int    `json:"version"`
	Case    string `json:"case"`
	// Explanations has one entry for each invariant that the case violated.
	Explanations []rca.Explanation `json:"explanations"`
	// FirstBroken names the parts of the composite invariant that broke first.
	FirstBroken []string      `json:"first_broken"`
	Warnings    []rca.Warning `json:"warnings"`
}

// Explain lays out the explanation of one of the report's cases.
func (r Report) Explain(c Case) *page.Page {
	p := &page.Page{}
	if len(c.Explanations) == 0 {
		p.Answer("Case " + c.Case + " violated no invariant, so there is nothing to explain.")
	}
	explanations, more := first(c.Explanations, long.detailed)
	for _, e := range explanations {
		for i := range r.Result.Invariants {
			if inv := &r.Result.Invariants[i]; inv.Name == e.Invariant {
				r.explain(p, c.Case, e, inv)
			}
		}
	}
	if more > 0 {
		p.Sentence("It violated " + wording.Counted(more, "more invariant") + "; --format json lists them all.")
	}
	if len(c.FirstBroken) > 0 {
		p.Sentence("First part to break: " + wording.List(c.FirstBroken, "and", short.names) + ".")
	}
	warn(p, c.Warnings, short.warnings)
	return p
}

func (r Report) explain(p *page.Page, id string, e rca.Explanation, inv *rca.Invariant) {
	p.Heading(fmt.Sprintf("%s violated %s, as %s of such cases do", id, e.Invariant, wholePercent(e.Risk)))
	p.Answer(caseAnswer(e, inv))

	t := page.Table{Columns: []page.Column{page.Left("condition that it met"), page.Right("chance that it was the cause")}}
	for _, cause := range e.Causes {
		when := "something that the log does not show"
		if len(cause.Condition.When) > 0 {
			when = r.words().condition(cause.Condition)
		}
		t.Add(when, wholePercent(cause.Chance))
	}
	p.Table(t)

	t = page.Table{Columns: []page.Column{page.Left("component"), page.Right("blame"), {Style: page.Bars}, page.Left("in the whole log")}}
	blamed, more := first(e.Blame, short.rows)
	for _, b := range blamed {
		t.Add(b.Component, wholePercent(b.Share), page.Bar(b.Share), statusWords(value(componentOf(inv, b.Component)).Status))
	}
	if more > 0 {
		t.Add("and "+wording.Count(more)+" more", "", "", "")
	}
	if len(blamed) > 0 && e.Background >= 0.005 {
		t.Add("(no component)", wholePercent(e.Background), page.Bar(e.Background), "")
	}
	p.Table(t)

	for _, o := range e.Origins {
		likely := ""
		if o.Chance < 0.995 {
			likely = " (" + wholePercent(o.Chance) + " likely)"
		}
		begins := func(other rca.Origin) bool { return len(other.Path) > 1 && other.Path[0] == o.Path[0] }
		if last := len(o.Path) - 1; last > 0 {
			p.Note(fmt.Sprintf("the failure of %s began in %s: %s%s", o.Path[last], o.Path[0], strings.Join(o.Path, " → "), likely))
		} else if last == 0 && !slices.ContainsFunc(e.Origins, begins) {
			p.Note("the failure of " + o.Path[0] + " was its own" + likely)
		}
	}
}

func caseAnswer(e rca.Explanation, inv *rca.Invariant) string {
	if len(e.Blame) == 0 || e.Background > 0.5 {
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

// Executions lays out a ranking of executions.
func Executions(res *executions.Result) *page.Page {
	const likely, worthShowing = 0.9, 0.05
	p := &page.Page{}
	if res.Violations == 0 {
		p.Answer("No violation in the " + wording.Counted(res.Cases, "case") + " with executions: none is under suspicion.")
		return p
	}
	var wrong []string
	t := page.Table{Columns: []page.Column{page.Right(""), page.Left("execution"), page.Right("chance that it is wrong"),
		{Style: page.Bars}, page.Right("cases"), page.Right("violated")}}
	for i, e := range res.Executions {
		if e.Suspicion >= likely {
			wrong = append(wrong, e.Execution)
		}
		if i < short.leads || i < long.rows && e.Suspicion >= worthShowing {
			t.Add(wording.Count(e.Rank), e.Execution, wholePercent(e.Suspicion), page.Bar(e.Suspicion), wording.Count(e.Cases), wording.Count(e.Violations))
		}
	}
	p.Heading(fmt.Sprintf("%s in %s, %s of them violated",
		wording.Counted(len(res.Executions), "execution"), wording.Counted(res.Cases, "case"), wording.Count(res.Violations)))
	if len(wrong) > 0 {
		p.Answer("Probably wrong: " + wording.List(wrong, "and", short.names) + ".")
	} else {
		p.Answer("The log cannot say which execution is wrong. The order below is only a lead.")
	}
	p.Table(t)
	if more := len(res.Executions) - len(t.Rows); more > 0 {
		p.Note("and " + wording.Count(more) + " more, none of them likelier; --format json lists them all")
	}
	warn(p, res.Warnings, short.warnings)
	return p
}
