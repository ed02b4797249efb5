package loop_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

func system(switches int, seed uint64, faults ...switchboard.Fault) *switchboard.System {
	s := switchboard.New(switches, 0.5, rand.New(rand.NewPCG(seed, 0)))
	s.Faults = faults
	return s
}

// on returns a fault that needs some switches on.
func on(chance float64, switches ...int) switchboard.Fault {
	f := switchboard.Fault{When: map[int]int{}, Chance: chance}
	for _, i := range switches {
		f.When[i] = 1
	}
	return f
}

// recorder keeps the cases that a system is asked for.
type recorder struct {
	*switchboard.System
	cases []loop.Case
}

func (r *recorder) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	r.cases = append(r.cases, cases...)
	return r.System.Run(ctx, cases)
}

func run(t *testing.T, s *switchboard.System, budget int) (f *loop.Findings, names []string, cases []loop.Case) {
	t.Helper()
	r := &recorder{System: s}
	f, err := loop.Run(t.Context(), s.Space, r, loop.Options{Budget: budget})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range f.Confirmed() {
		names = append(names, c.Component)
	}
	return f, names, r.cases
}

func TestNamesExactlyTheGuilty(t *testing.T) {
	for name, faults := range map[string][]switchboard.Fault{
		"three together":                      {on(1, 2, 9, 17)},
		"flaky":                               {on(0.4, 3, 4)},
		"harm by being off":                   {{When: map[int]int{5: 0, 6: 1}, Chance: 1}},
		"flaky ones that pass for background": {on(0.45, 0), on(0.4, 11)},
		"a worse case of another":             {on(0.4, 1), on(1, 1, 8)},
	} {
		s := system(20, 1, faults...)
		if f, names, _ := run(t, s, 1000); !f.Decided || !slices.Equal(names, s.Guilty()) {
			t.Errorf("%s: decided %v, and named %v", name, f.Decided, names)
		}
	}
}

func TestNamesNobodyForBackground(t *testing.T) {
	for _, noise := range []float64{0.3, 1} {
		s := system(10, 1)
		s.Noise = noise
		f, names, _ := run(t, s, 1000)
		if rate := f.Invariants()[0].Rate; !f.Decided || names != nil || math.Abs(rate-noise) > 0.07 {
			t.Errorf("noise %v: decided %v, named %v, rate %v", noise, f.Decided, names, rate)
		}
	}
}

// A violation with no cause must neither pass for a fault nor hide one.
func TestFindsAFaultAmidRareBackground(t *testing.T) {
	const systems = 30
	total := 0
	for seed := range uint64(systems) {
		s := system(30, seed)
		s.Noise = 0.02
		s.Plant(1+int(seed%3), []float64{0.4, 1}[seed%2])
		f, names, cases := run(t, s, 2000)
		if leads, _ := f.Leads(); !f.Decided || !slices.Equal(names, s.Guilty()) || len(leads) > 0 {
			t.Errorf("seed %d: decided %v on %v with the leads %v, want %v", seed, f.Decided, names, leads, s.Guilty())
		}
		total += len(cases)
	}
	if total > 500*systems {
		t.Errorf("took %d cases on average", total/systems)
	}
}

func TestALargerBudgetOnlyAddsCases(t *testing.T) {
	f, _, short := run(t, system(20, 1, on(0.5, 1, 2)), 25)
	_, _, long := run(t, system(20, 1, on(0.5, 1, 2)), 1000)
	if f.Decided || len(short) != 25 || !reflect.DeepEqual(short, long[:25]) {
		t.Errorf("decided %v after %d cases, or they do not begin the longer run", f.Decided, len(short))
	}
}

func TestKeepsToConstraints(t *testing.T) {
	s := system(10, 1, on(1, 1), on(1, 5))
	s.Space.Allows = func(row []int) bool { return row[0] <= row[1] && row[4] == row[5] }
	f, names, cases := run(t, s, 1000)
	for _, c := range cases {
		if c.Row != nil && !s.Space.Allows(c.Row) {
			t.Fatalf("ran %v", c.Row)
		}
	}
	if leads, tied := f.Leads(); !slices.Equal(names, []string{"s01"}) || !slices.Equal(leads, []string{"s04", "s05"}) || len(tied) != 2 {
		t.Errorf("confirmed %v, with the leads %v, of which %v are tied", names, leads, tied)
	}
}

func TestWhatTheGuiltyNeedsIsNoLead(t *testing.T) {
	s := system(3, 1, on(1, 0))
	s.Space.Allows = func(row []int) bool { return row[0] <= row[1] }
	f, names, _ := run(t, s, 1000)
	if leads, _ := f.Leads(); !slices.Equal(names, []string{"s00"}) || len(leads) > 0 {
		t.Errorf("confirmed %v, with the leads %v", names, leads)
	}
}

