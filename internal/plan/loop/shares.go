package loop

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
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

const resamples = 300

// Invariants estimates rates and shares by standardisation. The chance of a
// violation given the states is a noisy-OR over the faults, fitted to all cases:
// since they were chosen by earlier outcomes alone, the likelihood is that of any
// other design. That chance is then averaged over draws from the stated mix, with
// and without repairs. Intervals come from a Bayesian bootstrap of the counts.
func (f *Findings) Invariants() []Invariant {
	l, rng := f.loop, rand.New(rand.NewPCG(1, 1))
	list := []Invariant{}
	for _, inv := range l.invariants {
		list = append(list, (&standard{l, inv.faults, l.drawMix(inv, rng), rng, map[literal][]literal{}}).estimate(inv))
	}
	return list
}

// standard standardises one invariant to the mix.
type standard struct {
	*loop
	faults []*fault
	mix    []weighted
	rng    *rand.Rand
	// dependents remembers the answers of needing.
	dependents map[literal][]literal
}

// A pattern has a byte for each fault, which is 1 if a row meets it.
type pattern string

func (s *standard) pattern(row []int) pattern {
	met := make([]byte, len(s.faults))
	for k, f := range s.faults {
		if f.when.holds(row) {
			met[k] = 1
		}
	}
	return pattern(met)
}

// A blend is a weighted sum of the risks of patterns. Rates and Shapley values are
// blends whose weights do not depend on the hazards, so they are worked out once.
type blend map[pattern]float64

func (b blend) at(hazards []float64) (sum float64) {
	for _, p := range slices.Sorted(maps.Keys(b)) {
		total := hazards[0]
		for k := range len(p) {
			total += float64(p[k]) * hazards[k+1]
		}
		sum += b[p] * noisyor.Chance(total)
	}
	return sum
}

// rate returns the violation rate of the mix after some repairs.
func (s *standard) rate(repairs ...literal) blend {
	b := blend{}
	for _, drawn := range s.mix {
		row := slices.Clone(drawn.row)
		for _, r := range repairs {
			s.repair(row, r)
		}
		b[s.pattern(row)] += drawn.weight
	}
	return b
}

// repair holds a component in its baseline. As in the analysis of a log, switching
// it off also switches off those that need it, and a row stays as it is if the
// constraints forbid even that.
func (s *standard) repair(row []int, baseline literal) {
	old := row[baseline.variable]
	if row[baseline.variable] = baseline.state; old == baseline.state || s.Allowed(row) {
		return
	}
	wider := slices.Clone(row)
	row[baseline.variable] = old
	for _, off := range s.needing(baseline) {
		wider[off.variable] = off.state
	}
	if s.Allowed(wider) {
		copy(row, wider)
	}
}

// needing returns, switched off, the components that never run in the mix when one
// is skipped. It has none for any other state.
func (s *standard) needing(off literal) []literal {
	skipped := func(v int) int {
		if s.Variables[v].Factor {
			return -1
		}
		return slices.Index(s.Variables[v].States, logs.Skipped)
	}
	list, known := s.dependents[off]
	if !known && off.state == skipped(off.variable) {
		for v := range s.Variables {
			other := literal{variable: v, state: skipped(v)}
			if other.state >= 0 && !slices.ContainsFunc(s.mix, func(d weighted) bool { return off.holds(d.row) && !other.holds(d.row) }) {
				list = append(list, other)
			}
		}
		s.dependents[off] = list
	}
	return list
}

// baselines returns the best state of each confirmed component of the faults.
func (s *standard) baselines(hazards []float64) (best []literal) {
	for v, variable := range s.Variables {
		if !s.ledger.confirmed(v) || !slices.ContainsFunc(s.faults, func(f *fault) bool { return f.when.names(v) }) {
			continue
		}
		// Faults that ask only for two parts to agree are mended by the baselines
		// together, so those before this one break a tie.
		choice, lowest := literal{}, 3.0
		for state := range variable.States {
			r := literal{variable: v, state: state}
			if rate := s.rate(r).at(hazards) + s.rate(append(slices.Clip(best), r)...).at(hazards); rate < lowest {
				choice, lowest = r, rate
			}
		}
		best = append(best, choice)
	}
	return best
}

