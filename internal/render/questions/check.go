package questions

import (
	"fmt"

	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Check lays out the verdict on a graph, the missing arrows and the tests.
func Check(r *check.Report, call shell.Call) *page.Page {
	var p page.Page
	counts := fmt.Sprintf("Implied independences: %s broken, %s holding, %s untestable.",
		wording.Count(len(r.Broken)), wording.Count(len(r.Holds)), wording.Count(len(r.Untestable)))
	switch {
	case r.Rejected:
		p.Line("The log rejects the graph. %s", counts)
	case len(r.Holds) > 0:
		p.Line("The log does not contradict the graph. %s", counts)
	case len(r.Untestable) > 0:
		p.Line("The log cannot test the graph. %s", counts)
	case !r.Truncated:
		p.Line("The graph implies no independence among the logged variables, so no log can contradict it.")
	}
	for _, a := range r.Missing {
		if a.Directed {
			p.Line("Missing arrow: %s -> %s", a.From, a.To)
		} else {
			p.Line("Missing arrow: %s -> %s, %[1]s <- %[2]s or %[1]s <-> %[2]s (the log cannot tell which)", a.From, a.To)
		}
	}
	addTests(&p, "Broken (independent in the graph, but related in the log)", r.Broken)
	addTests(&p, "Holds (independent in the graph, and not shown to be related in the log)", r.Holds)
	addTests(&p, "Untestable (too few comparable cases in which both vary)", r.Untestable)

	if len(r.Broken)+len(r.Holds) > 1 {
		p.Line("")
		p.Line("A small p is evidence against the graph. Each p allows for the number of tests, so many are 1.")
	}

	// The JSON has these two as fields, not as warnings.
	var notes warning.List
	if r.Truncated {
		notes.Add("truncated", nil, "some pairs of variables were not tested; raise --max-pairs")
	}
	notes.AddIfAny("unlogged", r.Unlogged,
		"taken as hidden, since the log lacks them: %s", wording.List(r.Unlogged, "and", 10))
	addWarnings(&p, append(notes, r.Warnings...))
	p.Next(checkStep(r, call))
	return &p
}

func checkStep(r *check.Report, call shell.Call) page.Step {
	if r.Rejected {
		return page.Step{
			Purpose: "see which graph the log itself suggests",
			Command: call.Without("--graph").Command("fit", "-o", shell.NewFile("learned", ".dot")),
		}
	}
	return page.Step{Purpose: "see what to fix first, given this graph", Command: call.Command("analyze")}
}

func addTests(p *page.Page, title string, tests []check.Test) {
	const most = 15
	if len(tests) > 0 {
		p.Line("")
		p.Line("%s:", title)
	}
	for _, t := range tests[:min(most, len(tests))] {
		switch {
		case t.P == nil:
			p.Line("  %s", t)
		case *t.P < 1e-20:
			p.Line("  %s (p < 1e-20, %s)", t, wording.Counted(t.Cases, "case"))
		default:
			p.Line("  %s (p = %.2g, %s)", t, *t.P, wording.Counted(t.Cases, "case"))
		}
		if len(t.ExplainedBy) > 0 {
			p.Line("    this may be due to %s, which the graph leaves out", wording.List(t.ExplainedBy, "and", 6))
		}
	}
	if len(tests) > most {
		p.Line("  and %s more; --format json lists them all", wording.Count(len(tests)-most))
	}
}
