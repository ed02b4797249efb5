package simulate

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/logs"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.005 {
		t.Errorf("%s = %.4f, want %.4f", what, got, want)
	}
}

// With a, b and c each on half of the time, the risk 0.1 + 0.2a + 0.4abc gives a
// its own 0.1, and each of the three a third of 0.05. Weighing all sets of repairs
// alike would give a quarter.
func TestFormulaTruthByHand(t *testing.T) {
	f := newFormula(1, 100)
	a, b, c := f.toggle(constant(0.5)), f.toggle(constant(0.5)), f.toggle(constant(0.5))
	follower := f.toggle(func(v values) float64 { return v[a] })
	f.guilty(a, b, c)
	f.risk = func(v values) float64 { return 0.1 + 0.2*v[a] + 0.4*v[a]*v[b]*v[c] }

	truth := f.Truth()
	name := func(x variable) string { return f.components[x].name }
	near(t, "rate", truth.Rate, 0.25)
	near(t, "background", truth.Background, 0.1)
	near(t, "influence of a", truth.Influence[name(a)], 0.1+0.05/3)
	near(t, "fix alone of a", truth.FixAlone[name(a)], 0.15)
	near(t, "fix alone of b", truth.FixAlone[name(b)], 0.05)
	near(t, "b's part of the joint harm", truth.Influence[name(b)]/truth.FixAlone[name(b)], 1.0/3)
	if x, blamed := truth.Influence[name(follower)]; blamed {
		t.Errorf("the follower has the influence %g", x)
	}
}

// Cases with the bug are checked three times and the others once, so it runs on
// three quarters of the checked lines.
func TestFormulaTruthCountsCheckedLines(t *testing.T) {
	f := newFormula(1, 100)
	bug := f.toggle(constant(0.5))
	f.guilty(bug)
	f.risk = func(v values) float64 { return 0.1 + 0.4*v[bug] }
	f.verdicts = func(rng *rand.Rand, v values) []logs.Verdict {
		if v[bug] == 1 {
			return slices.Repeat([]logs.Verdict{f.check(rng, v)}, 3)
		}
		return []logs.Verdict{f.check(rng, v), logs.NotChecked}
	}
	near(t, "influence", f.Truth().Influence[f.components[bug].name], 0.3)
}

// The first stage fails in 0.2 of the cases and the second in 0.5, so the second
// shows a failure in 1 - 0.5 × (1 - 0.9 × 0.2).
func TestRepairedStageStillInherits(t *testing.T) {
	f := newFormula(1, 100)
	first, before := f.stage(constant(0.2), constant(0))
	second, failed := f.stage(constant(0.5), before)
	f.guilty(first, second)
	f.risk = failed

	truth := f.Truth()
	near(t, "rate", truth.Rate, 0.59)
	near(t, "fix alone of the first", truth.FixAlone[f.components[first].name], 0.59-0.5)
	near(t, "fix alone of the second", truth.FixAlone[f.components[second].name], 0.59-0.18)
}

func TestFamiliesLogWhatTheirTruthSays(t *testing.T) {
	for _, family := range Families {
		t.Run(family.Name, func(t *testing.T) {
			f := family.Draw(0)
			lines := f.Log()
			if !reflect.DeepEqual(lines, family.Draw(0).Log()) {
				t.Error("one seed gave two logs")
			}
			table, err := Table(lines)
			if err != nil {
				t.Fatal(err)
			}
			count := map[logs.Verdict]float64{}
			for _, line := range lines {
				count[line.Invariants[Invariant]]++
			}
			rate := count[logs.Violated] / (count[logs.Violated] + count[logs.Held])
			truth := f.Truth()
			if math.Abs(rate-truth.Rate) > 5*math.Sqrt(truth.Rate*(1-truth.Rate)/float64(f.cases)) {
				t.Errorf("the log's rate is %.4f, and the true one %.4f", rate, truth.Rate)
			}
			if len(truth.Influence) == 0 {
				t.Error("no component has influence")
			}
			for name, influence := range truth.Influence {
				if influence <= 0 || table.Column(name) == nil {
					t.Errorf("%s is guilty, but is not logged or has the influence %g", name, influence)
				}
			}
		})
	}
}

// The truth takes it on trust that only the guilty components move the risk.
func TestFamiliesDeclareTheirCulprits(t *testing.T) {
	for _, family := range Families {
		f := family.Draw(0)
		for x, c := range f.components {
			moves := false
			for i := range 500 {
				v := f.draw(f.rng, i, 500)
				risk := f.risk(v)
				v[x] = f.draw(f.rng, 499-i, 500)[x]
				moves = moves || f.risk(v) != risk
			}
			guilty := slices.ContainsFunc(f.repairs, func(r repair) bool { return r.variable == x })
			if moves != guilty {
				t.Errorf("%s: %s moves the risk: %t; is declared guilty: %t", family.Name, c.name, moves, guilty)
			}
		}
	}
}
