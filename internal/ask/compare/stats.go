package compare

import (
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/rca"
)

// observation places a unit in a 2×2 table, one for each stratum.
type observation struct {
	*unit
	stratum        string
	exposed, event bool
}

// mantelHaenszel is the z-score of the Cochran–Mantel–Haenszel test that the exposed
// have more events. Where cases share inputs, the variance is at least the
// cluster-robust one: Σ over inputs of (that input's part of the surplus)².
func mantelHaenszel(cases []observation) float64 {
	var tables []stats.Stratum
	index := map[string]int{}
	for _, o := range cases {
		if _, ok := index[o.stratum]; !ok {
			index[o.stratum] = len(tables)
			tables = append(tables, stats.Stratum{})
		}
		tables[index[o.stratum]].Add(o.cases, float64(bit(o.exposed)), float64(bit(o.event)))
	}
	byInput := clusterSums{}
	for _, o := range cases {
		t := tables[index[o.stratum]]
		byInput[o.cluster] += o.cases * (float64(bit(o.exposed)) - t.X/t.N) * (float64(bit(o.event)) - t.Y/t.N)
	}
	score := stats.MantelHaenszel(tables)
	score.Variance = max(score.Variance, byInput.squares())
	return score.Z()
}

// clusterSums holds a sum for each source input. Key 0 is for cases without one.
type clusterSums map[int32]float64

// squares adds up the squared sums of the inputs, in a fixed order so that the
// rounding is the same in every run.
func (c clusterSums) squares() (sum float64) {
	for _, input := range slices.Sorted(maps.Keys(c)) {
		if input != 0 {
			sum += c[input] * c[input]
		}
	}
	return sum
}

// interval is Newcombe's hybrid score interval (1998) for the difference of the
// two rates. Each rate p of n cases gets Wilson's interval,
// and the distances from the rates to their bounds add in quadrature. Cases that
// share inputs count for fewer: n is divided by their design effect.
func (s *comparison) interval(t [2]Tally) rca.Interval {
	var below, above [2]float64
	// What an input adds to both rates alike cancels in their difference.
	byInput := clusterSums{}
	for _, u := range s.units {
		sign := float64(2*u.side - 1)
		byInput[u.cluster] += sign * u.cases * (float64(bit(u.violated())) - t[u.side].Rate) / float64(t[u.side].Cases)
	}
	binomial := 0.0
	for _, tally := range t {
		binomial += tally.Rate * (1 - tally.Rate) / float64(tally.Cases)
	}
	for side, tally := range t {
		n := float64(tally.Cases)
		p := tally.Rate
		if binomial > 0 {
			n /= max(1, byInput.squares()/binomial)
		}
		bounds := stats.Wilson(n*p, n)
		below[side] = p - bounds[0]
		above[side] = bounds[1] - p
	}
	change := t[after].Rate - t[before].Rate
	return rca.Interval{
		change - math.Hypot(below[after], above[before]),
		change + math.Hypot(above[after], below[before]),
	}
}

// means holds the mean of the units' residuals in each stratum.
type means map[string]struct{ sum, cases float64 }

func (m means) add(stratum string, u *unit) {
	t := m[stratum]
	t.sum += u.cases * u.residual
	t.cases += u.cases
	m[stratum] = t
}

// of gives the mean in the first of the strata that has any case.
func (m means) of(strata ...string) float64 {
	for _, stratum := range strata {
		if t, ok := m[stratum]; ok {
			return t.sum / t.cases
		}
	}
	return 0
}
