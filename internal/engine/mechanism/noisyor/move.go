package noisyor

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A move drops some conditions and adds at most one.
type move struct {
	drop []int
	add  coded.Condition
}

// An outcome is what a move would lead to.
type outcome struct {
	model   Model
	met     [][]int32 // nil for the added condition
	logGain float64   // of the likelihood alone
	gain    float64   // of the score
}

// maxRefitted bounds the hazards that are refitted to judge a move. In a larger
// model the others stay fixed, which can only understate the move's gain.
const maxRefitted = 20

// LeastEvents is the fewest events that make a condition. One or two fit too
// many explanations for any to be singled out.
const LeastEvents = 3

// try judges a move by refitting on the cells, split by the added condition.
func (f *Fit) try(m move) outcome {
	events, quiet := f.countMeeting(m.add)
	return f.judge(m, events, quiet)
}

// tryAll is try for several moves. On many rows it counts for them in parallel.
func (f *Fit) tryAll(moves []move) []outcome {
	const manyRows = 10_000
	outcomes := make([]outcome, len(moves))
	counts := make([][2][]float64, len(moves))
	count := func(i int) { counts[i][0], counts[i][1] = f.countMeeting(moves[i].add) }
	if len(f.Rows) >= manyRows {
		parallel.For(len(moves), count)
	}
	for i, m := range moves {
		if len(f.Rows) < manyRows {
			count(i)
		}
		outcomes[i] = f.judge(m, counts[i][0], counts[i][1])
	}
	return outcomes
}

// judge is try, given the added condition's counts by cell.
func (f *Fit) judge(m move, events, quiet []float64) outcome {
	if len(m.add) > 0 && floats.Sum(events) < LeastEvents {
		return outcome{logGain: math.Inf(-1), gain: math.Inf(-1)}
	}
	slot, theta := f.refitted(m, events, quiet)
	added := int32(len(theta) - 1)

	l := f.space
	members := make([]int32, 0, len(theta))
	fixedLoss := 0.0
	l.reset(len(theta))
	for cell, all := range f.Cells.Members {
		members = members[:0]
		fixed := 0.0
		for _, k := range all {
			if slot[k] >= 0 {
				members = append(members, slot[k])
			} else if slot[k] == kept {
				fixed += f.Hazards[k]
			}
		}
		fixedLoss += fixed * f.Quiet[cell]
		l.add(members, fixed, f.Events[cell]-events[cell], f.Quiet[cell]-quiet[cell])
		l.add(append(members, added), fixed, events[cell], quiet[cell])
	}
	out := outcome{logGain: l.maximise(theta, 1e-3) - fixedLoss - f.logLik}

	include := func(c coded.Condition, hazard float64, met []int32) {
		if hazard > 0 || len(out.met) == 0 {
			out.model.Conditions = append(out.model.Conditions, c)
			out.model.Hazards = append(out.model.Hazards, hazard)
			out.met = append(out.met, met)
		}
	}
	for k, c := range f.Conditions {
		if slot[k] >= 0 {
			include(c, theta[slot[k]], f.met[k])
		} else if slot[k] == kept {
			include(c, f.Hazards[k], f.met[k])
		}
	}
	if len(m.add) > 0 {
		include(m.add, theta[added], nil)
	}
	out.gain = f.logLik + out.logGain - f.prior.penalty(out.model.Conditions) - f.Score
	return out
}

// The slot of a condition that is not refitted.
const (
	kept    = -1
	dropped = -2
)

// refitted gives each condition its slot among the refitted hazards, and
// returns their first guesses. The added condition, whose counts by cell are
// given, takes the last slot.
func (f *Fit) refitted(m move, events, quiet []float64) (slot []int32, theta []float64) {
	slot = make([]int32, len(f.Conditions))
	for _, k := range m.drop {
		slot[k] = dropped
	}
	if len(slot) > maxRefitted {
		for _, k := range f.byOverlap(m, events)[maxRefitted:] {
			slot[k] = min(slot[k], kept)
		}
	}
	for k := range slot {
		if slot[k] == 0 {
			slot[k] = int32(len(theta))
			theta = append(theta, f.Hazards[k])
		}
	}
	var expected, seen, some float64
	for cell, members := range f.Cells.Members {
		if n := events[cell] + quiet[cell]; n > 0 {
			expected += n * math.Exp(-f.hazardWithout(members, m.drop))
			seen += quiet[cell]
			some += events[cell]
		}
	}
	// The added hazard starts where it would bring the expected quiet cases down to those seen.
	if some == 0 {
		return slot, append(theta, 0)
	}
	return slot, append(theta, max(math.Log(expected/max(seen, 1e-3)), 0.1*some/(some+seen)))
}

func (f *Fit) hazardWithout(members []int32, drop []int) float64 {
	hazard := 0.0
	for _, k := range members {
		if !slices.Contains(drop, int(k)) {
			hazard += f.Hazards[k]
		}
	}
	return hazard
}

// byOverlap orders the conditions by the events that they share with those
// that a move touches, as a cosine. The leak comes first.
func (f *Fit) byOverlap(m move, events []float64) []int {
	shared := make([]float64, len(f.Conditions))
	own := make([]float64, len(f.Conditions))
	for cell, members := range f.Cells.Members {
		touched := events[cell]
		if slices.ContainsFunc(m.drop, func(k int) bool { return slices.Contains(members, int32(k)) }) {
			touched = f.Events[cell]
		}
		for _, k := range members {
			shared[k] += touched
			own[k] += f.Events[cell]
		}
	}
	order := make([]int, len(shared))
	for k := range order {
		order[k] = k
		shared[k] = shared[k] / math.Sqrt(own[k]+1)
	}
	slices.SortStableFunc(order[1:], func(a, b int) int { return cmp.Compare(shared[b], shared[a]) })
	return order
}

// leastGain keeps the search from cycling among equal models.
const leastGain = 0.01

// takeBest makes the best of some moves, if it raises the score.
func (f *Fit) takeBest(moves []move) bool {
	best := outcome{gain: leastGain}
	for _, out := range f.tryAll(moves) {
		if out.gain > best.gain {
			best = out
		}
	}
	if best.met != nil {
		f.set(best.model, best.met)
	}
	return best.met != nil
}
