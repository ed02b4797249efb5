package compare

import (
	"math"
)

// pairedChance is the paired test of the cases that meet condition k of a mechanism.
func (s *comparison) pairedChance(m *mechanism, k int) [2]float64 {
	var all testTallies
	for side, log := range s.pair {
		for row, outcome := range m.outcomes[side] {
			test := s.pairing.tests[side][row]
			checked := s.mechanisms[0].outcomes[side][row] != notAtRisk
			if checked && outcome != notAtRisk && test != 0 && m.conditions[k].met[side][row] == 1 {
				all.add(test, side, row, log.Table.Count(row), outcome == event)
			}
		}
	}
	return s.pairing.test(s.pair, all.list)
}

// worseIn returns the log in which a condition does more harm.
func (c *condition) worseIn() int { return int(bit(c.hazards[after] > c.hazards[before])) }

// detectByPairs adds what the same cases show from one log to the other. That can be far
// more than their totals do, since it cancels whatever makes one case harder than another.
// Each direction gets half of alpha, and half of that goes to all cases together.
func (s *comparison) detectByPairs(m *mechanism, alpha float64, tests int) {
	if s.pairing == nil {
		return
	}
	for k, c := range m.conditions {
		if !c.confirmed && c.hazards[before] != c.hazards[after] {
			c.confirmed = s.pairedChance(m, k)[c.worseIn()] < alpha/4/float64(tests)/c.multiplicity
		}
	}
	if m.component != "" {
		return
	}
	for side, chance := range s.pairedChance(m, 0) {
		s.unplaced[side] = chance < alpha/4
	}
}

// place finds the condition of a change that only all pairs together show: the one whose
// own hazard in each log fits best, allowing for the search that chose it. It reports false
// if none moved that way.
func (s *comparison) place(side int) bool {
	m := s.mechanisms[0]
	j := s.newJoint(m)
	best, least := -1, math.Inf(1)
	var bestHazards [][2]float64
	for k, c := range m.conditions {
		if t := s.tallies(m, k); c.confirmed || t[before].Cases == 0 || t[after].Cases == 0 {
			continue
		}
		roles := make([]role, len(m.conditions))
		for other, d := range m.conditions {
			if other != k && !d.confirmed {
				roles[other] = tied
			}
		}
		hazards, deviance := j.fit(roles)
		if score := deviance + 2*math.Log(c.multiplicity); hazards[k][side] > hazards[k][1-side] && score < least {
			best, least, bestHazards = k, score, hazards
		}
	}
	if best < 0 {
		return false
	}
	for k, c := range m.conditions {
		c.hazards = bestHazards[k]
	}
	m.conditions[best].confirmed = true
	return true
}

// creditPairs credits no named component with what the pairs turned, where the model has
// no place for it: easier inputs can hide a change from the totals.
func (s *comparison) creditPairs(a attribution, side int) {
	var turned, cases float64
	for _, t := range s.pairing.verdicts(s.pair, s.invariants[after].Name) {
		if t.paired() {
			rise := float64(t.events[after])/float64(t.cases(after)) - float64(t.events[before])/float64(t.cases(before))
			turned += rise * float64(t.cases(side))
		}
	}
	for _, u := range s.units {
		if u.side == side && u.violated() {
			cases += u.cases
		}
	}
	for _, u := range s.units {
		if u.side == side && u.violated() {
			a.credit(u, math.Abs(turned)/cases)
		}
	}
}
