package locate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

const (
	// A faulty line fails a test that runs it with a chance drawn from
	// Beta(priorFails, priorPasses): most faults show in few of their tests.
	priorFails  = 0.5
	priorPasses = 1
	// unrelated is the score of a failure that no covered line causes.
	unrelated = 1e-4

	// To compare states, the search guesses that each failure left will cost this factor.
	costOfFailure = 0.05
)

// limits bound the search. It is exact if none is reached.
type limits struct {
	// states is the most that are kept, and margin is how far, as a logarithm, one may
	// lag behind the best.
	states int
	margin float64
	// groups is the most groups of blocks that are tried for a failure.
	groups int
}

// On the logs of docs/accuracy.md, usualLimits rank as well as a search four times as wide.
var usualLimits = limits{states: 64, margin: 100, groups: 64}

// A cause is the failures that one fault is to explain.
type cause struct {
	failures      set
	count, weight float64
}

func (s *spectrum) cause(failures set) cause {
	c := cause{failures: failures}
	for f := range failures.all() {
		c.count += s.failures[f].count
		c.weight += s.failures[f].weight
	}
	return c
}

// logScore is the logarithm of the prior times the likelihood of a fault in a block,
// as the cause of some failures:
//
//	n/N · B(½ + failures, 1 + passes)/B(½, 1) · the geometric mean of its hints
//
// where the block has n of all N lines, and tests count by their weights.
func (s *spectrum) logScore(b *block, c cause) float64 {
	hints := 0.0
	for _, h := range s.units[b.unit].hints {
		if c.failures.has(h.failure) {
			hints += h.weight * s.failures[h.failure].count
		}
	}
	prior := math.Log(float64(len(b.lines)) / float64(s.lines))
	likelihood := mathext.Lbeta(priorFails+c.weight, priorPasses+b.passes) - logPriorBeta
	return prior + likelihood + hints/c.count
}

var logPriorBeta = mathext.Lbeta(priorFails, priorPasses)

// A state stands for all the sets of faults that leave the same failures unexplained.
type state struct {
	left set
	// mass is the logarithm of the sum, over those sets, of the product of their scores.
	mass    float64
	promise float64
	// arrivals holds the ways in which the state was reached.
	arrivals []arrival
	// chance is the probability that the true explanation passes through the state.
	chance float64
	// blamed holds, for each unit, the part of the mass in which it has a fault.
	blamed []float64
}

// An arrival explains some failures of an earlier state by a fault in one of some
// blocks. With no blocks, its failure is unrelated, or the state is only carried over.
type arrival struct {
	from   *state
	blocks []*block
	// mass is the logarithm of what it adds to its state.
	mass float64
}

// posterior holds the chance of a fault in each unit and block.
type posterior struct {
	units  []float64
	blocks map[*block]float64
}

// explain sums over the sets of faults that explain every failure. It takes the
// failures in order, and blames each that is left on a block that it ran, which
// then explains all that are left and ran it. This is a beam search.
func (s *spectrum) explain(ctx context.Context, limits limits) (posterior, error) {
	everything := make([]int32, len(s.failures))
	for f := range everything {
		everything[f] = int32(f)
	}
	groups := s.groups()
	steps := [][]*state{{{left: setOf(everything, len(s.failures))}}}
	for f := range s.failures {
		if err := ctx.Err(); err != nil {
			return posterior{}, err
		}
		steps = append(steps, best(s.step(steps[f], f, groups, limits.groups), limits))
	}
	return s.blame(steps), nil
}

// groups puts together the blocks that the same failures ran, since they lead to the same state.
func (s *spectrum) groups() [][]*block {
	var groups [][]*block
	index := map[set]int{}
	for _, u := range s.units {
		for _, b := range u.blocks {
			if _, known := index[b.failures]; !known {
				index[b.failures] = len(groups)
				groups = append(groups, nil)
			}
			groups[index[b.failures]] = append(groups[index[b.failures]], b)
		}
	}
	return groups
}

