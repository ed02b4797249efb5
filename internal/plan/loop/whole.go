package loop

import "slices"

// The parts of a whole, such as the hunks of a change, need each other in ways that no
// one has stated, and most mixes of them give no verdict. To learn each such need would
// take two bisections. So the loop learns none, and moves only from one mix with a verdict
// to the next, as delta debugging does: down from one that fails, or up from one that holds.

// A part's states.
const off, on = 0, 1

// partsIn returns the variables that a row has in a state.
func partsIn(row []int, state int) (variables []int) {
	for v := range row {
		if row[v] == state {
			variables = append(variables, v)
		}
	}
	return variables
}

// withAll returns a copy of a row with some variables in one state.
func withAll(row, variables []int, state int) []int {
	row = slices.Clone(row)
	for _, v := range variables {
		row[v] = state
	}
	return row
}

// moveParts offers some parts to move until it has taken all that it will: whole groups
// and then single parts, in runs of half of them, a quarter, and so on. One move can make
// another possible, as when the last caller of a function has gone, so the single groups
// and parts are offered again until none is taken.
func (l *loop) moveParts(parts []int, move func(parts []int) bool) {
	sameGroup := func(a, b int) bool { return l.Groups != nil && l.Groups[a] == l.Groups[b] }
	alone := func(int, int) bool { return false }
	for first, before := true, -1; len(parts) != before && !l.stopped(); first = false {
		before = len(parts)
		for _, together := range []func(a, b int) bool{sameGroup, alone} {
			units := runs(parts, together)
			size := 1
			if first {
				size = (len(units) + 1) / 2
			}
			parts = slices.Concat(offer(units, size, move)...)
		}
	}
}

// runs cuts a list wherever two neighbours do not belong together.
func runs(parts []int, together func(a, b int) bool) (all [][]int) {
	for i, v := range parts {
		if i == 0 || !together(parts[i-1], v) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], v)
	}
	return all
}

// offer offers runs of so many units to move, then of half as many, down to one. It returns
// those that were not taken. It starts at the end, since code mostly needs what precedes it.
func offer(units [][]int, size int, move func(parts []int) bool) [][]int {
	for ; size > 0; size /= 2 {
		for end := len(units); end > 0; end -= size {
			if start := max(0, end-size); move(slices.Concat(units[start:end]...)) {
				units = slices.Delete(units, start, end)
			}
		}
	}
	return units
}

// trim turns off as many parts of the failing row as it can while that still fails. All
// that are left become literals: without one, the row either holds or gives no verdict.
//
// Parts that need each other in a ring outlast every move. So each that is left is also
// tried alone, and taken alone out of the row at which the inquiry began.
func (q *inquiry) trim(origin []int) {
	q.moveParts(partsIn(q.row, on), func(parts []int) bool { return q.moveTo(withAll(q.row, parts, off)) })
	stuck := func(v int) bool { return q.unjudged(q.target, point(with(q.row, v, off), q.input)) }
	if parts := partsIn(q.row, on); slices.ContainsFunc(parts, stuck) {
		for _, v := range parts {
			if q.moveTo(with(q.baseline(), v, on)) {
				break
			}
		}
	}
	q.when = nil
	clear(q.witnesses)
	for _, v := range partsIn(q.row, on) {
		q.when = append(q.when, q.only(v, on))
		if rows := [][]int{with(origin, v, off), origin}; stuck(v) && q.open(rows[0]) {
			if step, ok := q.bisect(rows); ok && step > 0 {
				q.witnesses[v] = rows
			}
		}
	}
}

// moveTo makes a row the failing one if it fails too, and reports whether it did.
func (q *inquiry) moveTo(row []int) bool {
	if !q.open(row) {
		return false
	}
	step, ok := q.bisect([][]int{row, q.row})
	if !ok || step > 0 || q.astray {
		return false
	}
	q.row = row
	return true
}

// rests returns the whole with its faults repaired, once for each confirmed part of a
// fault. Where that gives no verdict, or no part is confirmed, all of a fault's parts go.
func (l *loop) rests(t *target) (rows [][]int) {
	bare := l.Whole
	var confirmed [][]int
	turns := 1
	for _, f := range l.reported(t) {
		parts := f.when.variables()
		bare = withAll(bare, parts, off)
		confirmed = append(confirmed, slices.DeleteFunc(parts, l.unconfirmed))
		turns = max(turns, len(confirmed[len(confirmed)-1]))
	}
	for turn := range turns {
		row := l.Whole
		for i, f := range l.reported(t) {
			if parts := confirmed[i]; len(parts) > 0 {
				row = with(row, parts[turn%len(parts)], off)
			} else {
				row = withAll(row, f.when.variables(), off)
			}
		}
		if l.unjudged(t, point(row, 0)) {
			row = bare
		}
		if row = l.descend(t, row, nil); row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// largestHeld returns the row with the most parts that holds the faults repaired and has
// never failed, or nil.
func (l *loop) largestHeld(t *target) (largest []int) {
	for _, c := range l.cases {
		seen := l.at(t, c.point)
		if seen.judged > 0 && seen.failed == 0 && t.meets(c.Row) == nil && (largest == nil || len(partsIn(c.Row, on)) > len(partsIn(largest, on))) {
			largest = c.Row
		}
	}
	return largest
}

// grow stands in for a sweep that gave no verdict, because other parts need the guilty ones.
// It adds parts to a row that holds for as long as it can, or until that fails.
func (l *loop) grow() bool {
	first := len(l.cases)
	for _, t := range l.invariants {
		row := l.largestHeld(t)
		if l.Whole == nil || l.Hasty || len(l.reported(t)) == 0 || row == nil {
			continue
		}
		failed := false
		l.moveParts(partsIn(row, off), func(parts []int) bool {
			larger := withAll(row, parts, on)
			p := point(larger, 0)
			if !failed && l.usable(t, larger) && l.byPoint[p] == nil {
				l.seek(Case{Row: larger, Reason: "try more of the rest, with the causes of " + t.name + " repaired"})
				failed = l.at(t, p).failed > 0
			}
			if seen := l.at(t, p); seen.judged == 0 || seen.failed > 0 {
				return false
			}
			row = larger
			return true
		})
	}
	return len(l.cases) > first
}
