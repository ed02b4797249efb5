package derive

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/logs"
)

// part is a component with invariants of its own, bound to a table.
type part struct {
	component       *logs.Column
	skipped, failed int
	invariants      []predicate
	mayFail         predicate
	scope           *scope
	// upstream holds the indexes of the parts whose output reaches this one.
	upstream []int
}

// outcome is what became of a part in one case.
type outcome uint8

const (
	held outcome = iota
	broke
	notChecked
	skipped
	allowedFailure
	masked
)

// outcome looks at the part alone. A failure that is not allowed breaks it, whatever
// its invariants say.
func (p *part) outcome(row int) outcome {
	state := p.component.State(row)
	verdict := yes
	for _, invariant := range p.invariants {
		verdict = and(verdict, invariant(row))
	}
	switch {
	case state == logs.NotLogged:
		// This comes first, since p.skipped and p.failed are NotLogged if they never occur.
	case state == p.skipped:
		return skipped
	case state == p.failed:
		verdict = p.mayFail(row)
		if verdict == yes {
			return allowedFailure
		}
	}
	// The truth values no, unknown and yes, in order.
	return [...]outcome{broke, notChecked, held}[verdict-no]
}

// compose derives the composite invariant: every part that counts holds. A part
// counts where it ran, its failure was not an allowed one, and no part upstream
// of it broke. Cost: O(rows · parts), and O(parts²) more for a violated row.
func (d *deriver) compose() error {
	parts, err := d.bindParts()
	if err != nil {
		return err
	}
	c := &Composite{Name: d.rules.Composite, FirstBreaks: []Break{}}
	for _, p := range parts {
		name := p.component.Name()
		c.Parts = append(c.Parts, Part{Component: name, Invariants: d.rules.Parts[name].Invariants})
	}
	outcomes := make([]outcome, len(parts))
	err = d.add(c.Name, func(row int) truth {
		fillOutcomes(parts, row, outcomes)
		return c.count(d.Table, row, outcomes)
	})
	for _, p := range parts {
		err = cmp.Or(err, p.scope.err)
	}
	d.Composite = c
	return err
}

// fillOutcomes fills in the outcomes of parts that are sorted upstream first.
func fillOutcomes(parts []*part, row int, outcomes []outcome) {
	anyBroke := false
	for i, p := range parts {
		outcomes[i] = p.outcome(row)
		// A part that was skipped or allowed to fail stays so, whatever came before.
		maskable := outcomes[i] != skipped && outcomes[i] != allowedFailure
		if anyBroke && maskable && slices.ContainsFunc(p.upstream, func(u int) bool { return outcomes[u] == broke }) {
			outcomes[i] = masked
		}
		anyBroke = anyBroke || outcomes[i] == broke
	}
}

// bindParts returns the parts, upstream first.
func (d *deriver) bindParts() (parts []*part, _ error) {
	names := sortedKeys(d.rules.Parts)
	parents := d.parents()
	ancestors := map[string]map[string]bool{}
	for _, name := range names {
		ancestors[name] = reach(name, parents)
	}
	// What is upstream of a part has fewer ancestors than that part.
	slices.SortStableFunc(names, func(a, b string) int { return len(ancestors[a]) - len(ancestors[b]) })
	ordered := len(names) == 1
	for i, name := range names {
		p, err := d.bindPart(name, d.rules.Parts[name])
		if err != nil {
			return nil, err
		}
		for j, earlier := range names[:i] {
			// Parts on a cycle of `after` arrows are not ordered.
			if ancestors[name][earlier] && !ancestors[earlier][name] {
				p.upstream = append(p.upstream, j)
				ordered = true
				d.earlier[name] = append(d.earlier[name], d.rules.Parts[earlier].Invariants...)
			}
		}
		parts = append(parts, p)
	}
	if !ordered && d.graph == nil {
		d.note(d.rules.CompositeAt.Errorf("no order of the parts is known, so every part that breaks counts as the first: give --graph, or log `after`"))
	}
	return parts, nil
}

// parents follows the graph among the variables that it names, and `after` for
// the others.
func (d *deriver) parents() func(string) []string {
	named := func(name string) bool { return d.graph != nil && d.graph.Has(name) }
	after := map[string][]string{}
	for _, arrow := range d.Table.After() {
		if !named(arrow.From) || !named(arrow.To) {
			after[arrow.To] = append(after[arrow.To], arrow.From)
		}
	}
	return func(name string) []string {
		if named(name) {
			return slices.Concat(d.graph.Parents(name), after[name])
		}
		return after[name]
	}
}

func (d *deriver) bindPart(name string, rule PartRule) (*part, error) {
	c := d.Table.Column(name)
	if c == nil || c.Role() != logs.Component {
		return nil, rule.At.Errorf("the log has no component %q%s",
			name, suggest.Hint(name, d.Table.Names(logs.Component)))
	}
	p := &part{component: c, skipped: c.Find(logs.Skipped), failed: c.Find(logs.Failed), mayFail: always(no)}
	for _, invariant := range rule.Invariants {
		own, err := d.need(d.rules.Composite, invariant)
		if err != nil {
			return nil, err
		}
		if own == nil || own.Role() != logs.Invariant {
			return nil, rule.At.Errorf("the log has no invariant %q%s",
				invariant, suggest.Hint(invariant, d.Table.Names(logs.Invariant)))
		}
		p.invariants = append(p.invariants, heldIn(own))
	}
	p.scope = d.scope(d.rules.Composite, rule.MayFail)
	if rule.MayFail.Text != "" {
		p.mayFail = p.scope.compile()
	}
	return p, p.scope.err
}
