package loop

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// weighted is a row that stands for a part of the stated mix.
type weighted struct {
	row    []int
	weight float64
}

// sampleMix returns rows whose weights, which add up to 1, give the stated mix where
// an invariant is checked.
//
// So that rare faults count too, it draws in turn from within each fault and from the
// mix. That is importance sampling from a mixture, whose density is proportional to
// that of the mix times
//
//	1 + Σ 1/P(f) over the faults f that a row meets,
//
// so a row weighs the inverse of this. Rows that the constraints refuse are rejected.
func (l *loop) sampleMix(inv *target, rng *rand.Rand) (mix []weighted) {
	const draws, tries = 6000, 200_000
	// chances holds each P(f), and given the distribution of the state of each literal of f.
	chances := make([]float64, len(inv.faults))
	given := make([][]distuv.Categorical, len(inv.faults))
	for k, f := range inv.faults {
		chances[k] = 1
		for _, lit := range f.when {
			kept := make([]float64, len(l.Variables[lit.variable].Chances))
			for state, chance := range l.Variables[lit.variable].Chances {
				if lit.admits[state] {
					kept[state] = chance
				}
			}
			chances[k] *= floats.Sum(kept)
			given[k] = append(given[k], distuv.NewCategorical(kept, rng))
		}
	}

	total := 0.0
	for try := 0; len(mix) < draws && try < tries; try++ {
		row := l.Draw(rng)
		if k := try % (len(inv.faults) + 1); k < len(inv.faults) {
			for i, lit := range inv.faults[k].when {
				row[lit.variable] = int(given[k][i].Rand())
			}
		}
		density := 1.0
		for k, f := range inv.faults {
			if f.when.holds(row) {
				density += 1 / chances[k]
			}
		}
		if inv.gaps.meets(row) == nil && l.Allowed(row) {
			mix = append(mix, weighted{row, 1 / density})
			total += 1 / density
		}
	}
	for i := range mix {
		mix[i].weight /= total
	}
	return mix
}
