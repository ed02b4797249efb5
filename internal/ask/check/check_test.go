package check

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
)

// system draws one case through its methods.
type system struct {
	*rand.Rand
	logs.Case
	number int
}

func (s *system) flip(p float64) bool { return s.Float64() < p }

func (s *system) factor(name string, p float64) bool {
	on := s.flip(p)
	s.Factors[name] = logs.Bool(on)
	return on
}

func (s *system) run(name string, p float64) bool {
	on := s.flip(p)
	s.Components[name] = strconv.FormatBool(on)
	return on
}

func (s *system) violate(p float64) { s.Invariants["v"] = logs.Check(!s.flip(p)) }

func when(on bool, yes, no float64) float64 {
	if on {
		return yes
	}
	return no
}

func sample(t testing.TB, seed uint64, cases int, draw func(*system)) *logs.Table {
	return tableOf(t, drawCases(seed, cases, draw))
}

func drawCases(seed uint64, n int, draw func(*system)) []logs.Case {
	cases, rng := make([]logs.Case, n), rand.New(rand.NewPCG(seed, 5))
	for i := range cases {
		s := &system{rng, logs.Case{Factors: map[string]logs.Value{}, Components: map[string]string{}, Invariants: map[string]logs.Verdict{}}, i}
		draw(s)
		cases[i] = s.Case
	}
	return cases
}

