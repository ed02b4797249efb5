package rca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

// blamedFor says in words what a component with influence does wrong.
func blamedFor(t *logs.Table, in evidence.Input, f *evidence.Finding, m cases.Member) string {
	list := func(vars []int) string { return wording.List(in.Frame.Names(vars), "and", 3) }
	variable := &in.Frame.Vars[f.Source.Var]
	switch {
	case f.Source != f:
		return "going together with " + variable.Name()
	case f.Own > 0:
		return "breaking its own invariant"
	case in.Model.OnlyEnables(f.Var) != nil:
		return "enabling " + list(in.Model.OnlyEnables(f.Var))
	case f.Player >= 0 && in.Model.Relayed(f.Player) != nil:
		return "passing on the failures of " + list(in.Model.Relayed(f.Player))
	}

	const maxReasons = 2
	texts := reasons(t, in, f, m)
	if len(texts) > maxReasons {
		texts = append(texts[:maxReasons], fmt.Sprintf("and %d more", len(texts)-maxReasons))
	}
	if children := in.Model.Children(f.Var); children != nil {
		verb := "its effect on "
		if variable.Fails() && variable.Running.Has(f.Baseline.State) && !f.Protective {
			verb = "failures that reach "
		}
		texts = append(texts, verb+list(children))
	}
	return strings.Join(texts, "; ")
}

// reasons words the conditions that a component's repair averts, the one that causes
// most violations first.
func reasons(t *logs.Table, in evidence.Input, f *evidence.Finding, m cases.Member) (texts []string) {
	type reason struct {
		text       string
		violations float64
	}
	var all []reason
	variable := &in.Frame.Vars[f.Var]
	fit := in.Mechanism.Fit
	for k, c := range fit.Conditions {
		states, _ := c.On(f.Var)
		if variable.Choice() {
			states = states.And(variable.OptionStates(f.Option))
		}
		stillMet := f.Baseline.Per == nil && states.Has(f.Baseline.State) && !states.Meets(variable.Failed)
		if states.Len() == 0 || stillMet {
			continue
		}
		text := doing(t, in, f.Var, m, states) + circumstances(t, in.Frame, c.Without(f.Var))
		all = append(all, reason{text, fit.Cases(k) * noisyor.Chance(fit.Hazards[k])})
	}
	slices.SortStableFunc(all, func(a, b reason) int { return cmp.Compare(b.violations, a.violations) })
	for _, r := range all {
		if !slices.Contains(texts, r.text) {
			texts = append(texts, r.text)
		}
	}
	return texts
}

// doing names some states of a component as an activity: "running", "being v2".
func doing(t *logs.Table, in evidence.Input, v int, m cases.Member, states coded.States) string {
	variable := &in.Frame.Vars[v]
	if in.Components.Broken(coded.Literal{Var: v, States: states}) && !in.Components.FreelySkipped(v) {
		return "failing"
	}
	if logged := states.Minus(variable.Unlogged); logged.Len() > 0 {
		states = logged
	}
	labels := clause(variable, m, states).labels(t, m)
	switch strings.Join(labels, " ") {
	case NotLogged:
		return "its state where that is not logged"
	case logs.OK, logs.Failed + " " + logs.OK:
		return "running"
	case logs.Failed:
		return "failing"
	case logs.Failed + " " + logs.Skipped:
		return "failing or being skipped"
	}
	return "being " + wording.List(labels, "or", 4)
}

// circumstances words the rest of a condition: " with glasses when lighting is dark".
func circumstances(t *logs.Table, frame *cases.Frame, rest coded.Condition) (text string) {
	var with, without, when []string
	for _, l := range rest {
		variable := &frame.Vars[l.Var]
		members := variable.MembersIn(l.States)
		m := members[0]
		switch c := clause(variable, m, l.States); {
		case variable.Choice():
			var names []string
			for _, m := range members {
				names = append(names, m.Name)
			}
			with = append(with, wording.List(names, "or", 4))
		case variable.Switch() && l.States.Minus(variable.Failed) == variable.Running:
			with = append(with, m.Name)
		case !variable.Factor && l.States == variable.Skipped:
			without = append(without, m.Name)
		default:
			when = append(when, m.Name+" is "+wording.List(c.labels(t, m), "or", 4))
		}
	}
	add := func(word string, items []string, last string) {
		if len(items) > 0 {
			text += word + wording.List(items, last, len(items))
		}
	}
	add(" with ", with, "and")
	add(" without ", without, "or")
	add(" when ", when, "and")
	return text
}
