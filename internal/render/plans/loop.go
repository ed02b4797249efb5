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
func Loop(result decide.Result, again Rerun) *page.Page {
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
			s.Log, wording.Counted(s.Cases, "random case"), s.Log+decide.PlannedSuffix, wording.Count(s.Aside)))
	}
	addLimits(&p, r)
	for _, w := range r.Warnings {
		p.Warning(w.Message)
	}
	runs.AddWarnings(&p, s)
	if r.Decided && !r.Early && len(r.Smallest) > 0 {
		p.Next(page.Step{Purpose: "see a violation with its input and output", Command: again.Replay(r.Smallest[0])})
	} else {
		p.Next(again.further(r))
	}
	return &p
}

// addLimits says which further causes a loop that has decided may have missed.
func addLimits(p *page.Page, r *decide.Report) {
	if !r.Decided || !r.Violated() {
		return
	}
	missed := 0.0
	for _, inv := range r.Invariants {
		missed = max(missed, inv.Missed)
	}
	const rest = "With those causes repaired and everything else on, nothing fails. Not ruled out: a further cause that "
	switch chance := wording.Percent(1-missed, 0); {
	case r.Early && r.Inputs:
		p.Sentence(rest + "needs something to be off, two settings at certain variants, or a rare input.")
	case r.Early:
		p.Sentence(rest + "needs something to be off, or two settings at certain variants.")
	case r.Deterministic && !r.Inputs:
		p.Sentence("A further cause that needs up to three things together would have shown with a chance of " + chance + ".")
	default:
		p.Sentence("A further cause that needs up to three things together, and then fails one case in ten, would have shown " +
			"with a chance of " + chance + ". A rarer one is not ruled out.")
	}
}

// listed ends a sentence with some names.
func listed(names []string) string { return wording.List(names, "and", mostNames) + "." }

func addAnswer(p *page.Page, r *decide.Report) {
	confirmed := confirmedNames(r)
	if confirmed != nil {
		p.Answer("Confirmed, by pairs of cases that differ in nothing else: " + listed(confirmed))
	}
	if len(r.Observed) > 0 {
		p.Answer("Suspected from random cases, since no case can switch them alone: " + listed(r.Observed))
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
		p.Sentence("Suspected, but not confirmed: " + listed(r.Unconfirmed))
	}
}

func addInvariant(p *page.Page, r *decide.Report, inv loop.Invariant) {
	if r.Decided && !r.Early {
		p.Heading(fmt.Sprintf("%s: violated in about %s of random cases", inv.Name, wording.Percent(inv.Rate, 0)))
	} else {
		p.Heading(fmt.Sprintf("%s: %s so far", inv.Name, wording.Counted(inv.Violations, "violation")))
	}
	suspects := page.Table{Columns: []page.Column{
		page.Left("component"), page.Right("share of blame"), page.Right("95% interval"),
		page.Left("safest as"), page.Left("evidence"),
	}}
	for _, s := range inv.Suspects {
		interval := fmt.Sprintf("%.0f–%.0f%%", 100*s.Interval[0], 100*s.Interval[1])
		suspects.Add(s.Component, wording.Percent(s.Share, 0), interval, s.Baseline, evidence(r, s))
	}
	p.Table(suspects)
	conditions := page.Table{Columns: []page.Column{page.Left("violated when"), page.Right("how often")}}
	for _, c := range inv.Conditions {
		conditions.Add(rca.Condition{When: c.When}.String(), wording.Percent(c.Probability, 0))
	}
	p.Table(conditions)
}

func evidence(r *decide.Report, s loop.Suspect) string {
	for _, c := range r.Confirmed {
		if c.Component == s.Component {
			text := fmt.Sprintf("its repair helped in %d of %s", c.OnlyWith, wording.Counted(c.Pairs, "pair"))
			if c.OnlyWithout > 0 {
				text += fmt.Sprintf(", harmed in %d", c.OnlyWithout)
			}
			return text
		}
	}
	if len(s.SameAs) > 0 {
		return "random cases; cannot be told from " + wording.List(s.SameAs, "and", 3)
	}
	return "random cases"
}
