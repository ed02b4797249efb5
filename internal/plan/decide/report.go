package decide

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/runs"
	"github.com/mtcause/mtcause/rca"
)

// Report is what the closed loop found.
type Report struct {
	// Decided is false if the budget ran out first.
	Decided bool `json:"decided"`
	Budget  int  `json:"budget"`
	// Cases counts those that the loop ran, and Earlier the draws that it found in
	// the log. Drawn counts the draws from the mix among both.
	Cases   int `json:"cases"`
	Earlier int `json:"earlier"`
	Drawn   int `json:"drawn"`
	// Confirmed holds the components that pairs have shown to cause violations.
	Confirmed []loop.Confirmation `json:"confirmed"`
	// Observed names the suspects that cannot be switched alone.
	Observed []string `json:"observed"`
	// Unconfirmed names leads, for which no error rate holds.
	Unconfirmed []string         `json:"unconfirmed"`
	Invariants  []loop.Invariant `json:"invariants"`
	Warnings    []rca.Warning    `json:"warnings"`
}

const mostNames = 12

// Page lays the report out. The summary says where the cases are.
func (r *Report) Page(s *experiment.Summary) *page.Page {
	var p page.Page
	if r.Decided {
		p.Heading("Decided after " + wording.Counted(r.Cases, "case"))
	} else {
		p.Heading("Not decided within the budget of " + wording.Counted(r.Budget, "case"))
	}
	r.answer(&p)
	var sound []string
	for _, inv := range r.Invariants {
		if inv.Violations == 0 {
			sound = append(sound, inv.Name)
		} else {
			r.invariant(&p, inv)
		}
	}
	p.Heading("The cases")
	if sound != nil {
		p.Sentence("Never violated: " + wording.List(sound, "and", mostNames) + ".")
	}
	if s.Resumed > 0 {
		p.Sentence(wording.Counted(s.Resumed, "case") + " had run before. If the program has changed since, discard them with --restart.")
	}
	if s.Aside > 0 {
		p.Sentence(fmt.Sprintf("%s has %s, and %[1]s%[3]s the %s that the loop chose.", s.Log, wording.Counted(s.Cases, "case"), PlannedSuffix, wording.Count(s.Aside)))
	}
	if r.Decided && len(sound) < len(r.Invariants) {
		p.Sentence("A further fault that violates less than one time in five may well have been missed.")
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

func (r *Report) answer(p *page.Page) {
	var confirmed []string
	for _, c := range r.Confirmed {
		confirmed = append(confirmed, c.Component)
	}
	if confirmed != nil {
		p.Answer("Confirmed by switching: " + wording.List(confirmed, "and", mostNames) + ".")
	}
	if len(r.Observed) > 0 {
		p.Answer("Suspect by observation, since no case can switch just that: " + wording.List(r.Observed, "and", mostNames) + ".")
	}
	switch {
	case confirmed != nil || len(r.Observed) > 0:
	case len(r.Invariants) == 0:
		p.Answer("No invariant was checked.")
	case !slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return inv.Violations > 0 }):
		p.Answer("No case violated an invariant.")
	case slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return len(inv.Conditions) > 0 }):
		p.Answer("No component is confirmed, but the factors below go with violations.")
	case r.Decided && len(r.Unconfirmed) == 0:
		p.Answer("No component was found to cause the violations. Look at the inputs, and at what the experiment does not switch.")
	default:
		p.Answer("No component is confirmed.")
	}
	if len(r.Unconfirmed) > 0 {
		p.Sentence("Leads, not confirmed: " + wording.List(r.Unconfirmed, "and", mostNames) + ".")
	}
}

func (r *Report) invariant(p *page.Page, inv loop.Invariant) {
	if r.Decided {
		p.Heading(fmt.Sprintf("%s: violated in about %s of the stated mix", inv.Name, wording.Percent(inv.Rate, 0)))
	} else {
		p.Heading(fmt.Sprintf("%s: %s so far", inv.Name, wording.Counted(inv.Violations, "violation")))
	}
	suspects := page.Table{Columns: []page.Column{page.Left("component"), page.Right("share"), page.Right("interval"), page.Left("baseline"), page.Left("evidence")}}
	for _, s := range inv.Suspects {
		suspects.Add(s.Component, wording.Percent(s.Share, 0), fmt.Sprintf("%.0f–%.0f%%", 100*s.Interval[0], 100*s.Interval[1]), s.Baseline, r.evidence(s))
	}
	p.Table(suspects)
	conditions := page.Table{Columns: []page.Column{page.Left("violated when"), page.Right("chance")}}
	for _, c := range inv.Conditions {
		conditions.Add(rca.Condition{When: c.When}.String(), wording.Percent(c.Probability, 0))
	}
	p.Table(conditions)
	p.Note("A typical further fault, of one to three states, would have been missed with chance " + wording.Percent(inv.Missed, 0) + ".")
}

func (r *Report) evidence(s loop.Suspect) string {
	switch i := slices.IndexFunc(r.Confirmed, func(c loop.Confirmation) bool { return c.Component == s.Component }); {
	case i >= 0:
		c := r.Confirmed[i]
		return fmt.Sprintf("%s: %d violated only with, %d only without", wording.Counted(c.Pairs, "pair"), c.OnlyWith, c.OnlyWithout)
	case len(s.SameAs) > 0:
		return "observed; cannot be told from " + wording.List(s.SameAs, "and", 3)
	}
	return "observed"
}