// influences returns each repair's Shapley value. Every row of the mix takes a few
// rotations of one random order of the repairs and of its reverse. For up to three
// repairs those are all orders.
func (s *standard) influences(repairs []literal) []blend {
	blends := make([]blend, len(repairs))
	for i := range blends {
		blends[i] = blend{}
	}
	for _, drawn := range s.mix {
		order, rotations := s.rng.Perm(len(repairs)), min(len(repairs), 3)
		weight := drawn.weight / float64(2*rotations)
		for turn := range 2 * rotations {
			if turn == rotations {
				slices.Reverse(order)
			}
			row, before := slices.Clone(drawn.row), s.pattern(drawn.row)
			for _, i := range slices.Concat(order[turn%rotations:], order[:turn%rotations]) {
				s.repair(row, repairs[i])
				if after := s.pattern(row); after != before {
					blends[i][before] += weight
					blends[i][after] -= weight
					before = after
				}
			}
		}
	}
	return blends
}

// fit returns the hazards of the leak and of each fault, and resamples of them.
func (s *standard) fit(inv *invariant) (hazards []float64, resampled [][]float64) {
	variables, conditions := make([]coded.Variable, len(s.faults)), []coded.Condition{nil}
	for k, f := range s.faults {
		variables[k] = coded.Variable{Codes: make([]uint8, len(s.rows)), States: 2}
		for i, row := range s.rows {
			if f.when.holds(row) {
				variables[k].Codes[i] = 1
			}
		}
		conditions = append(conditions, coded.Condition{{Var: k, States: coded.Only(1)}})
	}
	var checked []int32
	for i := range s.rows {
		if inv.checked.has(i) {
			checked = append(checked, int32(i))
		}
	}
	cells := noisyor.Group(coded.NewData(variables, len(s.rows)), checked, conditions)
	events, quiet := make([]float64, len(cells.Members)), make([]float64, len(cells.Members))
	for _, i := range checked {
		if inv.violated.has(int(i)) {
			events[cells.Of[i]]++
		} else {
			quiet[cells.Of[i]]++
		}
	}
	hazards = cells.Fit(events, quiet, nil, nil)
	for range resamples {
		resampled = append(resampled, cells.Fit(s.shake(events), s.shake(quiet), nil, nil))
	}
	return hazards, resampled
}

// shake resamples counts, under Jeffreys' prior.
func (s *standard) shake(counts []float64) (shaken []float64) {
	for _, n := range counts {
		shaken = append(shaken, distuv.Gamma{Alpha: n + 0.5, Beta: 1, Src: s.rng}.Rand())
	}
	return shaken
}

func (s *standard) estimate(inv *invariant) Invariant {
	hazards, resampled := s.fit(inv)
	rate := s.rate()
	out := Invariant{
		Name: inv.name, Violations: inv.violated.common(inv.violated), Missed: s.watch.missed(inv),
		Conditions: []Condition{}, Suspects: []Suspect{},
	}
	if out.Rate = rate.at(hazards); out.Violations == 0 || out.Rate == 0 {
		return out
	}
	for k, f := range s.faults {
		if f.sure >= promising && len(s.unconfirmed(f.when)) == 0 {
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
		v, share := s.Variables[repairs[i].variable], influence.at(hazards)/out.Rate
		low, high := stat.Quantile(0.025, stat.Empirical, shares, nil), stat.Quantile(0.975, stat.Empirical, shares, nil)
		out.Suspects = append(out.Suspects, Suspect{v.Name, true, share, rca.Interval{min(low, share), max(high, share)}, v.States[repairs[i].state], []string{}})
	}
	slices.SortStableFunc(out.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Share, a.Share) })
	return out
}
