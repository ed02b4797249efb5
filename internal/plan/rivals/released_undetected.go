package rivals

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/plan/loop"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/plan"
)

// The search for further faults ends when one would have been missed with no more
// than a small chance, or after so many cases in which it found nothing.
const missedAtMost, patience = 0.02, 400

// searching is the stopping rule: it reports whether it is too early to say that no
// fault is left. While nothing is violated, it always is.
func (l *released) searching() bool {
	if !slices.ContainsFunc(l.invariants, func(inv *invariant) bool { return inv.violated.size() > 0 }) {
		return true
	}
	_, missed := l.leastTested()
	return l.searched < patience && (missed > missedAtMost || slices.ContainsFunc(l.invariants, l.unexplained))
}

// unexplained reports whether it is too early to put the violations outside the
// known faults down to background. Several flaky faults look like that at first.
func (l *released) unexplained(inv *invariant) bool {
	const casesEach, cases = 30, 400 // for each such violation, and at most
	outside := l.cases(inv, inv.scopeOf(nil, nil))
	return outside.size() < min(casesEach*outside.common(inv.violated), cases)
}

// leastTested returns the invariant that is likeliest to hide a further fault.
func (l *released) leastTested() (least *invariant, missed float64) {
	for _, inv := range l.invariants {
		if chance := l.prior.missed(inv); chance > missed {
			least, missed = inv, chance
		}
	}
	return least, missed
}

// search plans cases that are likely to meet a fault that has not shown, and draws
// from the mix, which are fair to faults of every kind. One case in three is a draw
// at first, and two in three once the likely faults have been tried.
func (l *released) search() (r round) {
	const early = 60
	inv, _ := l.leastTested()
	for range l.roundSize() {
		l.searched++
		chosen := (l.searched%3 != 0) == (l.searched < early)
		c := loop.FromMix
		if chosen && inv != nil && l.prior.varying != nil {
			if row, _ := l.mostInformative(l.prior.undetected(inv, l.detectable(inv)), nil); row != nil {
				c = loop.Case{Row: row, Reason: "search for a fault of " + inv.name}
			}
		}
		r.cases = append(r.cases, c)
	}
	return r
}

// A simulatedFault is one that might exist but has not shown.
type simulatedFault struct {
	when condition
	// chance is that of a violation where it is met, and row an allowed case that meets it.
	chance float64
	row    []int
}

// faultPrior simulates further faults, for a power analysis of the cases so far. One
// fixed sample says how likely a fault is to have been missed. Fresh samples steer
// the search, so that it cannot overfit that one.
type faultPrior struct {
	designer
	// pool holds allowed rows. A fault takes its states from one, so that it can occur.
	pool    [][]int
	varying []int
	fixed   []simulatedFault
}

// newFaultPrior needs a history of at least one case.
func newFaultPrior(d designer) *faultPrior {
	const poolSize, fixedSize = 400, 3000
	p := &faultPrior{designer: d, varying: d.Varying()}
	likely := plan.Space{Variables: slices.Clone(d.Variables)}
	for i, v := range d.Variables {
		chances := make([]float64, len(v.States))
		for state := range chances {
			chances[state] = priorWeight(v, literal{i, state, false})
		}
		floats.Scale(1/floats.Sum(chances), chances)
		likely.Variables[i].Chances = chances
	}
	// If the constraints refuse most of the likely rows, the mix fills the pool. The
	// first case keeps it from being empty.
	for _, space := range []plan.Space{likely, d.Space} {
		for try := 0; try < 20*poolSize && len(p.pool) < poolSize; try++ {
			if row := space.Draw(d.rng); d.Allowed(row) {
				p.pool = append(p.pool, row)
			}
		}
	}
	p.pool = append(p.pool, d.rows[0])
	p.fixed = p.simulate(fixedSize)
	return p
}

// simulate returns faults of one, two and three literals in turn. Half of them nearly
// always violate, and the others with a chance from 0.2 to 0.7.
func (p *faultPrior) simulate(n int) []simulatedFault {
	all := make([]simulatedFault, n)
	for i := range all {
		f := simulatedFault{chance: 0.99, row: p.pool[p.rng.IntN(len(p.pool))]}
		if i%2 == 0 {
			f.chance = 0.2 + 0.5*p.rng.Float64()
		}
		for len(f.when) < min(1+i%3, len(p.varying)) {
			if v := p.varying[p.rng.IntN(len(p.varying))]; !f.when.names(v) {
				f.when = append(f.when, literal{v, f.row[v], false})
			}
		}
		all[i] = f
	}
	return all
}

// detectable returns the scope in which a further fault of an invariant could show:
// outside its known faults, and outside any other invariant's fault in which it is
// checked less than one time in ten.
func (h *history) detectable(inv *invariant) scope {
	sc := inv.scopeOf(nil, nil)
	for _, other := range h.invariants {
		for _, f := range other.faults {
			if met := h.cases(other, scope{base: f.when}); 10*met.common(inv.checked) < met.size() {
				sc.others = append(sc.others, f.when)
			}
		}
	}
	return sc
}

// missChances returns those of some faults that could show for an invariant, and for
// each the chance that it would not have so far. If n checked cases meet a fault that
// raises the rate from p to q, that is
//
//	(√(pq) + √((1 − p)(1 − q)))²ⁿ,
//
// a power of the Bhattacharyya coefficient of the two rates. With no background, it is
// the exact (1 − q)ⁿ. The cost is O(cases / 64) for each fault.
func (p *faultPrior) missChances(inv *invariant, faults []simulatedFault) (kept []hypothesis, chances []float64) {
	sc := p.detectable(inv)
	all := p.within(sc)
	cases := all.and(inv.checked)
	rate := float64(cases.common(inv.violated)) / float64(cases.size()+1)
	uncheckedRate := 1 - float64(cases.size())/float64(all.size()+1)
	met := slices.Clone(all)
	for _, f := range faults {
		if !sc.holds(f.row) {
			continue
		}
		copy(met, all)
		for _, l := range f.when {
			met.keep(p.meeting[p.index[l]])
		}
		checked := met.common(inv.checked)
		if n := met.size(); checked == 0 && n > 2 && math.Pow(uncheckedRate, float64(n)) < 0.01 {
			continue // too many verdicts are missing for chance, so a precondition rules it out
		}
		raised := rate + f.chance*(1-rate)
		coefficient := math.Sqrt(rate*raised) + math.Sqrt((1-rate)*(1-raised))
		kept = append(kept, hypothesis{f.when, raised, max(rate, 0.001)}) // entropy needs a rate above 0
		chances = append(chances, math.Pow(coefficient, float64(2*checked)))
	}
	return kept, chances
}

// missed returns the chance that a further fault of an invariant would not have shown.
func (p *faultPrior) missed(inv *invariant) float64 {
	_, chances := p.missChances(inv, p.fixed)
	return floats.Sum(chances) / float64(max(len(chances), 1))
}

// undetected returns the posterior of a further fault of an invariant, given that there
// is one: simulated faults, resampled by their chances of having been missed. It has
// only a sample, and the scope in which cases are to be chosen.
func (p *faultPrior) undetected(inv *invariant, sc scope) *posterior {
	const candidates = 2000
	further := &posterior{scope: sc}
	if faults, chances := p.missChances(inv, p.simulate(candidates)); floats.Sum(chances) > 0 {
		pick := distuv.NewCategorical(chances, p.rng)
		for range 2 * sampleSize {
			further.sample = append(further.sample, faults[int(pick.Rand())])
		}
	}
	return further
}
