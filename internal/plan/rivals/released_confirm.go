package rivals

import (
	"slices"

	"github.com/mtcause/mtcause/internal/plan/loop"
)

// A block is one case in which a suspected condition holds and, on the same input,
// one for each suspect in which only that suspect is switched. Sharing the first
// case makes k pairs of k + 1 cases.
type block struct {
	cases []loop.Case
	// switched holds the variable that each case switches, or control.
	switched []int
}

const control = -1

// previous, as a case's InputOf, stands for the case before it until that has a number.
const previous = -1

// unconfirmed returns the literals of a condition that are on unconfirmed components.
func (l *released) unconfirmed(c condition) condition {
	return slices.DeleteFunc(slices.Clone(c), func(lit literal) bool {
		return l.Variables[lit.variable].Factor || l.ledger.Confirmed(lit.variable)
	})
}

// block plans pairs for the best hypothesis of a posterior. It returns false if it
// has no unconfirmed component that the constraints let change alone.
func (l *released) block(inv *invariant, p *posterior) (block, bool) {
	suspects := l.unconfirmed(p.best.when)
	if len(suspects) == 0 {
		return block{}, false
	}
	// The other states are free to answer what is still open.
	aim := p
	if p.bestChance >= settled {
		aim = l.prior.undetected(inv, p.scope)
	}
	row, _ := l.mostInformative(aim, p.best.when)
	if row == nil {
		row = l.find(p.best.when, p.scope)
	}
	for try := 0; try < tries/4 && row != nil; try++ {
		if planned := l.blockAt(row, suspects, p.scope); len(planned.cases) > 1 {
			return planned, true
		}
		row = l.find(p.best.when, p.scope)
	}
	return block{}, false
}

// blockAt returns the block around a row, with each suspect that can be switched there.
func (l *released) blockAt(row []int, suspects condition, sc scope) block {
	b := block{[]loop.Case{{Row: row, Reason: "confirm: " + l.brief(suspects)}}, []int{control}}
	for _, lit := range suspects {
		v := l.Variables[lit.variable]
		for range 2 * len(v.States) {
			other := slices.Clone(row)
			l.set(other, lit, false)
			if sc.holds(other) && l.Allowed(other) {
				b.cases = append(b.cases, loop.Case{Row: other, Reason: "confirm: the same but for " + v.Name})
				b.switched = append(b.switched, lit.variable)
				break
			}
		}
	}
	// In a random order, so that drift in the system favours no side of a pair.
	l.rng.Shuffle(len(b.cases), func(i, j int) {
		b.cases[i], b.cases[j] = b.cases[j], b.cases[i]
		b.switched[i], b.switched[j] = b.switched[j], b.switched[i]
	})
	for i := range b.cases[1:] {
		b.cases[i+1].InputOf = previous
	}
	return b
}

// pairs reads a block's outcomes for one invariant.
func (b block) pairs(outcomes []loop.Outcome, invariant string, bet loop.Bet) (pairs []loop.Pair) {
	with := outcomes[slices.Index(b.switched, control)]
	for i, variable := range b.switched {
		if variable != control {
			pairs = append(pairs, loop.NewPair(variable, invariant, with, outcomes[i], bet))
		}
	}
	return pairs
}
