package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// run compares the invariant, with at most the given chance of finding a change
// of behaviour where there is none.
//
// Behaviour that got better is credited with the violations that it caused
// before, and behaviour that got worse with those that it causes after. What is
// left is what both logs would show with the better behaviour of the two, so no
// step needs cases that a log lacks.
func (s *comparison) run(alpha float64) Invariant {
	totals := s.tallies(s.mechanisms[0], 0)
	inv := s.begin(s.invariants[before].Name, totals)
	tests := 0
	for _, m := range s.mechanisms {
		tests += len(m.conditions)
	}
	a := attribution{parts: map[string]float64{}, always: map[string][]string{}}
	a.weights = [2]float64{-1 / float64(totals[before].Cases), 1 / float64(totals[after].Cases)}
	var changed []*mechanism
	for _, m := range s.mechanisms {
		s.detect(m, alpha/float64(tests), inv.Interval[0] > 0)
		s.detectByPairs(m, alpha, tests)
		confirmed := slices.DeleteFunc(slices.Clone(m.conditions), func(c *condition) bool { return !c.confirmed })
		if m.component == "" || len(confirmed) > 0 && s.failureMatters(m) {
			changed = append(changed, m)
			for _, c := range confirmed {
				s.unplaced[c.worseIn()] = false
			}
		}
	}
	for side, unplaced := range s.unplaced {
		if unplaced && !s.place(side) {
			s.creditPairs(a, side)
		}
	}

	var downstream []string
	for _, m := range changed {
		if m.component == "" {
			s.creditVerdict(m, a)
		} else {
			s.creditFailures(m, a)
			for _, log := range s.pair {
				downstream = append(downstream, log.Result.Graph.Descendants(m.component)...)
			}
		}
		inv.Conditions = append(inv.Conditions, s.changedConditions(m)...)
	}
	a.report(&inv)
	inv.Inputs = s.standardised(a, ofInputs)
	// What a changed failure decides is part of its effect, and not a change of use.
	inv.Use = s.standardised(a, func(t covariate) bool {
		return !slices.ContainsFunc(t.components, func(name string) bool { return slices.Contains(downstream, name) })
	}) - inv.Inputs
	inv.Unexplained = inv.Change - inv.Behaviour - inv.Inputs - inv.Use
	return inv
}

// begin returns an invariant's change, with none of it attributed yet.
func (s *comparison) begin(name string, totals [2]Tally) Invariant {
	return Invariant{
		Name: name, Before: totals[before], After: totals[after],
		Change: totals[after].Rate - totals[before].Rate, Interval: s.interval(totals),
		Components: []Part{}, Conditions: []Condition{},
	}
}

// attribution adds up the change that each component's behaviour makes; "" stands for
// no named component.
type attribution struct {
	// weights gives what one violation in each log adds to the change.
	weights [2]float64
	parts   map[string]float64
	// always holds, for each component, those that were named whenever it was.
	always map[string][]string
}

// credit takes a part of the verdict of each of u's cases, and gives it to the
// named components equally.
func (a attribution) credit(u *unit, part float64, components ...string) {
	if len(components) == 0 {
		components = []string{""}
	}
	u.residual -= part
	for _, name := range components {
		a.parts[name] += a.weights[u.side] * u.cases * part / float64(len(components))
		others, seen := a.always[name]
		if !seen {
			others = slices.Clone(components)
		}
		a.always[name] = slices.DeleteFunc(others, func(other string) bool { return other == name || !slices.Contains(components, other) })
	}
}

// report fills in inv's Behaviour, Components and Regression.
func (a attribution) report(inv *Invariant) {
	for _, name := range slices.Sorted(maps.Keys(a.parts)) {
		part := Part{Change: a.parts[name], SharedWith: a.always[name]}
		if name != "" {
			part.Component = &name
		}
		inv.Behaviour += part.Change
		inv.Components = append(inv.Components, part)
		inv.Regression = inv.Regression || part.Change*float64(inv.After.Cases) >= noticeable
	}
	slices.SortStableFunc(inv.Components, func(x, y Part) int {
		return cmp.Compare(math.Abs(y.Change), math.Abs(x.Change))
	})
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

// creditVerdict credits each changed condition's components with its excess risk.
func (s *comparison) creditVerdict(m *mechanism, a attribution) {
	named := map[*condition][]string{}
	for _, c := range m.conditions {
		variables := slices.Sorted(maps.Keys(c.when))
		named[c] = slices.DeleteFunc(variables, func(name string) bool { return !s.isComponent(name) })
	}
	for _, u := range s.units {
		m.excess(u, func(c *condition, chance float64) { a.credit(u, chance, named[c]...) })
	}
}

// failureMatters reports whether the component's failures cause violations.
func (s *comparison) failureMatters(m *mechanism) bool {
	var cases []observation
	for _, u := range s.units {
		if u.outcomes[m.index] != notAtRisk {
			stratum := u.patterns[m.index] + s.stratum(u, ofInputs)
			cases = append(cases, observation{u, stratum, u.outcomes[m.index] == event, u.violated()})
		}
	}
	return mantelHaenszel(cases) > stats.Z95
}

// creditFailures credits a component with the failures that the other log's
// behaviour would have spared. Without its failure, a case is taken to fare as
// matched cases do in which the component ran and did not fail.
func (s *comparison) creditFailures(m *mechanism, a attribution) {
	// From the closest match to the loosest: in the same log, in both, and any case.
	strata := func(u *unit) []string {
		matched := u.patterns[m.index] + s.stratum(u, ofInputs)
		return []string{strconv.Itoa(u.side) + matched, "both" + matched, "all"}
	}
	succeeded := means{}
	for _, u := range s.units {
		if u.outcomes[m.index] == noEvent {
			for _, stratum := range strata(u) {
				succeeded.add(stratum, u)
			}
		}
	}
	for _, u := range s.units {
		if u.outcomes[m.index] == event {
			harm := u.residual - succeeded.of(strata(u)...)
			risk := noisyor.Chance(m.hazards(u)[u.side])
			m.excess(u, func(_ *condition, chance float64) { a.credit(u, harm*chance/risk, m.component) })
		}
	}
}

// standardised is the change that the mix of some covariates makes: Σ over their
// strata of (share after − share before) × (mean residual in both logs).
func (s *comparison) standardised(a attribution, matchOn func(covariate) bool) (change float64) {
	pooled := means{}
	for _, u := range s.units {
		pooled.add(s.stratum(u, matchOn), u)
	}
	for _, u := range s.units {
		change += a.weights[u.side] * u.cases * pooled.of(s.stratum(u, matchOn))
	}
	return change
}

func (s *comparison) changedConditions(m *mechanism) []Condition {
	// A chance has gone if it is small both beside the other and in itself.
	gone := func(chance, other float64) bool { return chance < min(other/10, 0.05) }
	var list []Condition
	for k, c := range m.conditions {
		t := s.tallies(m, k)
		out := Condition{When: c.when, Before: t[before], After: t[after]}
		if m.component != "" {
			out.FailureOf = &m.component
		}
		old := noisyor.Chance(c.hazards[before])
		now := noisyor.Chance(c.hazards[after])
		switch {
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
