package query

import (
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

const (
	weightNode = "(weight)"
	// maxStrata bounds the weight node's table. Chosen by hand.
	maxStrata = 4096
)

// rewritten is a question in the form that the model's network answers.
type rewritten struct {
	do, given States
	// adjusted lists the factors that were held equal, and leftOut is the part of
	// the cases in which those have states never seen with the forced factors'.
	adjusted []string
	leftOut  float64
}

// forceFactors rewrites a question so that forcing a factor also changes what runs.
// The network draws factors and components together from the log, so cutting a
// factor loose would leave the components as they were. Instead, for
// forced states f and the other factors o that go together with them,
//
//	P(y | do(f)) = Σ P(y | f, o) P(o).
//
// This is the same as observing f with each case weighted by 1 / P(f | o) (inverse
// probability weighting). The weights are a node that is added to the network and
// observed too; so call it once.
// A factor that follows from a forced one in graph, which may be nil, is not in o.
func (m model) forceFactors(do, given States, graph *dag.Graph) (rewritten, error) {
	q := rewritten{do: maps.Clone(do), given: maps.Clone(given)}
	forced := States{}
	for name, state := range do {
		// A factor that is also observed in another state stays for the network to refuse.
		observed, isGiven := given[name]
		if m.log.Column(name).Role() == logs.Factor && (!isGiven || observed == state) {
			forced[name] = state
		}
	}
	if len(forced) == 0 || m.cases(forced) == 0 {
		return q, nil
	}
	settled := slices.Collect(maps.Keys(forced))
	if graph != nil {
		settled = append(settled, graph.Descendants(settled...)...)
	}
	others := slices.DeleteFunc(m.log.Names(logs.Factor), func(name string) bool {
		return m.net.States(name) == nil || slices.Contains(settled, name)
	})
	s := m.stratify(forced, others)
	for name, state := range forced {
		delete(q.do, name)
		q.given[name] = state
	}
	q.given[weightNode] = "yes"
	q.adjusted = s.factors

	weights := make([]float64, s.Size)
	for i, all := range s.all {
		if s.with[i] > 0 {
			weights[i] = all / s.with[i]
		} else {
			q.leftOut += all / float64(m.log.Cases())
		}
	}
	// Scaled to at most 1, a weight is the chance of "yes".
	largest := slices.Max(weights)
	table := bayesnet.Table{Parents: s.factors}
	for _, w := range weights {
		table.Rows = append(table.Rows, []float64{1 - w/largest, w / largest})
	}
	return q, m.net.Add(weightNode, []string{"no", "yes"}, table)
}

// strata are the combinations of some factors' states, the last varying fastest.
type strata struct {
	discrete.Coding
	factors []string
	// all counts each stratum's cases, and with those that have the forced states.
	all, with []float64
}

// stratify is a forward selection: it adds the candidate that best predicts the forced
// states, again and again while the Bayesian information criterion (Schwarz 1978)
// improves. Each round reads every candidate's column once.
func (m model) stratify(forced States, candidates []string) strata {
	all := m.matching(nil)
	with := m.matching(forced)
	count := func(c discrete.Coding, factors []string) strata {
		return strata{c, factors, sum(c, all), sum(c, with)}
	}
	penalty := math.Log(float64(m.log.Cases())) / 2
	best := count(discrete.Coding{Codes: make([]int32, len(all)), Size: 1}, nil)
	for {
		base := best
		for _, name := range candidates {
			if slices.Contains(base.factors, name) || base.Size*len(m.net.States(name)) > maxStrata {
				continue
			}
			c := m.coding(name)
			if slices.Contains(c.Codes, logs.NotLogged) {
				continue // the network has pooled its states, which are too many to hold equal
			}
			for row := range c.Codes {
				c.Codes[row] += base.Codes[row] * int32(c.Size)
			}
			c.Size *= base.Size
			if s := count(c, append(slices.Clip(base.factors), name)); s.score(penalty) > best.score(penalty) {
				best = s
			}
		}
		if len(best.factors) == len(base.factors) {
			return best
		}
	}
}

// score is the log-likelihood of the forced states, less a penalty for each stratum
// that has cases.
func (s strata) score(penalty float64) (score float64) {
	for i, all := range s.all {
		if all > 0 {
			for _, n := range []float64{s.with[i], all - s.with[i]} {
				score += stats.XLogY(n, n/all)
			}
			score -= penalty
		}
	}
	return score
}
