package rca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

// protective reports whether a player is blamed only for being skipped.
func protective(s *study.Study, f *study.Finding) bool {
	variable, b := &s.Vars[f.Var], f.Baseline
	if f.Own > 0 || b.Stay || b.Per != nil || !variable.Running.Has(b.State) || variable.Owner != nil || s.FreeStates(f.Var).And(variable.Skipped).Len() == 0 {
		return false
	}
	return !slices.ContainsFunc(s.Model.Literals(f.Var), func(states coded.States) bool {
		return !states.Has(b.State) && states.Minus(variable.Skipped.Or(variable.Unlogged)).Len() > 0
	})
}

// maxReasons is the number of conditions that BlamedFor spells out.
const maxReasons = 2

// blamedFor says in words what a component with influence does wrong.
func blamedFor(s *study.Study, f *study.Finding, m frame.Member) string {
	source, variable := f.Source, &s.Vars[f.Source.Var]
	if source != f {
		return "going together with " + variable.Name()
	}
	if f.Own > 0 {
		return "breaking its own invariant"
	}
	if enabled := s.Model.OnlyEnables(f.Var); enabled != nil {
		return "enabling " + wording.List(memberNames(s, enabled), "and", 3)
	}
	if f.Player >= 0 && s.Model.Relayed(f.Player) != nil {
		return "passing on the failures of " + wording.List(memberNames(s, s.Model.Relayed(f.Player)), "and", 3)
	}
	type reason struct {
		text   string
		weight float64
	}
	var reasons []reason
	for k, c := range s.Fit.Conditions {
		states, named := c.On(f.Var)
		if variable.Owner != nil {
			states = states.And(optionStates(variable, f.Option))
		}
		if !named || states.Len() == 0 || f.Baseline.Per == nil && states.Has(f.Baseline.State) && states.And(variable.Failed).Len() == 0 {
			continue
		}
		weight := 0.0
		for _, row := range s.Fit.Met(k) {
			weight += s.Violated[row] + s.Held[row]
		}
		reasons = append(reasons, reason{doing(s, f.Var, m, states) + circumstances(s, c.Without(f.Var)), weight * noisyor.Chance(s.Fit.Hazards[k])})
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.weight, a.weight) })
	var texts []string
	for _, r := range reasons {
		if !slices.Contains(texts, r.text) {
			texts = append(texts, r.text)
		}
	}
	if len(texts) > maxReasons {
		texts = append(texts[:maxReasons], fmt.Sprintf("and %d more", len(texts)-maxReasons))
	}
	if children := s.Model.Children(f.Var); children != nil {
		verb := "its effect on "
		if variable.Failed.Len() > 0 && variable.Running.Has(f.Baseline.State) && !protective(s, f) {
			verb = "failures that reach "
		}
		texts = append(texts, verb+wording.List(memberNames(s, children), "and", 3))
	}
	return strings.Join(texts, "; ")
}

func optionStates(v *frame.Variable, option int) (states coded.States) {
	for state, owner := range v.Owner {
		if owner == option {
			states.Add(state)
		}
	}
	return states
}

// doing names some states of a component as an activity: "running", "being v2".
func doing(s *study.Study, v int, m frame.Member, states coded.States) string {
	variable := &s.Vars[v]
	if s.Broken(coded.Literal{Var: v, States: states}) && s.FreeStates(v).And(variable.Skipped).Len() == 0 {
		return "failing"
	}
	if logged := states.Minus(variable.Unlogged); logged.Len() > 0 {
		states = logged
	}
	labels := clause(variable, m, states).States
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
func circumstances(s *study.Study, rest coded.Condition) string {
	var with, without, when []string
	for _, l := range rest {
		variable := &s.Vars[l.Var]
		members := literalMembers(variable, l.States)
		m := members[0]
		if variable.Owner != nil {
			var names []string
			for _, m := range members {
				names = append(names, m.Name)
			}
			with = append(with, wording.List(names, "or", 4))
			continue
		}
		switch c := clause(variable, m, l.States); {
		case variable.Switch() && l.States.Minus(variable.Failed) == variable.Running:
			with = append(with, m.Name)
		case !variable.Factor && l.States == variable.Skipped:
			without = append(without, m.Name)
		case c.States != nil:
			when = append(when, m.Name+" is "+wording.List(c.States, "or", 4))
		default:
			when = append(when, m.Name+" is "+c.String())
		}
	}
	var text strings.Builder
	for _, part := range []struct {
		word, last string
		items      []string
	}{{" with ", "and", with}, {" without ", "or", without}, {" when ", "and", when}} {
		if len(part.items) > 0 {
			text.WriteString(part.word + wording.List(part.items, part.last, len(part.items)))
		}
	}
	return text.String()
}
