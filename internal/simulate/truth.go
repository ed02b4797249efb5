package simulate

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mtcause/mtcause/logs"
)

// Truth holds a system's true figures. A component that is absent from the maps
// has no influence.
type Truth struct {
	Rate, Background    float64
	Influence, FixAlone map[string]float64
	// Baseline is nil for a Formula.
	Baseline map[string]string
}

// Truth works from the definitions: it sums over every state of the invariant's
// ancestors, for every set of repairs.
func (s *System) Truth() Truth {
	parts := s.ancestors()
	rate := func(baselines map[*Part]string) (sum float64) {
		s.enumerate(parts, baselines, func(c Case, chance float64) { sum += chance * s.risk(c) })
		return sum
	}
	t := Truth{Rate: rate(nil), Influence: map[string]float64{}, FixAlone: map[string]float64{}, Baseline: map[string]string{}}
	players := slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return p.factor })
	for _, p := range players {
		t.FixAlone[p.Name] = math.Inf(-1)
		for _, w := range p.mix {
			if gain := t.Rate - rate(map[*Part]string{p: w.State}); w.Chance > 0 && gain > t.FixAlone[p.Name]+1e-12 {
				t.FixAlone[p.Name], t.Baseline[p.Name] = gain, w.State
			}
		}
	}

	names := make([]string, len(players))
	for i, p := range players {
		names[i] = p.Name
	}
	left := make([]float64, 1<<len(players))
	for set := range left {
		baselines := map[*Part]string{}
		for i, p := range players {
			if set>>i&1 == 1 {
				baselines[p] = t.Baseline[p.Name]
			}
		}
		left[set] = rate(baselines)
	}
	t.share(names, left)
	return t
}

// share sets the background and the Shapley values. left[set] is the rate once the
// components are repaired whose bits are in set.
func (t *Truth) share(names []string, left []float64) {
	n := len(names)
	t.Background = left[len(left)-1]
	for i, name := range names {
		sum := 0.0
		for set := range left {
			if set>>i&1 == 0 {
				sum += (left[set] - left[set|1<<i]) / float64(n*combin.Binomial(n-1, bits.OnesCount(uint(set))))
			}
		}
		if math.Abs(sum) > 1e-12 {
			t.Influence[name] = sum
		}
	}
}

// truthSample is the number of cases over which a Formula's truth is averaged. Risks
// are averaged, not verdicts, so an influence is off by about a hundredth of itself.
const truthSample = 30_000

// Truth averages the risk over one fixed sample, for every set of repairs. Rates
// are fractions of the checked lines of a log, so a case weighs as much as it has
// of those. The cost doubles with each guilty component.
func (f *Formula) Truth() Truth {
	rng := rand.New(rand.NewPCG(0, 0x7472757468))
	left := make([]float64, 1<<len(f.repairs))
	repaired := make(values, len(f.draws))
	checked := 0.0
	for i := range truthSample {
		v := f.draw(rng, i, truthSample)
		weight := 0.0
		for _, verdict := range f.verdicts(rng, v) {
			if verdict != logs.NotChecked {
				weight++
			}
		}
		checked += weight
		for set := range left {
			copy(repaired, v)
			for k, r := range f.repairs {
				if set>>k&1 == 1 {
					repaired[r.variable] = r.value
				}
			}
			left[set] += weight * f.risk(repaired)
		}
	}
	for set := range left {
		left[set] /= checked
	}

	t := Truth{Rate: left[0], Influence: map[string]float64{}, FixAlone: map[string]float64{}}
	names := make([]string, len(f.repairs))
	for k, r := range f.repairs {
		names[k] = f.components[r.variable].name
		t.FixAlone[names[k]] = t.Rate - left[1<<k]
	}
	t.share(names, left)
	return t
}

// ancestors returns the parts on which the verdict depends, in causal order.
func (s *System) ancestors() []*Part {
	needed := make([]bool, len(s.parts))
	for _, cause := range s.causes {
		for _, t := range cause.When {
			needed[t.part.index] = true
		}
	}
	for _, p := range slices.Backward(s.parts) {
		for _, parent := range p.parents() {
			needed[parent.index] = needed[parent.index] || needed[p.index]
		}
	}
	return slices.DeleteFunc(slices.Clone(s.parts), func(p *Part) bool { return !needed[p.index] })
}

// enumerate visits every combination of some parts' states that has a chance.
func (s *System) enumerate(parts []*Part, baselines map[*Part]string, visit func(c Case, chance float64)) {
	c := make(Case, len(s.parts))
	var step func(i int, chance float64)
	step = func(i int, chance float64) {
		if i == len(parts) {
			visit(c, chance)
			return
		}
		for _, w := range parts[i].outcomes(c, baselines[parts[i]]) {
			if c[parts[i].index] = w.State; w.Chance > 0 {
				step(i+1, chance*w.Chance)
			}
		}
	}
	step(0, 1)
}
