package locate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/logs"
)

// A test is a case with its outcome.
type test struct {
	logs.Case
	failed bool
}

func tableOf(t *testing.T, tests []test) (table *logs.Table, failed, passed []int) {
	b := logs.NewBuilder(logs.Options{})
	for row, c := range tests {
		if err := b.Add(c.Case); err != nil {
			t.Fatal(err)
		}
		if c.failed {
			failed = append(failed, row)
		} else {
			passed = append(passed, row)
		}
	}
	table, err := b.Table()
	if err != nil {
		t.Fatal(err)
	}
	return table, failed, passed
}

func rank(t *testing.T, tests []test) []Location {
	table, failed, passed := tableOf(t, tests)
	found, err := Rank(t.Context(), table, failed, passed)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func randomSuite(r *rand.Rand, failures int) []test {
	names := []string{"a.py#parse", "a.py#parse_date", "b.py#load", "b.py#save"}
	var tests []test
	for i := range failures + r.IntN(8) {
		c := test{logs.Case{ID: fmt.Sprintf("test_%s_%d", []string{"parse", "save", "x"}[r.IntN(3)], i), Count: 1 + r.Int64N(2), Covered: map[string][]int{}}, i < failures}
		for range 1 + r.IntN(4) {
			name := names[r.IntN(len(names))]
			c.Covered[name] = append(c.Covered[name], 1+r.IntN(3))
			if c.failed && r.IntN(3) == 0 {
				c.Stack = append(c.Stack, name)
			}
		}
		tests = append(tests, c)
	}
	return tests
}

// enumerate visits every set of faults, one by one, and returns each unit's chance.
func enumerate(s *spectrum) []float64 {
	total, chances := 0.0, make([]float64, len(s.units))
	var visit func(left []int32, mass float64, faulty []int)
	visit = func(left []int32, mass float64, faulty []int) {
		if len(left) == 0 {
			total += mass
			for u := range chances {
				if slices.Contains(faulty, u) {
					chances[u] += mass
				}
			}
			return
		}
		visit(left[1:], mass*unrelated, faulty)
		for u, unit := range s.units {
			for _, b := range unit.blocks {
				if !b.failures.has(int(left[0])) {
					continue
				}
				explained := slices.DeleteFunc(slices.Clone(left), func(f int32) bool { return !b.failures.has(int(f)) })
				rest := slices.DeleteFunc(slices.Clone(left), func(f int32) bool { return b.failures.has(int(f)) })
				score := math.Exp(s.logScore(b, s.cause(setOf(explained, len(s.failures)))))
				visit(rest, mass*score, append(slices.Clone(faulty), u))
			}
		}
	}
	var all []int32
	for f := range s.failures {
		all = append(all, int32(f))
	}
	visit(all, 1, nil)
	for u := range chances {
		chances[u] /= total
	}
	return chances
}

func TestTheSearchAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		s := newSpectrum(tableOf(t, randomSuite(r, 1+r.IntN(6))))
		found, err := s.explain(t.Context(), limits{states: 64, margin: math.Inf(1), groups: 64})
		if err != nil {
			t.Fatal(err)
		}
		for u, want := range enumerate(s) {
			if got := found.units[u]; !(math.Abs(got-want) < 1e-9) {
				t.Fatalf("%s: chance %v, want %v", s.units[u].name, got, want)
			}
		}
	}
}

func TestTheOrderOfTheCasesDoesNotMatter(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	spell := func(tests []test) (spelt string) {
		for _, l := range rank(t, tests) {
			spelt += fmt.Sprintf("%d %s %.6g %v\n", l.Rank, l.Unit, l.Chance, l.Lines)
		}
		return spelt
	}
	for range 30 {
		// So many failures overflow the beam.
		tests := randomSuite(r, 14)
		want := spell(tests)
		r.Shuffle(len(tests), reflect.Swapper(tests))
		if got := spell(tests); got != want {
			t.Fatalf("shuffled:\n%swant:\n%s", got, want)
		}
	}
}

