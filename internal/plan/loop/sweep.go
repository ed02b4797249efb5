package loop

import (
	"math"
	"slices"
)

// A sweep is the cheapest look for a further fault, and the one that delta debugging
// makes: it runs the case with everything on and the known faults repaired. If that
// fails, it is shrunk in its turn. If it holds, what is left is a fault that needs some
// component off, a certain mix of variants, or a rare input. Only the search finds those,
// at several times the price.

// sweeps reports whether the loop has a row with everything on that is worth trusting.
// Constraints may forbid it, and a flaky row says little unless it is the whole in question.
func (l *loop) sweeps() bool { return l.Whole != nil || l.Deterministic && l.Allows == nil }

// full returns the row with each variable in its last state but off.
func (l *loop) full() []int {
	row := make([]int, len(l.Variables))
	for v, variable := range l.Variables {
		if row[v] = len(variable.States) - 1; row[v] == variable.Off() {
			row[v] = max(0, row[v]-1)
		}
	}
	return row
}

// toShow returns the cases in which a failure of some chance would most likely show.
func toShow(chance float64) int { return int(math.Ceil(math.Log(missedAtMost) / math.Log1p(-chance))) }

// sweep runs the next case that a sweep lacks.
func (l *loop) sweep() bool {
	for _, t := range l.invariants {
		if next, _ := l.sweepOf(t); next != nil {
			l.seek(*next)
			return true
		}
	}
	return false
}

// swept reports whether something was violated, and the sweep of each such invariant held.
func (l *loop) swept() bool {
	unswept := func(t *target) bool {
		_, held := l.sweepOf(t)
		return !held && l.total(t).failed > 0
	}
	return l.faults() != nil && !slices.ContainsFunc(l.invariants, unswept)
}

// early reports whether the loop ends with its sweep.
func (l *loop) early() bool { return l.Hasty && l.swept() }

// sweepOf returns the next case of an invariant's sweep or, if there is none, whether
// all have held. The rows run on the input of each fault, and then share enough fresh
// inputs to show a fault on a tenth of them.
func (l *loop) sweepOf(t *target) (next *Case, held bool) {
	if !l.sweeps() || len(t.faults) == 0 {
		return nil, false
	}
	reason := "try the rest, with the causes of " + t.name + " repaired"
	rows := l.fullest(t)
	held = rows != nil
	for _, f := range t.faults {
		repeats := 1
		if !l.Deterministic {
			repeats = toShow(min(f.rate, blatant))
		}
		for _, row := range rows {
			p := point(row, f.input)
			seen := l.at(t, p)
			if seen.failed == 0 && len(l.byPoint[p]) < repeats && !l.unjudged(t, p) {
				return &Case{Row: row, InputOf: f.input, Reason: reason}, false
			}
			// The mixes of a whole that give no verdict have no others to stand in for them.
			held = held && seen.failed == 0 && (seen.judged > 0 || l.Whole != nil)
		}
	}
	if !held || !l.Inputs {
		return nil, held
	}
	fresh := 0
	for _, c := range l.cases {
		if c.fresh && slices.ContainsFunc(rows, func(row []int) bool { return slices.Equal(row, c.Row) }) {
			fresh++
		}
	}
	if fresh < toShow(weakest) {
		return &Case{Row: rows[fresh%len(rows)], Reason: reason}, false
	}
	return nil, true
}

// fullest returns usable rows with as much on as can be, in which each state but off
// occurs if it can. So a fault of a and b gives two rows, since either repair alone
// would hide a further fault of the component that it turns off.
func (l *loop) fullest(t *target) (rows [][]int) {
	if l.Whole != nil {
		return l.rests(t)
	}
	// wanted holds the states of each variable that no row has yet.
	wanted := make([][]int, len(l.Variables))
	for v, variable := range l.Variables {
		for state := range slices.Backward(variable.States) {
			if state != variable.Off() {
				wanted[v] = append(wanted[v], state)
			}
		}
	}
	add := func(row []int) {
		rows = append(rows, row)
		for v, state := range row {
			wanted[v] = slices.DeleteFunc(wanted[v], func(s int) bool { return s == state })
		}
	}
	for v := range l.Variables {
		for _, state := range slices.Clone(wanted[v]) {
			if !slices.Contains(wanted[v], state) {
				continue
			}
			row := l.full()
			for w, states := range wanted {
				if len(states) > 0 {
					row[w] = states[0]
				}
			}
			if row = l.descend(t, with(row, v, state), condition{l.only(v, state)}); row != nil {
				add(row)
			}
		}
	}
	if row := l.descend(t, l.full(), nil); rows == nil && row != nil { // all that is on is guilty
		add(row)
	}
	return rows
}

// descend returns a row near to one, which meets a condition and no obstacle, or nil. It
// is a depth-first search that breaks one literal of each obstacle in turn. It turns no
// component on, and the literals that it has broken stay so.
func (l *loop) descend(t *target, row []int, keep condition) []int {
	left := tries + len(row)
	var from func(row []int, broken condition) []int
	from = func(row []int, broken condition) []int {
		obstacle := t.obstacle(row)
		if obstacle == nil {
			return row
		}
		for _, lit := range obstacle.when {
			v := lit.variable
			if keep.names(v) || row[v] == l.Variables[v].Off() {
				continue
			}
			for state := range slices.Backward(lit.admits) {
				again := func(b literal) bool { return b.variable == v && b.admits[state] }
				if left == 0 || lit.admits[state] || slices.ContainsFunc(broken, again) {
					continue
				}
				left--
				if found := from(with(row, v, state), append(slices.Clip(broken), lit)); found != nil {
					return found
				}
			}
		}
		return nil
	}
	return from(row, nil)
}

// isolate runs each of several faults in the fullest row that meets no other. While it was
// shrunk, another may have hidden that it also needs a component to be off. A row that
// holds refutes it.
func (l *loop) isolate() bool {
	for _, t := range l.invariants {
		if !l.sweeps() || l.Whole != nil || len(t.faults) < 2 {
			continue
		}
		for _, f := range t.faults {
			row := l.full()
			for _, lit := range f.when {
				row[lit.variable] = f.row[lit.variable]
			}
			if row = l.descend(t.without(f), row, f.when); row != nil && l.byPoint[point(row, f.input)] == nil {
				l.run(Case{Row: row, InputOf: f.input, Reason: "see whether one cause violates " + t.name + " with the rest on"})
				return true
			}
		}
	}
	return false
}
