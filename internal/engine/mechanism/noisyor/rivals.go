package noisyor

import (
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

const (
	// plausible is how far below the model's score a rival's may be.
	plausible = 3
	// hinted is the gain in likelihood, unpenalised, at which a refinement
	// among the named variables is worth a doubt.
	hinted    = 1.0
	maxHinted = 8
	maxRivals = 8
)

// Rivals returns conditions that the search passed over but the data do not
// rule out: near misses, neighbours of the chosen conditions, and refinements
// among the variables already named. Resampling with these beside the model's
// own carries the doubt about which conditions are real into an interval.
func (f *Fit) Rivals() []coded.Condition {
	var rivals []proposal
	for _, p := range f.nearMisses {
		if p.net > -plausible && f.index(p.condition) < 0 {
			rivals = append(rivals, proposal{condition: p.condition, net: p.net})
		}
	}
	if f.rough {
		return conditionsOf(top(rivals, maxRivals))
	}
	for k := 1; k < min(len(f.Conditions), maxRefitted); k++ {
		for _, m := range f.neighbours(k) {
			if gain := f.try(m).gain; gain > -plausible {
				rivals = append(rivals, proposal{condition: m.add, net: gain})
			}
		}
	}
	return conditionsOf(top(append(top(rivals, maxRivals), f.refinements()...), maxRivals+maxHinted))
}

func conditionsOf(all []proposal) []coded.Condition {
	conditions := make([]coded.Condition, len(all))
	for i, p := range all {
		conditions[i] = p.condition
	}
	return conditions
}

// refinements adds, without penalty, the conditions on the named variables at
// which the data hint.
func (f *Fit) refinements() []proposal {
	g := *f
	named := make([]bool, len(f.prior.vars))
	for _, v := range coded.Variables(f.Conditions) {
		named[v] = true
	}
	var found []proposal
	for len(found) < maxHinted && len(g.Conditions) < maxRefitted+maxHinted && f.ctx.Err() == nil {
		s := g.scanner()
		s.only = named
		var candidates []coded.Condition
		for k, c := range g.Conditions {
			for _, p := range s.extend(c, g.met[k], true, 1) {
				candidates = append(candidates, p.condition)
			}
			for _, l := range c {
				candidates = append(candidates, c.Without(l.Var))
			}
		}
		best := outcome{logGain: max(hinted, f.prior.floor/4)}
		add := coded.Condition(nil)
		for _, c := range candidates {
			if g.index(c) < 0 && f.index(c) < 0 {
				if out := g.try(move{add: c}); out.logGain > best.logGain {
					best, add = out, c
				}
			}
		}
		if add == nil {
			break
		}
		found = append(found, proposal{condition: add})
		g.set(best.model, best.met)
	}
	return found
}
