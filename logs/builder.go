package logs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Builder makes one [Table] of any number of logs and cases. It is not safe
// for concurrent use.
type Builder struct {
	opts     Options
	limits   limits
	lexicon  *lexicon
	verdicts *verdictReader
	table    *Table // nil once it is handed over

	variables map[string]*variable
	ignored   *variable         // stands for every ignored variable
	headings  map[string]string // heading → name, for all that an option could name
	inputs    dictionary
	inputOf   packed // row → 1 + index in inputs.names
	after     map[[2]string]struct{}
	calls     map[[2]string]bool // callee and caller
	events    eventCases
	labels    []cell // see Label
	// invariants counts those among the variables, and spanned adds up the rows from the
	// first to the last mention of each.
	invariants int
	spanned    int64

	files    map[string]bool
	at       position
	nested   bool // the file has case lines or event lines, so other objects are strays
	stamp    int
	scratch  record
	stretch  stretch
	encoded  []byte // scratch for a row's covered units
	desks    []*desk
	unknown  map[string]bool
	badLines int
	firstBad error
}

// NewBuilder returns an empty Builder.
func NewBuilder(opts Options) *Builder {
	b := &Builder{
		opts: opts, limits: defaultLimits, table: &Table{},
		variables: map[string]*variable{}, ignored: &variable{}, headings: map[string]string{},
		after: map[[2]string]struct{}{}, calls: map[[2]string]bool{},
		unknown: map[string]bool{}, files: map[string]bool{},
	}
	b.lexicon = newLexicon(&b.opts, &b.limits)
	b.verdicts = newVerdictReader(&b.opts)
	return b
}

var errSpent = errors.New("logs: the Builder has already returned its Table")

// Add appends a case. Like a case line, it is never merged with another.
func (b *Builder) Add(c Case) error {
	return b.AddAt("", 0, c)
}

// AddAt is Add for a reader of another format: messages name the file and the
// line, and a bad case counts as a bad line. Further parts of the case, such as
// its executions, are merged into it as event lines would be, except that an
// invariant may have several verdicts, of which the worst counts.
func (b *Builder) AddAt(file string, line int, c Case, parts ...Case) error {
	if b.table == nil {
		return errSpent
	}
	b.enter(file)
	r := &b.scratch
	r.reset(line)
	r.err = c.fill(r, b.lexicon)
	own := len(r.cells)
	for i := 0; i < len(parts) && r.err == nil; i++ {
		r.err = parts[i].fill(r, b.lexicon)
	}
	for i := own; i < len(r.cells); i++ {
		r.cells[i].joins = true
	}
	return b.take(r)
}

// AddArrow adds an arrow that holds for the whole log. [Table.After] keeps it if
// both its ends are components of some case.
func (b *Builder) AddArrow(a Arrow) error {
	if b.table == nil {
		return errSpent
	}
	pair := [2]string{a.From, a.To}
	if b.after[pair] = struct{}{}; a.Call {
		b.calls[pair] = true
	}
	return b.checkArrows()
}

func (b *Builder) checkArrows() error {
	if len(b.after) > b.limits.arrows {
		return fatalf("`after` gives more than the limit of %d arrows; list only the components whose output is used directly", b.limits.arrows)
	}
	return nil
}

// Reject reports a bad line of another format. It returns nil if bad lines are
// to be skipped, and otherwise the error with its position.
func (b *Builder) Reject(file string, line int, err error) error {
	if b.table == nil {
		return errSpent
	}
	b.enter(file)
	return b.take(&record{recordHead: recordHead{line: line, err: err}})
}

// Warn adds a warning to the table.
func (b *Builder) Warn(code, message string) {
	if w := (Warning{code, message}); b.table != nil && !slices.Contains(b.table.warnings, w) {
		b.table.warnings = append(b.table.warnings, w)
	}
}

// enter notes the file that the next records come from.
func (b *Builder) enter(file string) {
	if file != "" && file != b.at.file {
		b.files[file] = true
	}
	b.at, b.nested = position{file: file}, false
}

