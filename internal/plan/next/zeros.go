package next

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
)

// structuralZeros infers from a log which pairs of component states cannot exist:
// those for which stats.Stratum.StructuralZero holds among the examples. Asking
// about a state costs one pass over the examples, the first time.
type structuralZeros struct {
	plan.Space
	examples []example
	// counts holds how many examples have each state of each variable.
	counts [][]float64
	// known remembers the answers of excludedBy.
	known map[plan.Pick][]plan.Pick
}

func newStructuralZeros(space plan.Space, examples []example) *structuralZeros {
	z := &structuralZeros{Space: space, examples: examples, known: map[plan.Pick][]plan.Pick{}}
	z.counts = z.count(func([]int) bool { return true })
	return z
}

func (z *structuralZeros) count(where func(row []int) bool) (counts [][]float64) {
	for _, v := range z.Variables {
		counts = append(counts, make([]float64, len(v.States)))
	}
	for _, e := range z.examples {
		if where(e.row) {
			for v, state := range e.row {
				counts[v][state]++
			}
		}
	}
	return counts
}

// excludedBy returns the states of other components that cannot go with one.
func (z *structuralZeros) excludedBy(variable, state int) []plan.Pick {
	p := plan.Pick{Variable: variable, State: state}
	excluded, known := z.known[p]
	if known {
		return excluded
	}
	for v, together := range z.count(p.In) {
		for s, both := range together {
			table := stats.TwoByTwo(float64(len(z.examples)), z.counts[variable][state], z.counts[v][s], both)
			if v != variable && !z.Variables[v].Factor && table.StructuralZero() {
				excluded = append(excluded, plan.Pick{Variable: v, State: s})
			}
		}
	}
	z.known[p] = excluded
	return excluded
}

// allow reports whether the new state of a variable fits the rest of a row. It
// ignores the variables in apart, since the plan is there to separate them from v.
func (z *structuralZeros) allow(row []int, v int, apart []int) bool {
	if z.Variables[v].Factor {
		return true
	}
	clashes := func(p plan.Pick) bool { return p.In(row) && !slices.Contains(apart, p.Variable) }
	if slices.ContainsFunc(z.excludedBy(v, row[v]), clashes) {
		return false
	}
	on := slices.Index(z.Variables[v].States, logs.OK)
	if on < 0 || row[v] != z.Variables[v].Off() {
		return true
	}

	// Components that never run with v may be the other variants of one choice. Then
	// one of them has to run when v is off, unless the log has a case with none.
	alternatives := slices.DeleteFunc(slices.Clone(z.excludedBy(v, on)), func(p plan.Pick) bool {
		return p.State == z.Variables[p.Variable].Off() || slices.Contains(apart, p.Variable)
	})
	noneRuns := func(other []int) bool {
		return other[v] == row[v] && !slices.ContainsFunc(alternatives, func(p plan.Pick) bool { return p.In(other) })
	}
	if len(alternatives) == 0 || !noneRuns(row) {
		return true
	}
	return slices.ContainsFunc(z.examples, func(e example) bool { return noneRuns(e.row) })
}
