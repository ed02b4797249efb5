package loop_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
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
	ring := func(r []int) bool { return r[1] == r[15] && r[15] == r[19] }
	// Without its last part the ring gives a verdict only beside the guilty one.
	drifts := func(r []int) bool { return ring(r) && r[12] <= r[1] || r[1]+r[15]+r[12] == 3 && r[19] == 0 }
	for name, c := range map[string]struct {
		faults                 []switchboard.Fault
		judged                 func(row []int) bool
		want, leads, uncleared string
	}{
		"two faults":                     {[]switchboard.Fault{on(1, 3, 17), on(1, 9)}, anywhere, "s03 s09 s17", "", ""},
		"a part fails without another":   {[]switchboard.Fault{on(1, 12), needs(2, 15)}, anywhere, "s12", "", ""},
		"two parts fail unless both are": {[]switchboard.Fault{on(1, 12), needs(2, 15), needs(15, 2)}, anywhere, "s12", "", ""},
		"others need each other":         {[]switchboard.Fault{on(1, 12)}, func(r []int) bool { return r[1] == r[2] && r[5] <= r[14] }, "s12", "", ""},
		"the guilty needs another":       {[]switchboard.Fault{on(1, 12)}, func(r []int) bool { return r[12] <= r[16] }, "s12", "s16", ""},
		"several need the guilty":        {[]switchboard.Fault{on(1, 3)}, func(r []int) bool { return max(r[5], r[6], r[17]) <= r[3] }, "s03", "", "s05 s06 s17"},
		"one needs the first of two":     {[]switchboard.Fault{on(1, 3), on(1, 18)}, func(r []int) bool { return r[5] <= r[3] && r[2] <= r[18] }, "s03 s18", "", "s02 s05"},
		"a ring lies around the guilty":  {[]switchboard.Fault{on(1, 12)}, ring, "s12", "", ""},
		"a smaller mix needs the guilty": {[]switchboard.Fault{on(1, 12)}, drifts, "s12", "s01 s15", ""},
		"the guilty is tied to another":  {[]switchboard.Fault{on(1, 12)}, func(r []int) bool { return r[12] == r[4] }, "", "s04 s12", ""},
	} {
		for _, deterministic := range []bool{false, true} {
			s := system(20, 1, c.faults...)
			opts := loop.Options{Whole: slices.Repeat([]int{1}, 20), Deterministic: deterministic}
			f, names, _ := confirmed(t, s.Space, conditional{s, c.judged}, opts)
			leads, _ := f.Leads()
			if fmt.Sprint(names, leads, f.Uncleared()) != fmt.Sprintf("[%s] [%s] [%s]", c.want, c.leads, c.uncleared) {
				t.Errorf("%s, deterministic %v: named %v, with the leads %v, and did not clear %v", name, deterministic, names, leads, f.Uncleared())
			}
		}
	}
}

// Half of the parts need an earlier one. The answer must be the guilty part with all that
// it needs, and take about as many cases as there are parts.
func TestAWholeWhosePartsNeedEachOther(t *testing.T) {
	const systems, parts = 40, 40
	cases := 0
	for seed := range uint64(systems) {
		s := system(parts, seed)
		guilty := s.Rand.IntN(parts)
		s.Faults = []switchboard.Fault{on([]float64{1, 1, 1, 0.7}[seed%4], guilty)}
		needs := map[int]int{}
		order := s.Rand.Perm(parts)
		for i := 1; i < parts; i += 2 {
			needs[order[i]] = order[s.Rand.IntN(i)]
		}
		judged := func(row []int) bool {
			for part, needed := range needs {
				if row[part] > row[needed] {
					return false
				}
			}
			return true
		}
		var want []string
		for part, more := needs[guilty]; more; part, more = needs[part] {
			want = append(want, s.Space.Variables[part].Name)
		}
		slices.Sort(want)
		opts := loop.Options{Whole: slices.Repeat([]int{1}, parts), Deterministic: seed%4 < 3, Hasty: true}
		f, names, _ := confirmed(t, s.Space, conditional{s, judged}, opts)
		if leads, _ := f.Leads(); !slices.Equal(names, s.Guilty()) || !slices.Equal(leads, want) {
			t.Errorf("seed %d: named %v with the leads %v, want %v with %v", seed, names, leads, s.Guilty(), want)
		}
		if opts.Deterministic {
			cases += s.Cases
		}
	}
	if mean := cases / (systems * 3 / 4); mean > 2*parts {
		t.Errorf("took %d cases on average", mean)
	}
}

func TestAHastyLoopStopsOnceTheRestHolds(t *testing.T) {
	const level = 30
	for name, c := range map[string]struct {
		faults []switchboard.Fault
		want   string
		most   int
	}{
		"one":                                 {[]switchboard.Fault{on(1, 7)}, "s07", 13},
		"two that share a switch":             {[]switchboard.Fault{on(1, 3, 9), on(1, 3, 20)}, "s03 s09 s20", 40},
		"a variant that the first case lacks": {[]switchboard.Fault{on(1, 7), on(1, 12, level)}, "s07 s12 level", 35},
		"one that hides what another needs":   {[]switchboard.Fault{{When: map[int]int{2: 1, 25: 0}, Chance: 1}, on(1, 14)}, "s02 s14 s25", 45},
	} {
		var runs [2]*recorder
		for i, hasty := range []bool{true, false} {
			r := &recorder{System: system(level, 1, c.faults...)}
			r.Space.AddUniform(plan.Variable{Name: "level", States: []string{"O0", "O1", "O2"}})
			f, names, _ := confirmed(t, r.Space, r, loop.Options{Deterministic: true, Hasty: hasty})
			if strings.Join(names, " ") != c.want || f.Early != hasty || hasty && r.Cases > c.most {
				t.Errorf("%s, hasty %v: named %v after %d cases, early %v", name, hasty, names, r.Cases, f.Early)
			}
			runs[i] = r
		}
		if short := runs[0].cases; !reflect.DeepEqual(short, runs[1].cases[:len(short)]) {
			t.Errorf("%s: the full search does not begin with the hasty one", name)
		}
	}
}
