package compare

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// comparison holds one invariant's cases in both logs.
type comparison struct {
	pair
	invariants [2]*rca.Invariant
	// mechanisms starts with the verdict's.
	mechanisms []*mechanism
	covariates []covariate
	clusters   codes
	units      []*unit
	// pairing is nil if no case has an identity.
	pairing *pairing
	// unplaced marks the log in which the pairs fare worse, if no condition says why.
	unplaced [2]bool
}

// An outcome is what happened in a case, for one mechanism.
const (
	notAtRisk = iota
	noEvent
	event
)

// mechanism is a way in which events come about: the violations, or the
// failures of one component.
type mechanism struct {
	// index is its place in the comparison, and component is "" for the verdict.
	index     int
	component string
	// conditions starts with the empty one.
	conditions []*condition
	outcomes   codes
}

// condition is one term of a mechanism's noisy-OR.
type condition struct {
	when map[string]rca.Clause
	met  codes
	// multiplicity is the number of conditions that a search chose it from.
	multiplicity float64
	// hazards holds its hazard in each log: the same unless it has changed.
	hazards [2]float64
	// confirmed marks a change that matched cases show too.
	confirmed bool
}

// unit stands for the cases of one log that a comparison cannot tell apart.
type unit struct {
	side       int
	cases      float64
	cluster    int32
	covariates []int32
	// outcomes and patterns are by mechanism. A pattern has a byte for each
	// condition, 1 if it is met.
	outcomes []int32
	patterns []string
	// residual is the verdict, 1 or 0, less what changed behaviour accounts for.
	residual float64
}

func (u *unit) violated() bool { return u.outcomes[0] == event }

// exposed reports whether u is at risk of m's event, and meets m's condition k.
func (u *unit) exposed(m *mechanism, k int) bool {
	return u.outcomes[m.index] != notAtRisk && u.patterns[m.index][k] == 1
}

func newComparison(p pair, invariants [2]*rca.Invariant, sh shift, g *pairing) *comparison {
	s := &comparison{pair: p, invariants: invariants, covariates: slices.Clone(sh.covariates), clusters: sh.clusters, pairing: g}
	if g != nil && g.repeated && !slices.ContainsFunc(s.clusters[after], func(input int32) bool { return input != 0 }) {
		// The repeats of a case may be copies.
		s.clusters = g.clusters
	}
	var outcomes codes
	for side := range p {
		outcomes[side] = p.recode(side, invariants[side].Name, func(state string) int32 {
			return map[string]int32{logs.Held: noEvent, logs.Violated: event}[state]
		})
	}
	s.addMechanism("", outcomes, [2][]rca.Condition{invariants[before].Conditions, invariants[after].Conditions})
	for _, name := range s.fallible() {
		s.addFailures(name)
	}
	s.collapse()
	return s
}

var failed = rca.Clause{States: []string{logs.Failed}}

// meetsOwned is meets, where a component that broke its own invariant failed.
func (s *comparison) meetsOwned(side int, name string, clause rca.Clause) []int32 {
	met := s.meets(side, name, clause)
	studied := s.invariants[side].Name
	for _, own := range s.pair[side].Owned {
		// An invariant cannot be explained by its own verdict.
		circular := own.Invariant == studied || slices.Contains(own.Derived, studied)
		if own.Component != name || circular {
			continue
		}
		for row, broke := range s.meets(side, own.Invariant, rca.Clause{States: []string{logs.Violated}}) {
			if broke == 1 {
				met[row] = bit(slices.Contains(clause.States, logs.Failed))
			}
		}
	}
	return met
}

func (s *comparison) everFails(name string) bool {
	failsIn := func(side int) bool { return slices.Contains(s.meetsOwned(side, name, failed), 1) }
	return s.isComponent(name) && (failsIn(before) || failsIn(after))
}

// fallible lists the components whose failures can reach the invariant.
func (s *comparison) fallible() []string {
	invariant := s.invariants[before].Name
	names := union(s.pair[before].Result.Graph.Ancestors(invariant), s.pair[after].Result.Graph.Ancestors(invariant))
	return slices.DeleteFunc(names, func(name string) bool { return !s.everFails(name) })
}

// addFailures adds the mechanism of a component's failures: its own conditions,
// and one for each parent that it may inherit a failure from.
func (s *comparison) addFailures(name string) {
	var found [2][]rca.Condition
	var outcomes codes
	ran := s.filled(0)
	for side, log := range s.pair {
		for _, c := range s.invariants[side].Ranking {
			if c.Component == name {
				found[side] = append(found[side], c.FailsWhen...)
			}
		}
		for _, parent := range log.Result.Graph.Parents(name) {
			if s.everFails(parent) {
				found[side] = append(found[side], rca.Condition{When: map[string]rca.Clause{parent: failed}})
			}
		}
		// 1 for a failure plus 1 for a run gives notAtRisk, noEvent or event.
		outcomes[side] = s.meetsOwned(side, name, failed)
		for row, idle := range s.meetsOwned(side, name, rca.Clause{States: []string{logs.Skipped, rca.NotLogged}}) {
			ran[side][row] = 1 - idle
			outcomes[side][row] += 1 - idle
		}
	}
	s.covariates = append(s.covariates, covariate{[]string{name}, ran})
	s.addMechanism(name, outcomes, found)
}

