package compare

import (
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/rca"
)

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959964

// observation places a unit in a 2×2 table, one for each stratum.
type observation struct {
	*unit
	stratum        string
	exposed, event bool
}

// mantelHaenszel is the signed Cochran–Mantel–Haenszel statistic of the events
// among the exposed: Σ (observed − expected) over its standard error. Where
// cases share inputs, the variance is at least Σ (an input's part of that sum)².
func mantelHaenszel(cases []observation) float64 {
	type table struct{ all, exposed, events float64 }
	var tables []*table
	byStratum := map[string]*table{}
	for _, o := range cases {
		t := byStratum[o.stratum]
		if t == nil {
			t = &table{}
			byStratum[o.stratum], tables = t, append(tables, t)
		}
		t.all += o.cases
		t.exposed += o.cases * float64(bit(o.exposed))
		t.events += o.cases * float64(bit(o.event))
	}
	var surplus, variance float64
	for _, t := range tables {
		if t.all > 1 {
			variance += t.exposed * (t.all - t.exposed) * t.events * (t.all - t.events) / (t.all * t.all * (t.all - 1))
		}
	}
	byInput := clusterSums{}
	for _, o := range cases {
		t := byStratum[o.stratum]
		part := o.cases * (float64(bit(o.exposed)) - t.exposed/t.all) * (float64(bit(o.event)) - t.events/t.all)
		surplus += part
		byInput[o.cluster] += part
	}
	if variance == 0 {
		return 0
	}
	return surplus / math.Sqrt(max(variance, byInput.squares()))
}

// clusterSums holds a sum for each source input. Key 0 is for cases without one.
type clusterSums map[int32]float64

func (c clusterSums) squares() (sum float64) {
	for _, input := range slices.Sorted(maps.Keys(c)) {
		if input != 0 {
			sum += c[input] * c[input]
		}
	}
	return sum
}

// interval is Newcombe's hybrid score interval (1998) for the difference of the
// two rates. Cases that share inputs count for fewer, by their design effect.
func (s *study) interval(t [2]Tally) rca.Interval {
	var below, above [2]float64
	for side, tally := range t {
		byInput := clusterSums{}
		for _, u := range s.units {
			if u.side == side {
				byInput[u.cluster] += u.cases * (float64(bit(u.violated())) - tally.Rate)
			}
		}
		n, p := float64(tally.Cases), tally.Rate
		if binomial := n * p * (1 - p); binomial > 0 {
			n /= max(1, byInput.squares()/binomial)
		}
		centre := (n*p + z95*z95/2) / (n + z95*z95)
		half := z95 * math.Sqrt(n*p*(1-p)+z95*z95/4) / (n + z95*z95)
		below[side], above[side] = p-(centre-half), centre+half-p
	}
	change := t[after].Rate - t[before].Rate
	return rca.Interval{change - math.Hypot(below[after], above[before]), change + math.Hypot(above[after], below[before])}
}

// means holds the mean of the units' rest in each stratum.
type means map[string]*struct{ sum, cases float64 }

func (m means) add(stratum string, u *unit) {
	if m[stratum] == nil {
		m[stratum] = &struct{ sum, cases float64 }{}
	}
	m[stratum].sum += u.cases * u.rest
	m[stratum].cases += u.cases
}

// of gives the mean in the first of the strata that has any case.
func (m means) of(strata ...string) float64 {
	for _, stratum := range strata {
		if t := m[stratum]; t != nil {
			return t.sum / t.cases
		}
	}
	return 0
}
