package rca

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

// warningsOf returns the doubts about the log, about each invariant, and about the
// overall ranking, in that order.
func warningsOf(t *logs.Table, found *engine.Analysis) warning.List {
	all := append(warning.From(t.Warnings()), logWarnings(t, found)...)
	for _, inv := range found.Invariants {
		for _, w := range slices.Concat(inv.Warnings, endedWarnings(inv)) {
			if inv.Superseded(w) {
				continue
			}
			w.Invariant = inv.Stages.Verdicts.Invariant
			w.Message = w.Invariant + ": " + w.Message
			all = append(all, w)
		}
	}

	worsening := slices.DeleteFunc(slices.Clone(found.Overall), func(o evidence.Overall) bool { return o.Worsens == nil })
	slices.SortFunc(worsening, func(a, b evidence.Overall) int { return strings.Compare(a.Name, b.Name) })
	for _, o := range worsening {
		all.Add("repair-worsens", []string{o.Name}, "Holding %s at %s is best for the total, but adds violations of %s. "+
			"Mend the component rather than switching it, or set its baseline with --baseline.",
			o.Name, *o.Baseline, warning.Names(o.Worsens))
	}
	return all
}

// logWarnings returns the doubts that concern the log as a whole.
func logWarnings(t *logs.Table, found *engine.Analysis) (warnings warning.List) {
	var constant, unchecked, perInput []string
	for _, o := range found.Overall {
		if o.Status == evidence.Unassessable {
			constant = append(constant, o.Name)
		}
	}
	slices.Sort(constant)
	for _, inv := range found.Invariants {
		if inv.Stages.Verdicts.Checked == 0 {
			unchecked = append(unchecked, inv.Stages.Verdicts.Invariant)
		}
	}

	var unlogged, unloggedCases []string
	frame := found.Invariants[0].Stages.Frame
	settings := t.Names(logs.Factor, logs.Component)
	if found.ByTest {
		// No frame speaks for a whole suite, in which skipped tests and repeated runs are usual.
		settings, unchecked = nil, nil
	}
	for _, name := range settings {
		v, _ := frame.Find(name)
		if frame.Vars[v].Unlogged.Len() > 0 {
			n := 0.0
			for _, row := range frame.Where(v, frame.Vars[v].Unlogged) {
				n += frame.Listed[row]
			}
			unlogged = append(unlogged, name)
			unloggedCases = append(unloggedCases, fmt.Sprintf("%s (%s)", name, wording.Counted(int64(n), "case")))
		}
		if slices.ContainsFunc(found.Invariants, func(inv *engine.Invariant) bool {
			v, _ := inv.Stages.Frame.Find(name)
			return inv.Findings.ByVariable[v] != nil && inv.Findings.ByVariable[v][0].PerInput()
		}) {
			perInput = append(perInput, name)
		}
	}

	warn := func(code string, names []string, format string) {
		warnings.AddIfAny(code, names, format, warning.Names(names))
	}
	warn("never-varied", constant, "The log cannot assess what never varied: %s. "+
		"Run some cases with another state, or give such a component an invariant of its own.")
	warnings.AddIfAny("not-logged", unlogged, `The state is not logged for %s. Those cases are kept, with "not logged" `+
		"as a state apart from skipped; log the state for sharper answers.", warning.Names(unloggedCases))
	if listed := t.Cases(); !found.ByTest && int64(frame.Cases) < listed {
		warnings.Add("copies", nil, "Of %s, %s repeat another's id, states and verdicts, so they add no evidence. "+
			"If they are different cases, give them different ids.", wording.Counted(listed, "case"), wording.Count(listed-int64(frame.Cases)))
	}
	warn("never-checked", unchecked, "No case checked %s. Log a verdict for it, or leave it out with --ignore.")
	warn("per-input", perInput, "The state of %s hardly varies within an input, so each input was counted once. "+
		"Run the same inputs with other states.")
	warn("too-many-states", frame.Pooled, "Only 252 states of %s are told apart: the most used, and any that violate far more often. "+
		"If the column is an id, leave it out with --ignore.")
	warn("not-in-log", found.Notes.Absent, "The graph names %s, which the log lacks, so it counts as hidden. "+
		"Log it, or mark it latent.")
	warn("opposite-orders", found.Notes.Cyclic, "The `after` keys put %s in a cycle, so their order counts as unknown. "+
		"Settle it with --graph.")
	return warnings
}

// endedWarnings tells of the conditions, of the verdict or of a suspect's failures, that
// held only before some time.
func endedWarnings(inv *engine.Invariant) (warnings warning.List) {
	frame := inv.Stages.Frame
	check := func(m noisyor.Model, of string) {
		for k, when := range m.Conditions {
			if c := condition(frame, splitChoices(frame, when)[0], m.Hazards[k]); c.Ended {
				warnings.Add("ended", slices.Sorted(maps.Keys(c.When)), `the condition "%s"%s has ended, `+
					"but the figures include it. To see what is left, analyse only the later cases.", c, of)
			}
		}
	}
	check(inv.Stages.Mechanism.Fit.Model, "")
	for _, p := range inv.Stages.Model.Players {
		if m := inv.Failing(inv.Findings.Of(p)); m != nil {
			check(m.Failure.Model, " of the failures of "+frame.Vars[p.Var].Name())
		}
	}
	return warnings
}
