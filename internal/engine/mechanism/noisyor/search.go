package noisyor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

const (
	maxLiterals   = 6
	maxConditions = 200
	maxRounds     = 60
	// promising is how far below 0 a quick estimate may be for the move to be
	// judged exactly.
	promising = 4
	// pairBudget bounds the steps spent on trying all pairs of literals.
	pairBudget = 4e7
)

// Search finds the conditions that explain an event. It adds, drops, shortens,
// extends, swaps and merges conditions while the penalised likelihood rises.
// Candidates come from a beam search, each step of which is one pass over the
// rows that meet the condition being extended.
//
// The result is the same on every run. If ctx ends, it is the model so far.
func Search(ctx context.Context, p Problem) *Fit {
	f := leakAlone(ctx, p)
	f.Improve()
	return f
}

func leakAlone(ctx context.Context, p Problem) *Fit {
	return Refit(ctx, p, Model{Conditions: []coded.Condition{nil}, Hazards: []float64{0}})
}

// Improve carries the search on from the present model.
func (f *Fit) Improve() { f.improve(nil) }

// improve ends after the first round if enough, which may be nil, says so.
func (f *Fit) improve(enough func(*Fit) bool) {
	for round := 0; round < maxRounds && f.ctx.Err() == nil; round++ {
		grown := f.grow(f.beam())
		f.prune()
		if round == 0 && enough != nil && enough(f) {
			f.rough = true
			return
		}
		if grown && len(f.Conditions) > maxRefitted {
			continue
		}
		if revised := f.revise(); !grown && !revised && !f.grow(f.pairs()) {
			return
		}
	}
}

// beamWidth narrows the beam on large data, where real effects stand out.
func (f *Fit) beamWidth() int {
	return max(3, min(10, int(2e6)/(f.problem.Data.Size()+1)))
}

// beam proposes new conditions: extensions of those in the model, and
// conjunctions grown from nothing, a literal at a time.
func (f *Fit) beam() []proposal {
	s := f.scanner()
	width := f.beamWidth()
	all := s.extend(nil, f.Rows, true, 40)
	level := slices.Clone(all[:min(len(all), width)])
	for k := 1; k < len(f.Conditions); k++ {
		all = append(all, s.extend(f.Conditions[k], f.met[k], true, 2)...)
	}
	best := math.Inf(-1)
	for depth := 2; depth <= maxLiterals && len(level) > 0 && f.ctx.Err() == nil; depth++ {
		// Stop once longer conjunctions get worse, but try three literals if nothing gains yet.
		if level[0].net < best-1 && (depth > 3 || best > 0) {
			break
		}
		best = max(best, level[0].net)
		var next []proposal
		for _, p := range level {
			next = append(next, s.extend(p.condition, f.problem.Data.Meeting(p.parent, p.condition), false, 3)...)
		}
		level = top(next, width)
		all = append(all, level...)
	}
	return all
}

// pairs proposes conjunctions of two literals that need show nothing on their
// own, as when two parts must merely agree.
func (f *Fit) pairs() []proposal {
	data := f.problem.Data
	s := f.scanner()
	budget := pairBudget
	var all []proposal
	for v, variable := range data.Vars {
		fewStates := variable.Ordered == 0 && variable.States >= 2 && variable.States <= 8
		if !fewStates || s.only != nil && !s.only[v] {
			continue
		}
		for state := range variable.States {
			// Such a pair of variables shows under each state of either one.
			if state == data.Commonest(v) || variable.Spares(coded.Only(state)) {
				continue
			}
			c := coded.Condition{{Var: v, States: coded.Only(state)}}
			data.VisitMeeting(f.Rows, c, func(rows []int32) {
				for _, p := range s.extend(c, rows, false, 1) {
					all = append(all, proposal{condition: p.condition, net: p.net})
				}
				counting := float64(data.Size()) * float64(len(rows)) / float64(data.Rows)
				budget -= counting + float64(data.Rows+10*len(data.Vars))
			})
		}
		if budget < 0 || f.ctx.Err() != nil {
			break
		}
	}
	return all
}

// top returns the best n distinct proposals.
func top(proposals []proposal, n int) []proposal {
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.net, a.net) })
	seen := map[string]bool{}
	var out []proposal
	for _, p := range proposals {
		if key := p.condition.Key(); len(out) < n && !seen[key] {
			seen[key] = true
			out = append(out, p)
		}
	}
	return out
}

