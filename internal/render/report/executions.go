package report

import (
	"fmt"

	"github.com/mtcause/mtcause/internal/ask/executions"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Executions lays out a ranking of executions.
func Executions(res *executions.Result, call shell.Call) *page.Page {
	const likely, worthShowing = 0.9, 0.05
	p := &page.Page{}
	if res.Violations == 0 {
		p.Answer("No violation in the " + wording.Counted(res.Cases, "case") +
			" with executions: none is under suspicion.")
		return p
	}
	var wrong []string
	t := page.NewTable(page.Right(""), page.Left("execution"), page.Right("chance that it is wrong"),
		page.BarColumn, page.Right("cases"), page.Right("violated"))
	for i, e := range res.Executions {
		if e.Suspicion >= likely {
			wrong = append(wrong, e.Execution)
		}
		if i < short.leads || i < long.rows && e.Suspicion >= worthShowing {
			t.Add(wording.Count(e.Rank), e.Execution, wholePercent(e.Suspicion), page.Bar(e.Suspicion),
				wording.Count(e.Cases), wording.Count(e.Violations))
		}
	}
	p.Heading(fmt.Sprintf("%s in %s, %s of them violated", wording.Counted(len(res.Executions), "execution"),
		wording.Counted(res.Cases, "case"), wording.Count(res.Violations)))
	if len(wrong) > 0 {
		p.Answer("Probably wrong: " + wording.List(wrong, "and", short.names) + ".")
	} else {
		p.Answer("The log cannot say which execution is wrong. The order below is only a lead.")
	}
	p.Table(t)
	if more := len(res.Executions) - len(t.Rows); more > 0 {
		p.Note("and " + wording.Count(more) + " more, none of them likelier" + seeJSON)
	}
	warn(p, res.Warnings, short.warnings)
	p.Next(page.Step{Purpose: "see which component is behind the violations", Command: call.Command("analyze")})
	return p
}
