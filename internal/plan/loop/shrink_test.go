package loop_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

// confirmed runs a loop to its end, and returns the names and the case of the last one.
func confirmed(t *testing.T, space plan.Space, s loop.System, opts loop.Options) (f *loop.Findings, names []string, after int) {
	t.Helper()
	opts.Budget = 1000
	f, err := loop.Run(t.Context(), space, s, opts)
	if err != nil || !f.Decided {
		t.Fatalf("not decided: %v", err)
	}
	for _, c := range f.Confirmed() {
		names = append(names, c.Component)
		after = max(after, c.After)
	}
	return f, names, after
}

func TestDeterministicFaultsTakeFewCasesAndNoneTwice(t *testing.T) {
	for most, fault := range map[int]switchboard.Fault{10: on(1, 31), 24: on(1, 4, 23, 42)} {
		r := &recorder{System: system(50, 1, fault)}
		_, names, after := confirmed(t, r.Space, r, loop.Options{Deterministic: true})
		if !slices.Equal(names, r.Guilty()) || after > most {
			t.Errorf("named %v after %d cases", names, after)
		}
		seen := map[string]bool{}
		for _, c := range r.cases {
			if seen[fmt.Sprint(c.Row)] {
				t.Errorf("ran %v twice", c.Row)
			}
			seen[fmt.Sprint(c.Row)] = true
		}
	}
}

func TestAFaultOnFewInputsIsConfirmedThere(t *testing.T) {
	for _, deterministic := range []bool{false, true} {
		s := system(20, 1, on(1, 3, 11))
		s.Faults[0].Rare = true
		f, names, _ := confirmed(t, s.Space, s, loop.Options{Inputs: true, Deterministic: deterministic})
		// The cases on the input that fails must not raise the rate, which is 2.5%.
		if rate := f.Invariants()[0].Rate; !slices.Equal(names, s.Guilty()) || rate > 0.06 {
			t.Errorf("deterministic %v: named %v, with the rate %v", deterministic, names, rate)
		}
	}
}

// Four faults share components, and each shows on only some states of a factor.
func TestFindsEachOfSeveralOverlappingFaults(t *testing.T) {
	const file, level = 12, 13
	for seed := range uint64(4) {
		s := system(12, seed)
		s.Space.AddUniform(plan.Variable{Name: "file", Factor: true, States: []string{"a", "b", "c", "d", "e", "f", "g", "h"}})
		s.Space.AddUniform(plan.Variable{Name: "level", States: []string{"O0", "O1", "O2", "O3"}})
		add := func(when map[int]int) { s.Faults = append(s.Faults, switchboard.Fault{When: when, Chance: 1}) }
		for state := range 3 {
			add(map[int]int{0: 1, 1: 1, 2: 1, file: 2 * state})
			add(map[int]int{3: 1, 2: 0, file: state})
			add(map[int]int{4: 1, level: 1 + state, file: 3})
		}
		add(map[int]int{1: 1, file: 7})
		want := []string{"s00", "s01", "s02", "s03", "s04", "level"}
		if _, names, after := confirmed(t, s.Space, s, loop.Options{Deterministic: true, Seed: seed}); !slices.Equal(names, want) || after > 300 {
			t.Errorf("seed %d: named %v after %d cases", seed, names, after)
		}
	}
}

func TestExplainsOnlyTheWhole(t *testing.T) {
	needs := func(a, b int) switchboard.Fault { return switchboard.Fault{When: map[int]int{a: 1, b: 0}, Chance: 1} }
	anywhere := func([]int) bool { return true }
	for name, c := range map[string]struct {
		faults      []switchboard.Fault
		judged      func(row []int) bool
		want, leads []string
	}{
		"two faults":                            {[]switchboard.Fault{on(1, 3, 17), on(1, 9)}, anywhere, []string{"s03", "s09", "s17"}, nil},
		"a part fails without another":          {[]switchboard.Fault{on(1, 12), needs(2, 15)}, anywhere, []string{"s12"}, nil},
		"two parts fail unless both are":        {[]switchboard.Fault{on(1, 12), needs(2, 15), needs(15, 2)}, anywhere, []string{"s12"}, nil},
		"mixes that cannot be judged":           {[]switchboard.Fault{on(1, 12)}, func(r []int) bool { return r[1] == r[18] && r[5] <= r[14] && r[12] <= r[16] }, []string{"s12"}, nil},
		"the guilty needs one that fails alone": {[]switchboard.Fault{on(1, 12), needs(4, 12)}, func(r []int) bool { return r[12] <= r[4] }, []string{"s04"}, []string{"s12"}},
		"several need the guilty":               {[]switchboard.Fault{on(1, 3)}, func(r []int) bool { return max(r[5], r[6], r[7]) <= r[3] }, []string{"s03"}, []string{"s05", "s06", "s07"}},
		"the guilty is tied to the other":       {[]switchboard.Fault{on(1, 12)}, func(r []int) bool { return r[12] == r[4] }, nil, []string{"s04", "s12"}},
	} {
		for _, deterministic := range []bool{false, true} {
			s := system(20, 1, c.faults...)
			opts := loop.Options{Whole: slices.Repeat([]int{1}, 20), Deterministic: deterministic}
			f, names, _ := confirmed(t, s.Space, conditional{s, c.judged}, opts)
			if leads, _ := f.Leads(); !slices.Equal(names, c.want) || !slices.Equal(leads, c.leads) {
				t.Errorf("%s, deterministic %v: named %v, with the leads %v", name, deterministic, names, leads)
			}
		}
	}
}
