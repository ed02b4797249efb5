package compare

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// withCompletes returns a suite's table with the invariant Completes, if the other has it.
// It lacks it only because nothing broke.
func withCompletes(t, other *logs.Table) (*logs.Table, error) {
	if !t.Suite() || !other.Suite() || t.Column(logs.Completes) != nil || other.Column(logs.Completes) == nil {
		return t, nil
	}
	ran := make([]bool, t.Rows())
	for _, name := range t.Names(logs.Invariant) {
		c := t.Column(name)
		for row := range c.Rows() {
			ran[row] = ran[row] || c.State(row) != logs.NotLogged
		}
	}
	return t.WithInvariant(logs.Completes, func(row int) logs.Verdict {
		if ran[row] {
			return logs.Held
		}
		return logs.NotChecked
	})
}

func everViolated(invariants [2]*rca.Invariant) bool {
	return invariants[before].Violations+invariants[after].Violations > 0
}

// compareTest compares one invariant of two suites on its own rows, so that the work is
// linear in the cases, and not in cases × invariants.
func (p pair) compareTest(invariants [2]*rca.Invariant, g *pairing, alpha float64) Invariant {
	name := invariants[before].Name
	if !everViolated(invariants) {
		return new(comparison).begin(name, [2]Tally{{Cases: invariants[before].Checked}, {Cases: invariants[after].Checked}})
	}
	var rows [2][]int
	part := p
	for side, log := range p {
		c := log.Table.Column(name)
		rows[side] = slices.DeleteFunc(slices.Collect(c.Rows()), func(row int) bool { return matrix.Verdict(c, row) == logs.NotChecked })
		part[side].Table = log.Table.Select(rows[side], name)
	}
	return newComparison(part, invariants, part.shift(&Result{}), g.narrowed(rows)).run(alpha)
}

// poolTests looks for a regression in all tests together: a hundred that turn red in their
// only run show none alone. It marks those that turned and are not known to be flaky or,
// if there are none, all that got worse.
func (r *Result) poolTests(p pair, g *pairing, violated map[string][]testTally, alpha float64) {
	// What a test's own comparison has found must not speak for the others.
	var names []string
	var tallies []testTally
	for _, inv := range r.Invariants {
		if violated[inv.Name] != nil && len(inv.Components) == 0 {
			names = append(names, inv.Name)
			tallies = append(tallies, violated[inv.Name]...)
		}
	}
	chance := g.test(p, tallies)[after]
	if g.byJob {
		// Many tests turn together on a bad machine, so the jobs must agree in one of two ways.
		chance = 2 * min(p.jobsChance(g, names, tallies), g.test(p, p.unanimous(tallies))[after])
	}
	if chance >= alpha {
		return
	}

	steady := map[string]bool{}
	for _, turn := range r.TurnedRed {
		if !turn.Flaky && !turn.New {
			steady[turn.Invariant] = true
		}
	}
	open := func(inv Invariant) bool { return len(inv.Components) == 0 && inv.Unexplained > 0 }
	anySteady := slices.ContainsFunc(r.Invariants, func(inv Invariant) bool { return open(inv) && steady[inv.Name] })
	for i := range r.Invariants {
		if inv := &r.Invariants[i]; open(*inv) && (steady[inv.Name] || !anySteady) {
			r.markWorse(inv)
		}
	}
}

// markWorse puts an invariant's unexplained change down to behaviour.
func (r *Result) markWorse(inv *Invariant) {
	inv.Components = append(inv.Components, Part{Change: inv.Unexplained})
	inv.Behaviour, inv.Unexplained = inv.Behaviour+inv.Unexplained, 0
	inv.Regression, r.Regression = true, true
}

// jobsChance is the chance that the later jobs would have so many more violations of some
// invariants, if the jobs of each configuration were dealt to the logs at random. Only the
// paired tests count.
func (p pair) jobsChance(g *pairing, invariants []string, tallies []testTally) float64 {
	paired := make([]bool, g.count+1)
	for _, t := range tallies {
		paired[t.test] = t.paired()
	}
	states := p.sharedStates(logs.Factor, logs.Component)
	strata := map[uint64]*stats.Stratum{}
	for side, log := range p {
		var jobs matrix.Cells
		for _, name := range invariants {
			c := log.Table.Column(name)
			for row := range c.Rows() {
				if paired[g.tests[side][row]] {
					key := matrix.Combine(matrix.Hash(log.Table.Test(row).Job), states[side][row])
					jobs.Add(key, row, 1, matrix.Verdict(c, row) == logs.Violated)
				}
			}
		}
		for _, job := range jobs.List {
			configuration := states[side][job.Row]
			strata[configuration] = cmp.Or(strata[configuration], &stats.Stratum{})
			strata[configuration].Add(1, float64(side), job.Violated)
		}
	}
	var tables []stats.Stratum
	for _, configuration := range slices.Sorted(maps.Keys(strata)) {
		tables = append(tables, *strata[configuration])
	}
	return distuv.UnitNormal.Survival(stats.MantelHaenszel(tables).Z())
}

// unanimous returns one tally for each id that moved the same way in all its configurations.
func (p pair) unanimous(tallies []testTally) (kept []testTally) {
	direction := func(t testTally) int {
		return cmp.Compare(t.events[after]*t.cases(before), t.events[before]*t.cases(after))
	}
	first := map[string]testTally{}
	split := map[string]bool{}
	for _, t := range tallies {
		if !t.paired() {
			continue
		}
		id := p.idOf(t)
		if other, seen := first[id]; !seen {
			first[id] = t
		} else if direction(other) != direction(t) {
			split[id] = true
		}
	}
	for id, t := range first {
		if !split[id] && direction(t) != 0 {
			turned := testTally{rows: t.rows}
			side := int(bit(direction(t) > 0))
			turned.events[side], turned.quiet[1-side] = 1, 1
			kept = append(kept, turned)
		}
	}
	return kept
}

// countBreakage makes a regression of a new failure outside any test that kept tests from
// running. It is one case, but no chance event.
func (r *Result) countBreakage() {
	i := slices.IndexFunc(r.Invariants, func(inv Invariant) bool { return inv.Name == logs.Completes })
	if r.Broke() && i >= 0 && !r.Invariants[i].Regression {
		r.markWorse(&r.Invariants[i])
	}
}
