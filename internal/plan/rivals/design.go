package rivals

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan/loop"

	"github.com/mtcause/mtcause/internal/plan"
)

// designer chooses the rows that the loop runs.
type designer struct {
	plan.Space
	*history
	rng *rand.Rand
}

func newDesigner(space plan.Space, earlier []loop.Outcome, rng *rand.Rand) designer {
	d := designer{space, newHistory(space), rng}
	d.add(earlier)
	return d
}

// tries bounds the search for a row with some property.
const tries = 200

// find returns an allowed row of a scope in which a condition holds, or nil. It
// starts from draws of the mix and, should constraints defeat those, from cases
// that have run.
func (d designer) find(when condition, sc scope) []int {
	for try := range tries {
		row := d.Draw(d.rng)
		if try >= tries/2 && len(d.rows) > 0 {
			copy(row, d.rows[d.rng.IntN(len(d.rows))])
		}
		for _, other := range sc.others {
			if other.holds(row) {
				d.set(row, other[d.rng.IntN(len(other))], false)
			}
		}
		for _, l := range slices.Concat(sc.base, when) {
			d.set(row, l, true)
		}
		if sc.holds(row) && d.Allowed(row) {
			return row
		}
	}
	return nil
}

// set makes a literal hold in a row, or fail. Its variable must have several states.
func (d designer) set(row []int, l literal, holds bool) {
	for l.holds(row) != holds {
		row[l.variable] = d.rng.IntN(len(d.Variables[l.variable].States))
	}
}

// mostInformative returns a row whose verdict is expected to say much about which
// hypothesis is true, and that expectation in nats. The row keeps a condition. It is
// nil if none is found.
//
// The gain is the mutual information of the verdict and the hypothesis,
//
//	H(mean risk) − mean H(risk),
//
// over the posterior's sample, where H is the entropy of a coin. This is the criterion
// of Lindley, "On a Measure of the Information Provided by an Experiment" (1956).
func (d designer) mostInformative(p *posterior, keep condition) (best []int, gain float64) {
	const starts = 3
	if len(p.sample) == 0 {
		return nil, 0
	}
	info := newInformation(p.sample, len(d.Variables))
	for range starts {
		start := keep
		if keep == nil {
			start = p.sample[d.rng.IntN(len(p.sample))].when
		}
		row := d.find(start, p.scope)
		if row == nil {
			continue
		}
		valid := func() bool { return keep.holds(row) && p.scope.holds(row) && d.Allowed(row) }
		if g := d.climb(row, info, valid); best == nil || g > gain {
			best, gain = row, g
		}
	}
	return best, gain
}

// climb changes a row, one state at a time and while it stays valid, to a local
// maximum of the gain, which it returns. Trying a state costs only the hypotheses
// that name its variable.
func (d designer) climb(row []int, info *information, valid func() bool) float64 {
	total := predict(info.all, row)
	for improved := true; improved; {
		improved = false
		for _, v := range d.rng.Perm(len(row)) {
			if info.naming[v] == nil {
				continue
			}
			best := row[v]
			rest := total.plus(predict(info.naming[v], row), -1)
			for state := range d.Variables[v].States {
				row[v] = state
				next := rest.plus(predict(info.naming[v], row), 1)
				if info.gain(next) > info.gain(total)+1e-9 && valid() {
					best, total = state, next
					improved = true
				}
			}
			row[v] = best
		}
	}
	return info.gain(total)
}

// sums holds risks and their entropies, added over hypotheses.
type sums struct{ risk, entropy float64 }

func (s sums) plus(t sums, times float64) sums {
	return sums{s.risk + times*t.risk, s.entropy + times*t.entropy}
}

// entropy is that of a coin, in nats, for a chance strictly between 0 and 1.
func entropy(p float64) float64 { return -p*math.Log(p) - (1-p)*math.Log1p(-p) }

// A prediction is a hypothesis with the entropies of its two rates.
type prediction struct {
	when    condition
	in, out sums
}

func predict(predictions []prediction, row []int) (s sums) {
	for _, p := range predictions {
		if p.when.holds(row) {
			s = s.plus(p.in, 1)
		} else {
			s = s.plus(p.out, 1)
		}
	}
	return s
}

// information holds a sample of hypotheses, and indexes it by the variables that they name.
type information struct {
	all    []prediction
	naming [][]prediction
}

func newInformation(sample []hypothesis, variables int) *information {
	info := &information{naming: make([][]prediction, variables)}
	for _, h := range sample {
		p := prediction{h.when, sums{h.in, entropy(h.in)}, sums{h.out, entropy(h.out)}}
		info.all = append(info.all, p)
		for _, l := range h.when {
			info.naming[l.variable] = append(info.naming[l.variable], p)
		}
	}
	return info
}

// gain returns the mutual information for a row, given its sums over the whole sample.
func (info *information) gain(s sums) float64 {
	n := float64(len(info.all))
	return entropy(s.risk/n) - s.entropy/n
}
