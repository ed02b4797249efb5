package plans

import (
	"cmp"
	"fmt"

	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
	"github.com/mtcause/mtcause/internal/render/runs"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// The most lines of a hunk and of a command's output, and the most failing cases, that
// the text shows.
const hunkLines, outputLines, mostFailing = 40, 12, 5

// Command lays out the run of a plain command. It gives one answer: the loop's if that
// ran, and otherwise the analysis of the random cases.
func Command(a *decide.Answer) *page.Page {
	p := &page.Page{}
	switch {
	case a.Ending != decide.Varies:
		addNoContrast(p, a)
	case a.Loop == nil:
		p = report.Report{Result: a.Analysis, Sources: a.Logs()}.Page()
	default:
		addCauses(p, a)
	}
	for _, h := range a.Hunks {
		if h.Confirmed {
			p.Heading(h.Name)
		} else {
			p.Heading(h.Name + " (not confirmed)")
		}
		lines := runs.Lines(h.Patch)
		for _, line := range lines[:min(len(lines), hunkLines)] {
			p.Line("  %s", line)
		}
		if more := len(lines) - hunkLines; more > 0 {
			p.Line("  … and %s", wording.Counted(more, "more line"))
		}
	}
	p.Heading("The cases")
	p.Sentence(fmt.Sprintf("%s, logged in %s.", wording.Counted(a.Executions, "execution"), a.Log))
	if a.Resumed > 0 {
		p.Sentence(wording.Counted(a.Resumed, "case") + " had run before. If the program has changed since, discard them with --restart.")
	}
	if a.Loop != nil && !a.Loop.Decided {
		p.Sentence("The budget ran out, so there may be more to find. To go on, add a larger --budget and -o " + a.Log)
	}
	runs.AddWarnings(p, a.Summary)
	for _, c := range a.Failing[:min(len(a.Failing), mostFailing)] {
		addFailing(p, a, c)
	}
	if more := len(a.Failing) - mostFailing; more > 0 {
		p.Sentence(fmt.Sprintf("--format json has %s.", wording.Counted(more, "more failing case")))
	}
	return p
}

func addNoContrast(p *page.Page, a *decide.Answer) {
	all := wording.Counted(a.Cases+a.Aside, "case")
	switch changes := a.Revision != ""; {
	case a.Ending == decide.NeverJudged:
		p.Answer(fmt.Sprintf("The command could not judge any of %s: it always exited with 125.", all))
	case a.Ending == decide.AlwaysFails && changes:
		p.Answer(fmt.Sprintf("The command does not pass at %s either, with none of the hunks.", a.Revision))
		p.Sentence("Name a commit at which it passes. It runs in a scratch copy, which lacks the files that git ignores.")
	case a.Ending == decide.AlwaysFails:
		p.Answer(fmt.Sprintf("The command fails whatever is varied: it passed in none of %s.", all))
	case changes:
		p.Answer("The command does not fail with the whole change, so no hunk is named.")
	default:
		p.Answer(fmt.Sprintf("The command passes whatever is varied: it failed in none of %s.", all))
		p.Sentence("If it should have failed, see that the states reach it, through {on}, {NAME} or the environment.")
	}
	if a.Ending == decide.NeverFails && a.Loop != nil && a.Loop.Hasty && !a.Loop.Deterministic {
		p.Sentence("A failure that comes less than half of the time may have been missed. To look harder, add --budget 1000.")
	}
}

func addCauses(p *page.Page, a *decide.Answer) {
	r := a.Loop
	var confirmed []string
	for _, c := range r.Confirmed {
		confirmed = append(confirmed, c.Component)
	}
	switch {
	case confirmed != nil && a.Revision != "":
		p.Answer(fmt.Sprintf("Of %s since %s, confirmed by switching: %s", wording.Counted(a.Switched, "hunk"), a.Revision, listed(confirmed)))
	case confirmed != nil:
		p.Answer("Confirmed by switching: " + listed(confirmed))
	case r.Decided && len(r.Unconfirmed) == 0:
		p.Answer("The command fails at times, but nothing that was varied was found to cause that.")
	default:
		p.Answer("Nothing is confirmed.")
	}
	if len(r.Unconfirmed) > 0 {
		if r.Decided && a.Revision != "" {
			p.Answer("The mistake may as well lie in these, which no mix could judge apart: " + listed(r.Unconfirmed))
		} else {
			p.Sentence("Leads, not confirmed: " + listed(r.Unconfirmed))
		}
	}
	conditions := page.Table{Columns: []page.Column{page.Left("fails when"), page.Right("chance")}}
	for _, inv := range r.Invariants { // there is only the one
		for _, c := range inv.Conditions {
			conditions.Add(switched(c).String(), wording.Percent(c.Probability, 0))
		}
	}
	p.Table(conditions)
	if r.Deterministic {
		p.Note("One pair of cases confirmed each, since --deterministic says that verdicts repeat.")
	}
	for _, w := range r.Warnings {
		if w.Code == decide.Unexplained {
			p.Warning(w.Message)
		}
	}
}

// switched calls the states of a switch on and off, since a guilty flag is hardly "ok".
func switched(c loop.Condition) rca.Condition {
	words := map[string]string{logs.OK: "on", logs.Skipped: "off"}
	when := map[string]rca.Clause{}
	for name, clause := range c.When {
		var states []string
		for _, state := range clause.States {
			states = append(states, cmp.Or(words[state], state))
		}
		when[name] = rca.Clause{States: states}
	}
	return rca.Condition{When: when}
}

func addFailing(p *page.Page, a *decide.Answer, c decide.Failing) {
	kind := "The smallest failing case"
	if a.Ending == decide.NeverJudged {
		kind = "The smallest case"
	} else if len(a.Failing) > 1 {
		kind += " of one cause"
	}
	p.Heading(fmt.Sprintf("%s, %s, %s", kind, c.Case, runs.Ended(c.Exit)))
	lines := runs.Lines(c.Output)
	for _, line := range lines[max(0, len(lines)-outputLines):] {
		p.Line("  | %s", line)
	}
	p.Line("%s", shell.Line(c.Command))
}
