package next

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

type states = map[string]string

// A suite is a log, and the system that wrote it.
type suite struct {
	*testing.T
	rng   *rand.Rand
	risk  func(states) float64
	cases []logs.Case
}

func newSuite(t *testing.T, n int, draw func(*rand.Rand) states, risk func(states) float64) *suite {
	s := &suite{T: t, rng: rand.New(rand.NewPCG(1, 2)), risk: risk}
	for range n {
		s.run(draw(s.rng))
	}
	return s
}

func (s *suite) run(c states) {
	s.cases = append(s.cases, logs.Case{Components: c, Invariants: map[string]logs.Verdict{"v": logs.Check(s.rng.Float64() >= s.risk(c))}})
}

func (s *suite) analyse() (*logs.Table, *rca.Result) {
	table, err := simulate.Table(s.cases)
	if err != nil {
		s.Fatal(err)
	}
	r, err := rca.Analyze(s.Context(), table, rca.Options{})
	if err != nil {
		s.Fatal(err)
	}
	return table, r
}

func (s *suite) plan(space *plan.Space) *plan.Plan {
	table, r := s.analyse()
	return Plan(table, r, Options{Space: space, Rand: rand.New(rand.NewPCG(3, 4))}).Plan
}

// follow runs a plan, and checks the suspects that the longer log gives.
func (s *suite) follow(want ...string) {
	s.Helper()
	for _, c := range s.plan(nil).Cases {
		s.run(c.Components)
	}
	_, r := s.analyse()
	var got []string
	for _, c := range r.Invariants[0].Ranking {
		if c.Status == rca.Suspect {
			got = append(got, slices.Concat([]string{c.Component}, c.SameAs)...)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.Errorf("after the plan the suspects are %v, want %v", got, want)
	}
}

func on(b bool) string {
	if b {
		return logs.OK
	}
	return logs.Skipped
}

func when(chance float64, names ...string) func(states) float64 {
	return func(c states) float64 {
		if slices.ContainsFunc(names, func(name string) bool { return c[name] != logs.OK }) {
			return 0
		}
		return chance
	}
}

func triplets(rng *rand.Rand) states {
	together := on(rng.IntN(2) == 0)
	return states{"a": together, "b": together, "c": together, "d": on(rng.IntN(2) == 0)}
}

func TestPlanSplitsAGroup(t *testing.T) {
	newSuite(t, 300, triplets, when(0.8, "b")).follow("b")
	newSuite(t, 300, triplets, when(1, "c", "d")).follow("c", "d")
}

func TestPlanVariesWhatNeverVaried(t *testing.T) {
	draw := func(rng *rand.Rand) states { return states{"a": on(rng.IntN(2) == 0), "resize": logs.OK} }
	newSuite(t, 200, draw, when(0.9, "a", "resize")).follow("a", "resize")
}

func TestPlanSettlesAThinLog(t *testing.T) {
	draw := func(rng *rand.Rand) states {
		c := states{}
		for i := range 20 {
			c[fmt.Sprint("s", i)] = on(rng.IntN(2) == 0)
		}
		return c
	}
	s := newSuite(t, 20, draw, when(1, "s3", "s7", "s9"))
	if _, r := s.analyse(); r.Invariants[0].Violations == 0 || r.Ranking[0].Status != rca.Unclear {
		t.Fatalf("the log is not thin: %+v", r.Ranking[0])
	}
	s.follow("s3", "s7", "s9")
}

func TestPlanAvoidsTheLogsStructuralZeros(t *testing.T) {
	draw := func(rng *rand.Rand) states {
		backend, docker := rng.IntN(3), rng.IntN(2) == 0
		return states{"x": on(backend == 0), "y": on(backend == 1), "z": on(backend == 2), "docker": on(docker), "swarm": on(docker && rng.IntN(2) == 0)}
	}
	cases := newSuite(t, 200, draw, when(0.05)).plan(nil).Cases
	for _, c := range cases {
		runs := func(name string) float64 { return when(1, name)(c.Components) }
		if runs("x")+runs("y")+runs("z") != 1 || runs("swarm") > runs("docker") {
			t.Errorf("planned the impossible %v", c.Components)
		}
	}
	if len(cases) == 0 {
		t.Error("planned nothing")
	}
}

func TestPlanKeepsToASpace(t *testing.T) {
	space, err := plan.ParseSpace([]string{"a,b,c"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	space.Allows = func(row []int) bool { return row[0] >= row[1] }
	cases := newSuite(t, 300, triplets, when(0.8, "b")).plan(&space).Cases
	for _, c := range cases {
		if len(c.Components) != 3 || c.Components["a"] == logs.Skipped && c.Components["b"] == logs.OK {
			t.Errorf("planned the impossible %v", c.Components)
		}
	}
	if len(cases) == 0 {
		t.Error("planned nothing")
	}
}

func TestPlanIgnoresTheOrderOfCases(t *testing.T) {
	s := newSuite(t, 30, triplets, when(0.5, "b"))
	before := s.plan(nil)
	if slices.Reverse(s.cases); len(before.Cases) == 0 || !reflect.DeepEqual(before, s.plan(nil)) {
		t.Error("the reversed log gives another plan")
	}
}