// step returns the states in which the failure f is explained too.
func (s *spectrum) step(states []*state, f int, groups [][]*block, mostGroups int) []*state {
	var next []*state
	byLeft := map[set]*state{}
	reach := func(left set, a arrival) {
		to := byLeft[left]
		if to == nil {
			to = &state{left: left, mass: math.Inf(-1)}
			byLeft[left] = to
			next = append(next, to)
		}
		to.mass = floats.LogSumExp([]float64{to.mass, a.mass})
		to.arrivals = append(to.arrivals, a)
	}
	var scores []float64
	var tried [][]*block
	for _, from := range states {
		if !from.left.has(f) {
			reach(from.left, arrival{from: from, mass: from.mass})
			continue
		}
		_, others := from.left.split(setOf([]int32{int32(f)}, len(s.failures)))
		reach(others, arrival{from: from, mass: from.mass + math.Log(unrelated)})
		if tried == nil {
			tried = s.promising(from, f, groups, mostGroups)
		}
		for _, blocks := range tried {
			explained, left := from.left.split(blocks[0].failures)
			scores = s.logScores(scores[:0], blocks, explained)
			reach(left, arrival{from, blocks, from.mass + floats.LogSumExp(scores)})
		}
	}
	return next
}

// promising returns the groups that the failure f ran or, if they are too many, those
// that lead on best from one state.
func (s *spectrum) promising(from *state, f int, groups [][]*block, most int) [][]*block {
	var ran [][]*block
	for _, blocks := range groups {
		if blocks[0].failures.has(f) {
			ran = append(ran, blocks)
		}
	}
	if len(ran) <= most {
		return ran
	}
	lags, order := make([]float64, len(ran)), make([]int, len(ran))
	var scores []float64
	for i, blocks := range ran {
		explained, left := from.left.split(blocks[0].failures)
		scores = s.logScores(scores[:0], blocks, explained)
		lags[i] = -promise(floats.LogSumExp(scores), left)
	}
	floats.ArgsortStable(lags, order)
	kept := make([][]*block, most)
	for i := range kept {
		kept[i] = ran[order[i]]
	}
	return kept
}

func (s *spectrum) logScores(scores []float64, blocks []*block, explained set) []float64 {
	c := s.cause(explained)
	for _, b := range blocks {
		scores = append(scores, s.logScore(b, c))
	}
	return scores
}

// promise guesses the logarithm of the mass that a state will have in the end.
func promise(mass float64, left set) float64 {
	return mass + float64(left.size())*math.Log(costOfFailure)
}

// best keeps the most promising states, the best first.
func best(states []*state, limits limits) []*state {
	top := math.Inf(-1)
	for _, st := range states {
		// Rounding lets sums that were taken in another order tie.
		st.promise = math.Round(promise(st.mass, st.left)*1e6) / 1e6
		top = max(top, st.promise)
	}
	states = slices.DeleteFunc(states, func(st *state) bool { return st.promise < top-limits.margin })
	slices.SortFunc(states, func(a, b *state) int {
		if a.promise != b.promise {
			return cmp.Compare(b.promise, a.promise)
		}
		return cmp.Compare(a.left, b.left)
	})
	return slices.Clone(states[:min(len(states), limits.states)])
}

// blame turns the steps of the search into chances. The last step has one state.
func (s *spectrum) blame(steps [][]*state) posterior {
	end := steps[len(steps)-1][0]
	end.chance = 1
	for _, states := range slices.Backward(steps) {
		for _, st := range states {
			for _, a := range st.arrivals {
				a.from.chance += st.chance * math.Exp(a.mass-st.mass)
			}
		}
	}

	blocks := map[*block]float64{}
	steps[0][0].blamed = make([]float64, len(s.units))
	for i, states := range steps[1:] {
		for _, st := range states {
			if st.chance > 0 {
				s.blameState(st, blocks)
			}
		}
		for _, st := range steps[i] {
			st.blamed = nil
		}
	}
	return posterior{end.blamed, blocks}
}

// blameState fills in st.blamed, and adds to the chances of the blocks that lead to it.
func (s *spectrum) blameState(st *state, blocks map[*block]float64) {
	if len(st.arrivals) == 1 && st.arrivals[0].blocks == nil {
		st.blamed = st.arrivals[0].from.blamed
		return
	}
	st.blamed = make([]float64, len(s.units))
	inherited := 0.0
	for i, a := range st.arrivals {
		if a.from.chance == 0 {
			continue
		}
		if a.blocks != nil {
			explained, _ := a.from.left.split(a.blocks[0].failures)
			for j, score := range s.logScores(nil, a.blocks, explained) {
				b, part := a.blocks[j], math.Exp(a.from.mass+score-st.mass)
				blocks[b] += st.chance * part
				// A unit with two faults is blamed once.
				st.blamed[b.unit] += part * (1 - a.from.blamed[b.unit])
			}
		}
		// The arrivals from one state are neighbours, and pass on its blame together.
		inherited += math.Exp(a.mass - st.mass)
		if i+1 == len(st.arrivals) || st.arrivals[i+1].from != a.from {
			floats.AddScaled(st.blamed, inherited, a.from.blamed)
			inherited = 0
		}
	}
}
