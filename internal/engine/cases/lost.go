package cases

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

// rarestInvariants returns, for each row of the table, the least checked of the invariants
// that it checks, or nil. That tells which test the case belongs to.
func rarestInvariants(t *logs.Table) []*logs.Column {
	rarest := make([]*logs.Column, t.Rows())
	checks := slices.Repeat([]int{math.MaxInt}, t.Rows())
	for _, name := range t.Names(logs.Invariant) {
		c := t.Column(name)
		rows := checkedRows(c)
		for _, row := range rows {
			if len(rows) < checks[row] {
				rarest[row] = c
				checks[row] = len(rows)
			}
		}
	}
	return rarest
}

func checkedRows(c *logs.Column) (rows []int) {
	for row := range c.Rows() {
		if c.State(row) != logs.NotLogged {
			rows = append(rows, row)
		}
	}
	return rows
}

// lost counts the cases that might have had a verdict on an invariant, and have none. It
// is nil if there are none. A case of another test is not among them: it checks an
// invariant that never comes together with this one, and that holds at times. One that
// never does may only record the crash that lost the verdict.
func (f *Frame) lost(c *logs.Column) *Verdicts {
	checked := checkedRows(c)
	together := map[*logs.Column]bool{nil: true}
	var counts []float64
	for row, other := range f.rarest() {
		if c.State(row) != logs.NotLogged {
			continue
		}
		if _, known := together[other]; !known {
			together[other] = !slices.Contains(other.States(), logs.Held) ||
				slices.ContainsFunc(checked, func(row int) bool { return other.State(row) != logs.NotLogged })
		}
		if together[other] {
			if counts == nil {
				counts = make([]float64, len(f.Rows))
			}
			counts[f.RowOf[row]] += f.repeats.units(row)
		}
	}
	if counts == nil {
		return nil
	}
	return f.NewVerdicts(c.Name(), make([]float64, len(counts)), counts)
}

// Readings returns the two worst readings of some lost cases beside the verdicts: that
// all of them hold, and that all violate.
func (y *Verdicts) Readings(lost *Verdicts) [2]*Verdicts {
	with := func(counts []float64) []float64 { return floats.AddTo(make([]float64, len(counts)), counts, lost.Held) }
	return [2]*Verdicts{
		y.frame.NewVerdicts(y.Invariant, y.Violated, with(y.Held)),
		y.frame.NewVerdicts(y.Invariant, with(y.Violated), y.Held),
	}
}

// Exhaustive reports whether the cases are a grid that leaves nothing new to run, and
// equal cases never disagree. Either every combination of states occurs, or none occurs
// twice though random cases would often coincide.
func (y *Verdicts) Exhaustive() bool {
	f := y.frame
	if slices.ContainsFunc(f.Rows, func(row int32) bool { return y.Violated[row] > 0 && y.Held[row] > 0 }) {
		return false
	}
	combinations := 1.0
	coincidences := f.Cases * (f.Cases - 1) / 2
	for v, totals := range f.totals {
		if !f.Vars[v].Proxy() {
			combinations *= float64(len(totals))
			coincidences *= floats.Dot(totals, totals) / (f.Cases * f.Cases)
		}
	}
	if f.Input != nil {
		combinations *= float64(f.Inputs)
		coincidences /= float64(f.Inputs)
	}
	rows := float64(len(f.Rows))
	return rows == combinations || rows == f.Cases && coincidences >= stats.EnoughExpected
}
