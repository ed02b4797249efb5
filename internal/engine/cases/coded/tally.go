package coded

import "github.com/mtcause/mtcause/internal/base/parallel"

// Sums counts the cases of some rows, those with the event, and the events that a
// model expects. A caller may leave the last two out.
type Sums struct{ Cases, Events, Expected float64 }

// Plus returns the sums over both sets of rows.
func (s Sums) Plus(t Sums) Sums {
	return Sums{s.Cases + t.Cases, s.Events + t.Events, s.Expected + t.Expected}
}

// Minus returns the sums over the rows of s that are not in t.
func (s Sums) Minus(t Sums) Sums {
	return Sums{s.Cases - t.Cases, s.Events - t.Events, s.Expected - t.Expected}
}

// Tally holds sums over some rows for every state of every variable.
type Tally struct {
	Total  Sums
	data   *Data
	sums   []Sums
	pieces []*Tally
	_      [64]byte // keeps the totals of two pieces out of one cache line
}

// NewTally returns an empty tally.
func (d *Data) NewTally() *Tally {
	return &Tally{data: d, sums: make([]Sums, d.Feature(len(d.Vars), len(d.patterns)))}
}

// Reset empties the tally.
func (t *Tally) Reset() {
	t.Total = Sums{}
	clear(t.sums)
}

// Add counts a row.
func (t *Tally) Add(row int32, s Sums) {
	t.Total = t.Total.Plus(s)
	sums := t.sums
	for _, feature := range t.data.features[t.data.start[row]:t.data.start[row+1]] {
		p := &sums[feature]
		p.Cases += s.Cases
		p.Events += s.Events
		p.Expected += s.Expected
	}
}

// parts is the number of pieces in which Fill counts many rows. It is fixed, so
// that the sums do not depend on the number of cores.
const parts = 4

// Fill empties the tally, has add count some rows, and closes it. Many rows are
// counted in parallel, each piece into a tally of its own.
func (t *Tally) Fill(rows []int32, add func(t *Tally, rows []int32)) {
	t.Reset()
	if steps := len(rows) * (1 + t.data.present/max(t.data.Rows, 1)); steps < 50_000+20*len(t.sums) {
		add(t, rows)
	} else {
		for len(t.pieces) < parts {
			t.pieces = append(t.pieces, t.data.NewTally())
		}
		parallel.For(parts, func(i int) {
			t.pieces[i].Reset()
			add(t.pieces[i], rows[i*len(rows)/parts:(i+1)*len(rows)/parts])
		})
		for _, piece := range t.pieces {
			t.Total = t.Total.Plus(piece.Total)
			for feature, s := range piece.sums {
				t.sums[feature] = t.sums[feature].Plus(s)
			}
		}
	}
	t.Close()
}

// Close unfolds the patterns and fills in the commonest states. Call it once, after the last Add.
func (t *Tally) Close() {
	for pattern, s := range t.sums[t.data.Feature(len(t.data.Vars), 0):] {
		for _, feature := range t.data.patterns[pattern] {
			t.sums[feature] = t.sums[feature].Plus(s)
		}
	}
	for v, common := range t.data.common {
		rest := t.Total
		for _, s := range t.Of(v) {
			rest = rest.Minus(s)
		}
		t.sums[common] = rest
	}
}

// Of returns the sums for each state of a variable. The tally owns the slice.
func (t *Tally) Of(v int) []Sums { return t.sums[t.data.offset[v]:t.data.offset[v+1]] }

// Over returns the sums over the rows in which a literal holds.
func (t *Tally) Over(l Literal) Sums {
	var total Sums
	sums := t.Of(l.Var)
	for state := range l.States.All() {
		total = total.Plus(sums[state])
	}
	return total
}
