package query

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Invariant chooses the invariant whose model answers the question. If the question
// names none, any that was checked will do. The log must be Ready.
func (q Question) Invariant(t *logs.Table) (string, error) {
	named := slices.DeleteFunc(q.variables(), func(name string) bool { return t.Column(name).Role() != logs.Invariant })
	if len(named) > 1 {
		return "", fmt.Errorf(
			"%q and %q are both invariants, and each has its own model; to relate them, query the network that `mtcause fit` writes",
			named[0], named[1])
	}
	if len(named) == 1 {
		return named[0], nil
	}
	all := t.Names(logs.Invariant)
	checked := slices.IndexFunc(all, func(name string) bool { return len(t.Column(name).States()) > 0 })
	return all[max(checked, 0)], nil
}

// Analysis is a log that has been analysed.
type Analysis struct {
	Log *logs.Table
	// Graph is the user's, or nil.
	Graph  *dag.Graph
	Result *rca.Result
	// Invariant is what Question.Invariant chose.
	Invariant string
}

// OfLog answers a question from the model of a log. It respells the question's states.
func OfLog(ctx context.Context, from Analysis, q Question, limits bayesnet.Limits) (*Answer, error) {
	n, err := from.Result.Network(from.Invariant, q.variables()...)
	if err != nil {
		return nil, err
	}
	m := model{from.Log, n}
	q.roundSettings(m)
	if err := q.checkEstimable(m); err != nil {
		return nil, err
	}
	a := &Answer{Question: q, Warnings: warning.List{}}
	a.warnOfNumbersOutOfRange(from.Log)
	if err := q.respell(n); err != nil {
		return nil, err
	}
	asked, err := m.forceFactors(q.Do, q.Given, from.Graph)
	if err != nil {
		return nil, err
	}
	if err := a.infer(n, asked.do, asked.given, limits); err != nil {
		return nil, err
	}
	if from.Graph != nil {
		if w, rejected := check.Warning(ctx, from.Graph, from.Log); rejected {
			a.Warnings = append(a.Warnings, w)
		}
		a.warnOfHiddenCauses(from.Log, from.Graph)
	}
	a.warnOfUnsettledEffects(from.Result)
	a.warnOfMissingCases(m, asked)
	a.Warnings = append(a.Warnings, warning.From(from.Log.Warnings())...)
	return a, nil
}

// roundSettings replaces a value of a numeric setting by the one that stands for its range,
// where the model has joined the values. That is the greatest which is not above it.
func (q Question) roundSettings(m model) {
	for _, states := range []States{q.Do, q.Given} {
		for name, typed := range states {
			known := m.net.States(name)
			if c := m.log.Column(name); c.Role() != logs.Component || len(c.States()) <= len(known) {
				continue
			}
			for _, state := range known {
				if ranges.Value(state) <= ranges.Value(typed) && !slices.Contains(known, cases.OtherStates) {
					states[name] = state
				}
			}
		}
	}
}

// checkEstimable refuses a variable that the model lacks, and a state that the log does.
func (q Question) checkEstimable(m model) error {
	for _, name := range q.variables() {
		known := m.net.States(name)
		if known == nil {
			return fmt.Errorf(
				"%q differs between the executions of a case, so the model has no one value for it; leave it out, or query the network that `mtcause fit` writes",
				name)
		}
		c := m.log.Column(name)
		for _, states := range []States{q.Do, q.Given} {
			typed, asked := states[name]
			if !asked || c.Numeric() {
				continue
			}
			if _, inModel := discrete.Find(known, typed); !inModel && c.Find(typed) == logs.NotLogged {
				return fmt.Errorf("%q is never %q in the log, so what follows from that is not estimable%s",
					name, typed, suggest.Hint(typed, c.States()))
			}
		}
	}
	return nil
}

