package rivals

import (
	"slices"
)

// learnUnchecked finds the conditions under which an invariant gets no verdict, as when
// a precondition names a state or a crash comes first. Cases chosen there would
// teach nothing, and so be chosen for ever. A single verdict refutes such a
// condition, and draws from the mix still go everywhere.
func (l *released) learnUnchecked(inv *invariant) {
	const chanceAtMost = 0.05 // that the verdicts are missing at random
	refuted := func(c condition) bool { return l.cases(inv, scope{base: c}).size() > 0 }
	inv.unchecked = slices.DeleteFunc(inv.unchecked, refuted)
	// The conditions are the faults of a made-up invariant, which a missing verdict violates.
	all := l.within(scope{})
	hasVerdict := &invariant{checked: all, violated: all.without(inv.checked)}
	for {
		p := l.infer(hasVerdict, scope{others: inv.unchecked}, 0.5)
		if p.noFault > chanceAtMost || p.best.when == nil || refuted(p.best.when) {
			return
		}
		inv.unchecked = append(inv.unchecked, p.best.when)
	}
}
