// Package logs reads and writes the run logs of mtcause, and holds them as a
// columnar table of coded states.
//
// A test suite writes a log with a [Writer]. [Read] turns one log into a
// [Table]; a [Builder] does the same for several logs, or for cases in memory.
package logs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

// An Arrow says that the component To used the output of the component From.
type Arrow struct {
	From, To string
	// Call says that To called From, and so also decides whether From runs.
	Call bool
}

// A Warning is something about a log that its reader should know. The Code,
// such as "cut-off", is for programs; the wording of the Message may change.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A Table holds the cases of a log, a row for each case line or merged case, in
// the order of their first lines. It never changes, so it is safe for concurrent
// use. The slices that it and its columns return must not be modified.
type Table struct {
	rows       int
	cases      int64
	extra      packed // count − 1, low half
	extraHigh  packed // count − 1, high half
	ids        texts
	executions lists
	tests      testStore
	settings   []string // the names of the factors and components
	inputs     *Column
	code       codeStore
	columns    []*Column
	after      []Arrow
	warnings   []Warning
	verdicts   string
	guessed    bool   // see VerdictsInDoubt
	source     string // what to call the log in a message
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return t.rows }

// Cases returns the number of cases: the sum of the rows' counts.
func (t *Table) Cases() int64 { return t.cases }

// Count returns the number of equal cases that a row stands for, at least 1.
func (t *Table) Count(row int) int64 {
	return 1 + int64(t.extra.get(row)) + int64(t.extraHigh.get(row))<<32
}

func (t *Table) setCount(row int, count int64) {
	t.cases += count - t.Count(row)
	t.extra.set(row, uint32(count-1))
	t.extraHigh.set(row, uint32((count-1)>>32))
}

// addRow appends a row that stands for one case.
func (t *Table) addRow(id []byte) int {
	t.ids.add(id)
	t.rows++
	t.cases++
	return t.rows - 1
}

// CaseID returns a row's case id, or "" if it has none. Ids need not be distinct.
func (t *Table) CaseID(row int) string { return string(t.ids.get(row)) }

// Executions returns the distinct ids of a row's executions, sorted.
func (t *Table) Executions(row int) []string { return t.executions.get(row) }

// Input returns the index in Inputs of a row's source input, or -1 if it has none.
func (t *Table) Input(row int) int { return t.inputs.State(row) }

// Inputs returns the names of the source inputs, sorted.
func (t *Table) Inputs() []string { return t.inputs.States() }

// Columns returns the variables, sorted by name. The cases' time, if logged, is
// a numeric factor named "time".
func (t *Table) Columns() []*Column { return t.columns }

// Column returns the variable of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i, found := t.search(name); found {
		return t.columns[i]
	}
	return nil
}

func (t *Table) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.columns, name, func(c *Column, name string) int {
		return strings.Compare(c.name, name)
	})
}

// Names returns the sorted names of the variables that have one of the roles,
// or of all variables if no role is given.
func (t *Table) Names(roles ...Role) []string {
	var names []string
	for _, c := range t.columns {
		if len(roles) == 0 || slices.Contains(roles, c.role) {
			names = append(names, c.name)
		}
	}
	return names
}

// After returns the distinct arrows between components that the log's `after`
// keys and [Builder.AddArrow] give, sorted. It may hold both directions of a
// pair, and longer cycles.
func (t *Table) After() []Arrow { return t.after }

// Warnings returns what was odd about the log.
func (t *Table) Warnings() []Warning { return t.warnings }

// Verdicts returns a sentence that says how the verdicts were read.
func (t *Table) Verdicts() string { return t.verdicts }

// VerdictsInDoubt reports whether the meaning of some verdict was guessed, so that
// [Table.Verdicts] is worth showing.
func (t *Table) VerdictsInDoubt() bool { return t.guessed }

// Ready returns nil if the table has verdicts, and components or covered code,
// as a root-cause analysis needs. A [Table.Suite] needs only verdicts. Otherwise its error
// says how to supply them.
func (t *Table) Ready() error {
	if len(t.Names(Invariant)) == 0 {
		if likely := likelyVerdicts(t.columns); len(likely) > 0 {
			return fmt.Errorf("%s: no verdict column is named; name one with --invariant (likely: %s)", t.source, suggest.List(likely))
		}
		return fmt.Errorf(`%s: no verdicts; log them as "invariants":{"NAME":"pass"}, or name their column with --invariant`, t.source)
	}
	if !slices.ContainsFunc(t.columns, func(c *Column) bool { return c.role == Invariant && len(c.states) > 0 }) {
		why := ""
		for _, w := range t.warnings {
			why += "; " + w.Message
		}
		return fmt.Errorf("%s: no case has a verdict on %s, only skips, errors or nothing%s",
			t.source, suggest.List(t.Names(Invariant)), cmp.Or(why, "; if errors are violations, use --violated error"))
	}
	if len(t.Names(Component)) == 0 && !t.HasCoverage() && !t.Suite() {
		return fmt.Errorf(`%s: verdicts but no components, so nothing to blame; log what ran in each case, as "components":{"NAME":"ok"} in JSON, or as components.NAME in a column or a JUnit property`, t.source)
	}
	return nil
}

// WithInvariant returns a table that has one more invariant. It calls verdict
// once for each row, in order.
func (t *Table) WithInvariant(name string, verdict func(row int) Verdict) (*Table, error) {
	if strings.TrimSpace(name) == "" {
		return nil, errors.New("an invariant needs a name")
	}
	at, found := t.search(name)
	if found {
		return nil, fmt.Errorf("the log already has %s named %q; give the invariant another name", t.columns[at].role.withArticle(), name)
	}
	c := &Column{name: name, role: Invariant, rows: t.rows, labels: []string{NotChecked, Held, Violated}}
	for row := range t.rows {
		v := verdict(row)
		code := slices.Index(c.labels, string(v))
		if code < 0 {
			return nil, fmt.Errorf("invariant %q: the verdict %q is not Held, Violated or NotChecked", name, v)
		}
		c.codes.set(row, uint32(code))
	}
	c.index()
	with := *t
	with.columns = slices.Insert(slices.Clone(t.columns), at, c)
	return &with, nil
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
