package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/ask/whatif"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// askLog answers from the model that analyze fits to a log.
func (f *queryFlags) askLog(cmd *cobra.Command, paths []string, a *queryAnswer) error {
	t, opts, err := f.load(cmd, paths)
	if err == nil {
		err = t.Ready()
	}
	if err == nil {
		err = f.readQuestion(a, t.Names())
	}
	if err != nil {
		return err
	}
	invariant, err := a.invariant(t)
	if err != nil {
		return err
	}
	result, err := analyse(cmd, t, opts)
	if err != nil {
		return err
	}
	n, err := result.Network(invariant, a.named()...)
	if err != nil {
		return err
	}
	a.warnOfNumbersOutOfRange(t)
	model := whatif.Model{Log: t, Net: n}
	if err := a.keepToModel(model); err != nil {
		return err
	}
	q, err := model.ForceFactors(a.Do, a.Given, opts.Graph)
	if err != nil {
		return err
	}
	if err := f.answer(cmd, n, q.Do, q.Given, a); err != nil {
		return err
	}
	if opts.Graph != nil {
		if w, rejected := check.Warning(cmd.Context(), opts.Graph, t); rejected {
			a.Warnings = append(a.Warnings, w)
		}
		a.warnOfHiddenCauses(t, opts.Graph)
	}
	a.warnOfDoubt(result, invariant)
	a.warnOfMissingCases(model, q)
	a.Warnings = append(a.Warnings, t.Warnings()...)
	return nil
}

// named lists the variables of the question.
func (a *queryAnswer) named() []string {
	names := slices.AppendSeq(slices.AppendSeq([]string{a.Target}, maps.Keys(a.Do)), maps.Keys(a.Given))
	slices.Sort(names)
	return slices.Compact(names)
}

// invariant chooses the model. If the question names no invariant, any that was
// checked will do.
func (a *queryAnswer) invariant(t *logs.Table) (string, error) {
	named := slices.DeleteFunc(a.named(), func(name string) bool { return t.Column(name).Role() != logs.Invariant })
	if len(named) > 1 {
		return "", fmt.Errorf("%q and %q are both invariants, and each has its own model; to relate them, query the network that `mtcause fit` writes", named[0], named[1])
	}
	all := t.Names(logs.Invariant)
	checked := slices.IndexFunc(all, func(name string) bool { return len(t.Column(name).States()) > 0 })
	return append(named, all[max(checked, 0)])[0], nil
}

// keepToModel refuses what the model cannot answer, and spells the states as it does.
func (a *queryAnswer) keepToModel(m whatif.Model) error {
	for _, name := range a.named() {
		c, known := m.Log.Column(name), m.Net.States(name)
		if known == nil {
			return fmt.Errorf("%q differs between the executions of a case, so the model has no one value for it; leave it out, or query the network that `mtcause fit` writes", name)
		}
		for _, states := range []map[string]string{a.Do, a.Given} {
			typed, asked := states[name]
			if _, found := discrete.Find(known, typed); asked && !found && !c.Numeric() && c.Find(typed) == logs.NotLogged {
				return fmt.Errorf("%q is never %q in the log, so what follows from that is not estimable%s", name, typed, suggest.Hint(typed, c.States()))
			}
		}
	}
	return a.spellStates(m.Net)
}

// warnOfNumbersOutOfRange looks at the states as typed, since the first and last
// ranges hold any number, however far from those logged.
func (a *queryAnswer) warnOfNumbersOutOfRange(t *logs.Table) {
	for _, states := range []map[string]string{a.Do, a.Given} {
		for _, name := range slices.Sorted(maps.Keys(states)) {
			if side := discrete.Beyond(t, t.Column(name), states[name]); side != "" {
				a.warn("out-of-range", "%s=%s is %s every value in the log, so this answer is that of the nearest range", name, states[name], side)
			}
		}
	}
}

// warnOfHiddenCauses covers factors. A component's status tells of its hidden causes.
func (a *queryAnswer) warnOfHiddenCauses(t *logs.Table, g *dag.Graph) {
	shared := func(name string) bool {
		return (g.Hidden(name) || t.Column(name) == nil) && len(g.Children(name)) > 1
	}
	for _, name := range slices.Sorted(maps.Keys(a.Do)) {
		if t.Column(name).Role() == logs.Factor && (len(g.Spouses(name)) > 0 || slices.ContainsFunc(g.Parents(name), shared)) {
			a.warn("hidden-cause", "the graph gives %s a hidden common cause, whose effect this answer may count as its own", name)
		}
	}
}

func (a *queryAnswer) warnOfDoubt(result *rca.Result, invariant string) {
	if !slices.Contains(a.named(), invariant) {
		return
	}
	analysis := result.Invariants[slices.IndexFunc(result.Invariants, func(inv rca.Invariant) bool { return inv.Name == invariant })]
	for _, c := range analysis.Ranking {
		if _, forced := a.Do[c.Component]; !forced {
			continue
		}
		if slices.ContainsFunc(c.SameAs, func(twin string) bool { return a.Do[twin] == "" }) {
			a.warn("same-as", "the log cannot tell %s from %s, so the effect of forcing only one of them is a guess", c.Component, wording.List(c.SameAs, "or", 5))
		} else if c.Status == rca.Unclear {
			a.warn("unclear", "the log does not settle what %s does to %s, so the real effect may differ from the model's", c.Component, invariant)
		}
	}
}

// warnOfMissingCases says when the log has next to no cases like those asked about.
func (a *queryAnswer) warnOfMissingCases(m whatif.Model, q whatif.Question) {
	const fewCases, noticeable = 10, 0.01
	beforeVerdict := func(states map[string]string) map[string]string {
		states = maps.Clone(states)
		maps.DeleteFunc(states, func(name, _ string) bool { return m.Log.Column(name).Role() == logs.Invariant })
		return states
	}
	do, given := beforeVerdict(a.Do), beforeVerdict(a.Given)
	all := maps.Clone(given)
	maps.Copy(all, do)
	if cases := m.Cases(all); cases < fewCases && len(all) > 0 {
		a.warn("few-cases", "the log has %s with %s, so this answer rests on few cases or is extrapolated from others", wording.Counted(cases, "case"), listStates(all))
	} else if c, found := m.Clash(do, given); found && c.Share >= noticeable {
		a.warn("never-together", "%s=%s never occurs with %s=%s, yet --do forces it on those cases too (%s), so this answer is extrapolated; set %[3]s too, with --do or --given",
			c.Forced, do[c.Forced], c.Other, c.OtherState, wording.Percent(c.Share, 0))
	}
	if q.LeftOut >= noticeable {
		a.warn("cases-left-out", "this answer leaves out %s of the cases, since the forced factors' states never occur with their %s",
			wording.Percent(q.LeftOut, 0), wording.List(q.Adjusted, "and", 5))
	}
}
