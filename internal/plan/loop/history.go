package loop

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A literal asks that a variable be in one of some states.
type literal struct {
	variable int
	admits   []bool
}

// A condition is a conjunction of literals, each on another variable.
type condition []literal

func (c condition) holds(row []int) bool {
	for _, lit := range c {
		if !lit.admits[row[lit.variable]] {
			return false
		}
	}
	return true
}

func (c condition) names(variable int) bool {
	return slices.ContainsFunc(c, func(lit literal) bool { return lit.variable == variable })
}

func (c condition) variables() (all []int) {
	for _, lit := range c {
		all = append(all, lit.variable)
	}
	return all
}

// only returns the literal that a variable is in one state.
func (l *loop) only(variable, state int) literal {
	lit := literal{variable, make([]bool, len(l.Variables[variable].States))}
	lit.admits[state] = true
	return lit
}

// with returns a copy of a row with one state changed.
func with(row []int, variable, state int) []int {
	row = slices.Clone(row)
	row[variable] = state
	return row
}

// A fault is a condition under which a target fails.
type fault struct {
	when condition
	// row meets it, and failed on the input, where such rows fail with the chance rate.
	row   []int
	input int
	rate  float64
	// measured says that it has had its cases on fresh inputs.
	measured bool
}

// A target is a failure to be explained: the violation of an invariant, or its going
// unchecked, as when a precondition names a state or a mix does not build.
type target struct {
	name string
	// gaps is the target of the missing verdicts. It has none itself.
	gaps   *target
	faults []*fault
	// dismissed holds the cases whose shrinking found no fault, and wasted counts
	// those that this took since a fault was last found.
	dismissed map[int]bool
	wasted    int
	// background tallies the cases that such shrinking ran.
	background tally
	unseen     *unseen
}

func (t *target) verdict(o Outcome) (failed, judged bool) {
	violated, checked := o.Violated[t.name]
	if t.gaps == nil {
		return !checked, true
	}
	return violated, checked
}

// patience is the most cases that a target may waste. Gaps get few, since they often
// depend on the input alone, and to miss one only costs cases.
func (t *target) patience() int {
	if t.gaps == nil {
		return patience / 10
	}
	return patience
}

// meets returns the first fault that a row meets, or nil.
func (t *target) meets(row []int) *fault {
	for _, f := range t.faults {
		if f.when.holds(row) {
			return f
		}
	}
	return nil
}

// without returns a target that knows all the faults but one.
func (t *target) without(f *fault) *target {
	others := slices.DeleteFunc(slices.Clone(t.faults), func(g *fault) bool { return g == f })
	return &target{name: t.name, gaps: t.gaps, faults: others}
}

// obstacle returns a known fault or gap that would hide what else a row does, or nil.
func (t *target) obstacle(row []int) *fault {
	if f := t.meets(row); f != nil || t.gaps == nil {
		return f
	}
	return t.gaps.meets(row)
}

// usable reports whether a row is allowed, and holds all known faults repaired.
func (l *loop) usable(t *target, row []int) bool { return t.obstacle(row) == nil && l.Allowed(row) }

// history holds the cases so far.
type history struct {
	cases []pastCase
	// byPoint holds the indices of the cases at each point.
	byPoint map[string][]int
	// invariants is sorted by name.
	invariants []*target
}

type pastCase struct {
	Outcome
	// input is the number of the first case with its input, or 0 if there are no inputs.
	input int
	point string
	// fresh says that its input was drawn for it, and sought that the search chose it.
	fresh, sought bool
}

// point is the key of a row on an input. Cases at one point are repeats.
func point(row []int, input int) string {
	key := binary.AppendUvarint(make([]byte, 0, len(row)+4), uint64(input))
	for _, state := range row {
		key = binary.AppendUvarint(key, uint64(state))
	}
	return string(key)
}

func (l *loop) record(o Outcome, input int) {
	c := pastCase{Outcome: o, input: input, fresh: input == 0}
	if c.fresh && l.Inputs {
		c.input = len(l.cases) + 1
	}
	c.point = point(o.Row, c.input)
	l.byPoint[c.point] = append(l.byPoint[c.point], len(l.cases))
	l.cases = append(l.cases, c)
	byName := func(t *target, name string) int { return strings.Compare(t.name, name) }
	for name, violated := range o.Violated {
		l.staged = l.staged || violated && o.StageFailed
		if i, found := slices.BinarySearchFunc(l.invariants, name, byName); !found {
			gaps := &target{name: name, dismissed: map[int]bool{}}
			l.invariants = slices.Insert(l.invariants, i, &target{name: name, gaps: gaps, dismissed: map[int]bool{}})
		}
	}
}

// targets returns the invariants, and then their gaps.
func (h *history) targets() []*target {
	all := slices.Clone(h.invariants)
	for _, t := range h.invariants {
		all = append(all, t.gaps)
	}
	return all
}

// A tally counts cases with a verdict, and the failures among them.
type tally struct{ judged, failed int }

func (a tally) held() int          { return a.judged - a.failed }
func (a tally) plus(b tally) tally { return tally{a.judged + b.judged, a.failed + b.failed} }

// rate estimates the chance of a failure. The half counts keep a short run of failures
// from making it certain.
func (a tally) rate() float64 { return (float64(a.failed) + 0.5) / float64(a.judged+1) }

func (a *tally) add(failed, judged bool) {
	if judged {
		a.judged++
	}
	if failed {
		a.failed++
	}
}

// at tallies the cases at a point.
func (h *history) at(t *target, point string) (sum tally) {
	for _, i := range h.byPoint[point] {
		sum.add(t.verdict(h.cases[i].Outcome))
	}
	return sum
}

// unjudged reports whether a point has been run, and never gave a verdict.
func (h *history) unjudged(t *target, point string) bool {
	return h.byPoint[point] != nil && h.at(t, point).judged == 0
}

// where tallies the cases that pass a test.
func (h *history) where(t *target, test func(pastCase) bool) (sum tally) {
	for _, c := range h.cases {
		if test(c) {
			sum.add(t.verdict(c.Outcome))
		}
	}
	return sum
}

func (h *history) total(t *target) tally { return h.where(t, func(pastCase) bool { return true }) }