// addMechanism adds a mechanism with the conditions found in either log, each once
// and without its clause on time.
func (s *comparison) addMechanism(component string, outcomes codes, found [2][]rca.Condition) {
	m := &mechanism{index: len(s.mechanisms), component: component, outcomes: outcomes}
	seen := map[string]bool{}
	for _, c := range slices.Concat([]rca.Condition{{}}, found[before], found[after]) {
		when := map[string]rca.Clause{}
		maps.Copy(when, c.When)
		delete(when, timeFactor)
		if words := (rca.Condition{When: when}).String(); !seen[words] {
			seen[words] = true
			added := s.newCondition(when)
			added.multiplicity = s.multiplicity(c, found)
			m.conditions = append(m.conditions, added)
		}
	}
	s.mechanisms = append(s.mechanisms, m)
}

// newCondition finds the rows that meet a condition, and adds as covariates what
// it asks of the inputs and of the use of components.
func (s *comparison) newCondition(when map[string]rca.Clause) *condition {
	c := &condition{when: when, met: s.filled(1)}
	inputs := covariate{codes: s.filled(1)}
	use := covariate{codes: s.filled(1)}
	for _, name := range slices.Sorted(maps.Keys(when)) {
		clause := when[name]
		for side := range s.pair {
			and(c.met[side], s.meetsOwned(side, name, clause))
			if !s.isComponent(name) {
				and(inputs.codes[side], s.meets(side, name, clause))
			} else {
				and(use.codes[side], s.meets(side, name, asAssigned(clause)))
			}
		}
		if s.isComponent(name) {
			use.components = append(use.components, name)
		}
	}
	if len(use.components) > 0 {
		s.covariates = append(s.covariates, use)
	}
	if len(use.components) < len(when) {
		s.covariates = append(s.covariates, inputs)
	}
	return c
}

// asAssigned widens a clause so that it does not ask whether a run failed.
func asAssigned(c rca.Clause) rca.Clause {
	if slices.Contains(c.States, logs.OK) || slices.Contains(c.States, logs.Failed) {
		return rca.Clause{States: append([]string{logs.OK, logs.Failed}, c.States...)}
	}
	return c
}

func and(dst, src []int32) {
	for i := range dst {
		dst[i] &= src[i]
	}
}

// collapse merges the checked cases into units, in an order that does not
// depend on that of the rows.
func (s *comparison) collapse() {
	units := map[string]*unit{}
	var key []byte
	for side, log := range s.pair {
		for row, verdict := range s.mechanisms[0].outcomes[side] {
			if verdict == notAtRisk {
				continue
			}
			key = s.appendKey(key[:0], side, row)
			u := units[string(key)]
			if u == nil {
				u = s.newUnit(side, row)
				units[string(key)] = u
			}
			u.cases += float64(log.Table.Count(row))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(units)) {
		s.units = append(s.units, units[key])
	}
}

func (s *comparison) appendKey(key []byte, side, row int) []byte {
	key = binary.AppendVarint(append(key, byte(side)), int64(s.cluster(side, row)))
	for _, t := range s.covariates {
		key = binary.AppendVarint(key, int64(t.codes[side][row]))
	}
	for _, m := range s.mechanisms {
		key = m.appendPattern(append(key, byte(m.outcomes[side][row])), side, row)
	}
	return key
}

func (s *comparison) cluster(side, row int) int32 {
	if s.clusters[side] == nil {
		return 0
	}
	return s.clusters[side][row]
}

func (m *mechanism) appendPattern(pattern []byte, side, row int) []byte {
	for _, c := range m.conditions {
		pattern = append(pattern, byte(c.met[side][row]))
	}
	return pattern
}

func (s *comparison) newUnit(side, row int) *unit {
	u := &unit{side: side, cluster: s.cluster(side, row)}
	for _, t := range s.covariates {
		u.covariates = append(u.covariates, t.codes[side][row])
	}
	for _, m := range s.mechanisms {
		u.outcomes = append(u.outcomes, m.outcomes[side][row])
		u.patterns = append(u.patterns, string(m.appendPattern(nil, side, row)))
	}
	u.residual = float64(bit(u.violated()))
	return u
}

// stratum names the matched cases of u: those that agree on the chosen covariates.
func (s *comparison) stratum(u *unit, matchOn func(covariate) bool) string {
	var key []byte
	for i, t := range s.covariates {
		if matchOn(t) {
			key = binary.AppendVarint(key, int64(u.covariates[i]))
		}
	}
	return string(key)
}

func ofInputs(t covariate) bool { return t.components == nil }
