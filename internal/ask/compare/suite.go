package compare

import (
	"slices"
	"strings"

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
	var all []testTally
	for name, tallies := range violated {
		// What a test's own comparison has found must not speak for the others.
		i, shared := slices.BinarySearchFunc(r.Invariants, name, func(inv Invariant, name string) int { return strings.Compare(inv.Name, name) })
		if shared && len(r.Invariants[i].Components) == 0 {
			all = append(all, tallies...)
		}
	}
	if g.test(p, all)[after] >= alpha {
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
			inv.Behaviour, inv.Unexplained = inv.Unexplained, 0
			inv.Components = []Part{{Change: inv.Behaviour}}
			inv.Regression, r.Regression = true, true
		}
	}
}
