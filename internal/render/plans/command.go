package plans

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
	"github.com/mtcause/mtcause/internal/render/runs"
)

// The most lines of a hunk, of all hunks and of a command's output, and the most failing
// cases, that the text shows.
const hunkLines, patchLines, outputLines, mostFailing = 40, 160, 12, 5

// Command lays out the run of a plain command. It gives one answer: the loop's if that
// ran, and otherwise the analysis of the random cases.
func Command(a *decide.Answer, again Rerun) *page.Page {
	p := &page.Page{}
	switch {
	case a.Ending != decide.Varies:
		addNoContrast(p, a)
	case a.Loop == nil:
		p = report.Report{Result: a.Analysis, Sources: a.Logs()}.Page()
	default:
		addCauses(p, a)
	}
	addHunks(p, a.Hunks)
	p.Heading("The cases")
	p.Sentence(fmt.Sprintf("%s, logged in %s.", wording.Counted(a.Executions, "execution"), a.Log))
	if a.Resumed > 0 {
		p.Sentence(wording.Counted(a.Resumed, "case") + " had run before. If the program has changed since, discard them with --restart.")
	}
	if a.Loop != nil && a.Loop.Unlike > 0 {
		p.Sentence(fmt.Sprintf("In %s it failed in another way than with the whole change, as when a mix does not build. "+
			"That was not counted as the failure.", wording.Count(a.Loop.Unlike)))
	}
	if a.Loop != nil && a.Ending == decide.Varies {
		addRest(p, a)
	}
	runs.AddWarnings(p, a.Summary)
	p.Next(nextForCommand(a, again))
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
		p.Answer(fmt.Sprintf("The command does not pass at %s either, with none of the hunks. Name a commit at which it does.", a.Revision))
	case a.Ending == decide.AlwaysFails:
		p.Answer(fmt.Sprintf("The command fails whatever is varied: it passed in none of %s.", all))
	case changes:
		p.Answer("The command does not fail with the whole change, so no hunk is named.")
	default:
		p.Answer(fmt.Sprintf("The command did not fail in any of %s.", all))
		p.Sentence("If it should have failed, see that the states reach it, through {on}, {NAME} or the environment.")
	}
	if a.LeftOut != nil {
		p.Sentence("It ran in a scratch copy, without what git ignores: " + listed(a.LeftOut))
	}
	if mayHideRareFailure(a) {
		p.Sentence("A failure that comes less than half of the time may have been missed.")
	}
}

func mayHideRareFailure(a *decide.Answer) bool {
	return a.Ending == decide.NeverFails && a.Loop != nil && a.Loop.Hasty && !a.Loop.Deterministic
}

func nextForCommand(a *decide.Answer, again Rerun) page.Step {
	switch {
	case a.Loop == nil:
	case a.Ending == decide.Varies && a.Revision != "" && a.Loop.Early && a.Loop.Deterministic && len(a.Loop.Uncleared) == 0:
	case a.Ending == decide.Varies:
		return again.further(a.Loop)
	case mayHideRareFailure(a):
		return page.Step{Purpose: "look for a rarer failure", Command: again.withBudget(a.Loop.Budget)}
	case a.Ending != decide.NeverFails && a.LeftOut != nil:
		var copies []string
		for _, path := range a.LeftOut[:min(len(a.LeftOut), mostNames)] {
			copies = append(copies, "--copy", path)
		}
		return page.Step{Purpose: "try it with those files (leave out any that it builds itself)", Command: slices.Concat(again.Same, copies, again.Args)}
	}
	return page.Step{}
}

// addHunks shows each patch, the confirmed ones first, without the header that its name
// makes needless. Many hunks share the lines that a few would get.
func addHunks(p *page.Page, hunks []decide.Hunk) {
	confirmed := slices.DeleteFunc(slices.Clone(hunks), func(h decide.Hunk) bool { return !h.Confirmed })
	leads := slices.DeleteFunc(slices.Clone(hunks), func(h decide.Hunk) bool { return h.Confirmed })
	for _, h := range slices.Concat(confirmed, leads) {
		p.Heading(h.Name)
		lines := runs.Lines(h.Patch)
		lines = lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@@") })):]
		shown := min(len(lines), hunkLines, max(patchLines/len(hunks), outputLines))
		for _, line := range lines[:shown] {
			p.Line("  %s", line)
		}
		if more := len(lines) - shown; more > 0 {
			p.Line("  … and %s", wording.Counted(more, "more line"))
		}
	}
}

// addRest says what is known of further causes.
func addRest(p *page.Page, a *decide.Answer) {
	switch r := a.Loop; {
	case !r.Decided:
		p.Sentence("The budget ran out, so there may be more to find.")
	case a.Revision == "":
		addLimits(p, r)
	case len(a.Hunks) == 0:
	case len(r.Uncleared) > 0:
		p.Sentence(fmt.Sprintf("A further mistake is not ruled out: the largest mix that passed lacks %s, which may just need those above.",
			wording.Counted(len(r.Uncleared), "other hunk")))
	case r.Early && !r.Deterministic:
		p.Sentence("No separate failure showed in the rest of the change. A further failure that comes less than half of the time is not ruled out.")
	default:
		p.Sentence("No separate failure showed in the rest of the change.")
	}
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
	p.Sentence("To see it again:")
	p.Line("%s", shell.Line(c.Command))
}
