package plans

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/runs"
	"github.com/mtcause/mtcause/rca"
)

// mostInHeadline is the most separate causes that the first sentence spells out.
const mostInHeadline = 3

// addCauses says what the loop found of a plain command.
func addCauses(p *page.Page, a *decide.Answer) {
	switch r := a.Loop; {
	case a.Revision != "" && len(r.Faults) > 0:
		addMixes(p, a)
	case len(r.Confirmed) > 0:
		addConditions(p, r)
	case r.Decided && len(r.Unconfirmed) == 0:
		p.Answer("The command fails at times, but nothing that was varied was found to cause that.")
	default:
		p.Answer("No cause is confirmed.")
	}
	if a.Revision == "" && len(a.Loop.Unconfirmed) > 0 {
		p.Sentence("Suspected, but not confirmed: " + listed(a.Loop.Unconfirmed))
	}
	for _, w := range a.Loop.Warnings {
		if w.Code == decide.Unexplained {
			p.Warning(w.Message)
		}
	}
}

// addConditions states each cause with its states. Names alone would not tell a switch that
// harms by being off from one that is on, or two causes from one that needs both.
func addConditions(p *page.Page, r *decide.Report) {
	var conditions []string
	unplaced := confirmedNames(r)
	table := page.NewTable(page.Left("fails when"), page.Right("how often"))
	for _, inv := range r.Invariants { // there is only the one
		for _, c := range inv.Conditions {
			often := wording.Percent(c.Probability, 0)
			if r.Deterministic { // it is always, and an empty column is left out
				often = ""
			}
			conditions = append(conditions, switched(c))
			table.Add(switched(c), often)
			names := slices.Collect(maps.Keys(c.When))
			unplaced = slices.DeleteFunc(unplaced, func(name string) bool { return slices.Contains(names, name) })
		}
	}
	switch n := len(conditions); {
	case n == 0:
		p.Answer("The failure depends on the following, under a condition that is not settled: " + listed(unplaced))
	case n > mostInHeadline:
		p.Answer(fmt.Sprintf("The command fails under any one of %d conditions.", n))
	default:
		p.Answer("The command fails when " + strings.Join(conditions, ", or when ") + ".")
	}
	if len(conditions) > 0 && len(unplaced) > 0 {
		p.Sentence("It also depends on the following, under a condition that is not settled: " + listed(unplaced))
	}
	if len(conditions) > mostInHeadline || !r.Deterministic {
		p.Table(table)
	}
	p.Sentence("Each was confirmed by " + pairs(r))
}

func confirmedNames(r *decide.Report) (names []string) {
	for _, c := range r.Confirmed {
		names = append(names, c.Component)
	}
	return names
}

// pairs ends a sentence with what confirms a cause.
func pairs(r *decide.Report) string {
	if r.Deterministic {
		return "two cases that differ in nothing else, trusting --deterministic."
	}
	return "repeated pairs of cases that differ in nothing else."
}

// switched puts a condition in words.
func switched(c loop.Condition) string {
	when := map[string]rca.Clause{}
	for name, clause := range c.When {
		var states []string
		for _, state := range clause.States {
			states = append(states, runs.SwitchState(state))
		}
		when[name] = rca.Clause{States: states}
	}
	return rca.Condition{When: when}.String()
}

// addMixes names the smallest mixes of hunks that fail. Verdicts show which hunks a failure
// needs, and not which is wrong: a sound caller or test of the faulty code is needed too.
// It is even the likelier to be confirmed, since the rest still builds without it.
func addMixes(p *page.Page, a *decide.Answer) {
	r := a.Loop
	some := fmt.Sprintf("%d of the %s since %s", len(a.Hunks), wording.Counted(a.Switched, "hunk"), a.Revision)
	var names, mixes []string
	decisive := true
	for _, h := range a.Hunks {
		names = append(names, h.Name)
		decisive = decisive && h.Decisive == h.Confirmed
	}
	for _, hunks := range r.Faults {
		mixes = append(mixes, mix(hunks))
	}
	switch {
	case !r.Decided:
		p.Answer(fmt.Sprintf("The search is unfinished. So far it points to %s: %s", some, listed(names)))
		return
	case len(mixes) > 1:
		p.Answer(fmt.Sprintf("The failure shows in %d separate ways, with %s: %s.", len(mixes), some, strings.Join(mixes, "; or ")))
	case len(names) > mostNames:
		p.Answer(fmt.Sprintf("The failure shows with %s: those below, together.", some))
	default:
		p.Answer(fmt.Sprintf("The failure shows with %s: %s.", some, mixes[0]))
	}
	const caveat = " Such a hunk may be the mistake, or only call or test it."
	switch confirmed := confirmedNames(r); {
	case len(confirmed) == len(names):
		p.Sentence("That each is needed was confirmed by " + pairs(r))
	case confirmed == nil:
		p.Sentence("None of them could be singled out.")
	case decisive:
		p.Sentence("The whole change passes without just " + wording.List(confirmed, "or", mostNames) + "." + caveat)
	default:
		p.Sentence("A failing mix passes without just " + wording.List(confirmed, "or", mostNames) + "." + caveat)
	}
	if len(names) > len(mixes) {
		p.Sentence("No smaller mix was found that fails in this way. To be needed is not to be wrong: some may only let the others build or run.")
	}
	p.Sentence("If a new test is what fails, the faulty hunk may not be named at all, since the test can fail without it too.")
}

// mix names hunks that fail together.
func mix(hunks []string) string {
	if len(hunks) == 1 {
		return hunks[0] + " alone"
	}
	return wording.List(hunks, "and", mostNames) + " together"
}
