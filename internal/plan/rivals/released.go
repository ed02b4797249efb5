package rivals

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
)

// released is the closed loop of release 9a7c824, which steered by the posterior. It is
// kept, in the files named after it, only to finish the journals that it began with the
// very cases that it would have chosen. So nothing that it does may change.
type released struct {
	designer
	// prior is nil until a case has run.
	prior    *faultPrior
	ledger   *loop.Ledger
	system   loop.System
	outcomes []loop.Outcome
	// left is what remains of the budget, and earlier counts the cases given.
	left, earlier int
	// turn counts the rounds, and searched the cases of the search since the last confirmation.
	turn, searched int
}

// Resume is loop.Run for a journal that the release began.
func Resume(ctx context.Context, space plan.Space, system loop.System, opts loop.Options) (*loop.Findings, error) {
	rng := rand.New(rand.NewPCG(opts.Seed, 0x6c6f6f70)) // the stream is "loop" in ASCII
	l := &released{
		designer: newDesigner(space, opts.Earlier, rng), ledger: loop.NewLedger(len(space.Variables)),
		system: system, left: opts.Budget, earlier: len(opts.Earlier), outcomes: slices.Clone(opts.Earlier),
	}
	for ctx.Err() == nil {
		next := l.nextRound()
		if next.cases == nil || l.left == 0 {
			return loop.Adopt(space, l.outcomes, l.ledger, l.found(), next.cases == nil), nil
		}
		if err := l.run(ctx, next); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// A round is the cases that run between two analyses.
type round struct {
	cases []loop.Case
	// If the cases are those of blocks, their pairs bet on a hypothesis about an invariant.
	blocks    []block
	invariant string
	bet       hypothesis
}

func (l *released) run(ctx context.Context, r round) error {
	cases := r.cases[:min(len(r.cases), l.left)]
	for i := range cases {
		cases[i].Drawn = cases[i].Row == nil
		if cases[i].InputOf == previous {
			cases[i].InputOf = len(l.rows) + i
		}
	}
	outcomes, err := l.system.Run(ctx, cases)
	if err != nil {
		return err
	}
	l.left -= len(cases)
	l.add(outcomes)
	l.outcomes = append(l.outcomes, outcomes...)
	for _, b := range r.blocks {
		if len(b.cases) > len(outcomes) {
			break // the budget cut the block short
		}
		if l.ledger.Settle(b.pairs(outcomes, r.invariant, loop.Bet{With: r.bet.in, Without: r.bet.out}), len(l.rows)) {
			l.searched = 0
		}
		outcomes = outcomes[len(b.cases):]
	}
	return nil
}

// roundSize is the number of cases in a round. Early on every verdict changes the
// plan; later, larger rounds waste little and can run in parallel.
func (l *released) roundSize() int { return 2 + (len(l.rows)-l.earlier)/24 }

// nextRound gives each open question its turn, and the search for faults a turn in
// eight, or all that are left. It has no cases when the loop has decided.
func (l *released) nextRound() round {
	const headStart = 80 // cases before the search takes turns from open questions
	if len(l.rows) == 0 {
		return round{cases: []loop.Case{loop.FromMix}}
	}
	if l.prior == nil {
		l.prior = newFaultPrior(l.designer)
	}
	for _, inv := range l.invariants {
		l.learnUnchecked(inv)
	}
	l.turn++
	if l.turn%8 == 0 && len(l.rows) > headStart && l.searching() {
		return l.search()
	}
	for i := range l.invariants {
		if r := l.question(l.invariants[(l.turn+i)%len(l.invariants)]); r.cases != nil {
			return r
		}
	}
	if l.searching() {
		return l.search()
	}
	return round{}
}

// found returns the faults, and the conditions under which an invariant is never checked.
func (l *released) found() (all []loop.Found) {
	add := func(inv *invariant, when condition, unchecked bool) {
		admits := map[int][]bool{}
		for _, lit := range when {
			for state := range l.Variables[lit.variable].States {
				admits[lit.variable] = append(admits[lit.variable], lit.admits(state))
			}
		}
		all = append(all, loop.Found{Invariant: inv.name, Unchecked: unchecked, Admits: admits})
	}
	for _, inv := range l.invariants {
		for _, f := range inv.faults {
			if len(f.when) > 0 && f.chance >= promising {
				add(inv, f.when, false)
			}
		}
		for _, when := range inv.unchecked {
			add(inv, when, true)
		}
	}
	return all
}