// take stores a record, or deals with it as a bad line.
func (b *Builder) take(r *record) error {
	b.at.line = r.line
	err := r.err
	if err == nil {
		if err = b.apply(r); err == nil {
			return nil
		}
	}
	if errors.Is(err, errCutOff) {
		b.Warn("cut-off", b.at.wrap(err).Error())
		return nil
	}
	if _, isFatal := errors.AsType[fatal](err); isFatal || !b.opts.SkipBadLines {
		return b.at.wrap(err)
	}
	if b.badLines++; b.firstBad == nil {
		b.firstBad = b.at.wrap(err)
	}
	return nil
}

var errCutOff = errors.New("the last line is cut off, as by a killed test run, and was skipped")

// apply stores a record whole, or not at all.
func (b *Builder) apply(r *record) error {
	b.addLabels(r)
	usual := b.stretch.offer(r)
	if err := b.vet(r, usual); err != nil {
		return err
	}
	if r.counted && r.count == 0 && !r.event {
		return nil
	}
	if !usual {
		b.stretch.flush()
	}
	row, err := b.rowFor(r)
	if err != nil {
		return err
	}
	if usual {
		for _, v := range b.stretch.invariants {
			b.extend(v, row)
		}
		b.stretch.keep(r)
	} else if err := b.storeCells(row, r); err != nil {
		return err
	}
	return b.annotate(row, r)
}

func (b *Builder) storeCells(row int, r *record) error {
	b.stretch.start(r, row)
	for i := range r.cells {
		c := &r.cells[i]
		b.extend(c.token.variable, row)
		switch v := c.token.variable; {
		case c.token.code == 0:
		case r.event || c.joins:
			if v.merge(row, c); len(v.entries) > b.limits.states+1 {
				return b.tooManyStates(v)
			}
		default:
			v.codes.set(row, c.token.code)
			c.storeNumber(row)
		}
	}
	return nil
}

// storeNumber stores the cell's number, if it has one and its variable is kept.
func (c *cell) storeNumber(row int) {
	if c.token.code != 0 && c.token.kind.holdsNumber() {
		c.token.variable.low.set(row, c.number)
	}
}

// vet resolves a record's tokens and checks all that could make it a bad line. The
// cells of a usual one are like those of the record before, and so need neither.
func (b *Builder) vet(r *record, usual bool) error {
	if !r.flat {
		b.nested = true
	} else if b.nested && !r.hasVerdict() {
		return errors.New(`the line has none of the keys "components", "invariants", "component", "invariant" and "factors"; mend it, or use --skip-bad-lines`)
	}
	b.stamp++
	for i := 0; !usual && i < len(r.cells); i++ {
		c := &r.cells[i]
		if c.token.variable == nil {
			if err := b.resolve(c.token); err != nil {
				return err
			}
		}
		v := c.token.variable
		if v.stamp == b.stamp && v != b.ignored && !c.joins {
			return fmt.Errorf("%s is given twice; keep one value", quote(v.name))
		}
		v.stamp = b.stamp
	}
	for _, id := range [...]*[]byte{&r.id, &r.input, &r.run} {
		if len(*id) == 0 {
			continue
		}
		if *id = bytes.TrimSpace(*id); !b.limits.admitsID(*id) {
			return b.limits.checkText(string(*id))
		}
	}
	for _, id := range r.executions {
		if !b.limits.admitsID(id) {
			return b.limits.checkText(string(id))
		}
	}
	return b.vetCode(r)
}

// resolve gives a token its variable and its code, which is 0 if there is nothing to store.
func (b *Builder) resolve(t *token) error {
	v, err := b.variable(t.field)
	if err != nil {
		return err
	}
	if v == b.ignored || v.flooded {
		t.variable = v
		return nil
	}
	if err := b.limits.checkText(t.text); err != nil {
		return err
	}
	if t.kind == word && v.role == Invariant {
		if err := b.verdicts.vet(v.name, t.text); err != nil {
			return err
		}
	}
	t.variable, t.code = v, v.intern(entry{entryKey: entryKey{t.kind, t.text}, at: b.at})
	if len(v.entries) > b.limits.states+1 {
		if !v.guessed {
			return b.tooManyStates(v)
		}
		v.flooded = true
	}
	return nil
}

