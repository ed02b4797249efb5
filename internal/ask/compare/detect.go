package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// role says how a condition enters the joint model of both logs.
type role uint8

const (
	// split gives it a hazard in each log, and tied one for both.
	split role = iota
	tied
	// absent leaves it out: the null hypothesis for a condition on a new state,
	// which has no hazard before to be tied to.
	absent
)

// joint fits one mechanism to both logs. Its variable k says whether condition
// k is met, and its last variable is the side.
type joint struct {
	data              *coded.Data
	rows              []int32
	events, nonEvents []float64
}

func (s *comparison) newJoint(m *mechanism) *joint {
	type cell struct {
		side    int
		pattern string
	}
	j := &joint{}
	rows := map[cell]int32{}
	vars := slices.Repeat([]coded.Variable{{States: 2}}, len(m.conditions)+1)
	for _, u := range s.units {
		if u.outcomes[m.index] == notAtRisk {
			continue
		}
		at := cell{u.side, u.patterns[m.index]}
		row, ok := rows[at]
		if !ok {
			row = int32(len(rows))
			rows[at] = row
			j.rows = append(j.rows, row)
			j.events = append(j.events, 0)
			j.nonEvents = append(j.nonEvents, 0)
			for k, met := range append([]byte(at.pattern), byte(u.side)) {
				vars[k].Codes = append(vars[k].Codes, met)
			}
		}
		if u.outcomes[m.index] == event {
			j.events[row] += u.cases
		} else {
			j.nonEvents[row] += u.cases
		}
	}
	j.data = coded.NewData(vars, len(rows))
	return j
}

// fit returns each condition's hazard in each log, and the deviance. A cell whose
// conditions' hazards add up to h has an event with the chance 1 − e⁻ʰ, so
//
//	deviance = 2 Σ (non-events · h − events · ln(1 − e⁻ʰ)).
func (j *joint) fit(roles []role) (hazards [][2]float64, deviance float64) {
	// Term 0 is the leak, which stands for condition 0 when that is tied. first gives
	// each condition's first term.
	terms := []coded.Condition{{}}
	first := make([]int, len(roles))
	for k, r := range roles {
		met := coded.Condition{{Var: k, States: coded.Only(1)}}
		first[k] = len(terms)
		switch {
		case r == split:
			for side := range 2 {
				terms = append(terms, met.With(coded.Literal{Var: len(roles), States: coded.Only(side)}))
			}
		case r == tied && k > 0:
			terms = append(terms, met)
		}
	}
	cells := noisyor.Group(j.data, j.rows, terms)
	events := make([]float64, len(cells.Members))
	nonEvents := make([]float64, len(cells.Members))
	for _, row := range j.rows {
		events[cells.Of[row]] += j.events[row]
		nonEvents[cells.Of[row]] += j.nonEvents[row]
	}
	theta := cells.Fit(events, nonEvents, nil, nil)
	for cell, h := range cells.Hazards(theta) {
		deviance += 2 * (nonEvents[cell]*h - stats.XLogY(events[cell], noisyor.Chance(h)))
	}
	hazards = make([][2]float64, len(roles))
	for k, r := range roles {
		if r == split {
			hazards[k] = [2]float64{theta[first[k]], theta[first[k]+1]}
		} else if r == tied && k > 0 {
			hazards[k] = [2]float64{theta[first[k]], theta[first[k]]}
		}
	}
	hazards[0][before] += theta[0]
	hazards[0][after] += theta[0]
	return hazards, deviance
}

