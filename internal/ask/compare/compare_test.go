package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// system is a simulated pipeline, given by chances.
type system struct {
	// dark is the share of dark inputs, which violate with the chance darkness.
	dark, darkness float64
	// style runs with the chance styleUse, and then violates with styleBug.
	styleUse, styleBug float64
	// detect fails on dark inputs with detectBug. segment inherits that nearly
	// always, or fails by itself with segmentBug, and a failed segment violates.
	detectBug, segmentBug float64
	leak                  float64
	// cacheBug, if set, adds a component that runs in half the cases.
	cacheBug float64
	// inputs, if set, starts the names of 30 reused inputs of unlogged difficulty.
	inputs string
	build  string
}

var usual = system{dark: 0.3, darkness: 0.1, styleUse: 0.5, styleBug: 0.3, detectBug: 0.3, segmentBug: 0.05, leak: 0.02}

func (s system) simulate(seed uint64, n int) []logs.Case {
	rng := rand.New(rand.NewPCG(seed, 0))
	happens := func(p float64) bool { return rng.Float64() < p }
	pick := func(b bool, yes, no string) string { return map[bool]string{true: yes, false: no}[b] }
	var difficulty [30]float64
	for i := range difficulty {
		difficulty[i] = math.Pow(rng.Float64(), 3)
	}
	cases := make([]logs.Case, n)
	for i := range cases {
		dark, style, cache := happens(s.dark), happens(s.styleUse), s.cacheBug > 0 && happens(0.5)
		detectFails := dark && happens(s.detectBug)
		segmentFails := detectFails && happens(0.9) || happens(s.segmentBug)
		violated := segmentFails || happens(s.leak) || dark && happens(s.darkness) || style && happens(s.styleBug) || cache && happens(s.cacheBug)
		c := logs.Case{
			Factors: map[string]logs.Value{"lighting": logs.Text(pick(dark, "dark", "bright"))},
			Components: map[string]string{
				"style": pick(style, logs.OK, logs.Skipped), "denoise": pick(happens(0.9) == dark, logs.OK, logs.Skipped),
				"detect": pick(detectFails, logs.Failed, logs.OK), "segment": pick(segmentFails, logs.Failed, logs.OK),
			},
			After: map[string][]string{"segment": {"detect"}},
		}
		if cache {
			c.Components["cache"] = logs.OK
		}
		if s.inputs != "" {
			c.Input = fmt.Sprint(s.inputs, i%len(difficulty))
			violated = violated || happens(difficulty[i%len(difficulty)])
		}
		if s.build != "" {
			c.Factors["build"] = logs.Text(s.build)
		}
		c.Invariants = map[string]logs.Verdict{"mirror": logs.Check(!violated)}
		cases[i] = c
	}
	return cases
}

// rate is the exact violation rate, without reused inputs.
func (s system) rate() float64 {
	holds := (1 - s.leak) * (1 - s.segmentBug) * (1 - s.styleUse*s.styleBug) * (1 - s.cacheBug/2)
	return 1 - holds*(1-s.dark+s.dark*(1-s.darkness)*(1-0.9*s.detectBug))
}