func (b *Builder) tooManyStates(v *variable) error {
	return fatalf("%s has more than the limit of %d states; leave it out with --ignore", quote(v.name), b.limits.states)
}

// variable returns the variable of a field, which it adds if it is new.
func (b *Builder) variable(f *field) (*variable, error) {
	b.headings[f.heading] = f.name
	v := b.variables[f.name]
	switch {
	case len(b.headings) > b.limits.variables:
		return nil, fatalf("more than the limit of %d variables; is an id part of their names, as in %s?", b.limits.variables, quote(f.name))
	case f.ignored:
		return b.ignored, nil
	case v == nil:
		if strings.TrimSpace(f.name) == "" {
			return nil, fmt.Errorf("%s has an empty name; give it one", f.role.withArticle())
		}
		if err := b.limits.checkText(f.name); err != nil {
			return nil, err
		}
		v = newVariable(f.name, f.role, b.at)
		v.guessed = true
		b.variables[f.name] = v
		if f.role == Invariant {
			b.invariants++
		}
	case v.role != f.role:
		first := "earlier"
		if v.at.file != "" {
			first = "at " + v.at.file + ":" + strconv.Itoa(v.at.line)
		}
		return nil, fatalf("%s is %s here but %s %s; rename one of them", quote(f.name), f.role.withArticle(), v.role.withArticle(), first)
	}
	v.guessed = v.guessed && f.guessed
	v.own = v.own || f.section == section(f.role)
	v.timed = v.timed || f.section == timeKey
	return v, nil
}

// rowFor returns the row that a record goes to, which it adds if need be.
func (b *Builder) rowFor(r *record) (int, error) {
	if r.event {
		return b.eventRow(r)
	}
	return b.addRow(r.id)
}

func (b *Builder) addRow(id []byte) (int, error) {
	const remedy = "count equal cases with `count`, or analyse a sample"
	rows := b.table.rows + 1
	if rows > b.limits.rows {
		return 0, fatalf("more than the limit of %d rows; %s", b.limits.rows, remedy)
	}
	if int64(rows)*int64(len(b.variables)-b.invariants)+b.spanned > b.limits.cells {
		return 0, fatalf("%d rows of %d variables are more than the limit of %d cells; %s", rows, len(b.variables), b.limits.cells, remedy)
	}
	return b.table.addRow(id), nil
}

// extend counts the cells of an invariant up to a row. A suite has thousands of them, each
// with a short stretch of rows.
func (b *Builder) extend(v *variable, row int) {
	if v.role == Invariant && row >= v.end {
		b.spanned += int64(row + 1 - cmp.Or(v.end, row))
		v.end = row + 1
	}
}

// annotate stores all of a record but its cells.
func (b *Builder) annotate(row int, r *record) error {
	if r.counted {
		b.table.setCount(row, r.count)
	}
	if b.table.cases > maxCases {
		return fatalf("the counts add up to more than the limit of 10^15 cases; scale them down")
	}
	b.table.tests.set(row, r.test)
	if len(r.input) > 0 {
		b.inputOf.set(row, 1+b.inputs.intern(r.input))
	}
	for _, id := range r.executions {
		if place := b.table.executions.add(row, id); r.event && place < comparedExecutions {
			r.noteMentions(row, place)
		}
	}
	for _, a := range r.after {
		b.after[[2]string{a.from.name, a.to.name}] = struct{}{}
		if err := b.checkArrows(); err != nil {
			return err
		}
	}
	for _, key := range r.unknown {
		if len(b.unknown) < cachedWords {
			b.unknown[key] = true
		}
	}
	return b.storeCode(row, r)
}