// detect sets the hazards of m's conditions. Each starts with one in each log,
// and the two are tied, weakest first, unless that raises the deviance by more
// than z²: backward elimination by likelihood-ratio tests. A change is confirmed
// if matched cases differ by z standard errors. Each condition's z is two-sided, at
// the level alpha over its multiplicity. It takes up to four fits for each condition.
//
// A condition on a new state counts as a change only if rateRose is set.
func (s *comparison) detect(m *mechanism, alpha float64, rateRose bool) {
	j := s.newJoint(m)
	if len(j.rows) == 0 {
		return
	}
	roles := make([]role, len(m.conditions))
	nulls := make([]role, len(m.conditions))
	z := make([]float64, len(m.conditions))
	for k, c := range m.conditions {
		z[k] = stats.CriticalZ(alpha / c.multiplicity / 2)
		nulls[k] = tied
		if rateRose && s.namesNewState(c) {
			nulls[k] = absent
			z[k] = stats.CriticalZ(alpha / 2)
		} else if t := s.tallies(m, k); t[before].Cases == 0 || t[after].Cases == 0 {
			roles[k] = tied // only one log can estimate its hazard
		}
	}
	hazards, deviance := j.fit(roles)
	without := func(k int) ([][2]float64, float64) {
		simpler := slices.Clone(roles)
		simpler[k] = nulls[k]
		return j.fit(simpler)
	}
	// A first pass ties only the plainly equal, so that the second ranks the rest in
	// a smaller model.
	for _, part := range []float64{0.25, 1} {
		var open []int
		losses := make([]float64, len(roles))
		for k, r := range roles {
			if r == split {
				open = append(open, k)
				_, losses[k] = without(k)
			}
		}
		slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(losses[a]-z[a]*z[a], losses[b]-z[b]*z[b]) })
		for _, k := range open {
			if h, d := without(k); d-deviance < part*z[k]*z[k] {
				roles[k] = nulls[k]
				hazards = h
				deviance = d
			}
		}
	}
	for k, c := range m.conditions {
		c.hazards = hazards[k]
		if nulls[k] == absent {
			c.hazards[before] = 0
		}
	}
	for k, c := range m.conditions {
		c.confirmed = roles[k] == split && (nulls[k] == absent || s.matchedZ(m, k) > z[k])
	}
}

// multiplicity counts, roughly, the conditions like c among which a search chose it.
// One that only one log shows may have been chosen for a fluke of that log, which
// would then pass for a change. One that both show needs no such allowance.
func (s *comparison) multiplicity(c rca.Condition, found [2][]rca.Condition) float64 {
	const cutsPerBound = 10
	alike := func(other rca.Condition) bool {
		return maps.EqualFunc(c.When, other.When, func(_, _ rca.Clause) bool { return true })
	}
	if slices.ContainsFunc(found[before], alike) && slices.ContainsFunc(found[after], alike) {
		return 1
	}
	table := s.pair[after].Table
	variables := float64(max(1, len(table.Names(logs.Factor))+len(table.Names(logs.Component))))
	// Vᵏ/k! is about the number of ways to choose k of V variables.
	multiplicity := 1.0
	for i := range len(c.When) {
		multiplicity *= max(1, variables/float64(i+1))
	}
	for _, clause := range c.When {
		for _, bound := range []*float64{clause.Above, clause.AtMost} {
			if bound != nil {
				multiplicity *= cutsPerBound
			}
		}
	}
	return multiplicity
}

// namesNewState reports whether c asks for a component, or a variant of one,
// that the earlier log never ran.
func (s *comparison) namesNewState(c *condition) bool {
	for name, clause := range c.when {
		allowsIdle := slices.Contains(clause.States, logs.Skipped) || slices.Contains(clause.States, rca.NotLogged)
		if s.isComponent(name) && !allowsIdle && !slices.Contains(s.meets(before, name, asAssigned(clause)), 1) {
			return true
		}
	}
	return false
}

// hazards adds up, for each log, those of the conditions that a unit meets.
func (m *mechanism) hazards(u *unit) (sum [2]float64) {
	for k, c := range m.conditions {
		if u.patterns[m.index][k] == 1 {
			sum[before] += c.hazards[before]
			sum[after] += c.hazards[after]
		}
	}
	return sum
}

// matchedZ is the evidence, in standard errors and with no model, that
// cases which meet condition k moved the way its hazard did.
func (s *comparison) matchedZ(m *mechanism, k int) float64 {
	change := m.conditions[k].hazards[after] - m.conditions[k].hazards[before]
	// A failure decides what runs after it, so failures are matched on inputs only.
	matchOn := func(t covariate) bool { return m.component == "" || ofInputs(t) }
	var cases []observation
	for _, u := range s.units {
		// A unit whose other conditions moved it the opposite way is no evidence.
		if h := m.hazards(u); u.exposed(m, k) && (h[after]-h[before])*change > 0 {
			stratum := u.patterns[m.index] + s.stratum(u, matchOn)
			cases = append(cases, observation{u, stratum, u.side == after, u.outcomes[m.index] == event})
		}
	}
	return math.Copysign(1, change) * mantelHaenszel(cases)
}

// tallies counts, in each log, the cases at risk that meet condition k.
func (s *comparison) tallies(m *mechanism, k int) (t [2]Tally) {
	for _, u := range s.units {
		if u.exposed(m, k) {
			t[u.side].add(u.cases, u.outcomes[m.index] == event)
		}
	}
	return t
}
