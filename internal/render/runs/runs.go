// Package runs lays out what the experiment runner did: the summary of a log, and a
// case that was run again.
package runs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Summary lays out how many cases ran, and what each relation found.
func Summary(s *experiment.Summary) *page.Page {
	var p page.Page
	cases := wording.Counted(s.Cases, "case")
	p.Heading(fmt.Sprintf("%s: %s, %s", s.Log, cases, wording.Counted(s.Executions, "execution")))
	p.Sentence(casesThat(s.Resumed, "had run before; --restart discards them."))
	p.Sentence(casesThat(s.Dropped, "missed the filter, and stayed out of the log."))
	p.Sentence(casesThat(s.Aside, "chosen by --until-decided stayed out of the log."))
	p.Sentence(casesThat(s.Crashed, "crashed, which violates `"+experiment.Completes+"`."))
	p.Sentence(casesThat(s.TimedOut, "timed out, which violates `"+experiment.Completes+"`."))
	for _, name := range slices.Sorted(maps.Keys(s.Own)) {
		p.Sentence(casesThat(s.Own[name], "violated the program's own `"+name+"`."))
	}
	p.Table(relationTable(s.Relations))
	addLegend(&p, s.Relations)
	for _, r := range s.Relations {
		p.Note(casesThat(r.Missed, "missed the precondition of "+r.Name+"."))
		p.Note(casesThat(r.TooFew, "had too few values for "+r.Name+": raise its repeats."))
	}
	AddWarnings(&p, s)
	p.Next(page.Step{Purpose: "see what causes any violations", Command: []string{"mtcause", "analyze", s.Log}})
	return &p
}

// AddWarnings adds a summary's problems and warnings to a page.
func AddWarnings(p *page.Page, s *experiment.Summary) {
	for _, problem := range s.Problems {
		cases := wording.Counted(problem.Cases, "case")
		p.Warning(fmt.Sprintf("%s failed in %s, first in %s: %s", problem.Where, cases, problem.Case, problem.Message))
	}
	for _, warning := range s.Warnings {
		p.Warning(warning)
	}
}

// casesThat says what n cases did. For none it is empty, which a page leaves out.
func casesThat(n int, did string) string {
	if n == 0 {
		return ""
	}
	return wording.Counted(n, "case") + " " + did
}

func relationTable(relations []experiment.RelationSummary) page.Table {
	t := page.Table{Columns: []page.Column{
		page.Left("relation"), page.Right("checked"), page.Right("violated"), page.Right("chance alone"),
		page.Right("found alone"), page.Right("cost"), page.Right("input change"), page.Left("first in"),
	}}
	for _, r := range relations {
		only := wording.Count(r.Only)
		if len(relations) == 1 { // it would repeat the column before
			only = ""
		}
		t.Add(r.Name, wording.Count(r.Checked), wording.Count(r.Violations), cell("%.1f", r.ByChance),
			only, cell("%.0f", r.Executions), cell("%.2f", r.Distance), cell("%s", r.Example))
	}
	return t
}

// addLegend explains the columns that need it, if the table has them.
func addLegend(p *page.Page, relations []experiment.RelationSummary) {
	has := func(column func(experiment.RelationSummary) bool) bool { return slices.ContainsFunc(relations, column) }
	if has(func(r experiment.RelationSummary) bool { return r.ByChance != nil }) {
		p.Note("chance alone: the violations that a statistical test would report of a sound program.")
	}
	if len(relations) > 1 {
		p.Note("found alone: its violations in cases that violated no other relation.")
	}
	if has(func(r experiment.RelationSummary) bool { return r.Executions != nil }) {
		p.Note("cost: the executions of the program that one check takes, with the source's.")
	}
	if has(func(r experiment.RelationSummary) bool { return r.Distance != nil }) {
		p.Note("input change: how far the follow-ups are from the source, from 0 (the same) to 1.")
	}
}

// cell formats a value, and is empty if there is none.
func cell[T float64 | string](format string, x *T) string {
	if x == nil {
		return ""
	}
	return fmt.Sprintf(format, *x)
}
