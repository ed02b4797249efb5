package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// A system is what the stages find before they look at a verdict.
type system struct {
	table *logs.Table
	// configurations tells the table's rows apart by their exact states.
	configurations func() coded.Hashes

	frame       *cases.Frame
	graph       *structure.Graph
	components  *mechanism.Components
	constraints *repair.Constraints
	// forced holds the states in which the user's baselines allow a variable to be held.
	forced map[int]coded.States
}

// newSystem codes a table and finds its graph. A component in broken counts as failed
// wherever one of its listed invariants is violated.
func newSystem(ctx context.Context, t *logs.Table, order *structure.Order, broken map[string][]*logs.Column, units cases.Units) *system {
	downstream := func(name string) bool {
		return slices.ContainsFunc(order.Causes(name), func(cause string) bool {
			return t.Column(cause).Role() == logs.Component
		})
	}
	frame := cases.New(t, cases.Options{Broken: broken, Downstream: downstream, Follows: order.Follows, Confounded: order.Confounded(t), Units: units})
	graph := structure.New(frame, order)
	components := mechanism.NewComponents(ctx, frame, graph)
	constraints := repair.NewConstraints(frame, graph, components)
	return &system{
		table: t, configurations: sync.OnceValue(func() coded.Hashes { return matrix.Configurations(t) }),
		frame: frame, graph: graph, components: components, constraints: constraints,
	}
}

// newSystems returns the system as each invariant sees it. An invariant that belongs to a
// component is studied on one in which its violations are no failures. Invariants that
// count the same violations as failures share one.
func newSystems(ctx context.Context, t *logs.Table, order *structure.Order, opts Options) ([]*system, error) {
	for _, o := range opts.Owned {
		if err := checkName(t, o.Component, logs.Component); err != nil {
			return nil, fmt.Errorf("the owner of %q: %w", o.Invariant, err)
		}
		if err := checkName(t, o.Invariant, logs.Invariant); err != nil {
			return nil, fmt.Errorf("the invariant of %q: %w", o.Component, err)
		}
	}

	var systems []*system
	shared := map[string]*system{}
	for _, name := range t.Names(logs.Invariant) {
		broken := map[string][]*logs.Column{}
		key := ""
		for n, o := range opts.Owned {
			if o.Invariant != name && !slices.Contains(o.Derived, name) {
				broken[o.Component] = append(broken[o.Component], t.Column(o.Invariant))
				key += fmt.Sprint(n, " ")
			}
		}
		if shared[key] == nil {
			shared[key] = newSystem(ctx, t, order, broken, cases.Units{})
			if err := shared[key].force(t, opts.Baselines); err != nil {
				return nil, fmt.Errorf("baseline: %w", err)
			}
		}
		systems = append(systems, shared[key])
	}
	return systems, nil
}

func checkName(t *logs.Table, name string, role logs.Role) error {
	if c := t.Column(name); c == nil || c.Role() != role {
		return fmt.Errorf("the log has no %s %q%s", role, name, suggest.Hint(name, t.Names(role)))
	}
	return nil
}

// force turns the user's baselines into the states that each variable may be held in.
func (s *system) force(t *logs.Table, baselines map[string]string) error {
	s.forced = map[int]coded.States{}
	for _, name := range slices.Sorted(maps.Keys(baselines)) {
		if err := checkName(t, name, logs.Component); err != nil {
			return err
		}
		wanted := strings.TrimSpace(baselines[name])
		if state := t.Column(name).Find(wanted); state >= 0 {
			wanted = t.Column(name).States()[state]
		}

		v, _ := s.frame.Find(name)
		labels := s.frame.Vars[v].Member(name).States
		if x, err := strconv.ParseFloat(wanted, 64); err == nil && s.frame.Vars[v].Cuts != nil {
			// A value of a numeric setting stands for its range.
			wanted = labels[sort.SearchFloat64s(s.frame.Vars[v].Cuts, x)]
		}
		var states coded.States
		var known []string
		for state := range s.frame.Vars[v].Single.All() {
			known = append(known, labels[state])
			if strings.EqualFold(labels[state], wanted) {
				states.Add(state)
			}
		}
		if states.Len() == 0 {
			slices.Sort(known)
			return fmt.Errorf("the log shows no working state %q of %q%s",
				baselines[name], name, suggest.Hint(wanted, slices.Compact(known)))
		}

		// Twins, and the options of a choice, share one variable.
		if earlier, ok := s.forced[v]; ok {
			states = states.And(earlier)
		}
		if states.Len() == 0 {
			return fmt.Errorf("no case has %q in the state %q together with the other baselines; leave one out",
				name, baselines[name])
		}
		s.forced[v] = states
	}
	return nil
}
