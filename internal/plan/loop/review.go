package loop

import (
	"math"
	"slices"
)

// measure runs varied cases within a fault, on fresh inputs, since shrinking saw few
// rows and one input. They give its rate in the mix, and may refute it or show a worse
// special case. This waits for the search, so that the other faults are held repaired.
func (l *loop) measure() bool {
	// The cases for a fault that has always violated, and for any other.
	const few, many = 6, 40
	if l.Whole != nil || l.early() {
		return false
	}
	for _, t := range l.invariants {
		i := slices.IndexFunc(t.faults, func(f *fault) bool { return !f.measured })
		if i < 0 {
			continue
		}
		f := t.faults[i]
		f.measured = true
		others := t.without(f)
		first := len(l.cases)
		l.run(l.within(others, f, few)...)
		seen := l.where(t, func(c pastCase) bool { return c.fresh && f.when.holds(c.Row) })
		if seen.held() > 0 && !l.exhaustible() {
			l.run(l.within(others, f, many-few)...)
			l.specialise(others, f, first)
		}
		return true
	}
	return false
}

// within returns up to n random cases that meet a fault, and none of a target's.
func (l *loop) within(others *target, f *fault, n int) (cases []Case) {
	for try := 0; try < n*tries && len(cases) < n; try++ {
		row := l.Draw(l.rng)
		for _, lit := range f.when {
			for !lit.admits[row[lit.variable]] {
				row[lit.variable] = l.rng.IntN(len(lit.admits))
			}
		}
		if l.usable(others, row) && l.worthRunning(row, cases) {
			cases = append(cases, Case{Row: row, Reason: "see how often a fault violates " + others.name})
		}
	}
	return cases
}

// specialise adds a literal to a fault, if one state goes with its violations among the
// cases from first on, and a bisection bears that out. What the narrower fault no longer
// explains is then shrunk like any other violation.
func (l *loop) specialise(others *target, f *fault, first int) {
	cases := l.cases[first:]
	// The Bayes factor must outweigh the number of variables that are tried.
	best, failure, variable := math.Log(float64(len(l.Variables))), -1, 0
	for v := range l.Variables {
		for state := range l.Variables[v].States {
			var in, out tally
			example := -1
			for i, c := range cases {
				failed, judged := others.verdict(c.Outcome)
				if c.Row[v] != state {
					out.add(failed, judged)
					continue
				}
				in.add(failed, judged)
				if failed {
					example = first + i
				}
			}
			within, high := inside.weigh(in)
			without, low := outside.weigh(out)
			alike, _ := inside.weigh(in.plus(out))
			if gain := within + without - alike; gain > best && high > low && example >= 0 && !f.when.names(v) {
				best, failure, variable = gain, example, v
			}
		}
	}
	if failure < 0 {
		return
	}
	q := l.inquire(others, failure)
	for _, lit := range f.when {
		q.when = append(q.when, literal{lit.variable, slices.Clone(lit.admits)})
	}
	q.narrow(with(q.row, variable, l.shifted(q.row, 0)[variable]))
	if len(q.when) == len(f.when) {
		return
	}
	q.settle()
	if len(q.when) > len(f.when) && !q.astray {
		*f = q.fault
	}
}

// restore tests whether the whole needs all its repairs. A part may fail only for lack
// of another, as a call does without its function. Alone it looks like a fault, and in
// the whole a real one hides that it is not. So this tries the whole with just one fault
// repaired, and with all but one or two. A row that holds refutes the faults that it meets.
func (l *loop) restore() bool {
	for _, t := range l.invariants {
		faults := l.reported(t)
		if l.Whole == nil || len(faults) < 2 {
			continue
		}
		var sets [][]*fault
		for i := range faults {
			sets = append(sets, faults[i:i+1])
		}
		for i, f := range faults {
			for _, g := range faults[:i+1] {
				sets = append(sets, slices.DeleteFunc(slices.Clone(faults), func(h *fault) bool { return h == f || h == g }))
			}
		}
		for _, repaired := range sets {
			row := slices.Clone(l.Whole)
			for _, f := range repaired {
				row[f.when[0].variable] = slices.Index(f.when[0].admits, false)
			}
			if t.gaps.meets(row) != nil || !l.Allowed(row) {
				continue
			}
			before := len(l.cases)
			if !l.failsAgain(t, row, 0, 0) && len(l.cases) > before {
				return true
			}
		}
	}
	return false
}

// reported returns the faults that answer the loop's question.
func (l *loop) reported(t *target) []*fault {
	return slices.DeleteFunc(slices.Clone(t.faults), func(f *fault) bool { return l.Whole != nil && !f.when.holds(l.Whole) })
}
