package report

import (
	"slices"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// sortedTurns holds the cases that turned, with the flaky ones apart.
type sortedTurns struct{ red, green, flaky, flakyGreen []compare.Turn }

func sortTurns(res *compare.Result) (s sortedTurns) {
	for _, turn := range res.TurnedRed {
		if turn.Flaky {
			s.flaky = append(s.flaky, turn)
		} else {
			s.red = append(s.red, turn)
		}
	}
	for _, turn := range res.TurnedGreen {
		if turn.Flaky {
			s.flakyGreen = append(s.flakyGreen, turn)
		} else {
			s.green = append(s.green, turn)
		}
	}
	// A build that broke is the likeliest reason for the rest.
	slices.SortStableFunc(s.red, func(a, b compare.Turn) int {
		rank := map[string]int{logs.Completes: -1}
		return rank[a.Invariant] - rank[b.Invariant]
	})
	return s
}

func distinctCases(turns []compare.Turn) int {
	ids := map[string]bool{}
	for _, turn := range turns {
		ids[turn.Case] = true
	}
	return len(ids)
}

// turnsSentence counts what turned. The noun is "test" or "case".
func turnsSentence(res *compare.Result, noun string) string {
	s := sortTurns(res)
	parts := []string{"No " + noun + " turned red"}
	if len(s.red) > 0 {
		parts[0] = wording.Counted(distinctCases(s.red), noun) + " turned red"
	} else if len(s.flaky) > 0 {
		parts[0] = "No steady " + noun + " turned red"
	}
	if len(s.flaky) > 0 {
		flaky := wording.Counted(distinctCases(s.flaky), "flaky one")
		if len(s.red) > 0 {
			parts[0] += " (as did " + flaky + ")"
		} else {
			parts[0] += " (" + flaky + " did)"
		}
	}
	if len(s.green) > 0 {
		parts = append(parts, wording.Count(distinctCases(s.green))+" turned green")
	}
	if len(res.Vanished) > 0 {
		parts = append(parts, wording.Count(len(res.Vanished))+" vanished")
	}
	return wording.List(parts, "and", len(parts)) + "."
}

// listTurns adds a table for each way of turning, of at most so many rows.
func listTurns(p *page.Page, res *compare.Result, rows int, lim limits) {
	s := sortTurns(res)
	if lim.rows != all {
		s.flakyGreen = nil // they are no news
	}
	for _, list := range []struct {
		heading string
		turns   []compare.Turn
	}{{"Turned red", s.red}, {"Turned red, but flaky", s.flaky}, {"Turned green", s.green}, {"Turned green, but flaky", s.flakyGreen}} {
		if len(list.turns) == 0 {
			continue
		}
		p.Heading(list.heading)
		t := page.NewTable(page.Named("case", page.Test), invariantColumn, page.Left("where"), page.Left("message"))
		noun := "verdict" // a case has a row for each invariant
		if res.Suites {
			noun = "test"
			list.turns = distinctRows(list.turns, res.Tables)
		}
		shown, more := first(list.turns, rows)
		var said ditto
		for _, turn := range shown {
			invariant := turn.Invariant
			if res.Suites {
				t.Columns[0].Title, invariant = "test", ""
			}
			t.Add(turn.Case, invariant, whereTurned(turn, res.Tables), said.next(turn.Message))
		}
		p.Table(t)
		noteMore(p, more, noun, seeJSON)
	}
	if res.VanishedCases > 0 {
		p.Heading("Vanished")
		text := wording.Counted(res.VanishedCases, "case") + " of the first log had no verdict in the second"
		if len(res.Vanished) > 0 {
			p.Sentence(text + ". Gone or skipped everywhere: " + wording.List(res.Vanished, "and", lim.names) + ".")
		} else if res.Broke() {
			p.Sentence(text + ", though each still ran under other states. What broke above may have kept them from running.")
		} else {
			p.Sentence(text + ", though each still ran under other states. See whether a job is missing.")
		}
	}
}

// distinctRows lists a test once if it both fails and ends in an error, since a suite's
// table does not show the invariant.
func distinctRows(turns []compare.Turn, words vocabulary) []compare.Turn {
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(turns, func(turn compare.Turn) bool {
		row := [3]string{turn.Case, whereTurned(turn, words), turn.Message}
		repeated := seen[row]
		seen[row] = true
		return repeated
	})
}

func whereTurned(turn compare.Turn, words vocabulary) string {
	var parts []string
	switch {
	case turn.When != nil:
		parts = append(parts, "when "+words.condition(rca.Condition{When: turn.When}))
	case turn.Of > 1:
		parts = append(parts, "in "+wording.Count(turn.Turned)+" of "+wording.Counted(turn.Of, "configuration"))
	}
	if turn.New {
		parts = append(parts, "not run before")
	}
	return wording.List(parts, "and", len(parts))
}

// suiteComparison lays out the comparison of two runs of a suite.
func suiteComparison(res *compare.Result, lim limits) *page.Page {
	p := &page.Page{}
	p.Answer(turnsSentence(res, "test"))
	if _, cut := res.Warnings.Find(warning.CutOff); cut {
		p.Caution(cautionSentence([]string{"a report is cut short"}))
	} else if res.VanishedCases > 0 && len(res.Vanished) == 0 {
		p.Caution("Caution: " + wording.Counted(res.VanishedCases, "case") + " vanished.")
	}
	listTurns(p, res, lim.listed, lim)
	turnedCodeSection(p, res, lim)

	if res.Regression || res.Better() != "" {
		p.Heading("What chance does not explain")
		p.Sentence(comparisonVerdict(res))
	} else if len(sortTurns(res).red) > 0 {
		p.Heading("Could it be chance?")
		p.Sentence("Flaky tests or a bad machine could do this, so it does not count as a regression. --fail-on new-violation trips on it all the same.")
	}
	warn(p, res.Warnings, lim.warnings)
	return p
}
