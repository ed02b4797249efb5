package report

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

// byTests reports whether the answer is about tests rather than components: for the reports
// of a matrix, and for those that name no component.
func byTests(res *analyze.Result) bool {
	return res.Suite != nil && (res.Suite.Jobs > 0 || len(res.Ranking) == 0)
}

// suitePage groups the red tests by where they are red.
func (r Report) suitePage(lim limits) *page.Page {
	res := r.Result
	p := &page.Page{}
	say(p, suiteAnswer(res))
	sections, rest := suiteSections(res, lim)
	for _, s := range sections {
		p.Heading(s.Heading)
		p.Table(s.Table)
		noteMore(p, s.More, "test", seeAll)
	}
	if rest > 0 {
		p.Sentence(wording.Counted(rest, "more red test") + " under other conditions" + seeAll + ".")
	}

	violated := res.Violated()
	if len(res.Suspects()) > 0 {
		p.Heading("Suspects over all tests")
		overallTable(p, overallRows(res, violated), lim)
	}
	warnings := aboutTheLog(res.Warnings)
	if r.All && len(res.Ranking) > 0 {
		warnings = res.Warnings
		for _, inv := range violated {
			r.finding(inv, lim).section(p, lim, r.All)
		}
	}
	warn(p, warnings, lim.warnings)
	return p
}

// aboutTheLog leaves out the warnings about single tests, which mostly say that their few
// cases show little.
func aboutTheLog(warnings warning.List) warning.List {
	return slices.DeleteFunc(slices.Clone(warnings), func(w warning.Warning) bool { return w.Invariant != "" })
}

// suiteAnswer leads with the first group, and counts the other tests.
func suiteAnswer(res *analyze.Result) answer {
	s := res.Suite
	if len(s.Groups) == 0 {
		a := answer{Lead: "No test is red: " + greenTests(s) + "."}
		if s.Green == 0 {
			a.Lead = "No test ran."
		} else if res.Cases <= int64(s.Tests*max(1, s.Configurations)) {
			a.add("One run cannot rule out a flaky test: for that, analyse the reports of several runs together.")
		}
		return a
	}

	top := s.Groups[0]
	a := answer{Lead: groupSentence(res, top, true) + "."}
	switch {
	case top.Lead && s.Jobs <= s.Configurations:
		a.More = append(a.More, sentence{Caution: true,
			Text: "That is only a lead: one run cannot rule out a flaky test or a bad machine. To be sure, add the reports of a few more runs to the same folder."})
	case top.Lead:
		a.More = append(a.More, sentence{Caution: true, Text: "That is only a lead: these runs are too few to show that it is the cause."})
	}
	if _, cut := res.Warnings.Find(warning.CutOff); cut {
		a.More = append(a.More, sentence{Caution: true, Text: cautionSentence([]string{"a report is cut short"})})
	}

	others := map[analyze.Kind]int{}
	for _, g := range s.Groups[1:] {
		others[g.Kind] += len(g.Tests)
	}
	var counts []string
	for _, part := range []struct {
		tests int
		how   string
	}{
		{others[analyze.Only] + others[analyze.Mostly], "under other conditions"},
		{others[analyze.Everywhere], "everywhere"}, {others[analyze.Flaky], "flaky"}, {others[analyze.Scattered], "here and there"},
	} {
		if part.tests > 0 {
			counts = append(counts, wording.Count(part.tests)+" "+part.how)
		}
	}
	if counts != nil {
		a.add("Also red: %s.", wording.List(counts, "and", len(counts)))
	}
	a.add("%s.", greenTests(s))
	return a
}

// agreeing gives "1 test fails" or "2 tests fail".
func agreeing(tests int, one, many string) string {
	if tests == 1 {
		return wording.Counted(tests, "test") + " " + one
	}
	return wording.Counted(tests, "test") + " " + many
}

func greenTests(s *analyze.Suite) string {
	text := agreeing(s.Green, "passes", "pass")
	if s.Green == 0 {
		text = "No test passes"
	}
	if s.Jobs > 1 {
		text += " throughout " + wording.Counted(s.Jobs, "job")
	}
	if s.Skipped > 0 {
		text += ", and " + wording.Count(s.Skipped) + " never ran"
	}
	return text
}

// groupSentence gives "14 tests fail only when go is 1.22 and os is windows". With
// byName, it names a group's only test.
func groupSentence(res *analyze.Result, g analyze.Group, byName bool) string {
	subject := func(one, many string) string {
		if byName && len(g.Tests) == 1 {
			return g.Tests[0].Case + " " + one
		}
		return agreeing(len(g.Tests), one, many)
	}
	fail := subject("fails", "fail")
	switch g.Kind {
	case analyze.Only, analyze.Mostly:
		return fmt.Sprintf("%s %s when %s", fail, g.Kind, wordsOf(res).condition(rca.Condition{When: g.When}))
	case analyze.Flaky:
		return subject("is flaky", "are flaky")
	case analyze.Scattered:
		return fail + " here and there, under no clear condition"
	}
	if slices.ContainsFunc(g.Tests, func(t analyze.Test) bool { return t.Runs > 1 }) {
		return fail + " in every run"
	}
	return fail
}

// A suiteSection shows one group, less More of its tests.
type suiteSection struct {
	Heading string
	Table   page.Table
	More    int
}

// suiteSections words the groups. Those with a condition can be many, so it leaves out the
// weakest, and counts their tests.
func suiteSections(res *analyze.Result, lim limits) (sections []suiteSection, leftOut int) {
	for i, g := range res.Suite.Groups {
		if g.When != nil && i >= lim.detailed {
			leftOut += len(g.Tests)
			continue
		}
		s := suiteSection{Heading: groupSentence(res, g, false)}
		if g.Lead {
			s.Heading += " (a lead)"
		}
		s.Table = page.NewTable(page.Named("test", page.Test), page.Right("red there"), page.Right("elsewhere"), page.Right("red"), page.Left("message"))
		var tests []analyze.Test
		tests, s.More = first(g.Tests, lim.rows)
		var said ditto
		for _, t := range tests {
			if g.When != nil {
				s.Table.Add(t.Case, outOf(t.RedThere, t.RunsThere), outOf(t.Red-t.RedThere, t.Runs-t.RunsThere), "", said.next(t.Message))
			} else {
				s.Table.Add(t.Case, "", "", redRuns(t), said.next(t.Message))
			}
		}
		sections = append(sections, s)
	}
	return sections, leftOut
}

func outOf(part, whole int64) string { return wording.Count(part) + " of " + wording.Count(whole) }

func redRuns(t analyze.Test) string {
	switch {
	case t.Red < t.Runs:
		return outOf(t.Red, t.Runs) + " (" + wholePercent(float64(t.Red)/float64(t.Runs)) + ")"
	case t.Flaky:
		return outOf(t.Red, t.Runs) + ", then passed"
	case t.Runs == 1:
		return ""
	}
	return outOf(t.Red, t.Runs)
}

// A ditto holds the last message of a column.
type ditto string

// next shortens a message that repeats the one above it.
func (d *ditto) next(message string) string {
	if message != "" && message == string(*d) {
		return page.Same
	}
	*d = ditto(message)
	return message
}

// noteMessage shows what one of an invariant's violations said.
func (f *finding) noteMessage(suite *analyze.Suite) {
	if suite == nil {
		return
	}
	for _, g := range suite.Groups {
		for _, t := range g.Tests {
			if t.Message != "" && slices.Contains(t.Invariants, f.Name) {
				f.note("%s says: %s", t.Case, t.Message)
				return
			}
		}
	}
}