// warnOfNumbersOutOfRange needs the states as typed, since the first and last
// ranges hold any number, however far from those logged.
func (a *Answer) warnOfNumbersOutOfRange(t *logs.Table) {
	for _, states := range []States{a.Do, a.Given} {
		for _, name := range states.names() {
			if side := discrete.Beyond(t, t.Column(name), states[name]); side != "" {
				a.Warnings.Add("out-of-range", []string{name},
					"%s=%s is %s every value in the log, so this answer is that of the nearest range",
					name, states[name], side)
			}
		}
	}
}

// warnOfHiddenCauses covers factors. A component's status tells of its hidden causes.
func (a *Answer) warnOfHiddenCauses(t *logs.Table, g *dag.Graph) {
	isHiddenCommonCause := func(name string) bool {
		return (g.Hidden(name) || t.Column(name) == nil) && len(g.Children(name)) > 1
	}
	for _, name := range a.Do.names() {
		if t.Column(name).Role() != logs.Factor {
			continue
		}
		if len(g.Spouses(name)) > 0 || slices.ContainsFunc(g.Parents(name), isHiddenCommonCause) {
			a.Warnings.Add("hidden-cause", []string{name},
				"the graph gives %s a hidden common cause, whose effect this answer may count as its own", name)
		}
	}
}

// warnOfUnsettledEffects names the forced components whose effect the analysis left
// open, on the invariant that the question names, if any.
func (a *Answer) warnOfUnsettledEffects(result *rca.Result) {
	named := a.variables()
	i := slices.IndexFunc(result.Invariants, func(inv rca.Invariant) bool { return slices.Contains(named, inv.Name) })
	if i < 0 {
		return
	}
	invariant := result.Invariants[i]
	for _, c := range invariant.Ranking {
		if _, forced := a.Do[c.Component]; !forced {
			continue
		}
		if slices.ContainsFunc(c.SameAs, func(alias string) bool { return a.Do[alias] == "" }) {
			a.Warnings.Add("same-as", append([]string{c.Component}, c.SameAs...),
				"the log cannot tell %s from %s, so the effect of forcing only one of them is a guess",
				c.Component, wording.List(c.SameAs, "or", 5))
		} else if c.Status == rca.Unclear {
			a.Warnings.Add("unclear", []string{c.Component},
				"the log does not settle what %s does to %s, so the real effect may differ from the model's",
				c.Component, invariant.Name)
		}
	}
}

// warnOfMissingCases says when the log has next to no cases like those asked about.
func (a *Answer) warnOfMissingCases(m model, asked rewritten) {
	const fewCases = 10 // chosen by hand
	withoutInvariants := func(states States) States {
		states = maps.Clone(states)
		maps.DeleteFunc(states, func(name, _ string) bool { return m.log.Column(name).Role() == logs.Invariant })
		return states
	}
	do := withoutInvariants(a.Do)
	given := withoutInvariants(a.Given)
	all := maps.Clone(given)
	maps.Copy(all, do)
	if cases := int64(m.cases(all)); cases < fewCases && len(all) > 0 {
		a.Warnings.Add("few-cases", all.names(),
			"the log has %s with %s, so this answer rests on few cases or is extrapolated from others",
			wording.Counted(cases, "case"), all)
	} else if zero := m.commonestZero(do, given); zero.share >= noticeable {
		a.Warnings.Add("never-together", []string{zero.forced, zero.other},
			"%s=%s never occurs with %s=%s, yet --do forces it on those cases too (%s), so this answer is extrapolated; set %[3]s too, with --do or --given",
			zero.forced, do[zero.forced], zero.other, zero.otherState, wording.Percent(zero.share, 0))
	}
	if asked.leftOut >= noticeable {
		a.Warnings.Add("cases-left-out", asked.adjusted,
			"this answer leaves out %s of the cases, since the forced factors' states never occur with their %s",
			wording.Percent(asked.leftOut, 0), wording.List(asked.adjusted, "and", 5))
	}
}
