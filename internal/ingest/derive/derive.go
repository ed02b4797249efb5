// Package derive adds invariants to a table that follow from its other columns:
// expressions, and the composite of the invariants that belong to components.
package derive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Expression is an expr-lang expression and where it is written.
type Expression struct {
	Text string
	At   yamlfile.Place
}

// Rules says which invariants to derive.
type Rules struct {
	Derived map[string]Expression
	// Parts is keyed by component. If there are any, their composite is derived
	// under the name Composite, which is written at CompositeAt.
	Parts       map[string]PartRule
	Composite   string
	CompositeAt yamlfile.Place
}

// PartRule gives a component its own invariants.
type PartRule struct {
	Invariants []string
	// MayFail says where a failure is allowed; without text, nowhere.
	MayFail Expression
	At      yamlfile.Place
}

// Result is a table with its derived invariants.
type Result struct {
	Table *logs.Table
	Owned []rca.Ownership
	// Composite is nil unless there are parts.
	Composite *Composite
	// Notes holds doubts about the rules, each with its file and line.
	Notes []string
	// Traces is nil unless the log has traces. Whoever read them sets it.
	Traces *calltree.Window
}

// deriver defines invariants on demand, so that they may use each other.
type deriver struct {
	Result
	rules Rules
	graph *dag.Graph
	// uses maps a derived invariant to the invariants that it is made of.
	uses map[string][]string
	// earlier maps a part to the invariants of the parts upstream of it.
	earlier map[string][]string
	// pending is the chain of definitions that wait for each other.
	pending []string
}

// Apply derives invariants. The graph, which may be nil, and the log's `after`
// arrows say which parts are upstream of which.
func Apply(t *logs.Table, rules Rules, graph *dag.Graph) (*Result, error) {
	d := &deriver{Result: Result{Table: t}, rules: rules, graph: graph}
	d.uses = map[string][]string{}
	d.earlier = map[string][]string{}
	names := d.names()
	for i, name := range names {
		if t.Column(name) != nil || slices.Contains(names[:i], name) {
			return nil, d.place(name).Errorf("the name %q is taken: give this invariant another", name)
		}
	}
	for _, name := range names {
		if _, err := d.need("", name); err != nil {
			return nil, err
		}
	}
	for _, component := range sortedKeys(rules.Parts) {
		for _, invariant := range rules.Parts[component].Invariants {
			derived := d.unexplainable(component, invariant)
			d.Owned = append(d.Owned, rca.Ownership{Component: component, Invariant: invariant, Derived: derived})
		}
	}
	return &d.Result, nil
}

func (d *deriver) names() []string {
	if len(d.rules.Parts) == 0 {
		return sortedKeys(d.rules.Derived)
	}
	return append(sortedKeys(d.rules.Derived), d.rules.Composite)
}

func (d *deriver) place(name string) yamlfile.Place {
	if e, ok := d.rules.Derived[name]; ok {
		return e.At
	}
	return d.rules.CompositeAt
}

func (d *deriver) hint(name string) string {
	return suggest.Hint(name, slices.Concat(d.Table.Names(), d.names()))
}

func (d *deriver) note(doubt error) { d.Notes = append(d.Notes, doubt.Error()) }

// need returns the column that user's definition mentions, or nil if there is
// none. It derives the column first if it must.
func (d *deriver) need(user, name string) (*logs.Column, error) {
	if d.Table.Column(name) == nil && slices.Contains(d.names(), name) {
		if err := d.define(name); err != nil {
			return nil, err
		}
	}
	c := d.Table.Column(name)
	if c != nil && c.Role() == logs.Invariant {
		d.uses[user] = append(d.uses[user], name)
	}
	return c, nil
}

// define adds a derived invariant to the table.
func (d *deriver) define(name string) error {
	if i := slices.Index(d.pending, name); i >= 0 {
		return d.place(name).Errorf("%q is defined by itself (%s → %[1]s): break the circle",
			name, strings.Join(d.pending[i:], " → "))
	}
	d.pending = append(d.pending, name)
	defer func() { d.pending = d.pending[:len(d.pending)-1] }()

	source, isExpression := d.rules.Derived[name]
	if !isExpression {
		return d.compose()
	}
	s := d.scope(name, source)
	holds := s.compile()
	if s.err != nil {
		return s.err
	}
	err := d.add(name, holds)
	// Evaluating the rows may have set s.err.
	return cmp.Or(err, s.err)
}

func (d *deriver) scope(owner string, source Expression) *scope {
	return &scope{deriver: d, source: source, owner: owner, variables: map[string]*variable{}}
}

func (d *deriver) add(name string, holds predicate) error {
	t, err := d.Table.WithInvariant(name, func(row int) logs.Verdict { return holds(row).verdict() })
	if err != nil {
		return d.place(name).Errorf("%w", err)
	}
	d.Table = t
	return nil
}

// madeOf returns an invariant and all that its definition reaches.
func (d *deriver) madeOf(name string) map[string]bool {
	return reach(name, func(name string) []string { return d.uses[name] })
}

// unexplainable returns the other invariants that a break of a part's invariant cannot
// explain. One that shares a verdict with it would be explained by itself, and one
// that was settled upstream would have its effect taken for its cause.
func (d *deriver) unexplainable(part, invariant string) (names []string) {
	own := d.madeOf(invariant)
	for _, name := range d.Table.Names(logs.Invariant) {
		shares := slices.ContainsFunc(sortedKeys(d.madeOf(name)), func(used string) bool { return own[used] })
		if name != invariant && (shares || d.follows(name, d.earlier[part])) {
			names = append(names, name)
		}
	}
	return names
}

// follows reports whether an invariant is among the given ones, or uses no others.
func (d *deriver) follows(name string, given []string) bool {
	uses := d.uses[name]
	return slices.Contains(given, name) ||
		len(uses) > 0 && !slices.ContainsFunc(uses, func(used string) bool { return !d.follows(used, given) })
}

// reach returns start and all that next leads to from it. Cycles do no harm.
func reach(start string, next func(string) []string) map[string]bool {
	seen := map[string]bool{start: true}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, name := range next(queue[0]) {
			if !seen[name] {
				seen[name] = true
				queue = append(queue, name)
			}
		}
	}
	return seen
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
