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

// fate is what became of a part in one case.
type fate uint8

const (
	held fate = iota
	broke
	notChecked
	skipped
	allowedFailure
	masked
)

// fate looks at the part alone. A failure that is not allowed breaks it, whatever
// its invariants say.
func (p *part) fate(row int) fate {
	state, verdict := p.component.State(row), yes
	for _, invariant := range p.invariants {
		verdict = and(verdict, invariant(row))
	}
	switch {
	case state == logs.NotLogged:
	case state == p.skipped:
		return skipped
	case state == p.failed:
		if verdict = p.mayFail(row); verdict == yes {
			return allowedFailure
		}
	}
	return [...]fate{broke, notChecked, held}[verdict-no]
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
	fates := make([]fate, len(parts))
	err = d.add(c.Name, func(row int) truth {
		settle(parts, row, fates)
		return c.count(d.Table, row, fates)
	})
	for _, p := range parts {
		err = cmp.Or(err, p.scope.err)
	}
	d.Composite = c
	return err
}

// settle fills in the fates of parts that are sorted upstream first.
func settle(parts []*part, row int, fates []fate) {
	anyBroke := false
	for i, p := range parts {
		fates[i] = p.fate(row)
		if anyBroke && fates[i] < skipped && slices.ContainsFunc(p.upstream, func(u int) bool { return fates[u] == broke }) {
			fates[i] = masked
		}
		anyBroke = anyBroke || fates[i] == broke
	}
}

// bindParts returns the parts, upstream first.
func (d *deriver) bindParts() (parts []*part, _ error) {
	names, parents := sortedKeys(d.rules.Parts), d.parents()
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
			if ancestors[name][earlier] && !ancestors[earlier][name] {
				p.upstream, ordered = append(p.upstream, j), true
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
		return nil, rule.At.Errorf("the log has no component %q%s", name, suggest.Hint(name, d.Table.Names(logs.Component)))
	}
	p := &part{component: c, skipped: c.Find(logs.Skipped), failed: c.Find(logs.Failed), mayFail: always(no)}
	for _, invariant := range rule.Invariants {
		own, err := d.need(d.rules.Composite, invariant)
		if err != nil {
			return nil, err
		}
		if own == nil || own.Role() != logs.Invariant {
			return nil, rule.At.Errorf("the log has no invariant %q%s", invariant, suggest.Hint(invariant, d.Table.Names(logs.Invariant)))
		}
		p.invariants = append(p.invariants, heldIn(own))
	}
	if p.scope = d.scope(d.rules.Composite, rule.MayFail); rule.MayFail.Text != "" {
		p.mayFail = p.scope.compile()
	}
	return p, p.scope.err
}
