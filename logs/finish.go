package logs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Table returns the table of all that was added; it is an error if that is no
// case at all. After Table, the Builder can no longer be used.
func (b *Builder) Table() (*Table, error) {
	t := b.table
	if t == nil {
		return nil, errSpent
	}
	defer func() { *b = Builder{} }()
	b.stretch.flush()
	t.source = b.source()
	whole := position{file: t.source}
	if t.rows == 0 {
		return nil, b.noCases(whole)
	}
	if err := b.opts.checkNames(b.headings); err != nil {
		return nil, whole.wrap(err)
	}
	if err := b.makeColumns(); err != nil {
		return nil, err
	}
	if err := b.opts.checkTolerances(b.invariantNames()); err != nil {
		return nil, whole.wrap(err)
	}
	t.dropCompletes()
	t.settings = t.Names(Factor, Component)
	t.inputs = &Column{rows: t.rows, codes: b.inputOf, labels: append([]string{""}, b.inputs.names...)}
	t.inputs.index()
	t.executions.codeOf = nil
	t.code.finish()
	t.verdicts = b.verdicts.sentence()
	t.guessed = b.verdicts.guessed
	b.makeArrows()
	b.warnOfMess()
	slices.SortStableFunc(t.warnings, func(a, b Warning) int { return strings.Compare(a.Code, b.Code) })
	return t, nil
}

func (b *Builder) source() string {
	files := sortedKeys(b.files)
	switch len(files) {
	case 0:
		return "the log"
	case 1:
		return files[0]
	}
	return fmt.Sprintf("%s and %d more", files[0], len(files)-1)
}

func (b *Builder) noCases(whole position) error {
	if b.firstBad != nil {
		return fmt.Errorf("no cases are left once the bad lines are skipped; the first is %w", b.firstBad)
	}
	for _, w := range b.table.warnings {
		if w.Code == "cut-off" {
			return fmt.Errorf("%s; that leaves no cases", w.Message)
		}
		if w.Code == "no-spans" {
			return errors.New(w.Message)
		}
	}
	return whole.wrap(errors.New("no cases; check that the tests ran and wrote their log here"))
}

func (b *Builder) invariantNames() []string {
	var names []string
	for name, v := range b.variables {
		if v.role == Invariant {
			names = append(names, name)
		}
	}
	return names
}

func (b *Builder) makeColumns() error {
	t := b.table
	chosen := func(name string) bool { return matchesAny(b.opts.Invariants, name, "invariants."+name) }
	narrowed := slices.ContainsFunc(b.invariantNames(), func(name string) bool { return b.variables[name].own && chosen(name) })
	leftOut := map[string][]string{}
	for _, name := range sortedKeys(b.variables) {
		v := b.variables[name]
		entries := v.restoreOmitted(t.rows)
		if len(entries) == 0 || narrowed && v.role == Invariant && !chosen(name) {
			continue
		}
		if t.cases == int64(t.rows) && v.looksLikeCounts(entries) {
			b.Warn("count-column", fmt.Sprintf("each row is read as one case; if %s holds the number of equal cases, name it `count`", quote(name)))
		}
		// The numbers of a covered unit are its hits.
		if looks := v.unlikeComponent(entries, t); looks != "" && (looks != "measurements" || !b.isCovered(v)) {
			leftOut[looks] = append(leftOut[looks], name)
			continue
		}
		c, err := b.column(v, entries)
		if err != nil {
			return err
		}
		if !b.isCovered(v) {
			t.columns = append(t.columns, c)
		} else if err := b.coverColumn(c); err != nil {
			return err
		}
	}
	b.warnOfLeftOut(leftOut)
	return nil
}

func (b *Builder) column(v *variable, entries []entry) (*Column, error) {
	c := &Column{name: v.name, role: v.role, rows: b.table.rows, codes: v.codes, mentions: v.mentions}
	switch v.role {
	case Invariant:
		var err error
		if c.labels, err = b.verdicts.labels(v, entries); err != nil {
			return nil, err
		}
		if b.verdicts.reversesGoodNews(v) {
			b.Warn("reversed-verdict", fmt.Sprintf("read 1 and true as violated in %s too, since --violated and --held apply to every invariant; if they mean held there, analyse it in a run of its own", quote(v.name)))
		}
		c.graded, c.low, c.high = hasKind(entries, within) || hasKind(entries, beyond), v.low, v.high
	case Component:
		c.labels = v.labels(componentLabels(entries))
		b.warnOfOption(v.name, entries)
	case Factor:
		if err := b.fillFactor(c, v, entries); err != nil || c.numeric {
			return c, err
		}
	}
	c.index()
	return c, nil
}

// makeArrows keeps the arrows between two different components.
func (b *Builder) makeArrows() {
	t := b.table
	unknown := map[string]bool{}
	for pair := range b.after {
		known := true
		for _, name := range pair {
			if c := t.Column(name); c == nil || c.role != Component {
				known = false
				if _, logged := b.headings["components."+name]; c == nil && !logged {
					unknown[name] = true
				}
			}
		}
		if known && pair[0] != pair[1] {
			t.after = append(t.after, Arrow{From: pair[0], To: pair[1], Call: b.calls[pair]})
		}
	}
	slices.SortFunc(t.after, func(a, b Arrow) int {
		return cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
	})
	b.warnOfUnknownAfter(sortedKeys(unknown))
}