func analysed(t testing.TB, cases []logs.Case) Log {
	table, err := simulate.Table(cases)
	if err != nil {
		t.Fatal(err)
	}
	res, err := rca.Analyze(t.Context(), table, rca.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Log{Table: table, Result: res}
}

func compared(t testing.TB, old, now []logs.Case) *Result {
	res, err := Logs(t.Context(), analysed(t, old), analysed(t, now))
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// scenario changes one thing, to which the whole change of rate is due.
type scenario struct {
	name       string
	change     func(old, now *system)
	dueTo      string
	regression bool
}

var scenarios = []scenario{
	{"nothing", func(_, _ *system) {}, "inputs", false},
	{"more dark inputs", func(_, s *system) { s.dark = 0.8 }, "inputs", false},
	{"the first dark inputs", func(s, _ *system) { s.dark = 0 }, "inputs", false},
	{"more use", func(_, s *system) { s.styleUse = 0.95 }, "use", false},
	{"a fixed bug", func(_, s *system) { s.styleBug = 0 }, "style", false},
	{"fixed failures upstream", func(_, s *system) { s.detectBug = 0 }, "detect", false},
	{"a first bug", func(old, now *system) { old.styleBug, now.styleBug = 0, 0.15 }, "style", true},
	{"a worse bug", func(_, s *system) { s.styleBug = 0.5 }, "style", true},
	{"more failures upstream", func(_, s *system) { s.detectBug = 0.7 }, "detect", true},
	{"more failures downstream", func(_, s *system) { s.segmentBug = 0.15 }, "segment", true},
	{"a new faulty component", func(_, s *system) { s.cacheBug = 0.3 }, "cache", true},
	{"a bug in no logged component", func(_, s *system) { s.leak = 0.15 }, "", true},
}

func (c scenario) systems() (old, now system) {
	old, now = usual, usual
	c.change(&old, &now)
	return old, now
}

func partsOf(inv Invariant) map[string]float64 {
	parts := map[string]float64{"inputs": inv.Inputs, "use": inv.Use, "unexplained": inv.Unexplained}
	for _, part := range inv.Components {
		if part.Component == nil {
			parts[""] = part.Change
		} else {
			parts[*part.Component] = part.Change
		}
	}
	return parts
}

func TestTheChangeGoesToItsCause(t *testing.T) {
	for i, c := range scenarios {
		old, now := c.systems()
		inv := compared(t, old.simulate(uint64(2*i), 8000), now.simulate(uint64(2*i+1), 8000)).Invariants[0]
		parts, sum := partsOf(inv), 0.0
		parts[c.dueTo] -= now.rate() - old.rate()
		for name, part := range partsOf(inv) {
			if sum += part; !(math.Abs(parts[name]) < 0.02) {
				t.Errorf("%s: the part of %q is off by %.3f", c.name, name, parts[name])
			}
		}
		if math.Abs(sum-inv.Change) > 1e-9 || inv.Regression != c.regression {
			t.Errorf("%s: regression %v, parts %v of %v", c.name, inv.Regression, partsOf(inv), inv.Change)
		}
	}
}

func TestAFixDoesNotHideARegression(t *testing.T) {
	now := usual
	now.styleBug, now.detectBug = 0, 0.6
	inv := compared(t, usual.simulate(1, 4000), now.simulate(2, 4000)).Invariants[0]
	if parts := partsOf(inv); !inv.Regression || inv.Change > 0 || parts["style"] > -0.08 || parts["detect"] < 0.05 {
		t.Errorf("regression %v, parts %v", inv.Regression, parts)
	}
	if !slices.ContainsFunc(inv.Conditions, func(c Condition) bool { return c.Status == Vanished && len(c.When["style"].States) > 0 }) {
		t.Errorf("style's condition did not vanish: %+v", inv.Conditions)
	}
}

func TestAFaultThatWasCommonAlreadyHasRisen(t *testing.T) {
	old, now := usual, usual
	old.segmentBug, now.segmentBug = 0.08, 1
	inv := compared(t, old.simulate(1, 2000), now.simulate(2, 2000)).Invariants[0]
	i := slices.IndexFunc(inv.Conditions, func(c Condition) bool { return c.FailureOf != nil && len(c.When) == 0 })
	if i < 0 || inv.Conditions[i].Status != Rose {
		t.Errorf("%+v", inv.Conditions)
	}
}

func TestOtherSourceInputsAreNoRegression(t *testing.T) {
	old, now := usual, usual
	old.inputs, now.inputs = "a", "b"
	alarms := 0
	for seed := range uint64(10) {
		alarms += int(bit(compared(t, old.simulate(2*seed, 3000), now.simulate(2*seed+1, 3000)).Regression))
	}
	if alarms > 1 {
		t.Errorf("%d false alarms in 10", alarms)
	}
}

// flaky simulates five components that fail at random, beside options and
// numbers that mean nothing, in which a search can find flukes.
func flaky(seed uint64, n int) []logs.Case {
	rng := rand.New(rand.NewPCG(seed, 7))
	cases := make([]logs.Case, n)
	for i := range cases {
		c := logs.Case{Factors: map[string]logs.Value{}, Components: map[string]string{}}
		for k := range 3 {
			c.Factors[fmt.Sprint("f", k)] = logs.Number(float64(rng.IntN(100)))
		}
		violated := rng.Float64() < 0.02
		for k := range 5 {
			stage, option := fmt.Sprint("c", k), fmt.Sprint("o", k)
			c.Components[stage], c.Components[option] = logs.OK, logs.OK
			if rng.Float64() < 0.06 {
				c.Components[stage], violated = logs.Failed, violated || rng.Float64() < 0.8
			}
			if rng.Float64() < 0.5 {
				c.Components[option] = logs.Skipped
			}
		}
		c.Invariants = map[string]logs.Verdict{"m": logs.Check(!violated)}
		cases[i] = c
	}
	return cases
}

// A tenth of 40 cases is violated in one log and half in the other: 3.9 standard
// errors, which is a change unless the 40 were picked for it.
func TestAConditionPickedFromOneLogNeedsMoreEvidence(t *testing.T) {
	log := func(violatedInBox int) []logs.Case {
		cases := make([]logs.Case, 1000)
		for i := range cases {
			x, y, round := i%10, i/10%10, i/100
			violated := round == 0
			if x < 2 && y < 2 {
				violated = round < violatedInBox
			}
			cases[i] = logs.Case{
				Factors:    map[string]logs.Value{"x": logs.Number(float64(x)), "y": logs.Number(float64(y))},
				Components: map[string]string{"a": logs.OK, "b": logs.OK, "c": logs.OK, "d": logs.OK},
				Invariants: map[string]logs.Verdict{"m": logs.Check(!violated)},
			}
		}
		return cases
	}
	old, now := analysed(t, log(1)), analysed(t, log(5))
	box := []rca.Condition{{When: map[string]rca.Clause{"x": {AtMost: new(1.0)}, "y": {AtMost: new(1.0)}}}}
	now.Result.Invariants[0].Conditions = box
	for _, foundBefore := range [][]rca.Condition{nil, box} {
		old.Result.Invariants[0].Conditions = foundBefore
		if res, err := Logs(t.Context(), old, now); err != nil || res.Regression != (foundBefore != nil) {
			t.Errorf("with %v found before: %+v, %v", foundBefore, res, err)
		}
	}
}

func TestAFactorThatLabelsTheRunIsNamed(t *testing.T) {
	old, now := usual, usual
	old.build, now.build, now.styleBug = "x", "y", 0.8
	res := compared(t, old.simulate(1, 500), now.simulate(2, 500))
	if res.Regression || len(res.Warnings) != 1 || res.Warnings[0].Code != "no-overlap" {
		t.Errorf("regression %v, warnings %v", res.Regression, res.Warnings)
	}
}

func TestOrderOfCasesDoesNotMatter(t *testing.T) {
	changed := usual
	changed.dark, changed.detectBug, changed.styleUse = 0.5, 0.8, 0.3
	old, now := usual.simulate(1, 1000), changed.simulate(2, 1000)
	want := compared(t, old, now)
	slices.Reverse(old)
	slices.Reverse(now)
	if got := compared(t, old, now); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// Newcombe's first example (1998): 56 of 70 against 48 of 80.
func TestInterval(t *testing.T) {
	got := (&comparison{}).interval([2]Tally{{80, 48, 0.6}, {70, 56, 0.8}})
	if math.Abs(got[0]-0.0524) > 1e-4 || math.Abs(got[1]-0.3339) > 1e-4 {
		t.Error(got)
	}
}

// BenchmarkScenarios measures, over 200 pairs of logs of 2,000 cases, how often a
// regression is reported, and how often the largest part is the true cause.
func BenchmarkScenarios(b *testing.B) {
	const pairs, cases = 200, 2000
	b.Run("nothing, in a flaky system", func(b *testing.B) {
		var alarms int32
		for b.Loop() {
			alarms = 0
			for seed := range uint64(pairs) {
				alarms += bit(compared(b, flaky(2*seed, cases), flaky(2*seed+1, cases)).Regression)
			}
		}
		b.ReportMetric(100*float64(alarms)/pairs, "%regression")
	})
	for _, c := range scenarios {
		b.Run(c.name, func(b *testing.B) {
			old, now := c.systems()
			var alarms, right int32
			for b.Loop() {
				alarms, right = 0, 0
				for seed := range uint64(pairs) {
					inv := compared(b, old.simulate(2*seed, cases), now.simulate(2*seed+1, cases)).Invariants[0]
					parts, largest := partsOf(inv), 0.0
					for _, part := range parts {
						largest = max(largest, math.Abs(part))
					}
					alarms, right = alarms+bit(inv.Regression), right+bit(math.Abs(parts[c.dueTo]) == largest)
				}
			}
			b.ReportMetric(100*float64(alarms)/pairs, "%regression")
			b.ReportMetric(100*float64(right)/pairs, "%right-cause")
		})
	}
}