// conditional checks its invariant only in some rows.
type conditional struct {
	*switchboard.System
	when func(row []int) bool
}

func (c conditional) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	outcomes, err := c.System.Run(ctx, cases)
	for _, o := range outcomes {
		if !c.when(o.Row) {
			clear(o.Violated)
		}
	}
	return outcomes, err
}

func TestLearnsWhereAnInvariantIsChecked(t *testing.T) {
	for name, c := range map[string]struct {
		when func(row []int) bool
		rate float64
	}{
		"one switch on":           {func(row []int) bool { return row[2] == 1 }, 0.25},
		"two off and one on":      {func(row []int) bool { return row[2]+row[3] == 0 && row[4] == 1 }, 0.25},
		"a suspect or a spare":    {func(row []int) bool { return row[0]+row[2] > 0 }, 1.0 / 3},
		"two switches that agree": {func(row []int) bool { return row[2] == row[3] }, 0.25},
	} {
		s := system(6, 1, on(1, 0, 1))
		f, err := loop.Run(t.Context(), s.Space, conditional{s, c.when}, loop.Options{Budget: 400})
		if err != nil {
			t.Fatal(err)
		}
		leads, _ := f.Leads()
		if rate := f.Invariants()[0].Rate; !f.Decided || len(f.Confirmed()) != 2 || len(leads) > 0 || math.Abs(rate-c.rate) > 0.02 {
			t.Errorf("%s: after %d cases, decided %v on %+v with the leads %v and the rate %v", name, s.Cases, f.Decided, f.Confirmed(), leads, rate)
		}
	}
}

func TestSharesUnderConstraints(t *testing.T) {
	for name, c := range map[string]struct {
		allows func(row []int) bool
		share  float64
	}{
		"another needs it, and goes off too": {func(row []int) bool { return row[0] <= row[1] }, 1},
		"it or another has to run":           {func(row []int) bool { return row[0]+row[1] > 0 }, 0.5},
	} {
		s := system(6, 1, on(1, 1))
		s.Space.Allows = c.allows
		f, _, _ := run(t, s, 1000)
		if inv := f.Invariants()[0]; len(inv.Suspects) != 1 || math.Abs(inv.Suspects[0].Share-c.share) > 0.02 || math.Abs(inv.Rate-2.0/3) > 0.02 {
			t.Errorf("%s: got %+v", name, inv)
		}
	}
}

func TestFindsAFaultThatTheMixHardlyMeets(t *testing.T) {
	s := switchboard.New(12, 0.01, rand.New(rand.NewPCG(1, 0)))
	s.Faults = []switchboard.Fault{on(1, 1, 2, 3)}
	f, names, _ := run(t, s, 200)
	inv := f.Invariants()[0]
	if !slices.Equal(names, s.Guilty()) || math.Abs(inv.Rate/1e-6-1) > 0.1 || math.Abs(inv.Suspects[0].Share-1.0/3) > 0.001 {
		t.Errorf("named %v, with %+v", names, inv)
	}
}

// gated also checks a sound invariant, but not where a crash or a precondition
// prevents it.
type gated struct{ *switchboard.System }

func (g gated) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	outcomes, err := g.System.Run(ctx, cases)
	for _, o := range outcomes {
		if !o.Violated[switchboard.Invariant] && o.Row[5] == 1 {
			o.Violated["relation"] = false
		}
	}
	return outcomes, err
}

func TestDoesNotWaitForVerdictsThatCannotCome(t *testing.T) {
	s := system(8, 1, on(1, 0, 4))
	f, err := loop.Run(t.Context(), s.Space, gated{s}, loop.Options{Budget: 250})
	if err != nil || !f.Decided || len(f.Confirmed()) != 2 {
		t.Errorf("after %d cases: %+v, %v", s.Cases, f, err)
	}
}

// The loop runs the rare fault about as often as the common one.
func TestSharesAreThoseOfTheStatedMix(t *testing.T) {
	s := system(10, 1, on(1, 0), on(1, 1, 2))
	for _, i := range []int{1, 2} {
		s.Space.Variables[i].Chances = []float64{0.8, 0.2}
	}
	f, _, _ := run(t, s, 1000)
	// Of the 4% that meet the second fault, half meet the first too.
	const rate, rare = 0.52, 0.02/2 + 0.02/6
	want := map[string]float64{"s00": 1 - 2*rare/rate, "s01": rare / rate, "s02": rare / rate}
	inv := f.Invariants()[0]
	if math.Abs(inv.Rate-rate) > 0.015 || len(inv.Suspects) != 3 {
		t.Fatalf("got %+v", inv)
	}
	for _, got := range inv.Suspects {
		if math.Abs(got.Share-want[got.Component]) > 0.005 || got.Baseline != "skipped" {
			t.Errorf("got %+v, want the share %v", got, want[got.Component])
		}
	}
}
