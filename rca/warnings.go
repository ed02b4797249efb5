package rca

import (
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	system "github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// maxListed is the most names that a warning spells out.
const maxListed = 5

func list(names []string) string { return wording.List(names, "and", maxListed) }

// logWarnings returns the doubts that concern the log as a whole.
func (a *analysis) logWarnings(r *Result, notes system.Notes) warning.List {
	warnings := warning.From(a.table.Warnings())
	warn := func(code string, names []string, format string) {
		warnings.AddIfAny(code, names, format, list(names))
	}
	var constant, unlogged, unchecked, perInput []string
	for _, o := range r.Ranking {
		if o.Status == Unassessable {
			constant = append(constant, o.Component)
		}
	}
	slices.Sort(constant)
	for _, name := range a.table.Names(logs.Factor, logs.Component) {
		v, _ := a.system.Find(name)
		if n := a.system.Total(v, a.system.Vars[v].Unlogged); n > 0 {
			unlogged = append(unlogged, fmt.Sprintf("%s (%s)", name, wording.Counted(int64(n), "case")))
		}
		if slices.ContainsFunc(a.studies, func(s *study.Study) bool {
			v, _ := s.Find(name)
			return s.Findings[v] != nil && s.Findings[v][0].PerInput
		}) {
			perInput = append(perInput, name)
		}
	}
	for _, s := range a.studies {
		if s.Checked == 0 {
			unchecked = append(unchecked, s.Name)
		}
	}
	warn("never-varied", constant, "The log cannot assess what never varied: %s. Run some cases with another state, or give such a component an invariant of its own.")
	warn("not-logged", unlogged, "The state is not logged for %s. Those cases are kept, with \"not logged\" as a state apart from skipped; log the state for sharper answers.")
	warn("never-checked", unchecked, "No case checked %s. Log a verdict for it, or leave it out with --ignore.")
	warn("per-input", perInput, "The state of %s hardly varies within an input, so each input was counted once. Run the same inputs with other states.")
	warn("too-many-states", a.system.Pooled, "Only the 252 most used states of %s are told apart. If the column is an id, leave it out with --ignore.")
	warn("not-in-log", notes.Absent, "The graph names %s, which the log lacks, so it counts as hidden. Log it, or mark it latent.")
	warn("opposite-orders", notes.Cyclic, "The `after` keys put %s in a cycle, so their order counts as unknown. Settle it with --graph.")
	return warnings
}

// A checker collects one invariant's warnings.
type checker struct {
	*study.Study
	warnings warning.List
	// blocked is set if the background may be a component's after all.
	blocked bool
}

func (c *checker) warn(code, message string, subjects ...string) {
	c.warnings = append(c.warnings, warning.Warning{Code: code, Message: c.Name + ": " + message, Invariant: c.Name, Subjects: subjects})
}

// selfChecks returns the doubts about one invariant's answer.
func selfChecks(s *study.Study) warning.List {
	if s.Violations == 0 {
		return nil
	}
	c := &checker{Study: s}
	c.checkDoubts()
	c.checkRepairs()
	c.checkFit()
	c.checkInputs()
	c.checkRelays()
	c.checkEnded()
	return c.warnings
}

func percent(x float64) string { return wording.Percent(x, 1) }

func (c *checker) checkFit() {
	rate, model := c.Rate(), c.Values.Rate
	if math.Abs(model-rate) > max(0.05*rate, math.Sqrt(rate*(1-rate)/c.Checked))+1e-9 {
		c.warn("rate-mismatch", fmt.Sprintf("the network predicts a violation rate of %s where the log has %s, so its figures are rough. Check the graph for a missing arrow.", percent(model), percent(rate)))
	}
	suspects := false
	for p := range c.Model.Players {
		suspects = suspects || c.Finding(p).Suspect
	}
	if suspects && c.Violations >= 20 && c.Checked-c.Violations >= 20 {
		if h := c.Holdout(); h.Useless {
			c.warn("held-out", "fitted on three quarters of the cases, the method predicted the rest no better than the overall rate does. Treat the suspects as leads, and run more cases.")
		} else if h.Off {
			c.warn("held-out", fmt.Sprintf("for one group of held-out cases the network predicted %s violations and the log has %s. Run more cases, and log any setting that is missing.", percent(h.Predicted), percent(h.Observed)))
		}
	}
	switch {
	case c.Values.Background <= model/2 || c.Values.Background > model*(1+1e-9) || c.blocked:
	case c.Violations >= 20 && c.Input == nil && c.Diffuse() > 4:
		c.warn("diffuse", "the more components run, the more cases violate, though no one of them stands out. Many may each do a little harm, or they run on inputs that are harder in a way that is not logged. Run more cases, with components switched at random.")
	case !c.Givens.Derived && c.Violations >= 20 && c.Violations < c.Checked:
		c.warn("mostly-background", fmt.Sprintf("%s of the violations would stay with every component repaired. Their cause lies in the inputs, in a component that never varied, or in something that is not logged; vary or log more.",
			wording.Percent(c.Values.Background/model, 0)))
	}
}

func (c *checker) checkDoubts() {
	names, with := map[study.Doubt][]string{}, map[study.Doubt][]int{}
	for v := range c.Findings {
		for option, f := range c.Findings[v] {
			if f.Doubt != study.NoDoubt && f.Varied && status(c.Study, &f) != Cleared {
				names[f.Doubt], with[f.Doubt] = append(names[f.Doubt], optionNames(&c.Vars[v], option)...), append(with[f.Doubt], f.With...)
			}
		}
	}
	others := func(d study.Doubt) []string {
		return slices.Compact(slices.Sorted(slices.Values(memberNames(c.Study, with[d]))))
	}
	all := func(d study.Doubt) []string {
		return slices.Compact(slices.Sorted(slices.Values(append(others(d), names[d]...))))
	}
	if d := study.LookAlike; names[d] != nil {
		c.warn("look-alike", fmt.Sprintf("too few cases tell %s apart to say which is the cause. Run the cases that `mtcause plan` proposes.", list(all(d))), all(d)...)
	}
	if d := study.Confounded; names[d] != nil {
		c.blocked = true
		c.warn("confounded", fmt.Sprintf("the log cannot tell the effect of %s from that of %s. Run cases that vary them apart.", list(names[d]), list(others(d))), all(d)...)
	}
	if d := study.InputsDiffer; names[d] != nil {
		c.warn("inputs-differ", fmt.Sprintf("cases with %s violate more often, but that may come from the inputs they got. Run the same inputs with each state.", list(names[d])), names[d]...)
	}
	if d := study.Unlogged; names[d] != nil {
		c.warn("confounded", fmt.Sprintf("the effect of %s shows only in cases that do not log %s, where it may stand for something else. Log the state in every case.", list(names[d]), list(others(d))), all(d)...)
	}
	if d := study.Unordered; names[d] != nil {
		c.warn("unknown-order", fmt.Sprintf("failures tie %s together, and their order is unknown, so the root cause may be any of them. Log `after`, or give the order with --graph.", list(all(d))), all(d)...)
	}
	if d := study.HiddenCause; names[d] != nil {
		c.warn("unidentifiable", fmt.Sprintf("the graph gives %s a hidden cause that also reaches the invariant, so its influence cannot be identified. Log that cause, or switch the component at random.", list(names[d])), names[d]...)
	}
}

// checkRepairs warns of a suspect's repair that many cases cannot have.
func (c *checker) checkRepairs() {
	var unshown []string
	for p, player := range c.Model.Players {
		if part := c.Model.Unshown(player.Var); c.Finding(p).Suspect && part >= 0.01 || player.Option == 0 && part >= study.Trifle && !c.Cleared(c.Finding(p)) {
			c.blocked = c.blocked || part >= study.Trifle
			unshown = append(unshown, fmt.Sprintf("%s (%s of cases)", optionNames(&c.Vars[player.Var], player.Option)[0], wording.Percent(part, 0)))
		}
	}
	if unshown != nil {
		c.warn("repair-unseen", fmt.Sprintf("the log never shows the baseline of %s in some contexts, so those cases were left as they are. If the combinations can exist, run some.", list(unshown)))
	}
}

// checkRelays warns of a suspect that is only where failures come to light.
func (c *checker) checkRelays() {
	for p, player := range c.Model.Players {
		if c.Model.Relayed(p) != nil && c.Finding(p).Suspect {
			c.warn("only-inherits", fmt.Sprintf("%s mostly inherits its failures, and its figures are for switching it off, which would only hide them. If it must run, mend what comes before it.", c.Vars[player.Var].Name()), c.Vars[player.Var].Name())
		}
	}
}

// checkInputs warns of a real effect that the inputs' difficulty inflates.
func (c *checker) checkInputs() {
	var names, subjects []string
	for p, player := range c.Model.Players {
		if f := c.Finding(p); f.Suspect && f.Overstated >= study.Trifle {
			subjects = append(subjects, optionNames(&c.Vars[player.Var], player.Option)[0])
			names = append(names, fmt.Sprintf("%s (%s less)", optionNames(&c.Vars[player.Var], player.Option)[0], wording.Percent(f.Overstated, 0)))
		}
	}
	if names != nil {
		c.warn("inputs-differ", fmt.Sprintf("among cases with the same input the effect of %s is smaller, so expect the low end of the interval. Run every input with each state equally often.", list(names)), subjects...)
	}
}

func (c *checker) checkEnded() {
	check := func(m noisyor.Model, of string) {
		for k, when := range m.Conditions {
			if described := condition(c.Study, splitChoices(c.Study, when)[0], m.Hazards[k]); described.Ended {
				c.warn("ended", fmt.Sprintf("the condition \"%s\"%s has ended, but the figures include it. To see what is left, analyse only the later cases.", described, of))
			}
		}
	}
	check(c.Fit.Model, "")
	for p, player := range c.Model.Players {
		if v := &c.Vars[player.Var]; c.Finding(p).Suspect && v.Failed.Len() > 0 && v.Owner == nil {
			check(c.Mechanism(player.Var).Failure.Model, " of the failures of "+v.Name())
		}
	}
}
