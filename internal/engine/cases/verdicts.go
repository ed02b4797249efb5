package cases

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// Verdicts holds one invariant's counts for each row of a frame.
type Verdicts struct {
	Invariant      string
	Violated, Held []float64
	// Checked counts the cases with a verdict, and Violations those that violate.
	Checked, Violations float64
	// Tally counts both for every state of every variable.
	Tally *coded.Tally
	// Degree is nil unless the verdicts are graded. It sums the degrees of each
	// row's cases, and Squares sums all their squares, in units of MaxDegree.
	Degree             []float64
	Squares, MaxDegree float64
	// Units holds the same verdicts with copies counted once. Lost, unless it is nil, holds
	// the units that lack a verdict, as if they held. Only Frame.Verdicts sets these two.
	Units, Lost *Verdicts

	frame *Frame
}

// Verdicts counts an invariant's verdicts, as the log lists them.
func (f *Frame) Verdicts(c *logs.Column) *Verdicts {
	y := f.countVerdicts(c, func(row int) float64 { return float64(f.table.Count(row)) })
	y.Units = y
	if f.repeats.copies != nil {
		y.Units = f.countVerdicts(c, f.repeats.units)
	}
	if y.Units.Checked < f.Cases && y.Checked > 0 {
		y.Lost = f.lost(c)
	}
	if c.Graded() {
		f.sumDegrees(c, slices.Index(c.States(), logs.Violated), y)
	}
	return y
}

// countVerdicts counts each row of the table as so many cases.
func (f *Frame) countVerdicts(c *logs.Column, count func(row int) float64) *Verdicts {
	events := make([]float64, len(f.Rows))
	quiet := make([]float64, len(f.Rows))
	violated := int32(slices.Index(c.States(), logs.Violated))
	states := make([]int32, chunk)
	for from := 0; from < len(f.RowOf); from += chunk {
		part := f.RowOf[from:min(from+chunk, len(f.RowOf))]
		c.Codes(states[:len(part)], from)
		for i, into := range part {
			switch states[i] {
			case logs.NotLogged:
			case violated:
				events[into] += count(from + i)
			default:
				quiet[into] += count(from + i)
			}
		}
	}
	return f.NewVerdicts(c.Name(), events, quiet)
}

// NewVerdicts totals each row's cases that violate an invariant, and that hold it.
func (f *Frame) NewVerdicts(invariant string, violated, held []float64) *Verdicts {
	y := &Verdicts{Invariant: invariant, Violated: violated, Held: held, frame: f}
	y.Tally = y.Count(f.Rows)
	y.Checked = y.Tally.Total.Cases
	y.Violations = y.Tally.Total.Events
	return y
}

// Weighted returns the verdicts with each row's cases counted at some weight.
func (y *Verdicts) Weighted(weights []float64) *Verdicts {
	weigh := func(counts []float64) []float64 { return floats.MulTo(make([]float64, len(counts)), counts, weights) }
	return y.frame.NewVerdicts(y.Invariant, weigh(y.Violated), weigh(y.Held))
}

// Rate returns the observed violation rate.
func (y *Verdicts) Rate() float64 { return y.Violations / max(y.Checked, 1) }

// Cases returns a row's checked cases.
func (y *Verdicts) Cases(row int32) float64 { return y.Violated[row] + y.Held[row] }

// Count tallies the checked cases and the violations of some rows.
func (y *Verdicts) Count(rows []int32) *coded.Tally {
	t := y.frame.Data.NewTally()
	t.Fill(rows, func(t *coded.Tally, rows []int32) {
		for _, row := range rows {
			if cases := y.Cases(row); cases > 0 {
				t.Add(row, coded.Sums{Cases: cases, Events: y.Violated[row]})
			}
		}
	})
	return t
}

// In returns the checked cases and the violations in some states of a variable.
func (y *Verdicts) In(v int, states coded.States) (cases, violations float64) {
	sums := y.Tally.Over(coded.Literal{Var: v, States: states.And(y.frame.Seen(v))})
	return sums.Cases, sums.Events
}

// Varied reports whether the checked cases show two logged states of one option of a
// variable. To that option, the states of all the others are one: skipped.
func (y *Verdicts) Varied(v, option int) bool {
	variable := &y.frame.Vars[v]
	own, skipped := 0, 0
	for state, sums := range y.Tally.Of(v) {
		switch {
		case sums.Cases <= 0 || variable.Unlogged.Has(state):
		case variable.Option(state) == option:
			own++
		default:
			skipped = 1
		}
	}
	return own+skipped > 1
}

// sumDegrees rounds each degree to a multiple of 2⁻²⁴, so that the sums are
// exact and do not depend on the order of cases. A violation without a degree
// counts as the largest, and a degree below 0 as 0.
func (f *Frame) sumDegrees(c *logs.Column, violated int, out *Verdicts) {
	for row := range f.RowOf {
		if degree := c.Degree(row); degree > out.MaxDegree && !math.IsInf(degree, 1) {
			out.MaxDegree = degree
		}
	}
	out.Degree = make([]float64, len(f.Count))
	round := func(x float64) float64 { return math.Round(x*(1<<24)) / (1 << 24) }
	for row, into := range f.RowOf {
		degree := c.Degree(row)
		state := c.State(row)
		if math.IsNaN(degree) && state == violated {
			degree = out.MaxDegree
		}
		if state < 0 || out.MaxDegree == 0 || math.IsNaN(degree) {
			continue
		}
		unit := min(max(degree/out.MaxDegree, 0), 1)
		count := float64(f.table.Count(row))
		out.Degree[into] += count * round(unit)
		out.Squares += count * round(unit*unit)
	}
}
