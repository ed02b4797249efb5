package noisyor

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Without returns the best nearby fit that names none of some variables. The
// score that it loses is the evidence that they matter: it is small both when
// their effect is weak and when another variable could stand in for them.
func (f *Fit) Without(vars []int) *Fit {
	// The copy gets scratch space of its own, so that f is only read.
	g := *f
	g.space = new(likelihood)
	g.tally = f.problem.Data.NewTally()
	g.nearMisses = nil
	pr := *f.prior
	pr.named = make([]bool, len(pr.vars))
	g.prior = &pr
	g.problem.Allowed = make([]bool, len(pr.vars))
	for v := range g.problem.Allowed {
		g.problem.Allowed[v] = f.problem.Allowed == nil || f.problem.Allowed[v]
	}
	for _, v := range vars {
		g.problem.Allowed[v] = false
	}

	// A stump is what is left of a condition without the variables. It may grow again.
	var m Model
	var met [][]int32
	var stumps []coded.Condition
	lost := make([]bool, len(f.Cells.Members)) // the cells of the conditions that go
	for k, c := range f.Conditions {
		stump := slices.DeleteFunc(slices.Clone(c), func(l coded.Literal) bool { return !g.problem.Allowed[l.Var] })
		if len(stump) < len(c) {
			stumps = append(stumps, stump)
			for cell, members := range f.Cells.Members {
				lost[cell] = lost[cell] || slices.Contains(members, int32(k))
			}
			continue
		}
		m.Conditions = append(m.Conditions, c)
		m.Hazards = append(m.Hazards, f.Hazards[k])
		met = append(met, f.met[k])
	}
	g.set(m, met)
	for range 3 {
		if !g.grow(g.regrow(stumps)) {
			break
		}
	}
	if len(g.Conditions) <= maxRefitted {
		g.prune()
	}
	// A stand-in counts even if it is a little too weak to be chosen on its own.
	for _, p := range g.nearMisses {
		if g.Score+p.net > f.Score-plausible && f.overlaps(lost, p.condition) {
			if out := g.try(move{add: p.condition}); out.met != nil {
				g.set(out.model, out.met)
			}
			break
		}
	}
	return &g
}

// Dropping returns the fit without the conditions that name some variables, and
// with nothing in their place.
func (f *Fit) Dropping(vars []int) *Fit {
	var m Model
	for k, c := range f.Conditions {
		if !slices.ContainsFunc(c, func(l coded.Literal) bool { return slices.Contains(vars, l.Var) }) {
			m.Conditions = append(m.Conditions, c)
			m.Hazards = append(m.Hazards, f.Hazards[k])
		}
	}
	return Refit(f.ctx, f.problem, m)
}

// overlaps reports whether a condition covers mostly the same events as some cells,
// by their Jaccard index.
func (f *Fit) overlaps(cells []bool, c coded.Condition) bool {
	events, _ := f.countMeeting(c)
	var both, either float64
	for cell, in := range cells {
		if in {
			both += events[cell]
			either += f.Events[cell]
		} else {
			either += events[cell]
		}
	}
	return both > 0.7*either
}

// regrow proposes what is left of some conditions, and that with one or two
// literals more.
func (f *Fit) regrow(stumps []coded.Condition) []proposal {
	s := f.scanner()
	data := f.problem.Data
	var all []proposal
	for _, stump := range stumps {
		inModel := f.index(stump) >= 0
		best := s.extend(stump, data.Meeting(f.Rows, stump), inModel, 3)
		all = append(all, best...)
		if !inModel {
			all = append(all, proposal{condition: stump})
		}
		if len(best) > 0 && best[0].net > 0 {
			all = append(all, s.extend(best[0].condition, data.Meeting(best[0].parent, best[0].condition), false, 1)...)
		}
	}
	return all
}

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
	for k := 1; k < min(len(f.Conditions), maxRefitted); k++ {
		for _, m := range f.neighbours(k) {
			if gain := f.try(m).gain; gain > -plausible {
				rivals = append(rivals, proposal{condition: m.add, net: gain})
			}
		}
	}
	all := top(append(top(rivals, maxRivals), f.refinements()...), maxRivals+maxHinted)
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
