package cases

import (
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// Options says what New must know beyond the table.
type Options struct {
	// Broken gives, by component, the invariants whose violation counts as a
	// failure of that component.
	Broken map[string][]*logs.Column
	// Downstream reports whether a component is known to come after another. One
	// that does, and fails, is never merged into a choice.
	Downstream func(component string) bool
	// Follows reports whether a component is known to come after one of some others.
	// One that does, and fails, is not their twin: it may inherit its failures.
	Follows func(component string, others []string) bool
	// Confounded names the components that share a hidden cause with an invariant.
	Confounded []string
	Units      Units
}

// Units overrides what the table says about which of its rows belong together. Each field is
// nil, or has a hash for each row, with 0 for none.
type Units struct {
	// IDs stands for the case ids.
	IDs coded.Hashes
	// Clusters stands for the inputs, if any is used more than once.
	Clusters coded.Hashes
}

// A column is a variable with its codes while the frame is built.
type column struct {
	Variable
	codes  []uint8
	totals []float64
}

// New builds the frame of a table. Its rows and their order depend only on the
// set of cases, never on their order in the log.
func New(t *logs.Table, opts Options) *Frame {
	f := &Frame{table: t, index: map[string]int{}}
	f.rarest = sync.OnceValue(func() []*logs.Column { return rarestInvariants(t) })
	var coders []coder
	for _, c := range t.Columns() {
		switch {
		case c.Role() == logs.Invariant:
		case c.Numeric():
			coders = append(coders, numericCoders(t, c)...)
		default:
			coders = append(coders, nominalCoder(t, c, opts.Broken[c.Name()]))
		}
	}
	var hashes, ids coded.Hashes
	parallel.Do(func() { ids = idHashes(t) }, func() { hashes = hashRows(t, coders) })
	if opts.Units.IDs != nil {
		ids = opts.Units.IDs
	}
	f.repeats = findRepeats(t, ids, hashes)
	sources := f.repeats.sources(opts.Units.Clusters)
	for row, source := range sources {
		hashes[row] += source
	}
	firsts := f.collapse(hashes)
	rows := len(firsts)
	f.Rows = make([]int32, rows)
	f.Count = make([]float64, rows)
	f.Listed = make([]float64, rows)
	for row := range f.Rows {
		f.Rows[row] = int32(row)
	}
	for row, into := range f.RowOf {
		count := float64(t.Count(row))
		f.Listed[into] += count
		if !f.repeats.copy(row) {
			f.Count[into] += count
		}
	}
	f.Cases = floats.Sum(f.Count)
	if sources != nil {
		f.numberInputs(sources)
	}

	columns := make([]column, len(coders))
	batch := 1 + len(coders)/64
	parallel.For((len(coders)+batch-1)/batch, func(b int) {
		buffer := make([]uint8, chunk)
		scratch := make([]int32, chunk)
		for i := b * batch; i < min((b+1)*batch, len(coders)); i++ {
			columns[i] = f.gather(coders[i], firsts, buffer, scratch)
		}
	})
	for _, c := range coders {
		if c.pooled {
			f.Pooled = append(f.Pooled, c.variable.Name())
		}
	}
	columns = f.mergeChoices(mergeTwins(columns, opts.Follows), opts.Downstream)
	if sources != nil {
		columns = f.withInputs(columns)
	}
	columns = withHiddenCauses(columns, opts.Confounded)
	f.finish(columns, opts.Broken)
	return f
}

// hashRows gives the table's rows the same hash if they agree on every coder.
func hashRows(t *logs.Table, coders []coder) coded.Hashes {
	hashes := make(coded.Hashes, t.Rows())
	parallel.For((len(hashes)+chunk-1)/chunk, func(n int) {
		part := hashes[n*chunk : min((n+1)*chunk, len(hashes))]
		codes := make([]uint8, len(part))
		scratch := make([]int32, len(part))
		for v, c := range coders {
			c.fill(codes, n*chunk, scratch)
			part.Add(codes, coded.StateKeys(v, len(c.variable.Members[0].States)))
		}
	})
	return hashes
}

// collapse numbers the distinct hashes in rising order, and returns the rows at which they
// first appear, in the table's order.
func (f *Frame) collapse(hashes coded.Hashes) (firsts []int32) {
	var distinct []uint64
	f.RowOf, distinct = hashes.Number()
	rank := coded.Ranks(distinct)
	firsts = make([]int32, 0, len(distinct))
	for row, number := range f.RowOf {
		if int(number) == len(firsts) {
			firsts = append(firsts, int32(row))
		}
		f.RowOf[row] = rank[number]
	}
	return firsts
}

// gather codes one column for the frame's rows, given the first row of the table in each,
// and drops unused states.
func (f *Frame) gather(c coder, firsts []int32, buffer []uint8, scratch []int32) column {
	out := column{Variable: c.variable, codes: make([]uint8, len(f.Count))}
	for len(firsts) > 0 {
		from := int(firsts[0])
		c.fill(buffer[:min(chunk, len(f.RowOf)-from)], from, scratch)
		for ; len(firsts) > 0 && int(firsts[0]) < from+chunk; firsts = firsts[1:] {
			out.codes[f.RowOf[firsts[0]]] = buffer[int(firsts[0])-from]
		}
	}
	labels := c.variable.Members[0].States
	totals := f.countStates(out.codes, len(labels))
	var renumber [coded.MaxStates]uint8
	var used []string
	gaps := false
	for state, total := range totals {
		if total > 0 {
			gaps = gaps || state != len(used)
			renumber[state] = uint8(len(used))
			used = append(used, labels[state])
			out.totals = append(out.totals, total)
		}
	}
	for row := 0; gaps && row < len(out.codes); row++ {
		out.codes[row] = renumber[out.codes[row]]
	}
	out.Members[0].States = used
	return out
}

func (f *Frame) countStates(codes []uint8, states int) []float64 {
	totals := make([]float64, states)
	for row, code := range codes {
		totals[code] += f.Count[row]
	}
	return totals
}

// finish makes the columns the frame's variables, and tells the search for conditions
// which of their states are likely causes.
func (f *Frame) finish(columns []column, broken map[string][]*logs.Column) {
	vars := make([]coded.Variable, len(columns))
	for v, c := range columns {
		c.classify(c.totals)
		f.Vars = append(f.Vars, c.Variable)
		f.totals = append(f.totals, c.totals)
		f.crossed = append(f.crossed, sync.OnceValue(func() *Cross { return f.cross(v) }))
		for _, m := range c.Members {
			f.index[m.Column] = v
		}

		vars[v] = coded.Variable{
			Codes: c.codes, States: len(c.totals),
			Unlikely: c.Unlogged, Blank: c.Unlogged, Lone: c.InputsOf != "",
		}
		if c.Cuts != nil {
			vars[v].Ordered = min(len(c.Cuts)+1, len(c.totals)-c.Unlogged.Len())
		}
		if !c.Factor {
			vars[v].Class = 1
			vars[v].Unlikely = c.Unlogged.Or(c.Skipped)
		}
		// Where a case ends early, an own invariant goes unchecked and so unbroken.
		// Breaking it must not look like a protection.
		if broken[c.Name()] != nil && !c.Choice() && c.Fails() {
			vars[v].Mild = c.Running
			vars[v].Severe = c.Failed.First()
		}
	}
	f.Data = coded.NewData(vars, len(f.Count))
	f.groupCoarsely()
}