func TestAWorkedExample(t *testing.T) {
	found := rank(t, []test{
		{logs.Case{ID: "test_least", Covered: map[string][]int{"least": {1}, "sort": {5, 6, 7}}, Stack: []string{"sort:7", "helper:2"}}, true},
		{logs.Case{Count: 4, Covered: map[string][]int{"sort": {5, 6}}}, false},
	})
	// Of 4 lines, each of least:1 and sort:7 has the likelihood B(3/2, 1)/B(1/2, 1) = 1/3.
	// Four like passes count as two, so sort:5–6 has B(3/2, 3)/B(1/2, 1) = 8/105.
	least, sort := 10*(1./4/3), 6*(1./4/3+2./4*8/105)
	total := least + sort + unrelated
	want := []Location{
		{Rank: 1, Unit: "least", Chance: rounded(least / total), Lines: []int{1}, Failures: []int{0}},
		{Rank: 2, Unit: "sort", Chance: rounded(sort / total), Lines: []int{7}, Failures: []int{0}},
		{Rank: 3, Unit: "helper"},
	}
	for i := range found {
		found[i].score = 0
	}
	if !reflect.DeepEqual(found, want) {
		t.Errorf("got  %+v\nwant %+v", found, want)
	}
}

func TestTheLineIsTheOneThatExplainsEveryFailure(t *testing.T) {
	found := rank(t, []test{
		{logs.Case{Covered: map[string][]int{"f": {1, 2, 3}}}, true},
		{logs.Case{Covered: map[string][]int{"f": {1, 3}}}, true},
		{logs.Case{Covered: map[string][]int{"f": {1, 3}}}, true},
		{logs.Case{Covered: map[string][]int{"f": {1, 9}, "g": {20, 21, 22, 23, 24, 25}}}, false},
	})
	if got := found[0]; !slices.Equal(got.Lines, []int{3}) || len(got.Failures) != 3 {
		t.Errorf("got %+v, want line 3 with three failures", got)
	}
}

func TestACrashWithoutCoverageIsLocatedByItsStack(t *testing.T) {
	found := rank(t, []test{
		{logs.Case{Stack: []string{"inner:8", "outer:3"}}, true},
		{logs.Case{}, true},
		{logs.Case{Covered: map[string][]int{"outer": {3}}}, false},
	})
	if got := found[0]; len(found) != 2 || got.Unit != "inner" || !slices.Equal(got.Lines, []int{8}) {
		t.Errorf("got %+v, want inner:8 and then outer", found)
	}
}

func TestWordsOf(t *testing.T) {
	for name, want := range map[string]string{
		"tests/test_dates.py::test_parse_ISO8601[a.b]": "[dates parse iso 8601]",
		"org.app$XYSeries#addOrUpdate(java.lang.Long)": "[xy series add or update]",
		"example.com/app.TestParse/dates/1.5":          "[parse dates 1 5]",
		"pkg/flag.go#FlagSet.Set":                      "[flag set]",
		"größe.py#ändern":                              "[größe ändern]",
	} {
		if got := fmt.Sprint(wordsOf(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestManyFaultsAreNotBlamedOnCodeThatEveryTestRuns(t *testing.T) {
	const faults = 8
	r := rand.New(rand.NewPCG(5, 6))
	var tests []test
	for i := range 1000 {
		c := test{Case: logs.Case{Covered: map[string][]int{"core": {1}, fmt.Sprint("feature", i%50): {1}}}, failed: i%50 < faults}
		for range 4 {
			c.Covered[fmt.Sprint("helper", r.IntN(100))] = []int{1}
		}
		tests = append(tests, c)
	}
	for _, l := range rank(t, tests)[:faults] {
		if !strings.HasPrefix(l.Unit, "feature") || l.Chance < 0.9 {
			t.Errorf("%s has rank %d and chance %v; want only the failing features", l.Unit, l.Rank, l.Chance)
		}
	}
}
