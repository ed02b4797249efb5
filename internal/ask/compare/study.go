package compare

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// study is the comparison of one invariant.
type study struct {
	pair
	invariants [2]*rca.Invariant
	// mechanisms starts with the verdict's.
	mechanisms []*mechanism
	traits     []trait
	clusters   codes
	units      []*unit
}

// An outcome is what happened in a case, for one mechanism.
const (
	notAtRisk = iota
	quiet
	event
)

// mechanism is a way in which events come about: the violations, or the
// failures of one component.
type mechanism struct {
	// index is its place in the study, and component is "" for the verdict.
	index     int
	component string
	// conditions starts with the empty one.
	conditions []*condition
	outcomes   codes
}

type condition struct {
	when map[string]rca.Clause
	met  codes
	// rivals is the number of conditions that it was chosen from.
	rivals float64
	// hazards holds its hazard in each log: the same unless it has changed.
	hazards [2]float64
	// confirmed marks a change that like cases show too.
	confirmed bool
}

// unit stands for the cases of one log that a study cannot tell apart.
type unit struct {
	side    int
	cases   float64
	cluster int32
	traits  []int32
	// outcomes and patterns are by mechanism. A pattern has a byte for each
	// condition, 1 if it is met.
	outcomes []int32
	patterns []string
	// rest is the verdict, 1 or 0, less what changed behaviour accounts for.
	rest float64
}

func (u *unit) violated() bool { return u.outcomes[0] == event }

func newStudy(p pair, invariants [2]*rca.Invariant, sh shift) *study {
	s := &study{pair: p, invariants: invariants, traits: slices.Clone(sh.traits), clusters: sh.clusters}
	var outcomes codes
	for side := range p {
		outcomes[side] = p.recode(side, invariants[side].Name, func(state string) int32 {
			return map[string]int32{logs.Held: quiet, logs.Violated: event}[state]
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
func (s *study) meetsOwned(side int, name string, clause rca.Clause) []int32 {
	met := s.meets(side, name, clause)
	for _, own := range s.pair[side].Owned {
		if studied := s.invariants[side].Name; own.Component != name || own.Invariant == studied || slices.Contains(own.Derived, studied) {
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

func (s *study) everFails(name string) bool {
	return s.isComponent(name) &&
		(slices.Contains(s.meetsOwned(before, name, failed), 1) || slices.Contains(s.meetsOwned(after, name, failed), 1))
}

// fallible lists the components whose failures can reach the invariant.
func (s *study) fallible() []string {
	var names []string
	for side, log := range s.pair {
		names = append(names, log.Result.Graph.Ancestors(s.invariants[side].Name)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.everFails(name) })
}

// addFailures adds the mechanism of a component's failures: its own conditions,
// and one for each parent that it may inherit a failure from.
func (s *study) addFailures(name string) {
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
		outcomes[side] = s.meetsOwned(side, name, failed)
		for row, idle := range s.meetsOwned(side, name, rca.Clause{States: []string{logs.Skipped, rca.NotLogged}}) {
			ran[side][row] = 1 - idle
			outcomes[side][row] += 1 - idle
		}
	}
	s.traits = append(s.traits, trait{[]string{name}, ran})
	s.addMechanism(name, outcomes, found)
}

func (s *study) addMechanism(component string, outcomes codes, found [2][]rca.Condition) {
	m := &mechanism{index: len(s.mechanisms), component: component, outcomes: outcomes}
	seen := map[string]bool{}
	for _, c := range slices.Concat([]rca.Condition{{}}, found[before], found[after]) {
		when := map[string]rca.Clause{}
		maps.Copy(when, c.When)
		delete(when, timeFactor)
		if words := (rca.Condition{When: when}).String(); !seen[words] {
			seen[words] = true
			added := s.newCondition(when)
			added.rivals = s.rivals(c, found)
			m.conditions = append(m.conditions, added)
		}
	}
	s.mechanisms = append(s.mechanisms, m)
}

// newCondition finds the rows that meet a condition, and adds as traits what it
// asks of the inputs and of the use of components.
func (s *study) newCondition(when map[string]rca.Clause) *condition {
	c := &condition{when: when, met: s.filled(1)}
	inputs, use := trait{codes: s.filled(1)}, trait{codes: s.filled(1)}
	for _, name := range slices.Sorted(maps.Keys(when)) {
		clause := when[name]
		for side := range s.pair {
			and(c.met[side], s.meetsOwned(side, name, clause))
			if !s.isComponent(name) {
				and(inputs.codes[side], s.meets(side, name, clause))
			} else {
				and(use.codes[side], s.meets(side, name, asChoice(clause)))
			}
		}
		if s.isComponent(name) {
			use.components = append(use.components, name)
		}
	}
	if len(use.components) > 0 {
		s.traits = append(s.traits, use)
	}
	if len(use.components) < len(when) {
		s.traits = append(s.traits, inputs)
	}
	return c
}

// asChoice widens a clause so that it does not ask whether a run failed.
func asChoice(c rca.Clause) rca.Clause {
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
func (s *study) collapse() {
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

func (s *study) appendKey(key []byte, side, row int) []byte {
	key = binary.AppendVarint(append(key, byte(side)), int64(s.cluster(side, row)))
	for _, t := range s.traits {
		key = binary.AppendVarint(key, int64(t.codes[side][row]))
	}
	for _, m := range s.mechanisms {
		key = m.appendPattern(append(key, byte(m.outcomes[side][row])), side, row)
	}
	return key
}

func (s *study) cluster(side, row int) int32 {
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

func (s *study) newUnit(side, row int) *unit {
	u := &unit{side: side, cluster: s.cluster(side, row)}
	for _, t := range s.traits {
		u.traits = append(u.traits, t.codes[side][row])
	}
	for _, m := range s.mechanisms {
		u.outcomes = append(u.outcomes, m.outcomes[side][row])
		u.patterns = append(u.patterns, string(m.appendPattern(nil, side, row)))
	}
	u.rest = float64(bit(u.violated()))
	return u
}

// stratum names the like cases of u: those that agree on the traits that count.
func (s *study) stratum(u *unit, counts func(trait) bool) string {
	var key []byte
	for i, t := range s.traits {
		if counts(t) {
			key = binary.AppendVarint(key, int64(u.traits[i]))
		}
	}
	return string(key)
}

func ofInputs(t trait) bool { return t.components == nil }
