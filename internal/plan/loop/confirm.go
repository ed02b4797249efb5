package loop

import (
	"maps"
	"slices"
)

// settle tests each literal alone, at the failing row. It admits the other states in
// which the row still fails, drops a literal that has no other, and confirms the rest.
func (q *inquiry) settle() {
	repaired := map[int][]int{}
	for _, lit := range slices.Clone(q.when) {
		v := lit.variable
		var failing []int
		for state := range lit.admits {
			row := with(q.row, v, state)
			if lit.admits[state] || !q.open(row) {
				continue
			}
			switch step, ok := q.bisect([][]int{row, q.row}); {
			case ok && step == 0:
				lit.admits[state] = true
				failing = row
			case ok:
				repaired[v] = row
			}
		}
		if failing != nil && repaired[v] == nil {
			q.drop(v)
			q.row = failing
			q.settle() // the literals before it were tested at a row with two causes
			return
		}
	}
	if q.exact(q.target) {
		return
	}
	q.confirm(q.row, repaired)
	// A literal that cannot change at this row could where it was found.
	for _, lit := range slices.Clone(q.when) {
		v := lit.variable
		if rows := q.witnesses[v]; repaired[v] == nil && rows != nil && len(differences(rows[0], rows[1])) == 1 {
			q.confirm(rows[1], map[int][]int{v: rows[0]})
		}
	}
	q.rate = q.believe([]string{point(q.row, q.input)}, q.placed).in[0]
}

func (q *inquiry) drop(variable int) {
	q.when = slices.DeleteFunc(q.when, func(lit literal) bool { return lit.variable == variable })
}

// unconfirmed reports whether a variable is a component that pairs have yet to confirm.
func (l *loop) unconfirmed(variable int) bool {
	return !l.Variables[variable].Factor && !l.ledger.confirmed(variable)
}

// certify confirms the component at the step of a chain, if verdicts are deterministic:
// the two rows differ in nothing else, and only one of them fails.
func (q *inquiry) certify(chain [][]int, step int) {
	if !q.Deterministic || q.target.gaps == nil || step == 0 {
		return
	}
	if changed := differences(chain[step-1], chain[step]); len(changed) == 1 && q.unconfirmed(changed[0]) {
		q.ledger.accounts[changed[0]] = account{pairs: 1, onlyWith: 1, confirmedAt: len(q.cases)}
	}
}

// bet expects of two rows what they have done so far.
func (q *inquiry) bet(failing, repaired []int) bet {
	with := q.at(q.target, point(failing, q.input))
	_, without := outside.weigh(q.at(q.target, point(repaired, q.input)))
	return bet{with.rate(), without}
}

// confirm runs a failing row beside others, each of which differs from it in the one
// variable that is its key, until each is confirmed or makes no difference. Sharing the
// failing row makes k pairs of k + 1 cases.
func (q *inquiry) confirm(failing []int, repaired map[int][]int) {
	const control = -1
	suspects := slices.Sorted(maps.Keys(repaired))
	for range patience {
		q.astray = q.astray || q.believe([]string{point(failing, q.input)}, q.placed).astray() >= sure
		if q.astray {
			return
		}
		suspects = slices.DeleteFunc(suspects, func(v int) bool {
			without := point(repaired[v], q.input)
			// By these two rows alone: had the others been placed rightly, there would be no doubt.
			alike := q.believe([]string{without, point(failing, q.input)}, nil).alike() >= sure
			if alike && q.unconfirmed(v) {
				q.drop(v)
				q.placed[without] = true
			}
			return alike || !q.unconfirmed(v)
		})
		if len(suspects) == 0 {
			return
		}
		// In a random order, so that drift in the system favours no side of a pair.
		order := append(slices.Clone(suspects), control)
		q.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		cases := make([]Case, len(order))
		bets := make([]bet, len(order))
		for i, v := range order {
			cases[i] = Case{Row: failing, InputOf: q.input, Reason: "confirm a cause of " + q.target.name}
			if v != control {
				bets[i] = q.bet(failing, repaired[v])
				cases[i].Row = repaired[v]
				cases[i].Reason = "confirm: the same but for " + q.Variables[v].Name
			}
		}
		if !q.run(cases...) {
			return
		}
		ran := q.cases[len(q.cases)-len(order):]
		var pairs []pair
		for i, v := range order {
			if v != control {
				pairs = append(pairs, newPair(v, q.target.name, ran[slices.Index(order, control)].Outcome, ran[i].Outcome, bets[i]))
			}
		}
		q.ledger.settle(pairs, len(q.cases))
	}
}