func tableOf(t testing.TB, cases []logs.Case) *logs.Table {
	table, err := simulate.Table(cases)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func graph(t testing.TB, arrows string) *dag.Graph {
	g, err := dag.Parse(strings.NewReader("dag {"+arrows+"}"), "g")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func run(t testing.TB, arrows string, table *logs.Table) *Report {
	r, err := Run(t.Context(), graph(t, arrows), table, DefaultAlpha, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// scenarios each have a right graph, and a direct effect of a on v, scaled by
// leak, that the graph denies.
var scenarios = []struct {
	name, arrows string
	cases        int
	draw         func(s *system, leak float64)
}{
	{"chain", "a -> b -> v; a -> c -> d", 400, func(s *system, leak float64) {
		a := s.run("a", 0.5)
		s.run("d", when(s.run("c", when(a, 0.8, 0.2)), 0.8, 0.2))
		s.violate(when(s.run("b", when(a, 0.8, 0.2)), 0.4, 0.1) + when(a, 0.4*leak, 0))
	}},
	{"three cases per stratum", "a <- site -> v", 600, func(s *system, leak float64) {
		site := s.IntN(200)
		s.Factors["site"] = logs.Text(fmt.Sprint("s", site))
		s.violate(float64(site)/400 + when(s.run("a", float64(site)/200), 0.4*leak, 0))
	}},
	{"rare events", "a; v", 600, func(s *system, leak float64) { s.violate(0.01 + when(s.run("a", 0.02), 0.8*leak, 0)) }},
	{"effects that cancel", "a; b -> v", 400, func(s *system, leak float64) {
		s.violate(0.5 + leak*when(s.run("a", 0.5) == s.run("b", 0.5), 0.2, -0.2))
	}},
	{"a shared threshold", "a <- width -> v", 600, func(s *system, leak float64) {
		width := s.Float64()
		s.Factors["width"] = logs.Number(width)
		a := s.run("a", when(width > 0.41, 1-leak/4, leak/4))
		s.violate(when(width > 0.41, 0.95-leak/2, 0) + when(a, leak/2, 0))
	}},
	{"a shared trend", "a <- width -> v", 600, func(s *system, leak float64) {
		width := s.Float64()
		s.Factors["width"] = logs.Number(width)
		s.violate(0.6*width + when(s.run("a", width), 0.4*leak, 0))
	}},
	{"reused inputs", "a; dark; v", 600, func(s *system, leak float64) {
		input := s.number % 20
		s.Input, s.Factors["dark"] = strconv.Itoa(input), logs.Bool(input%2 == 0)
		hard := input%3 == 0 || input == 2 || input == 4
		s.violate(when(hard, 0.6, 0.05) + when(s.run("a", when(hard, 0.8, 0.2)), 0.3*leak, 0))
	}},
}

func TestRightGraphsStandAndWrongOnesFall(t *testing.T) {
	const seeds = 40
	for _, c := range scenarios {
		falseAlarms, mended := 0, 0
		for seed := range uint64(seeds) {
			if run(t, c.arrows, sample(t, seed, c.cases, func(s *system) { c.draw(s, 0) })).Rejected {
				falseAlarms++
			}
			r := run(t, c.arrows, sample(t, seed, c.cases, func(s *system) { c.draw(s, 1) }))
			if r.Rejected && slices.Equal(r.Missing, []Arrow{{"a", "v", true}}) {
				mended++
			}
		}
		t.Logf("%s: %d false alarms and %d right suggestions in %d", c.name, falseAlarms, mended, seeds)
		if falseAlarms > 4 || mended < 34 {
			t.Errorf("%s is out of bounds", c.name)
		}
	}
}

func TestTheOrderOfCasesDoesNotMatter(t *testing.T) {
	for _, c := range scenarios {
		cases := drawCases(1, c.cases, func(s *system) { c.draw(s, 0.5) })
		table := tableOf(t, cases)
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		shuffled := tableOf(t, cases)
		if a, b := run(t, c.arrows, table), run(t, c.arrows, shuffled); !reflect.DeepEqual(a, b) {
			t.Errorf("%s: %+v, then %+v", c.name, a, b)
		}
	}
}

func TestWhatNeverVariesApartIsUntestable(t *testing.T) {
	r := run(t, "a -> b -> v; ghost -> v", sample(t, 1, 500, func(s *system) {
		s.violate(when(s.run("b", when(s.run("a", 0.5), 1, 0)), 0.5, 0.1))
	}))
	if got := fmt.Sprint(r.Rejected, r.Holds, r.Untestable, r.Unlogged); got != "false [] [a and v given b] [ghost]" {
		t.Error(got)
	}
}

func TestWarningAllowsForVariablesThatTheGraphLeavesOut(t *testing.T) {
	causes := map[string]func(s *system) float64{
		"one factor":    func(s *system) float64 { return when(s.factor("dark", 0.5), 1, 0) },
		"one component": func(s *system) float64 { return when(s.run("c", 0.5), 1, 0) },
		"two together":  func(s *system) float64 { return when(s.factor("p", 0.5) == s.factor("q", 0.5), 1, 0) },
		"a number": func(s *system) float64 {
			x := s.Float64()
			s.Factors["width"] = logs.Number(x)
			return x
		},
		"many weak factors": func(s *system) (sum float64) {
			for i := range 6 {
				sum += when(s.factor(fmt.Sprint("f", i), 0.5), 1.0/6, 0)
			}
			return sum
		},
	}
	for name, cause := range causes {
		for _, leak := range []float64{0, 0.3} {
			table := sample(t, 1, 4000, func(s *system) {
				s.factor("noise", 0.5)
				level := cause(s)
				s.violate(0.7*level + when(s.run("a", 0.1+0.8*level), leak, 0))
			})
			if w, warned := Warning(t.Context(), graph(t, "a; v"), table); warned != (leak > 0) {
				t.Errorf("%s with a direct effect of %v: warned is %v: %s", name, leak, warned, w.Message)
			}
			if r := run(t, "a; v", table); !r.Rejected || (len(r.Broken[0].ExplainedBy) > 0) != (leak == 0) {
				t.Errorf("%s with a direct effect of %v: %#v", name, leak, r.Broken)
			}
		}
	}
}

// TestPooledPAgainstEnumeration lists every total that small strata can give.
func TestPooledPAgainstEnumeration(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 6))
		var tables []stats.Stratum
		totals, seen := map[float64]float64{0: 1}, 0.0
		for range 1 + rng.IntN(5) {
			n := 2 + rng.IntN(60)
			s := stats.TwoByTwo(float64(n), float64(1+rng.IntN(n-1)), float64(1+rng.IntN(n-1)), 0)
			least, most := s.Support()
			s.XY = least + float64(rng.IntN(int(most-least)+1))
			next := map[float64]float64{}
			for total, p := range totals {
				for k := least; k <= most; k++ {
					next[total+k] += p * math.Exp(s.LogChance(k))
				}
			}
			tables, totals, seen = append(tables, s), next, seen+s.XY
		}
		surplus := stats.MantelHaenszel(tables).Surplus
		want := 0.0
		for total, p := range totals {
			if (total-seen)*surplus >= 0 {
				want += 2 * p
			}
		}
		// A large p-value may be approximate, and a vanishing one only small.
		if got := pooledP(tables); got < 0.4 && math.Abs(got-want) > 1e-6*want+1e-24 || got >= 0.4 && want < 0.05 {
			t.Errorf("seed %d: got %v, want %v for %v", seed, got, want, tables)
		}
	}
}

func BenchmarkWarning(b *testing.B) {
	var chain []string
	for i := range 40 {
		chain = append(chain, fmt.Sprint("c", i))
	}
	table := sample(b, 1, 500_000, func(s *system) {
		on := false
		for _, name := range chain {
			on = s.run(name, when(on, 0.7, 0.3))
		}
		s.violate(when(on, 0.3, 0.1))
	})
	g := graph(b, strings.Join(chain, " -> ")+" -> v")
	for b.Loop() {
		Warning(b.Context(), g, table)
	}
}
