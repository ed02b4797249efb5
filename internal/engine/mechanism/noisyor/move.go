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

// In a model of more than maxRefitted conditions, a move is judged by refitting at most so
// many hazards: of those that share leastOverlap of its events, as a squared cosine. The
// others stay fixed, which can only understate its gain, each by about its own overlap.
const (
	maxRefitted  = 20
	leastOverlap = 0.05
)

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
	changed := f.changed(slot, events, quiet)

	l := f.space
	members := make([]int32, 0, len(theta))
	before := 0.0
	fixedLoss := 0.0
	l.reset(len(theta))
	for cell, all := range f.Cells.Members {
		if !changed[cell] {
			// A rise of the leak costs here what it does anywhere. What it gains is left out.
			l.quiet[0] += f.Quiet[cell]
			continue
		}
		before += f.logLiks[cell]
		members = append(members[:0], 0)
		fixed := 0.0
		for _, k := range all {
			if slot[k] > 0 {
				members = append(members, slot[k])
			} else if slot[k] == kept {
				fixed += f.Hazards[k]
			}
		}
		fixedLoss += fixed * f.Quiet[cell]
		l.add(members, fixed, f.Events[cell]-events[cell], f.Quiet[cell]-quiet[cell])
		l.add(append(members, added), fixed, events[cell], quiet[cell])
	}
	out := outcome{logGain: l.maximise(theta, 1e-3) - fixedLoss - before}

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
	if slot[0] == kept {
		out.model.Hazards[0] += theta[0]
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
// given, takes the last slot. The first is the leak's or, if that is kept, its rise.
func (f *Fit) refitted(m move, events, quiet []float64) (slot []int32, theta []float64) {
	slot = make([]int32, len(f.Conditions))
	for _, k := range m.drop {
		slot[k] = dropped
	}
	if len(slot) > maxRefitted {
		for _, k := range f.distant(m, events) {
			slot[k] = min(slot[k], kept)
		}
	}
	if slot[0] == kept {
		theta = append(theta, 0)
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

// changed marks the cells that meet a condition that is added, dropped or refitted.
func (f *Fit) changed(slot []int32, events, quiet []float64) []bool {
	if slot[0] != kept {
		return slices.Repeat([]bool{true}, len(events))
	}
	changed := make([]bool, len(events))
	for cell := range changed {
		changed[cell] = events[cell]+quiet[cell] > 0
	}
	for k, rows := range f.met {
		if slot[k] != kept {
			for _, row := range rows {
				changed[f.Cells.Of[row]] = true
			}
		}
	}
	return changed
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

// distant returns the conditions that share too few events with a move to be refitted.
func (f *Fit) distant(m move, events []float64) []int {
	touched := slices.Clone(events)
	for _, k := range m.drop {
		for _, row := range f.met[k] {
			touched[f.Cells.Of[row]] = f.Events[f.Cells.Of[row]]
		}
	}
	overlap := make([]float64, len(f.Conditions))
	for cell, n := range touched {
		if n > 0 {
			for _, k := range f.Cells.Members[cell] {
				overlap[k] += n
			}
		}
	}
	all := overlap[0]
	order := make([]int, len(overlap))
	for k, shared := range overlap {
		order[k] = k
		overlap[k] = shared * shared / (all*f.explained[k] + 1)
	}
	// The leak comes first, since it alone can offset any move.
	slices.SortStableFunc(order[1:], func(a, b int) int { return cmp.Compare(overlap[b], overlap[a]) })
	slight := slices.DeleteFunc(slices.Clone(order[:maxRefitted]), func(k int) bool { return overlap[k] >= leastOverlap })
	return append(slight, order[maxRefitted:]...)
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
