package whatif

import (
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/logs"
)

const (
	weightNode = "(weight)"
	maxStrata  = 4096
)

// Question is a query for the model's network.
type Question struct {
	Do, Given map[string]string
	// Adjusted lists the factors that were held equal, and LeftOut is the part of
	// the cases in which those have states never seen with the forced factors'.
	Adjusted []string
	LeftOut  float64
}

// ForceFactors rewrites a question so that forcing a factor also changes what runs.
// The network draws factors and components together from the log, so cutting a
// factor loose would leave the components as they were. Instead, for
// forced states f and the other factors o that go together with them,
//
//	P(y | do(f)) = Σ P(y | f, o) P(o).
//
// This is the same as observing f with each case weighted by 1 / P(f | o), and the
// weights are a node that is added to the network and observed too; so call it once.
// A factor that follows from a forced one in graph, which may be nil, is not in o.
func (m Model) ForceFactors(do, given map[string]string, graph *dag.Graph) (Question, error) {
	q, forced := Question{Do: maps.Clone(do), Given: maps.Clone(given)}, maps.Clone(do)
	maps.DeleteFunc(forced, func(name, state string) bool {
		observed, ok := given[name]
		return m.Log.Column(name).Role() != logs.Factor || ok && observed != state
	})
	if len(forced) == 0 || m.Cases(forced) == 0 {
		return q, nil
	}
	settled := slices.Collect(maps.Keys(forced))
	if graph != nil {
		settled = append(settled, graph.Descendants(settled...)...)
	}
	others := slices.DeleteFunc(slices.Clone(m.Log.Names(logs.Factor)), func(name string) bool {
		return m.Net.States(name) == nil || slices.Contains(settled, name)
	})
	s := m.stratify(forced, others)
	maps.DeleteFunc(q.Do, func(name, _ string) bool { _, ok := forced[name]; return ok })
	maps.Copy(q.Given, forced)
	q.Given[weightNode], q.Adjusted = "yes", s.factors

	weights, largest := make([]float64, s.Size), 0.0
	for i, all := range s.all {
		if s.with[i] > 0 {
			weights[i] = all / s.with[i]
			largest = max(largest, weights[i])
		} else {
			q.LeftOut += all / float64(m.Log.Cases())
		}
	}
	table := bayesnet.Table{Parents: s.factors}
	for _, w := range weights {
		table.Rows = append(table.Rows, []float64{1 - w/largest, w / largest})
	}
	return q, m.Net.Add(weightNode, []string{"no", "yes"}, table)
}

// strata are the combinations of some factors' states, the last varying fastest.
type strata struct {
	discrete.Coding
	factors []string
	// all counts each stratum's cases, and with those that have the forced states.
	all, with []float64
}

// stratify adds the candidate that best tells where the forced states occur, again
// and again while the Bayesian information criterion improves.
func (m Model) stratify(forced map[string]string, candidates []string) strata {
	all, with := m.matching(nil), m.matching(forced)
	count := func(c discrete.Coding, factors []string) strata {
		return strata{c, factors, sum(c, all), sum(c, with)}
	}
	penalty := math.Log(float64(m.Log.Cases())) / 2
	best := count(discrete.Coding{Codes: make([]int32, len(all)), Size: 1}, nil)
	for {
		base := best
		for _, name := range candidates {
			if slices.Contains(base.factors, name) || base.Size*len(m.Net.States(name)) > maxStrata {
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
		for _, n := range []float64{s.with[i], all - s.with[i]} {
			if n > 0 {
				score += n * math.Log(n/all)
			}
		}
		if all > 0 {
			score -= penalty
		}
	}
	return score
}
