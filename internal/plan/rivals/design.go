package rivals

import (
	"math"
)

// climb changes a row, one state at a time and while it stays valid, to a local
// maximum of the gain, which it returns. Trying a state costs only the hypotheses
// that name its variable.
//
// The gain is the mutual information, in nats, of the verdict and the hypothesis,
//
//	H(mean risk) − mean H(risk),
//
// over a sample of the posterior, where H is the entropy of a coin. This is the criterion
// of Lindley, "On a Measure of the Information Provided by an Experiment" (1956).
func (r *Rivals) climb(row []int, info *information, valid func() bool) float64 {
	total := predict(info.all, row)
	for improved := true; improved; {
		improved = false
		for _, v := range r.rng.Perm(len(row)) {
			if info.naming[v] == nil {
				continue
			}
			best := row[v]
			rest := total.plus(predict(info.naming[v], row), -1)
			for state := range r.Variables[v].States {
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
