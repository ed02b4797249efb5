package rivals

import (
	"slices"

	"github.com/mtcause/mtcause/internal/plan/loop"
)

// The posterior chances at which the loop changes what it does: a promising
// hypothesis is worth pairs, and a settled one needs no more narrowing down.
const promising, settled = 0.3, 0.9

// A fault is the condition now thought to cause some violations of an invariant.
type fault struct {
	when condition
	// chance is the posterior chance that it is exactly right.
	chance float64
}

// fault returns the fault of the best hypothesis.
func (p *posterior) fault() fault {
	return fault{when: p.scope.base.with(p.best.when...), chance: p.bestChance}
}

// question plans for the next open question about an invariant. They take turns:
// turn 0 asks whether it has one more fault, turn 2i + 1 whether fault i is right,
// and turn 2i + 2 whether a special case of fault i is worse.
func (l *released) question(inv *invariant) round {
	faults := slices.Clone(inv.faults)
	questions := 1 + 2*len(faults)
	for range questions {
		inv.turn = (inv.turn + 1) % questions
		var r round
		switch i := (inv.turn - 1) / 2; {
		case inv.turn == 0:
			r = l.findFault(inv, nil)
		case !slices.Contains(inv.faults, faults[i]): // an earlier turn dropped it
		case inv.turn%2 == 1:
			r = l.review(inv, faults[i])
		default:
			r = l.findFault(inv, faults[i].when)
		}
		if r.cases != nil {
			return r
		}
	}
	return round{}
}

// findFault looks for a new fault within a known one or, given none, outside them all.
func (l *released) findFault(inv *invariant, within condition) round {
	// The chance that there is none: beforehand, and that at which to give up.
	prior, giveUp := priorNoFault, settled
	switch {
	case within != nil:
		prior, giveUp = 0.85, 0.7
	case inv.faults != nil:
		prior = 0.6
	}
	p := l.infer(inv, inv.scopeOf(within, nil), prior)
	if p.noFault >= giveUp || p.best.when == nil {
		return round{}
	}
	r := l.test(inv, p)
	identified := p.bestChance >= promising && p.noFault < promising
	// There is surely a fault, but no case could say more about its condition.
	unidentifiable := r.cases == nil && p.noFault < 1-settled
	if identified || unidentifiable {
		inv.faults = append(inv.faults, new(p.fault()))
	}
	return r
}

// review judges a known fault anew, in the light of the others.
func (l *released) review(inv *invariant, f *fault) round {
	p := l.infer(inv, inv.scopeOf(f.when, f), priorNoFault)
	*f = p.fault()
	repeated := slices.ContainsFunc(inv.faults, func(g *fault) bool { return g != f && slices.Equal(g.when, f.when) })
	if p.noFault > 0.5 || repeated {
		inv.faults = slices.DeleteFunc(inv.faults, func(g *fault) bool { return g == f })
		return round{}
	}
	if r := l.test(inv, p); r.cases != nil {
		return r
	}
	return l.replicate(inv, p, f)
}

// replicate plans a few varied cases within a flaky fault. They show whether a special
// case of it is worse, and how often it violates.
func (l *released) replicate(inv *invariant, p *posterior, f *fault) (r round) {
	const flaky, wanted = 0.9, 30
	met := l.cases(inv, scope{f.when, p.scope.others}).size()
	for p.best.in < flaky && len(r.cases) < min(wanted-met, l.roundSize()) {
		row := l.find(f.when, p.scope)
		if row == nil {
			break
		}
		r.cases = append(r.cases, loop.Case{Row: row, Reason: "see when " + l.brief(f.when) + " violates " + inv.name})
	}
	return r
}

// test plans pairs for a promising hypothesis, and otherwise the cases that best
// tell the hypotheses apart.
func (l *released) test(inv *invariant, p *posterior) round {
	const uninformative = 0.004 // the gain, in nats, below which no case is worth running
	r := round{invariant: inv.name, bet: p.best}
	for p.bestChance >= promising && len(r.cases) < l.roundSize() {
		next, ok := l.block(inv, p)
		if !ok {
			break
		}
		r.blocks = append(r.blocks, next)
		r.cases = append(r.cases, next.cases...)
	}
	for r.blocks == nil && p.bestChance < settled && len(r.cases) < l.roundSize() {
		row, gain := l.mostInformative(p, nil)
		if gain < uninformative {
			break
		}
		r.cases = append(r.cases, loop.Case{Row: row, Reason: "narrow down the cause of " + inv.name})
	}
	return r
}
