// Package loop finds the components that cause violations, by choosing each case from
// the verdicts so far. It repeats three steps:
//
//   - search for a violation that no known fault explains (search.go)
//   - shrink that case, on its own input, to the states that it needs (shrink.go), by
//     a bisection that allows for flaky verdicts and causeless ones (bisect.go, rates.go)
//   - confirm each of those components by pairs of cases (confirm.go)
//
// All later cases hold the fault repaired. The loop stops once a further one would most
// likely have shown or, if hasty, once all the rest holds together (sweep.go).
//
// Only pairs name a component, and their error rate holds whatever chose them (ledger.go).
// So the priors and thresholds of the other steps decide only how many cases it takes, and
// which faults are missed. bench/plan measures both.
package loop

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
)

// Case asks for one case.
type Case struct {
	// Row holds the states to set. If it is nil, the system draws them from the mix.
	Row []int
	// Drawn says that Row is a draw from the mix.
	Drawn bool
	// InputOf is the number, from 1, of the case whose input to use, or 0 for a fresh one.
	// The cases of Options.Earlier come first, and then those of Options.Begun.
	InputOf int
	Reason  string
}

// FromMix asks for a draw from the mix.
var FromMix = Case{Drawn: true, Reason: "draw from the mix"}

// Outcome is a case that has run.
type Outcome struct {
	Row []int
	// Violated has a key for each invariant that was checked.
	Violated map[string]bool
	// StageFailed says that a component reported its own failure, which no case can set.
	StageFailed bool
}

// Past is an outcome, with what its Case said of it.
type Past struct {
	Outcome
	Drawn   bool
	InputOf int
}

// System is the system under test.
type System interface {
	// Run runs cases in order, and returns an outcome for each.
	Run(ctx context.Context, cases []Case) ([]Outcome, error)
}

// Options bounds and seeds a loop, and says what is known of the system.
type Options struct {
	// Budget is the most cases to run.
	Budget int
	Seed   uint64
	// Earlier holds draws from the mix that have already run.
	Earlier []Outcome
	// Begun holds the cases that another method chose, which this loop is to finish. They
	// count towards the budget and steer the search, but only the loop's own pairs confirm.
	Begun []Past
	// Inputs says that cases have inputs, on which a verdict may depend.
	Inputs bool
	// Deterministic says that the states and the input decide the verdicts.
	Deterministic bool
	// Hasty stops once a sweep has held, and gives up sooner while nothing is violated. It
	// changes no case before that.
	Hasty bool
	// Whole, if set, is the row with every switch on, such as all the hunks of a change.
	// Only its violations are to be explained: a fault that it does not meet is avoided, and not reported.
	Whole []int
	// Groups may give each part of the whole a number, which neighbours share if they are
	// likely to need each other, as the hunks of a file are.
	Groups []int
}

type loop struct {
	plan.Space
	Options
	history
	ctx    context.Context
	system System
	rng    *rand.Rand
	ledger *ledger
	// left is what remains of the budget, and cut says that a case was refused for that.
	left int
	cut  bool
	err  error
	// searched counts the cases of the search since the last fault was found.
	searched int
	// drawn counts the draws from the mix, and staged says that a stage failed in a violated case.
	drawn  int
	staged bool
}

func newLoop(space plan.Space, opts Options) *loop {
	l := &loop{
		Space: space, Options: opts, history: history{byPoint: map[string][]int{}},
		rng:    rand.New(rand.NewPCG(opts.Seed, 0x6c6f6f70)), // the stream is "loop" in ASCII
		ledger: newLedger(len(space.Variables)), left: opts.Budget, drawn: len(opts.Earlier),
	}
	for _, o := range opts.Earlier {
		l.record(o, 0)
	}
	for _, c := range opts.Begun {
		l.spend(c)
	}
	return l
}

// Run runs the loop until it has decided, or has used its budget. The cases depend
// only on the options and on earlier outcomes, and a larger budget only adds to them.
func Run(ctx context.Context, space plan.Space, system System, opts Options) (*Findings, error) {
	l := newLoop(space, opts)
	l.ctx = ctx
	l.system = system
	// Each step reports whether it had anything to do. The first that has is taken.
	steps := []func() bool{l.open, l.observe, l.explain, l.sweep, l.isolate, l.restore, l.grow, l.search, l.measure}
	for busy := true; busy && !l.stopped(); {
		busy = slices.ContainsFunc(steps, func(step func() bool) bool { return step() })
	}
	if l.err != nil {
		return nil, l.err
	}
	return &Findings{Decided: !l.cut, Early: !l.cut && l.early(), loop: l}, nil
}

func (l *loop) stopped() bool { return l.cut || l.err != nil }

// run runs as many of some cases as the budget allows, and reports whether that was all.
func (l *loop) run(cases ...Case) bool {
	if l.err == nil {
		l.err = l.ctx.Err()
	}
	l.cut = l.cut || len(cases) > l.left
	cases = cases[:min(len(cases), l.left)]
	if l.err != nil || len(cases) == 0 {
		return false
	}
	var outcomes []Outcome
	outcomes, l.err = l.system.Run(l.ctx, cases)
	for i, o := range outcomes {
		l.spend(Past{o, cases[i].Drawn, cases[i].InputOf})
	}
	return !l.stopped()
}

// spend records a case at the cost of the budget.
func (l *loop) spend(c Past) {
	l.left = max(0, l.left-1)
	if c.Drawn {
		l.drawn++
	}
	if !l.Inputs {
		c.InputOf = 0
	}
	l.record(c.Outcome, c.InputOf)
}

// exact reports whether one case settles a target's verdict at a point. A precondition
// is taken to be repeatable until a case shows otherwise.
func (l *loop) exact(t *target) bool { return l.Deterministic || t.gaps == nil }

// explain forgets the faults that later cases have refuted, and shrinks the first
// failure that the others do not explain. It gives up on a target that has wasted
// its patience, as one that fails at random does.
func (l *loop) explain() bool {
	for _, t := range l.targets() {
		t.faults = slices.DeleteFunc(t.faults, func(f *fault) bool { return l.counterexample(t, f) != nil })
		if l.total(t).held() == 0 || l.Whole != nil && t.gaps == nil {
			continue // there is nothing to shrink towards, or these are a whole's gaps (whole.go)
		}
		for i, c := range l.cases {
			failed, _ := t.verdict(c.Outcome)
			// What fails on the way to another fault is no concern of the whole, nor is a gap.
			sought := c.sought || l.Whole == nil && t.gaps != nil
			if failed && sought && !t.dismissed[i] && t.wasted < t.patience() && t.meets(c.Row) == nil {
				l.shrink(t, i)
				return true
			}
		}
	}
	return false
}

// baseline returns the row in which each component is off, or else in its first state.
func (l *loop) baseline() []int {
	row := make([]int, len(l.Variables))
	for i, v := range l.Variables {
		row[i] = max(0, v.Off())
	}
	return row
}
