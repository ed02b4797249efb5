package loop

import (
	"math"
	"slices"
)

// patience is the most cases that are spent on one question without an answer. It was
// chosen by hand.
const patience = 400

// An inquiry shrinks one failing case to a fault. All its cases have that case's input,
// so a fault that shows on few inputs is as plain to it as any other.
//
// It walks from the failing row to another, one variable at a time, and bisects that
// chain for the step at which the failure stops. That variable's state is a literal
// of the fault, and is kept from then on. When the other row fails too, none is left
// between the two. For k literals among n variables that takes about k·log₂ n verdicts.
type inquiry struct {
	*loop
	target *target
	fault
	// placed says, of the points of finished chains, whether they meet the fault.
	placed map[string]bool
	// witnesses holds, for the variable of each literal, the rows before and at its step.
	witnesses map[int][][]int
	// astray says that the failing row has turned out to fail only as the background does.
	astray bool
	// entangled says that a mix of the parts of a whole gave no verdict.
	entangled bool
}

func (l *loop) inquire(t *target, failure int) *inquiry {
	c := l.cases[failure]
	return &inquiry{
		loop: l, target: t, fault: fault{row: c.Row, input: c.input, rate: 1},
		placed: map[string]bool{}, witnesses: map[int][][]int{},
	}
}

func (q *inquiry) reason() string {
	if q.target.gaps == nil {
		return "see why " + q.target.name + " is not checked"
	}
	return "shrink a violation of " + q.target.name
}

// shrink adds the fault of a failing case to its target, or dismisses the case. One failure
// of the background can lead an inquiry astray. The next then starts from the same case,
// and knows all verdicts so far.
func (l *loop) shrink(t *target, failure int) {
	first := len(l.cases)
	for l.exact(t) || l.standsOut(t, failure) {
		before := len(l.cases)
		q := l.inquire(t, failure)
		q.pursue()
		// A fault that the budget cut short is still a lead.
		if len(q.when) > 0 && !q.astray && (l.stopped() || l.counterexample(t, &q.fault) == nil) {
			t.faults = append(t.faults, &q.fault)
			t.wasted = 0
			l.searched = 0
			return
		}
		if !q.astray || len(l.cases) == before || len(l.cases)-first >= 2*patience {
			break
		}
	}
	t.dismissed[failure] = true
	for i := first; i < len(l.cases); i++ {
		t.dismissed[i] = true
		if !l.Inputs { // one input's failures say nothing of another's
			t.background.add(t.verdict(l.cases[i].Outcome))
		}
	}
	t.wasted += len(l.cases) - first
}

// pursue finds the literals, and confirms them.
func (q *inquiry) pursue() {
	origin := q.row
	q.row = q.narrow(q.baseline())
	if q.Whole != nil && (q.entangled || len(partsIn(q.row, on)) > len(q.when)) {
		q.trim(origin)
	}
	q.challenge()
	// Where a row has two causes, settling drops what they do not share. A row that holds
	// then brings back the rest of one of them.
	for range q.Variables {
		q.settle()
		if !q.answerCounterexamples() {
			break
		}
	}
}

// standsOut repeats a failing case, and reports whether it fails more often than the
// background. This is Wald's sequential test of the background's rate against that with
// the weakest fault added. The failure for which the case was chosen does not count.
func (l *loop) standsOut(t *target, failure int) bool {
	c := l.cases[failure]
	// Laplace's rule, from a guess of one failure in 50.
	low := float64(t.background.failed+1) / float64(t.background.judged+50)
	high := low + weakest*(1-low)
	bound := -math.Log(missedAtMost)
	for range patience {
		failed := l.at(t, c.point).failed
		others := len(l.byPoint[c.point]) - failed
		evidence := float64(failed-1)*math.Log(high/low) + float64(others)*math.Log1p(-weakest)
		if math.Abs(evidence) >= bound {
			return evidence > 0
		}
		if !l.run(Case{Row: c.Row, InputOf: c.input, Reason: "see whether " + t.name + " is violated"}) {
			break
		}
	}
	return false
}

// failsAgain repeats a point until it has more than a known number of failures, and
// reports whether it has. It stops once the weakest fault sought would have shown.
func (l *loop) failsAgain(t *target, row []int, input, known int) bool {
	repeats := known + toShow(weakest)
	if l.Deterministic {
		repeats = 1
	}
	p := point(row, input)
	for l.at(t, p).failed <= known && len(l.byPoint[p]) < repeats && !l.unjudged(t, p) {
		if !l.run(Case{Row: row, InputOf: input, Reason: "see whether " + t.name + " is violated"}) {
			break
		}
	}
	return l.at(t, p).failed > known
}

