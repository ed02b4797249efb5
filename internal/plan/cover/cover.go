package cover

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
)

// Design is a covering array.
type Design struct {
	Rows [][]int
	// Fresh counts, for each row, the tuples that no earlier row has.
	Fresh []int
	// Covered counts the tuples in Rows, and Missed those left out for lack of rows.
	Covered, Missed int
	// Excluded holds the tuples for which no allowed row was found.
	Excluded [][]plan.Pick
}

// Build returns a design that covers every allowed tuple of the given strength,
// which is from 1 to the number of variables. If size is not 0, the design has
// exactly so many rows.
//
// Each row is the best of several candidates, which start from an uncovered tuple
// and climb by changing one state at a time (after Cohen, Dalal, Fredman and
// Patton's AETG). Then states are changed wherever that evens out the tuples'
// counts and uncovers none. A row costs O(strength · tuples) for each candidate.
func Build(space Space, strength, size int, rng *rand.Rand) (*Design, error) {
	t, err := newTuples(space.Sizes, strength)
	if err != nil {
		return nil, err
	}
	// The more tuples a candidate costs, the fewer are tried.
	b := &builder{solver: newSolver(space, rng), draft: draft{tuples: t}, candidates: max(1, min(30, 500_000/len(t.rows)))}
	anyRow := b.complete(nil)
	if anyRow == nil {
		return nil, errors.New("no case was found that meets the constraints; loosen them")
	}
	for _, tuple := range rng.Perm(len(t.rows)) {
		if t.rows[tuple] != 0 {
			continue
		}
		picks := t.picks(tuple)
		if witness := b.complete(picks); witness == nil {
			t.rows[tuple] = impossible
		} else if size == 0 || len(b.known) < size {
			b.addRow(picks, witness)
		}
	}
	for len(b.known) < size {
		b.addRow(nil, anyRow)
	}
	b.balance()
	return b.design(), nil
}

type builder struct {
	*solver
	draft
	candidates int
}

// addRow adds the best row that it finds with the picks, given one that has them.
func (b *builder) addRow(picks []plan.Pick, witness []int) {
	var best []int
	most := int64(math.MinInt64)
	for i := range b.candidates {
		row := slices.Clone(witness)
		if i > 0 {
			row = b.complete(picks)
		}
		if row == nil {
			break
		}
		b.load(row)
		for improved := true; improved; {
			improved = false
			for _, v := range b.rng.Perm(len(row)) {
				if !slices.Contains(picks, plan.Pick{Variable: v, State: row[v]}) && b.improve(v) {
					improved = true
				}
			}
		}
		if worth := b.total(); worth > most {
			best, most = row, worth
		}
	}
	b.add(best)
	b.known = append(b.known, best)
}

// improve gives v its best allowed state in the draft, and reports whether that is a new one.
func (b *builder) improve(v int) bool {
	old := b.row[v]
	best := old
	most := int64(0)
	for state := range b.Sizes[v] {
		if state == old {
			continue
		}
		gain := b.gain(v, state)
		b.row[v] = state
		if gain > most && b.allowedAfter(b.row, v) {
			best, most = state, gain
		}
		b.row[v] = old
	}
	if best != old {
		b.set(v, best)
	}
	return best != old
}

// balance takes out each state that no tuple depends on, and puts the best one in.
func (b *builder) balance() {
	for range 4 {
		for _, row := range b.known {
			b.load(row)
			for v := range row {
				if !b.needs(v) {
					b.shift(v, -1)
					b.improve(v)
					b.shift(v, +1)
				}
			}
		}
	}
}

func (b *builder) design() *Design {
	d := &Design{Rows: b.known}
	for tuple, n := range b.rows {
		switch n {
		case impossible:
			d.Excluded = append(d.Excluded, b.picks(tuple))
		case 0:
			d.Missed++
		}
	}
	// balance has changed the rows, so what each adds is counted anew.
	clear(b.rows)
	for _, row := range d.Rows {
		fresh := b.add(row)
		d.Fresh = append(d.Fresh, fresh)
		d.Covered += fresh
	}
	return d
}
