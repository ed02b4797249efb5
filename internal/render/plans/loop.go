package plans

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/runs"
	"github.com/mtcause/mtcause/rca"
)

// mostNames is the most names that a sentence lists.
const mostNames = 12

// Loop lays out what a closed loop found, and where its cases are.
func Loop(result decide.Result) *page.Page {
	var p page.Page
	r, s := result.Loop, result.Summary
	if r.Decided {
		p.Heading("Decided after " + wording.Counted(r.Cases, "case"))
	} else {
		p.Heading("Not decided within the budget of " + wording.Counted(r.Budget, "case"))
	}
	addAnswer(&p, r)
	var neverViolated []string
	for _, inv := range r.Invariants {
		if inv.Violations == 0 {
			neverViolated = append(neverViolated, inv.Name)
		} else {
			addInvariant(&p, r, inv)
		}
	}

	p.Heading("The cases")
	if neverViolated != nil {
		p.Sentence("Never violated: " + listed(neverViolated))
	}
	if s.Resumed > 0 {
		p.Sentence(wording.Counted(s.Resumed, "case") + " had run before. If the program has changed since, discard them with --restart.")
	}
	if s.Aside > 0 {
		p.Sentence(fmt.Sprintf("%s has %s, and %s the %s that the loop chose.",
			s.Log, wording.Counted(s.Cases, "case"), s.Log+decide.PlannedSuffix, wording.Count(s.Aside)))
	}
	if r.Decided && r.Violated() && !r.Deterministic {
		p.Sentence("A further fault that violates less than one time in ten may well have been missed.")
	}
	p.Sentence("For a full report on the stated mix, add random cases with `run --cases N`, then use `analyze`.")
	if !r.Decided {
		p.Sentence("To go on, run the same command with a larger --budget.")
	}
	for _, w := range r.Warnings {
		p.Warning(w.Message)
	}
	runs.AddWarnings(&p, s)
	return &p
}

// listed ends a sentence with some names.
func listed(names []string) string { return wording.List(names, "and", mostNames) + "." }

func addAnswer(p *page.Page, r *decide.Report) {
	var confirmed []string
	for _, c := range r.Confirmed {
		confirmed = append(confirmed, c.Component)
	}
	if confirmed != nil {
		p.Answer("Confirmed by switching: " + listed(confirmed))
	}
	if len(r.Observed) > 0 {
		p.Answer("Suspect by observation, since no case can switch just that: " + listed(r.Observed))
	}
	switch {
	case confirmed != nil || len(r.Observed) > 0:
	case len(r.Invariants) == 0:
		p.Answer("No invariant was checked.")
	case !r.Violated():
		p.Answer("No case violated an invariant.")
	case slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return len(inv.Conditions) > 0 }):
		p.Answer("No component is confirmed, but the factors below go with violations.")
	case r.Decided && len(r.Unconfirmed) == 0:
		p.Answer("No component was found to cause the violations. Look at the inputs, and at what the experiment does not switch.")
	default:
		p.Answer("No component is confirmed.")
	}
	if len(r.Unconfirmed) > 0 {
		p.Sentence("Leads, not confirmed: " + listed(r.Unconfirmed))
	}
}

func addInvariant(p *page.Page, r *decide.Report, inv loop.Invariant) {
	if r.Decided {
		p.Heading(fmt.Sprintf("%s: violated in about %s of the stated mix", inv.Name, wording.Percent(inv.Rate, 0)))
	} else {
		p.Heading(fmt.Sprintf("%s: %s so far", inv.Name, wording.Counted(inv.Violations, "violation")))
	}
	suspects := page.Table{Columns: []page.Column{
		page.Left("component"), page.Right("share"), page.Right("interval"),
		page.Left("baseline"), page.Left("evidence"),
	}}
	for _, s := range inv.Suspects {
		interval := fmt.Sprintf("%.0f–%.0f%%", 100*s.Interval[0], 100*s.Interval[1])
		suspects.Add(s.Component, wording.Percent(s.Share, 0), interval, s.Baseline, evidence(r, s))
	}
	p.Table(suspects)
	conditions := page.Table{Columns: []page.Column{page.Left("violated when"), page.Right("chance")}}
	for _, c := range inv.Conditions {
		conditions.Add(rca.Condition{When: c.When}.String(), wording.Percent(c.Probability, 0))
	}
	p.Table(conditions)
	p.Note("A further fault, of one to three states, would have been missed with chance " + wording.Percent(inv.Missed, 0) + ".")
}

func evidence(r *decide.Report, s loop.Suspect) string {
	for _, c := range r.Confirmed {
		if c.Component == s.Component {
			return fmt.Sprintf("%s: %d violated only with, %d only without",
				wording.Counted(c.Pairs, "pair"), c.OnlyWith, c.OnlyWithout)
		}
	}
	if len(s.SameAs) > 0 {
		return "observed; cannot be told from " + wording.List(s.SameAs, "and", 3)
	}
	return "observed"
}
