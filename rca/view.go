package rca

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	study "github.com/mtcause/mtcause/internal/engine/evidence"

	system "github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// A view is the system as one invariant sees it, with the user's baselines.
type view struct {
	*system.System
	forced map[int]coded.States
}

// givens gathers what the options say about an invariant. Nothing downstream of
// its owner can break it.
func (w view) givens(invariant string, owned []Ownership) study.Givens {
	g := study.Givens{Baselines: w.forced}
	for _, o := range owned {
		if o.Invariant == invariant {
			owner, _ := w.Find(o.Component)
			g.Owner, g.Later = o.Component, w.Descendants(owner)
		}
		g.Derived = g.Derived || slices.Contains(o.Derived, invariant)
	}
	return g
}

// newViews returns each invariant's view. Invariants that count the same
// violations as failures share one.
func newViews(ctx context.Context, t *logs.Table, order *system.Order, invariants []string, opts Options) ([]view, error) {
	for _, o := range opts.Owned {
		if err := checkName(t, o.Component, logs.Component); err != nil {
			return nil, fmt.Errorf("the owner of %q: %w", o.Invariant, err)
		}
		if err := checkName(t, o.Invariant, logs.Invariant); err != nil {
			return nil, fmt.Errorf("the invariant of %q: %w", o.Component, err)
		}
	}
	views, shared := make([]view, len(invariants)), map[string]view{}
	for i, name := range invariants {
		broken, key := map[string][]*logs.Column{}, ""
		for n, o := range opts.Owned {
			if o.Invariant != name && !slices.Contains(o.Derived, name) {
				broken[o.Component], key = append(broken[o.Component], t.Column(o.Invariant)), key+fmt.Sprint(n, " ")
			}
		}
		if _, ok := shared[key]; !ok {
			sys := system.New(ctx, t, order, broken)
			forced, err := forcedStates(t, sys, opts.Baselines)
			if err != nil {
				return nil, err
			}
			shared[key] = view{sys, forced}
		}
		views[i] = shared[key]
	}
	return views, nil
}

func checkName(t *logs.Table, name string, role logs.Role) error {
	if c := t.Column(name); c == nil || c.Role() != role {
		return fmt.Errorf("the log has no %s %q%s", role, name, suggest.Hint(name, t.Names(role)))
	}
	return nil
}

// forcedStates turns the user's baselines into the states that each variable
// may be held in.
func forcedStates(t *logs.Table, sys *system.System, baselines map[string]string) (map[int]coded.States, error) {
	forced := map[int]coded.States{}
	for _, name := range slices.Sorted(maps.Keys(baselines)) {
		if err := checkName(t, name, logs.Component); err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
		wanted := strings.TrimSpace(baselines[name])
		if state := t.Column(name).Find(wanted); state >= 0 {
			wanted = t.Column(name).States()[state]
		}
		v, _ := sys.Find(name)
		labels := member(&sys.Vars[v], name).States
		var states coded.States
		var known []string
		for state := range sys.Vars[v].Single.All() {
			if known = append(known, labels[state]); strings.EqualFold(labels[state], wanted) {
				states.Add(state)
			}
		}
		if states.Len() == 0 {
			slices.Sort(known)
			return nil, fmt.Errorf("baseline: the log shows no working state %q of %q%s", baselines[name], name, suggest.Hint(wanted, slices.Compact(known)))
		}
		if earlier, ok := forced[v]; ok {
			if states = states.And(earlier); states.Len() == 0 {
				return nil, fmt.Errorf("baseline: no case has %q in the state %q together with the other baselines; leave one out", name, baselines[name])
			}
		}
		forced[v] = states
	}
	return forced, nil
}
