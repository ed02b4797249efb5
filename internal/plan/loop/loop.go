// Package loop finds the components that cause violations by choosing which cases
// to run: it searches for a violation, narrows down the condition that causes it,
// confirms each component of that condition by paired intervention, and then
// watches the stated mix for further faults.
//
// A Bayesian model steers the cases, but names nobody. Only the ledger does, and
// its error rate does not depend on the model being right.
package loop

import (
	"context"
	"math/rand/v2"
	"slices"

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

// A fault is the condition now thought to cause some violations of an invariant.
type fault struct {
	when condition
	// sure is the chance that it is exactly right.
	sure float64
	// likely holds its literals, and those that could well take their place.
	likely condition
}

func (b *belief) fault() fault {
	f, votes := fault{when: b.scope.base.with(b.best.when...), sure: b.sure}, map[literal]int{}
	f.likely = slices.Clone(f.when)
	for _, e := range b.sample {
		for _, l := range e.when {
			if votes[l]++; votes[l] == sampleSize/8 {
				f.likely = append(f.likely, l)
			}
		}
	}
	return f
}

// The chances at which the loop changes what it does.
const (
	// An explanation this likely is worth pairs, and one this likely is settled.
	promising, settled = 0.3, 0.9
	// uninformative is the gain, in nats, below which no case is worth running.
	uninformative = 0.004
)

// The search for further faults ends when one would have been missed with no more
// than a small chance, or after so many cases in which it found nothing.
const missedAtMost, patience = 0.02, 400

type loop struct {
	prober
	watch  *watch
	ledger *ledger
	system System
	// left is what remains of the budget, and earlier counts the cases given.
	left, earlier int
	// searched counts the cases of the search since the last confirmation.
	turn, searched int
}

// Run runs the loop until it has decided, or has used its budget. The cases depend
// only on the options and on earlier outcomes, and a larger budget only adds to them.
func Run(ctx context.Context, space plan.Space, system System, opts Options) (*Findings, error) {
	l := &loop{
		prober: prober{space, newHistory(space), rand.New(rand.NewPCG(opts.Seed, 0x6c6f6f70))},
		ledger: newLedger(len(space.Variables)), system: system, left: opts.Budget,
		earlier: len(opts.Earlier),
	}
	for _, o := range opts.Earlier {
		l.add(o)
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
	// If the cases are those of blocks, these are their bets.
	blocks    []block
	invariant string
	bet       explanation
}

func (l *loop) run(ctx context.Context, r round) error {
	cases := r.cases[:min(len(r.cases), l.left)]
	outcomes, err := l.system.Run(ctx, cases)
	if err != nil {
		return err
	}
	l.left -= len(cases)
	for _, o := range outcomes {
		l.add(o)
	}
	for _, b := range r.blocks {
		if len(b.cases) > len(outcomes) {
			break
		}
		if l.ledger.settle(b.pairs(outcomes, r.invariant), r.bet, len(l.rows)) {
			l.searched = 0
		}
		outcomes = outcomes[len(b.cases):]
	}
	return nil
}

// size is the number of cases in a round. Early on every verdict changes the plan;
// later, larger rounds waste little and can run in parallel.
func (l *loop) size() int { return 2 + (len(l.rows)-l.earlier)/24 }

// nextRound gives each open question its turn, and the search for faults a turn in
// eight, or all that are left. It has no cases when the loop has decided.
func (l *loop) nextRound() round {
	const head = 80 // cases before the search takes turns from open questions
	if len(l.rows) == 0 {
		return round{cases: []Case{FromMix}}
	}
	if l.watch == nil {
		l.watch = newWatch(l.prober)
	}
	for _, inv := range l.invariants {
		l.learnBlind(inv)
	}
	if l.turn++; l.turn%8 == 0 && len(l.rows) > head && l.searching() {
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

// question plans for the next open question about an invariant: whether it has one
// more fault, whether a known one is right, or whether a special case of one is worse.
func (l *loop) question(inv *invariant) round {
	faults := slices.Clone(inv.faults)
	questions := 1 + 2*len(faults)
	for range questions {
		inv.turn = (inv.turn + 1) % questions
		var r round
		switch i := (inv.turn - 1) / 2; {
		case inv.turn == 0:
			r = l.seek(inv, nil)
		case !slices.Contains(inv.faults, faults[i]):
		case inv.turn%2 == 1:
			r = l.review(inv, faults[i])
		default:
			r = l.seek(inv, faults[i].when)
		}
		if r.cases != nil {
			return r
		}
	}
	return round{}
}

// seek looks for a new fault within a known one or, given none, outside them all.
func (l *loop) seek(inv *invariant, within condition) round {
	noneBefore, doubt := 0.3, settled
	switch {
	case within != nil:
		noneBefore, doubt = 0.85, 0.7
	case inv.faults != nil:
		noneBefore = 0.6
	}
	b := l.believe(inv, inv.scopeOf(within, nil), noneBefore, l.rng)
	if b.none >= doubt || b.best.when == nil {
		return round{}
	}
	r := l.pursue(inv, b)
	if b.sure >= promising && b.none < promising || r.cases == nil && b.none < 1-settled {
		inv.faults = append(inv.faults, new(b.fault()))
	}
	return r
}

// review judges a known fault anew, in the light of the others.
func (l *loop) review(inv *invariant, f *fault) round {
	b := l.believe(inv, inv.scopeOf(f.when, f), 0.3, l.rng)
	*f = b.fault()
	repeated := slices.ContainsFunc(inv.faults, func(g *fault) bool { return g != f && slices.Equal(g.when, f.when) })
	if b.none > 0.5 || repeated {
		inv.faults = slices.DeleteFunc(inv.faults, func(g *fault) bool { return g == f })
		return round{}
	}
	if r := l.pursue(inv, b); r.cases != nil {
		return r
	}
	return l.sound(inv, b, f)
}

// sound plans a few varied cases within a flaky fault. They show whether a special
// case of it is worse, and how often it violates.
func (l *loop) sound(inv *invariant, b *belief, f *fault) (r round) {
	const flaky, wanted = 0.9, 30
	met := l.cases(inv, scope{f.when, b.scope.others})
	for n := min(wanted-met.common(met), l.size()); b.best.in < flaky && len(r.cases) < n; {
		row := l.find(f.when, b.scope)
		if row == nil {
			break
		}
		r.cases = append(r.cases, Case{Row: row, Reason: "see when " + l.brief(f.when) + " violates " + inv.name})
	}
	return r
}

// pursue plans pairs for a promising explanation, and otherwise the cases that best
// tell the explanations apart.
func (l *loop) pursue(inv *invariant, b *belief) round {
	r := round{invariant: inv.name, bet: b.best}
	for b.sure >= promising && len(r.cases) < l.size() {
		next, ok := l.block(inv, b)
		if !ok {
			break
		}
		r.blocks, r.cases = append(r.blocks, next), append(r.cases, next.cases...)
	}
	for r.blocks == nil && b.sure < settled && len(r.cases) < l.size() {
		row, gain := l.probe(b, nil)
		if gain < uninformative {
			break
		}
		r.cases = append(r.cases, Case{Row: row, Reason: "narrow down the cause of " + inv.name})
	}
	return r
}

// searching reports whether it is too early to say that no fault is left. While
// nothing is violated, it always is.
func (l *loop) searching() bool {
	if !slices.ContainsFunc(l.invariants, func(inv *invariant) bool { return inv.violated.common(inv.violated) > 0 }) {
		return true
	}
	_, missed := l.leastWatched()
	return l.searched < patience && (missed > missedAtMost || slices.ContainsFunc(l.invariants, l.unexplained))
}

// unexplained reports whether it is too early to put the violations outside the
// known faults down to background. Several flaky faults look like that at first.
func (l *loop) unexplained(inv *invariant) bool {
	const casesEach, cases = 30, 400
	outside := l.cases(inv, inv.scopeOf(nil, nil))
	return outside.common(outside) < min(casesEach*outside.common(inv.violated), cases)
}

// leastWatched returns the invariant that is likeliest to hide a further fault.
func (l *loop) leastWatched() (least *invariant, missed float64) {
	for _, inv := range l.invariants {
		if chance := l.watch.missed(inv); chance > missed {
			least, missed = inv, chance
		}
	}
	return least, missed
}

// FromMix asks for a draw from the mix.
var FromMix = Case{Reason: "draw from the mix"}

// search plans cases that are likely to meet a fault that has not shown, and draws
// from the mix, which are fair to faults of every kind. One case in three is a draw
// at first, and two in three once the likely faults have been tried.
func (l *loop) search() (r round) {
	const early = 60
	inv, _ := l.leastWatched()
	for range l.size() {
		c := FromMix
		if l.searched++; (l.searched%3 != 0) == (l.searched < early) && inv != nil && l.watch.free != nil {
			if row, _ := l.probe(l.watch.lookout(inv, l.watch.reach(inv)), nil); row != nil {
				c = Case{Row: row, Reason: "search for a fault of " + inv.name}
			}
		}
		r.cases = append(r.cases, c)
	}
	return r
}
