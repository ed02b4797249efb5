// Package loop finds the components that cause violations by a sequential design,
// in which each case is chosen by the verdicts so far. It repeats four steps:
//
//   - search for a violation that the known faults do not explain (undetected.go)
//   - infer which condition causes it (posterior.go), from the cases that are expected
//     to tell most (design.go)
//   - confirm each component of that condition by paired intervention (confirm.go)
//   - stop once a further fault would most likely have shown
//
// A Bayesian model steers the cases, but names nobody. Only the ledger's e-values do,
// and their error rate does not depend on the model being right. So the model's
// priors and thresholds, which were all chosen by hand, decide only how many cases
// it takes and which faults are missed. bench/plan measures both.
package loop

import (
	"context"
	"math/rand/v2"

	"github.com/mtcause/mtcause/internal/plan"
)

// Case asks for one case.
type Case struct {
	// Row holds the states to set. It is nil for a draw from the mix.
	Row []int
	// SameInput asks for the input of the case before, and not a fresh one.
	SameInput bool
	Reason    string
}

// FromMix asks for a draw from the mix.
var FromMix = Case{Reason: "draw from the mix"}

// Outcome is a case that has run.
type Outcome struct {
	Row []int
	// Violated has a key for each invariant that was checked.
	Violated map[string]bool
}

// System is the system under test.
type System interface {
	// Run runs cases in order, and returns an outcome for each.
	Run(ctx context.Context, cases []Case) ([]Outcome, error)
}

// Options bounds and seeds a loop.
type Options struct {
	// Budget is the most cases to run.
	Budget int
	Seed   uint64
	// Earlier holds draws from the mix that have already run.
	Earlier []Outcome
}

type loop struct {
	designer
	// prior is nil until a case has run.
	prior  *faultPrior
	ledger *ledger
	system System
	// left is what remains of the budget, and earlier counts the cases given.
	left, earlier int
	// turn counts the rounds, and searched the cases of the search since the last confirmation.
	turn, searched int
}

// Run runs the loop until it has decided, or has used its budget. The cases depend
// only on the options and on earlier outcomes, and a larger budget only adds to them.
func Run(ctx context.Context, space plan.Space, system System, opts Options) (*Findings, error) {
	rng := rand.New(rand.NewPCG(opts.Seed, 0x6c6f6f70)) // the stream is "loop" in ASCII
	l := &loop{
		designer: newDesigner(space, opts.Earlier, rng), ledger: newLedger(len(space.Variables)),
		system: system, left: opts.Budget, earlier: len(opts.Earlier),
	}
	for ctx.Err() == nil {
		next := l.nextRound()
		if next.cases == nil || l.left == 0 {
			return &Findings{Decided: next.cases == nil, loop: l}, nil
		}
		if err := l.run(ctx, next); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// A round is the cases that run between two analyses.
type round struct {
	cases []Case
	// If the cases are those of blocks, their pairs bet on a hypothesis about an invariant.
	blocks    []block
	invariant string
	bet       hypothesis
}

func (l *loop) run(ctx context.Context, r round) error {
	cases := r.cases[:min(len(r.cases), l.left)]
	outcomes, err := l.system.Run(ctx, cases)
	if err != nil {
		return err
	}
	l.left -= len(cases)
	l.add(outcomes)
	for _, b := range r.blocks {
		if len(b.cases) > len(outcomes) {
			break // the budget cut the block short
		}
		if l.ledger.settle(b.pairs(outcomes, r.invariant), r.bet, len(l.rows)) {
			l.searched = 0
		}
		outcomes = outcomes[len(b.cases):]
	}
	return nil
}

// roundSize is the number of cases in a round. Early on every verdict changes the
// plan; later, larger rounds waste little and can run in parallel.
func (l *loop) roundSize() int { return 2 + (len(l.rows)-l.earlier)/24 }

// nextRound gives each open question its turn, and the search for faults a turn in
// eight, or all that are left. It has no cases when the loop has decided.
func (l *loop) nextRound() round {
	const headStart = 80 // cases before the search takes turns from open questions
	if len(l.rows) == 0 {
		return round{cases: []Case{FromMix}}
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
