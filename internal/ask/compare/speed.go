package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/engine/repair"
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

// compareSpeed adds the services' changes, if both logs have traces.
func (r *Result) compareSpeed(ctx context.Context, old, now *calltree.Window) error {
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
		if inv.Name == calltree.Invariant && inv.Before.Cases == int64(len(old.Traces)) && inv.After.Cases == int64(len(now.Traces)) {
			inv.splitByService(r.Latency)
		}
		r.Regression = r.Regression || inv.Regression
	}
	if r.Regression {
		r.Warnings = slices.DeleteFunc(r.Warnings, func(w warning.Warning) bool {
			return w.Code == NewlyViolated && slices.Equal(w.Subjects, []string{calltree.Invariant})
		})
	}
	return nil
}

const inAWarning = 3

// splitByService takes the behaviour behind slow traces from the replay. The conditions
// that it replaces know only which services ran.
func (inv *Invariant) splitByService(services []latency.Slowed) {
	inv.Components = []Part{}
	inv.Conditions = []Condition{}
	inv.Behaviour = 0
	inv.Regression = false
	for _, s := range services {
		if s.Rate != 0 {
			inv.Components = append(inv.Components, Part{Component: &s.Component, Change: s.Rate})
			inv.Behaviour += s.Rate
			inv.Regression = inv.Regression || s.Rate > 0
		}
	}
	slices.SortStableFunc(inv.Components, func(a, b Part) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
	inv.Unexplained = stats.Denoise(inv.Change - inv.Inputs - inv.Use - inv.Behaviour)
}

// addSpeed notes, for Worse and Better, the services whose speed moved in a direction.
func (r *Result) addSpeed(direction float64, where map[string][]string) {
	for _, s := range r.Latency {
		change := wording.Milliseconds(math.Abs(s.ChangeMS))
		others := slices.DeleteFunc(slices.Clone(where[s.Component]), func(name string) bool { return name == calltree.Invariant })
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
