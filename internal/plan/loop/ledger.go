package loop

// level is the most that the chance can be of confirming any innocent component.
const level = 0.05

// A ledger tests components by betting on pairs of cases.
//
// The two cases of a pair have one input, and differ only in one component. If that
// is innocent, both violate independently with the same chance, and then a bet on
// them pays at most 1 on average, whatever that chance is (see payoff). The bet is
// fixed before the pair runs.
//
// All components draw on one reserve, which starts at 1, and never pay back more
// than they drew. Hence
//
//	reserve + the wealth of innocent components + the debts of the others
//
// is a non-negative supermartingale that starts at 1, and by Ville's inequality it
// ever reaches 1/level with chance at most level. A component is confirmed when its
// wealth does. This holds however suspects and pairs are chosen, and whenever the
// loop stops.
type ledger struct {
	reserve  float64
	accounts []account
}

type account struct {
	wealth, debt float64
	// pairs counts those with two verdicts. In onlyWith of them only the case with
	// the suspected state violated, and in onlyWithout only the other.
	pairs, onlyWith, onlyWithout int
	// confirmedAt is the number of cases run when it was confirmed, or 0.
	confirmedAt int
}

// newLedger returns a ledger with an account for each variable.
func newLedger(variables int) *ledger {
	return &ledger{reserve: 1, accounts: make([]account, variables)}
}

// confirmed reports whether a variable has won enough.
func (l *ledger) confirmed(variable int) bool { return l.accounts[variable].confirmedAt > 0 }

// A pair is the outcome of a pair of cases.
type pair struct {
	variable int
	// checked says that both cases have a verdict.
	checked, with, without bool
	bet                    bet
}

// newPair reads an invariant's verdicts in two cases, with and without a variable's
// suspected state. The bet must not depend on them.
func newPair(variable int, invariant string, with, without Outcome, bet bet) pair {
	first, checked := with.Violated[invariant]
	second, alsoChecked := without.Violated[invariant]
	return pair{variable, checked && alsoChecked, first, second, bet}
}

// A bet is the expected chance of a violation in the two cases of a pair.
type bet struct{ with, without float64 }

// settle bets on pairs that ran together. They may share cases, but not components.
func (l *ledger) settle(pairs []pair, now int) {
	const lent = 0.85 // of the reserve, so that a lost bet leaves some
	loan := lent * l.reserve / float64(len(pairs))
	for _, p := range pairs {
		a := &l.accounts[p.variable]
		if !p.checked || a.confirmedAt > 0 {
			continue
		}
		a.pairs++
		l.lend(a, loan)
		a.wealth *= payoff(p.bet, p)
		switch {
		case p.with && !p.without:
			a.onlyWith++
		case p.without && !p.with:
			a.onlyWithout++
		}
		if a.wealth >= 1/level {
			a.confirmedAt = now
		}
		l.lend(a, -min(a.wealth, a.debt))
	}
}

// lend moves an amount from the reserve to an account. A negative one is a repayment.
func (l *ledger) lend(a *account, amount float64) {
	l.reserve -= amount
	a.wealth += amount
	a.debt += amount
}

// payoff is the likelihood of a pair under a bet's two rates, over that
// under their mean. For a true chance c, the two cases' factors have expectations
// 1 + x and 1 − x for some x, so their product has at most 1. It is the e-value
// for 2×2 tables of Turner, Ly and Grünwald, "Generic E-variables for exact sequential
// k-sample tests that allow for optional stopping" (2024).
func payoff(bet bet, p pair) float64 {
	likelihood := func(chance float64, violated bool) float64 {
		if violated {
			return chance
		}
		return 1 - chance
	}
	// Rates are kept off the ends, so that one surprise does not lose everything.
	in := max(0.05, min(bet.with, 0.97))
	out := max(0.01, min(bet.without, in))
	mean := (in + out) / 2
	return likelihood(in, p.with) / likelihood(mean, p.with) *
		likelihood(out, p.without) / likelihood(mean, p.without)
}
