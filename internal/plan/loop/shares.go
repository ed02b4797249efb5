package loop

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/rca"
)

// Invariant is what the loop found about one invariant. Rates and shares are those
// of the stated mix, not of the cases that ran.
type Invariant struct {
	Name string `json:"name"`
	// Violations counts those seen, in all cases.
	Violations int     `json:"violations"`
	Rate       float64 `json:"rate"`
	// Missed is the chance that a further fault would not have shown yet.
	Missed     float64     `json:"missed"`
	Conditions []Condition `json:"conditions"`
	// Suspects is sorted by share.
	Suspects []Suspect `json:"suspects"`
}

// Condition is a conjunction of states, and the chance that it causes a violation.
type Condition struct {
	When        map[string]rca.Clause `json:"when"`
	Probability float64               `json:"probability"`
}

// Suspect is a component's part in the violations of one invariant.
type Suspect struct {
	Component string `json:"component"`
	// Confirmed is false for one that cannot be switched, and was only observed.
	Confirmed bool `json:"confirmed"`
	// Share is its Shapley value over the rate, and Interval a 95% interval for that.
	Share    float64      `json:"share"`
	Interval rca.Interval `json:"interval"`
	Baseline string       `json:"baseline"`
	// SameAs lists the components that cannot be switched apart from it.
	SameAs []string `json:"same_as"`
}

// resamples is the size of the bootstrap.
const resamples = 300

// Invariants estimates rates and shares by standardisation. The chance of a
// violation given the states is a noisy-OR over the faults, fitted to the cases on fresh
// inputs: since they were chosen by earlier outcomes alone, the likelihood is that of any
// other design. That chance is then averaged over draws from the stated mix, with
// and without repairs. Intervals come from a Bayesian bootstrap of the counts.
//
// A share means what it does in the analysis of a log, but is not computed by the
// engine. That repairs logged cases along a causal graph. Here the rows are simulated,
// and a repair has to keep to the experiment's constraints, which can only be asked
// about one whole row at a time.
func (f *Findings) Invariants() []Invariant {
	rng := rand.New(rand.NewPCG(1, 1))
	list := []Invariant{}
	for _, inv := range f.loop.invariants {
		s := &standardiser{f.loop, inv, f.loop.sampleMix(inv, rng), rng, map[plan.Pick][]plan.Pick{}}
		list = append(list, s.estimate())
	}
	return list
}

// standardiser standardises one invariant to the mix.
type standardiser struct {
	*loop
	inv *target
	mix []weighted
	rng *rand.Rand
	// dependents remembers the answers of dependentsOf.
	dependents map[plan.Pick][]plan.Pick
}

// A pattern has a byte for each fault, which is 1 if a row meets it.
type pattern string

func (s *standardiser) pattern(row []int) pattern {
	met := make([]byte, len(s.inv.faults))
	for k, f := range s.inv.faults {
		if f.when.holds(row) {
			met[k] = 1
		}
	}
	return pattern(met)
}

// A riskSum is a weighted sum of the risks of patterns. Rates and Shapley values are
// such sums, whose weights do not depend on the hazards, so they are worked out once
// for the whole bootstrap.
type riskSum map[pattern]float64

// at returns the sum for the hazards of the leak and of each fault. It adds in a fixed
// order, so that the rounding is the same on every run.
func (r riskSum) at(hazards []float64) (sum float64) {
	for _, p := range slices.Sorted(maps.Keys(r)) {
		total := hazards[0]
		for k := range len(p) {
			total += float64(p[k]) * hazards[k+1]
		}
		sum += r[p] * noisyor.Chance(total)
	}
	return sum
}

// rate returns the violation rate of the mix after some repairs.
func (s *standardiser) rate(repairs ...plan.Pick) riskSum {
	rate := riskSum{}
	for _, drawn := range s.mix {
		row := slices.Clone(drawn.row)
		for _, r := range repairs {
			s.repair(row, r)
		}
		rate[s.pattern(row)] += drawn.weight
	}
	return rate
}

// repair holds a component in its baseline. As in the analysis of a log, switching
// it off also switches off those that need it, and a row stays as it is if the
// constraints forbid even that.
func (s *standardiser) repair(row []int, baseline plan.Pick) {
	old := row[baseline.Variable]
	row[baseline.Variable] = baseline.State
	if old == baseline.State || s.Allowed(row) {
		return
	}
	wider := slices.Clone(row)
	row[baseline.Variable] = old
	for _, off := range s.dependentsOf(baseline) {
		wider[off.Variable] = off.State
	}
	if s.Allowed(wider) {
		copy(row, wider)
	}
}

// dependentsOf returns, switched off, the components that never run in the mix when one
// is skipped. It has none for any other state. Unlike a structural zero in a log, this
// asks for no least expected count: repair checks the result against the constraints.
func (s *standardiser) dependentsOf(off plan.Pick) []plan.Pick {
	list, known := s.dependents[off]
	if known || off.State != s.Variables[off.Variable].Off() {
		return list
	}
	for i, v := range s.Variables {
		other := plan.Pick{Variable: i, State: v.Off()}
		runsWithout := func(drawn weighted) bool { return off.In(drawn.row) && !other.In(drawn.row) }
		if other.State >= 0 && !slices.ContainsFunc(s.mix, runsWithout) {
			list = append(list, other)
		}
	}
	s.dependents[off] = list
	return list
}

