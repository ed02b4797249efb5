package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/logs"
)

// sameCases gives 160 cases, of which the first 60 are hard and always violate. The others
// violate if broken says so.
func sameCases(broken func(i int) bool) []logs.Case {
	cases := make([]logs.Case, 160)
	for i := range cases {
		cases[i] = logs.Case{
			ID: fmt.Sprint("t", i), Components: map[string]string{"filter": fmt.Sprint(i%2 == 0)},
			Invariants: map[string]logs.Verdict{"r": logs.Check(i >= 60 && !broken(i))},
		}
	}
	return cases
}

func TestPairsShowWhatTotalsCannot(t *testing.T) {
	old, now := sameCases(func(int) bool { return false }), sameCases(func(i int) bool { return i >= 140 && i%2 == 0 })
	res := compared(t, old, now)
	if inv := res.Invariants[0]; !inv.Regression || len(inv.NewlyViolated) != 10 || res.Paired != 160 || res.Worse() == "" {
		t.Errorf("%+v", inv)
	}
	if res := compared(t, now, old); res.Regression || res.Better() == "" || len(res.Invariants[0].NewlyHeld) != 10 {
		t.Errorf("the other way round: %+v", res.Invariants[0])
	}
	for i := range now {
		now[i].ID = fmt.Sprint("other", i)
	}
	res = compared(t, old, now)
	if _, err := res.Gate(OnNewViolation); res.Regression || err == nil {
		t.Errorf("without pairs: regression %v, gate %v", res.Regression, err)
	}
}

func TestCopiesOfFlakyCasesAreNoRegression(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	log := func() (cases []logs.Case) {
		for _, c := range sameCases(func(int) bool { return rng.Float64() < 0.2 }) {
			cases = append(cases, slices.Repeat([]logs.Case{c}, 5+rng.IntN(10))...)
		}
		return cases
	}
	alarms := 0
	for range 20 {
		alarms += int(bit(compared(t, log(), log()).Regression))
	}
	if alarms > 1 {
		t.Errorf("%d false alarms in 20", alarms)
	}
}

// Half of 200 inputs always violate. The second log uses those more, or less while
// a fifth of the others break.
func TestInputsAreHeldEqual(t *testing.T) {
	log := func(hardUses, easyUses, broken int) (cases []logs.Case) {
		for input := range 200 {
			c := logs.Case{
				Input: fmt.Sprint(input), Components: map[string]string{"a": logs.OK},
				Invariants: map[string]logs.Verdict{"r": logs.Check(input >= 100+broken)},
			}
			cases = append(cases, slices.Repeat([]logs.Case{c}, []int{hardUses, easyUses}[input/100])...)
		}
		return cases
	}
	if inv := compared(t, log(2, 2, 0), log(5, 1, 0)).Invariants[0]; inv.Regression || inv.Inputs < 0.9*inv.Change {
		t.Errorf("harder inputs: %+v", inv)
	}
	if inv := compared(t, log(2, 2, 0), log(1, 5, 20)).Invariants[0]; !inv.Regression || inv.Change > 0 {
		t.Errorf("easier inputs: %+v", inv)
	}
}

func TestAnIDOnOtherFactorsIsAnotherCase(t *testing.T) {
	logWith := func(change func(c *logs.Case)) []logs.Case {
		cases := sameCases(func(int) bool { return false })
		for i := range cases {
			cases[i].Factors = map[string]logs.Value{"light": logs.Text(fmt.Sprint(i % 3))}
		}
		change(&cases[102])
		return cases
	}
	old := logWith(func(*logs.Case) {})
	res := compared(t, old, logWith(func(c *logs.Case) { c.Factors["light"], c.Invariants["r"] = logs.Text("1"), logs.Violated }))
	if res.Paired != 159 || res.Redrawn != 1 || len(res.TurnedRed)+res.VanishedCases > 0 {
		t.Errorf("on another factor: %+v", res.Turns)
	}
	// A failure can stop a later stage, and must still trip the gate.
	res = compared(t, old, logWith(func(c *logs.Case) { c.Components["filter"], c.Invariants["r"] = "false", logs.Violated }))
	if tripped, _ := res.Gate(OnNewViolation); tripped != "t102" || len(res.Vanished) > 0 {
		t.Errorf("with another component: %q, %+v", tripped, res.Turns)
	}
}