// grow adds proposals in the order of their exact gain, judging each again
// after the model has changed (lazy greedy selection).
func (f *Fit) grow(proposals []proposal) bool {
	var moves []move
	for _, p := range top(proposals, 40) {
		if p.net < -promising || p.net < 0 && len(moves) >= 12 {
			break
		}
		moves = append(moves, move{add: p.condition})
	}
	var queue []proposal
	for i, out := range f.tryAll(moves) {
		queue = append(queue, proposal{condition: moves[i].add, net: out.gain})
	}
	queue = top(queue, len(queue))
	f.nearMisses = top(append(f.nearMisses, queue...), 12)
	grown := false
	for len(queue) > 0 && queue[0].net > leastGain && len(f.Conditions) < maxConditions && f.ctx.Err() == nil {
		out := f.try(move{add: queue[0].condition})
		if len(queue) > 1 && out.gain < queue[1].net {
			queue[0].net = out.gain
			queue = top(queue, len(queue))
			continue
		}
		queue = queue[1:]
		if out.gain > leastGain {
			f.set(out.model, out.met)
			f.nearMisses = nil
			grown = true
		}
	}
	return grown
}

// prune drops conditions that no longer earn their place, the weakest first.
func (f *Fit) prune() {
	var weak []proposal
	for k := 1; k < len(f.Conditions); k++ {
		if gain := f.try(move{drop: []int{k}}).gain; gain > leastGain {
			weak = append(weak, proposal{condition: f.Conditions[k], net: gain})
		}
	}
	for _, p := range top(weak, len(weak)) {
		if k := f.index(p.condition); k > 0 {
			f.takeBest([]move{{drop: []int{k}}})
		}
	}
}

func (f *Fit) index(c coded.Condition) int {
	return slices.IndexFunc(f.Conditions, func(d coded.Condition) bool { return slices.Equal(c, d) })
}

// revise replaces each condition by its best neighbour, while there is a
// better one.
func (f *Fit) revise() bool {
	revised := false
	for _, c := range slices.Clone(f.Conditions[1:]) {
		if k := f.index(c); k > 0 && f.ctx.Err() == nil && f.takeBest(f.neighbours(k)) {
			revised = true
		}
	}
	if revised {
		f.prune()
	}
	return revised
}

// neighbours returns the moves that replace condition k by a like one: with a
// literal less, one more or one changed, or merged with another condition.
func (f *Fit) neighbours(k int) []move {
	c := f.Conditions[k]
	s := f.scanner(k)
	var moves []move
	replace := func(d coded.Condition, alone bool) {
		if f.index(d) >= 0 {
			return
		}
		if alone {
			moves = append(moves, move{[]int{k}, d})
		}
		covered := []int{k}
		for j := 1; j < len(f.Conditions); j++ {
			if j != k && f.Conditions[j].Implies(d) {
				covered = append(covered, j)
			}
		}
		if len(covered) > 1 {
			moves = append(moves, move{covered, d})
		}
	}
	longer := s.extend(c, f.met[k], false, 2)
	// One that explains less than half of what c does can only win by replacing others too.
	bar := deviance(s.tally.Total)/2 - s.cost(c) - promising
	for _, p := range longer {
		replace(p.condition, p.net > bar)
	}
	for _, l := range c {
		rest := c.Without(l.Var)
		replace(rest, true)
		f.problem.Data.VisitMeeting(f.Rows, rest, func(rows []int32) {
			for _, p := range s.extend(rest, rows, false, 3) {
				replace(p.condition, p.net > bar)
			}
		})
	}
	for _, other := range f.Conditions[k+1:] {
		if merged := f.merge(c, other); len(merged) > 0 && len(merged) >= max(len(c), len(other))-1 {
			replace(merged, true)
		}
	}
	return moves
}

// merge returns the narrowest condition that both c and d imply.
func (f *Fit) merge(c, d coded.Condition) coded.Condition {
	var merged coded.Condition
	for _, l := range c {
		states, ok := d.On(l.Var)
		variable := f.problem.Data.Vars[l.Var]
		union := states.Or(l.States)
		if !ok || union.Len() == variable.States {
			continue
		}
		first := union.First()
		end := union.First() + union.Len()
		if variable.Ordered > 0 && (end > variable.Ordered || union != coded.Span(first, end)) {
			continue // not one range
		}
		merged = append(merged, coded.Literal{Var: l.Var, States: union})
	}
	return merged
}
