package logs

import (
	"iter"
	"slices"
)

// Completes is the invariant that a case violates if it breaks before it has a verdict.
// The table of a [Table.Suite] has it only if some case does.
const Completes = "completes"

// A Test says what a test runner knows of a case beyond its states and verdicts.
type Test struct {
	// Job names the job of a CI matrix that ran it, if any. The cases of one job share
	// a machine, and may fail together. Those of two jobs are independent, whatever their ids.
	Job string
	// Flaky says that the case failed, and that a rerun of it is known to have passed.
	Flaky bool
}

// testStore holds each row's Test.
type testStore struct {
	any   bool
	jobs  dictionary
	jobOf packed // row → 1 + index in jobs.names
	flaky packed
}

func (s *testStore) set(row int, test *Test) {
	if test == nil {
		return
	}
	s.any = true
	if test.Job != "" {
		s.jobOf.set(row, 1+s.jobs.intern([]byte(test.Job)))
	}
	if test.Flaky {
		s.flaky.set(row, 1)
	}
}

// dropCompletes leaves out a suite's Completes if nothing broke, and there is another invariant.
func (t *Table) dropCompletes() {
	at, found := t.search(Completes)
	if found && t.Suite() && t.columns[at].role == Invariant &&
		!slices.Contains(t.columns[at].states, Violated) && len(t.Names(Invariant)) > 1 {
		t.columns = slices.Delete(t.columns, at, at+1)
	}
}

// Suite reports whether any case came with a [Test]. Such a table needs no components.
func (t *Table) Suite() bool { return t.tests.any }

// Test returns what a row came with, or the zero Test.
func (t *Table) Test(row int) Test {
	test := Test{Flaky: t.tests.flaky.get(row) != 0}
	if code := t.tests.jobOf.get(row); code != 0 {
		test.Job = t.tests.jobs.names[code-1]
	}
	return test
}

// Rows yields, in rising order, the rows that mention an invariant, also those that say
// that it was not checked. It skips the stretches of the table that do not.
func (c *Column) Rows() iter.Seq[int] { return c.codes.nonzero() }

// Select returns a table of some rows, in the given order, with all factors and components
// but only the named invariants, which must exist. It takes time linear in its own size. Its
// cases lack their executions and code, and its columns may list states that none of them has.
func (t *Table) Select(rows []int, invariants ...string) *Table {
	part := &Table{after: t.after, verdicts: t.verdicts, guessed: t.guessed, source: t.source}
	for _, row := range rows {
		part.setCount(part.addRow(t.ids.get(row)), t.Count(row))
	}
	part.tests = testStore{any: t.tests.any, jobs: t.tests.jobs, jobOf: t.tests.jobOf.gather(rows), flaky: t.tests.flaky.gather(rows)}
	part.inputs = t.inputs.gather(rows)
	for _, name := range slices.Sorted(slices.Values(slices.Concat(t.settings, invariants))) {
		part.columns = append(part.columns, t.Column(name).gather(rows))
	}
	part.settings = t.settings
	return part
}

func (c *Column) gather(rows []int) *Column {
	part := &Column{name: c.name, role: c.role, rows: len(rows), numeric: c.numeric, clock: c.clock, graded: c.graded}
	if !c.numeric {
		part.codes, part.labels, part.stateOf, part.states = c.codes.gather(rows), c.labels, c.stateOf, c.states
	}
	for i := 0; (c.numeric || c.graded) && i < len(rows); i++ {
		part.low.set(i, c.low.get(rows[i]))
		part.high.set(i, c.high.get(rows[i]))
	}
	return part
}

// Label gives states to the cases that [Builder.Read] adds from now on, as if their log
// had more columns. A case's own state wins. Event lines that get different labels are
// never merged.
func (b *Builder) Label(states map[string]string) {
	var labels []cell
	for _, name := range sortedKeys(states) {
		labels = append(labels, b.lexicon.label(name, states[name]))
	}
	if !slices.Equal(labels, b.labels) {
		b.events.scope++
	}
	b.labels = labels
}

// label is the cell of a state, whose name means what it does in a table's header.
func (l *lexicon) label(name, state string) cell {
	h := l.heading(name)
	var r record
	if h.field != nil && !h.field.guessed && h.store(state, &r) == nil {
		return r.cells[0]
	}
	return l.field(bare, name).quoted(state)
}

// addLabels adds to a record the labels that it has no state for.
func (b *Builder) addLabels(r *record) {
	for _, label := range b.labels {
		if !slices.ContainsFunc(r.cells, func(c cell) bool { return c.token.field.name == label.token.field.name }) {
			r.cells = append(slices.Clip(r.cells), label)
		}
	}
}
