package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// run compares the invariant, with at most the given chance of finding a change
// of behaviour where there is none.
//
// Behaviour that got better is credited with the violations that it caused
// before, and behaviour that got worse with those that it causes after. What is
// left is what both logs would show with the better behaviour of the two, so no
// step needs cases that a log lacks.
func (s *study) run(alpha float64) Invariant {
	totals := s.tallies(s.mechanisms[0], 0)
	inv := Invariant{
		Name: s.invariants[before].Name, Before: totals[before], After: totals[after],
		Change: totals[after].Rate - totals[before].Rate, Interval: s.interval(totals),
		Components: []Part{}, Conditions: []Condition{},
	}
	tests := 0
	for _, m := range s.mechanisms {
		tests += len(m.conditions)
	}
	l := ledger{weights: [2]float64{-1 / float64(totals[before].Cases), 1 / float64(totals[after].Cases)}, parts: map[string]float64{}}
	var downstream []string
	for _, m := range s.mechanisms {
		s.detect(m, alpha/float64(tests), inv.Interval[0] > 0)
		changed := slices.ContainsFunc(m.conditions, func(c *condition) bool { return c.confirmed })
		switch {
		case m.component == "":
			s.creditVerdict(m, l)
		case changed && s.failureMatters(m):
			s.creditFailures(m, l)
			for _, log := range s.pair {
				downstream = append(downstream, log.Result.Graph.Descendants(m.component)...)
			}
		default:
			continue
		}
		inv.Conditions = append(inv.Conditions, s.changedConditions(m)...)
	}
	l.report(&inv)
	inv.Inputs = s.standardised(l, ofInputs)
	// What a changed failure decides is part of its effect, and not a change of use.
	inv.Use = s.standardised(l, func(t trait) bool {
		return !slices.ContainsFunc(t.components, func(name string) bool { return slices.Contains(downstream, name) })
	}) - inv.Inputs
	inv.Unexplained = inv.Change - inv.Behaviour - inv.Inputs - inv.Use
	return inv
}

// ledger adds up the change that each component's behaviour makes; "" stands for
// no named component.
type ledger struct {
	// weights gives what one violation in each log adds to the change.
	weights [2]float64
	parts   map[string]float64
}

// credit takes a part of the verdict of each of u's cases, and gives it to the
// named components equally.
func (l ledger) credit(u *unit, part float64, components ...string) {
	if len(components) == 0 {
		components = []string{""}
	}
	u.rest -= part
	for _, name := range components {
		l.parts[name] += l.weights[u.side] * u.cases * part / float64(len(components))
	}
}

func (l ledger) report(inv *Invariant) {
	for _, name := range slices.Sorted(maps.Keys(l.parts)) {
		part := Part{Change: l.parts[name]}
		if name != "" {
			part.Component = &name
		}
		inv.Behaviour += part.Change
		inv.Components = append(inv.Components, part)
		inv.Regression = inv.Regression || part.Change*float64(inv.After.Cases) >= 0.5
	}
	slices.SortStableFunc(inv.Components, func(a, b Part) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
}

// excess calls yield for each confirmed change that makes u's event likelier in
// its own log than in the other, with that condition's part of the extra chance.
func (m *mechanism) excess(u *unit, yield func(c *condition, chance float64)) {
	h := m.hazards(u)
	extra := noisyor.Chance(h[u.side]) - noisyor.Chance(h[1-u.side])
	if extra <= 0 {
		return
	}
	rise := func(k int) float64 {
		hazards := m.conditions[k].hazards
		return float64(u.patterns[m.index][k]) * max(0, hazards[u.side]-hazards[1-u.side])
	}
	total := 0.0
	for k := range m.conditions {
		total += rise(k)
	}
	for k, c := range m.conditions {
		if c.confirmed && rise(k) > 0 {
			yield(c, extra*rise(k)/total)
		}
	}
}

func (s *study) creditVerdict(m *mechanism, l ledger) {
	named := map[*condition][]string{}
	for _, c := range m.conditions {
		named[c] = slices.DeleteFunc(slices.Sorted(maps.Keys(c.when)), func(name string) bool { return !s.isComponent(name) })
	}
	for _, u := range s.units {
		m.excess(u, func(c *condition, chance float64) { l.credit(u, chance, named[c]...) })
	}
}

// failureMatters reports whether the component's failures cause violations.
func (s *study) failureMatters(m *mechanism) bool {
	var cases []observation
	for _, u := range s.units {
		if u.outcomes[m.index] != notAtRisk {
			cases = append(cases, observation{u, u.patterns[m.index] + s.stratum(u, ofInputs), u.outcomes[m.index] == event, u.violated()})
		}
	}
	return mantelHaenszel(cases) > z95
}

// creditFailures credits a component with the failures that the other log's
// behaviour would have spared. Without its failure, a case is taken to fare as
// like cases do in which the component ran and did not fail.
func (s *study) creditFailures(m *mechanism, l ledger) {
	strata := func(u *unit) []string {
		like := u.patterns[m.index] + s.stratum(u, ofInputs)
		return []string{strconv.Itoa(u.side) + like, "both" + like, "all"}
	}
	sound := means{}
	for _, u := range s.units {
		if u.outcomes[m.index] == quiet {
			for _, stratum := range strata(u) {
				sound.add(stratum, u)
			}
		}
	}
	for _, u := range s.units {
		if u.outcomes[m.index] == event {
			harm, risk := u.rest-sound.of(strata(u)...), noisyor.Chance(m.hazards(u)[u.side])
			m.excess(u, func(_ *condition, chance float64) { l.credit(u, harm*chance/risk, m.component) })
		}
	}
}

// standardised is the change that the mix of some traits makes: Σ over their
// strata of (share after − share before) × (mean rest in both logs).
func (s *study) standardised(l ledger, counts func(trait) bool) (change float64) {
	pooled := means{}
	for _, u := range s.units {
		pooled.add(s.stratum(u, counts), u)
	}
	for _, u := range s.units {
		change += l.weights[u.side] * u.cases * pooled.of(s.stratum(u, counts))
	}
	return change
}

func (s *study) changedConditions(m *mechanism) []Condition {
	// A chance has gone if it is small both beside the other and in itself.
	gone := func(chance, other float64) bool { return chance < min(other/10, 0.05) }
	var list []Condition
	for k, c := range m.conditions {
		t := s.tallies(m, k)
		out := Condition{When: c.when, Before: t[before], After: t[after]}
		if m.component != "" {
			out.FailureOf = &m.component
		}
		switch old, now := noisyor.Chance(c.hazards[before]), noisyor.Chance(c.hazards[after]); {
		case c.confirmed && gone(old, now):
			out.Status = Appeared
		case c.confirmed && gone(now, old):
			out.Status = Vanished
		case c.confirmed && now > old:
			out.Status = Rose
		case c.confirmed:
			out.Status = Fell
		case m.component == "" && t[before].Cases == 0 && t[after].Events > 0:
			out.Status = NewlyMet
		case m.component == "" && t[after].Cases == 0 && t[before].Events > 0:
			out.Status = NoLongerMet
		default:
			continue
		}
		list = append(list, out)
	}
	return list
}