// baselines returns the best state of each confirmed component of the faults.
func (s *standardiser) baselines(hazards []float64) (best []plan.Pick) {
	for v, variable := range s.Variables {
		inFault := slices.ContainsFunc(s.reported(s.inv), func(f *fault) bool { return f.when.names(v) })
		if !inFault || !s.ledger.confirmed(v) {
			continue
		}
		// Faults that ask only for two parts to agree are mended by the baselines
		// together, so those before this one break a tie.
		var choice plan.Pick
		lowest := math.Inf(1)
		for state := range variable.States {
			r := plan.Pick{Variable: v, State: state}
			rate := s.rate(r).at(hazards) + s.rate(append(slices.Clip(best), r)...).at(hazards)
			if rate < lowest {
				choice, lowest = r, rate
			}
		}
		best = append(best, choice)
	}
	return best
}

// influences returns each repair's Shapley value: the mean, over the orders of the
// repairs, of the risk that it removes in its turn. Every row of the mix takes a few
// rotations of one random order and of its reverse. For up to three repairs those are
// all orders. The cost is O(rows · repairs) calls of repair.
//
// Package shapley does not serve here, since its games are worth a number. These values
// are riskSums, so one pass over the mix does for every resample of the hazards.
func (s *standardiser) influences(repairs []plan.Pick) []riskSum {
	values := make([]riskSum, len(repairs))
	for i := range values {
		values[i] = riskSum{}
	}
	rotations := min(len(repairs), 3)
	for _, drawn := range s.mix {
		order := s.rng.Perm(len(repairs))
		weight := drawn.weight / float64(2*rotations)
		for turn := range 2 * rotations {
			if turn == rotations {
				slices.Reverse(order)
			}
			row := slices.Clone(drawn.row)
			before := s.pattern(row)
			for _, i := range slices.Concat(order[turn%rotations:], order[:turn%rotations]) {
				s.repair(row, repairs[i])
				if after := s.pattern(row); after != before {
					values[i][before] += weight
					values[i][after] -= weight
					before = after
				}
			}
		}
	}
	return values
}

// fit returns the hazards of the leak and of each fault, and resamples of them.
func (s *standardiser) fit() (hazards []float64, resampled [][]float64) {
	met := make([][]int32, 1+len(s.inv.faults))
	for i, c := range s.cases {
		if _, checked := c.Violated[s.inv.name]; !checked || !c.fresh {
			continue
		}
		met[0] = append(met[0], int32(i))
		for k, f := range s.inv.faults {
			if f.when.holds(c.Row) {
				met[k+1] = append(met[k+1], int32(i))
			}
		}
	}
	cells := noisyor.GroupMet(len(s.cases), met)
	events := make([]float64, len(cells.Members))
	quiet := make([]float64, len(cells.Members))
	for _, i := range met[0] {
		if s.cases[i].Violated[s.inv.name] {
			events[cells.Of[i]]++
		} else {
			quiet[cells.Of[i]]++
		}
	}
	hazards = cells.Fit(events, quiet, nil, nil)
	for range resamples {
		resampled = append(resampled, cells.Fit(s.bootstrap(events), s.bootstrap(quiet), nil, nil))
	}
	return hazards, resampled
}

// bootstrap resamples counts as in Rubin's Bayesian bootstrap (1981). A count n becomes
// a draw from Gamma(n + ½, 1), so that a cell's rate has its posterior under Jeffreys' prior.
func (s *standardiser) bootstrap(counts []float64) (resampled []float64) {
	for _, n := range counts {
		resampled = append(resampled, distuv.Gamma{Alpha: n + 0.5, Beta: 1, Src: s.rng}.Rand())
	}
	return resampled
}

func (s *standardiser) estimate() Invariant {
	hazards, resampled := s.fit()
	rate := s.rate()
	out := Invariant{
		Name: s.inv.name, Violations: s.total(s.inv).failed, Rate: rate.at(hazards), Missed: s.missed(s.inv),
		Conditions: []Condition{}, Suspects: []Suspect{},
	}
	if out.Violations == 0 || out.Rate == 0 {
		return out
	}
	for k, f := range s.inv.faults {
		open := slices.ContainsFunc(f.when, func(lit literal) bool { return s.unconfirmed(lit.variable) })
		if !open && slices.Contains(s.reported(s.inv), f) {
			out.Conditions = append(out.Conditions, Condition{s.clauses(f.when), noisyor.Chance(hazards[k+1])})
		}
	}
	repairs := s.baselines(hazards)
	for i, influence := range s.influences(repairs) {
		var shares []float64
		for _, h := range resampled {
			shares = append(shares, influence.at(h)/rate.at(h))
		}
		slices.Sort(shares)
		// The prior's half counts can push the percentiles past the estimate itself.
		share := influence.at(hazards) / out.Rate
		low := min(share, stat.Quantile(0.025, stat.Empirical, shares, nil))
		high := max(share, stat.Quantile(0.975, stat.Empirical, shares, nil))
		v := s.Variables[repairs[i].Variable]
		out.Suspects = append(out.Suspects, Suspect{
			Component: v.Name, Confirmed: true, Share: share, Interval: rca.Interval{low, high},
			Baseline: v.States[repairs[i].State], SameAs: []string{},
		})
	}
	slices.SortStableFunc(out.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Share, a.Share) })
	return out
}
