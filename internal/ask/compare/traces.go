package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/failures"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// NewOperations is the code of the warning that much time could not be compared.
const NewOperations = "new-operations"

// Speed is what a report needs beside the services' changes.
type Speed struct {
	// Calls holds those of both logs.
	Calls []calltree.Call
	// Slow counts the later traces over Limit, if that is not 0.
	Limit time.Duration
	Slow  int
}

// isPlain reports whether a log is traces alone, with no inputs and no verdicts of their own.
func isPlain(log *derive.Result) bool {
	return log.Traces != nil && !hasInputs(log) && !slices.ContainsFunc(log.Table.Names(logs.Invariant), func(name string) bool {
		return name != calltree.Status && name != calltree.Latency || !analyze.TracesDecide(log, name)
	})
}

// analyzeUnlessPlain only counts the verdicts of plain traces, since they show each service's
// behaviour themselves.
func analyzeUnlessPlain(ctx context.Context, t *logs.Table, opts rca.Options, plain bool) (*rca.Result, error) {
	if !plain {
		return rca.Analyze(ctx, t, opts)
	}
	res := &rca.Result{Cases: t.Cases(), Graph: dag.New()}
	for _, name := range t.Names(logs.Invariant) {
		verdicts := analyze.CountVerdicts(t, name)
		violations := verdicts[logs.Violated]
		res.Invariants = append(res.Invariants, rca.Invariant{Name: name, Checked: verdicts[logs.Held] + violations, Violations: violations})
	}
	return res, t.Ready()
}

// compareTraces lets the traces, if both logs have some, say which services changed.
func (r *Result) compareTraces(ctx context.Context, read [2]*derive.Result) error {
	old := read[before].Traces
	now := read[after].Traces
	if old == nil || now == nil {
		return nil
	}
	found, err := latency.Compare(ctx, old, now)
	if err != nil {
		return err
	}
	r.Latency = found.Services
	r.Speed = &Speed{Calls: slices.Concat(now.Calls, old.Calls), Limit: now.Limit, Slow: found.Slow}
	if found.Unmatched >= repair.Trifle {
		r.Warnings.Add(NewOperations, found.NewIn, "%s of the second log's time is not compared, since the first has too few "+
			"of those operations, in %s; give a longer first window, or use analyze --max-latency",
			wording.Percent(found.Unmatched, 0), wording.List(found.NewIn, "and", inAWarning))
	}

	r.Regression = slices.ContainsFunc(r.Latency, func(s latency.Slowed) bool { return s.Regression })
	for i := range r.Invariants {
		inv := &r.Invariants[i]
		switch {
		case inv.Name != calltree.Latency && inv.Name != calltree.Status:
		case !analyze.TracesDecide(read[before], inv.Name) || !analyze.TracesDecide(read[after], inv.Name):
		case inv.Name == calltree.Latency:
			inv.Use = stats.Denoise(found.Use)
			inv.splitBySpeed(r.Latency)
		case !hasInputs(read[after]) || inv.After.Rate == 1:
			inv.splitByOrigin(failures.Compare(old, now, falseAlarms/float64(len(r.Invariants))))
		}
		r.Regression = r.Regression || inv.Regression
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w warning.Warning) bool { return w.Code == FewerCases || r.isOfShared(w) })
	r.warnOfUnseen()
	return nil
}

const inAWarning = 3

// isOfShared reports whether a warning is about an invariant that is violated for the first
// time, and that both logs check.
func (r *Result) isOfShared(w warning.Warning) bool {
	return w.Code == NewlyViolated && slices.ContainsFunc(r.Invariants, func(inv Invariant) bool { return inv.Name == w.Subjects[0] })
}

// hasInputs reports whether a log's attributes give it factors. Their mix can then explain a
// change of failures, and only the fitted mechanisms allow for it.
func hasInputs(log *derive.Result) bool {
	return slices.ContainsFunc(log.Table.Names(logs.Factor), func(name string) bool { return name != timeFactor })
}

func (inv *Invariant) splitBySpeed(services []latency.Slowed) {
	parts := []Part{}
	for _, s := range services {
		if s.Rate != 0 {
			parts = append(parts, Part{Component: &s.Component, Change: s.Rate})
		}
	}
	inv.splitBy(parts, []Condition{})
}

func (inv *Invariant) splitByOrigin(changes []failures.Change) {
	parts := []Part{}
	conditions := []Condition{}
	for _, c := range changes {
		tally := func(side int) Tally {
			return Tally{Cases: int64(c.Held[side]), Events: int64(math.Round(c.Began[side])), Rate: c.Began[side] / max(c.Held[side], 1)}
		}
		condition := Condition{When: map[string]rca.Clause{}, FailureOf: &c.Service, Before: tally(before), After: tally(after)}
		switch {
		case condition.Before.Events == 0:
			condition.Status = Appeared
		case condition.After.Events == 0:
			condition.Status = Vanished
		case c.Rate > 0:
			condition.Status = Rose
		default:
			condition.Status = Fell
		}
		parts = append(parts, Part{Component: &c.Service, Change: c.Rate})
		conditions = append(conditions, condition)
	}
	inv.splitBy(parts, conditions)
}

// splitBy takes the changes of behaviour from the traces. What it replaces knows only which
// services ran and failed. Since a failure stops the calls that would follow it, some of what
// passed for different use may be behaviour: use keeps only what is left of the change.
func (inv *Invariant) splitBy(parts []Part, conditions []Condition) {
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
	inv.Components = parts
	inv.Conditions = conditions
	inv.Regression = slices.ContainsFunc(parts, func(p Part) bool { return p.Change > 0 })
	inv.Behaviour = 0
	for _, p := range parts {
		inv.Behaviour += p.Change
	}
	rest := stats.Denoise(inv.Change - inv.Inputs - inv.Behaviour)
	inv.Use = min(max(inv.Use, min(rest, 0)), max(rest, 0))
	inv.Unexplained = stats.Denoise(rest - inv.Use)
}

// addSpeed notes, for Worse and Better, the services whose speed moved in a direction.
func (r *Result) addSpeed(direction float64, where map[string][]string) {
	for _, s := range r.Latency {
		change := wording.Milliseconds(math.Abs(s.ChangeMS))
		others := slices.DeleteFunc(slices.Clone(where[s.Component]), func(name string) bool { return name == calltree.Latency })
		switch {
		case direction > 0 && s.Regression:
			where[s.Component] = append(others, change+" slower")
		case direction < 0 && s.Improvement:
			where[s.Component] = append(others, change+" faster")
		}
	}
}

// bySpeed puts the component first whose speed changed more.
func (r *Result) bySpeed(a, b string) int {
	change := func(name string) float64 {
		if i := slices.IndexFunc(r.Latency, func(s latency.Slowed) bool { return s.Component == name }); i >= 0 {
			return math.Abs(r.Latency[i].ChangeMS)
		}
		return 0
	}
	return cmp.Compare(change(b), change(a))
}

// MaybeSlower lists the services that would be regressions if more traces bore out their change.
func (r *Result) MaybeSlower() []latency.Slowed {
	return slices.DeleteFunc(slices.Clone(r.Latency), func(s latency.Slowed) bool { return !s.Noticeable || s.Sure })
}

// AnySlower reports whether some service is surely and noticeably slower.
func (r *Result) AnySlower() bool {
	return slices.ContainsFunc(r.Latency, func(s latency.Slowed) bool { return s.Sure })
}