// narrow adds the literals that tell the failing row from another, and returns the row
// nearest to that one which still fails.
func (q *inquiry) narrow(other []int) []int {
	for !q.stopped() {
		chain := q.chain(other)
		step, ok := q.bisect(chain)
		switch {
		case !ok && q.Whole != nil:
			q.entangled = true
			return chain[slices.IndexFunc(chain, func(row []int) bool { return q.at(q.target, point(row, q.input)).failed > 0 })]
		case !ok:
			q.learnGap()
		case step == 0:
			return chain[0]
		default:
			q.row = chain[step]
			for _, v := range differences(chain[step-1], q.row) {
				q.when = append(q.when, q.only(v, q.row[v]))
				q.witnesses[v] = chain[step-1 : step+1]
			}
			// The row is asked for a new failure, or its luck could vouch for literal after literal.
			if !q.exact(q.target) {
				q.failsAgain(q.target, q.row, q.input, q.at(q.target, point(q.row, q.input)).failed)
			}
		}
	}
	return q.row
}

// learnGap shrinks the last case, which gave no verdict, so that later chains go round
// all rows like it.
func (q *inquiry) learnGap() {
	if gaps := q.target.gaps; !q.stopped() && gaps.wasted < gaps.patience() {
		q.shrink(gaps, len(q.cases)-1)
	}
}

func differences(a, b []int) (variables []int) {
	for v := range a {
		if a[v] != b[v] {
			variables = append(variables, v)
		}
	}
	return variables
}

// open reports whether a row could give the inquiry a verdict of its own.
func (q *inquiry) open(row []int) bool {
	return q.usable(q.target, row) && !q.unjudged(q.target, point(row, q.input))
}

// chain returns open rows that lead to the failing one, from as near to another as the
// literals so far allow. Neighbours differ in one variable or, where no single one can
// change, in two, or else in all that are left.
func (q *inquiry) chain(other []int) [][]int {
	chain := [][]int{q.row}
	left := slices.DeleteFunc(differences(q.row, other), q.when.names)
	move := func(variables ...int) bool {
		row := slices.Clone(chain[len(chain)-1])
		for _, v := range variables {
			row[v] = other[v]
		}
		if !q.open(row) {
			return false
		}
		chain = append(chain, row)
		left = slices.DeleteFunc(slices.Clone(left), func(v int) bool { return row[v] == other[v] })
		return true
	}
	moveTwo := func() bool {
		for i, v := range left {
			if slices.ContainsFunc(left[:i], func(w int) bool { return move(v, w) }) {
				return true
			}
		}
		return false
	}
	for len(left) > 0 {
		before := len(left)
		for _, v := range slices.Backward(left) {
			move(v)
		}
		if len(left) == before && !moveTwo() && !move(left...) {
			break
		}
	}
	slices.Reverse(chain)
	return chain
}

// challenge looks for the literals that the baseline shares with the failing row, such
// as a component that does harm by being off. It narrows towards rows that put each
// variable in each other state. Another fault could make one of those fail, so a random
// row and its opposite follow, unless isolate will see to that. Last come the rows that
// are known to hold.
func (q *inquiry) challenge() {
	if q.Whole != nil {
		q.narrow(q.Whole)
	} else {
		found := q.row
		most := 0
		for _, v := range q.Variables {
			most = max(most, len(v.States))
		}
		for by := range most - 1 {
			q.narrow(q.shifted(found, by))
		}
		if !q.sweeps() || q.target.gaps == nil {
			random := q.Draw(q.rng)
			q.narrow(random)
			q.narrow(q.shifted(random, 0))
		}
	}
	q.answerCounterexamples()
}

// answerCounterexamples narrows towards each row that refutes the literals so far, and
// reports whether that added any.
func (q *inquiry) answerCounterexamples() bool {
	before := len(q.when)
	for known := -1; known < len(q.when) && !q.stopped(); {
		known = len(q.when)
		if row := q.counterexample(q.target, &q.fault); row != nil {
			q.narrow(row)
		}
	}
	return len(q.when) > before
}

// shifted returns a row with each variable in another state: the next but so many.
func (l *loop) shifted(row []int, by int) []int {
	row = slices.Clone(row)
	for v, state := range row {
		if n := len(l.Variables[v].States); n > 1 {
			row[v] = (state + 1 + by%(n-1)) % n
		}
	}
	return row
}

// counterexample returns a row that meets a fault, and yet has held on its input too
// often for chance, or nil.
func (l *loop) counterexample(t *target, f *fault) []int {
	for _, c := range l.cases {
		if c.input != f.input || !f.when.holds(c.Row) {
			continue
		}
		if seen := l.at(t, c.point); seen.held() > 0 && (seen.failed == 0 || l.exact(t)) && f.refutedBy(seen.held()) {
			return c.Row
		}
	}
	return nil
}

// refutedBy reports whether so many cases that hold in a row are too many for a fault.
// The level is low, since every row that meets it is put to this test.
func (f *fault) refutedBy(held int) bool { return math.Pow(1-f.rate, float64(held)) < 0.001 }
