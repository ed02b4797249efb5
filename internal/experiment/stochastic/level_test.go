package stochastic

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var trials = flag.Int("trials", 2000, "simulated cases for each false-alarm rate")

type draw func(rng *rand.Rand) float64

func normal(mean, sd float64) draw {
	return func(rng *rand.Rand) float64 { return mean + sd*rng.NormFloat64() }
}

func skewed(scale float64) draw {
	return func(rng *rand.Rand) float64 { return scale * rng.ExpFloat64() }
}

func die(from, faces int, scale float64) draw {
	return func(rng *rand.Rand) float64 { return float64(from+rng.IntN(faces)) / scale }
}

func alarmRate(t *testing.T, test Test, trials int, sides []draw) float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	alarms := 0
	for range trials {
		samples := make([][]float64, len(sides))
		for i, side := range sides {
			for range 40 {
				samples[i] = append(samples[i], side(rng))
			}
		}
		r, err := test.Run(samples)
		if err != nil {
			t.Fatal(err)
		}
		if r.Held != nil && !*r.Held {
			alarms++
		}
	}
	return float64(alarms) / float64(trials)
}

// Each sound system lies on the edge of its claim, where alarms are likeliest.
func TestFalseAlarmsAndPower(t *testing.T) {
	const level = 0.05
	n, d5 := normal(0, 1), die(0, 5, 1)
	for _, c := range []struct {
		name   string
		test   Test
		sound  []draw
		broken draw
	}{
		{"same numeric", Test{Kind: Same, Scale: Numeric}, []draw{skewed(1), skewed(1)}, skewed(5)},
		{"same numeric, paired", Test{Kind: Same, Scale: Numeric, Paired: true}, []draw{skewed(1), skewed(1)}, skewed(5)},
		{"same numeric, 3 follow-ups", Test{Kind: Same, Scale: Numeric}, []draw{n, n, n, n}, normal(1.5, 1)},
		{"same ordinal", Test{Kind: Same, Scale: Ordinal}, []draw{d5, d5}, die(2, 5, 1)},
		{"same ordinal, paired", Test{Kind: Same, Scale: Ordinal, Paired: true}, []draw{d5, d5}, die(2, 5, 1)},
		{"same nominal", Test{Kind: Same, Scale: Nominal}, []draw{d5, d5}, die(0, 2, 1)},
		{"same nominal, rare values", Test{Kind: Same, Scale: Nominal}, []draw{die(0, 30, 1), die(0, 30, 1)}, die(0, 3, 1)},
		{"same nominal, two values", Test{Kind: Same, Scale: Nominal}, []draw{die(0, 2, 1), die(0, 2, 1)}, die(0, 1, 1)},
		{"same nominal, paired", Test{Kind: Same, Scale: Nominal, Paired: true}, []draw{d5, d5}, die(0, 1, 1)},
		{"scaled, with ties and rounding", Test{Kind: Scaled, Scale: Numeric, By: 0.1}, []draw{die(1, 7, 1), die(1, 7, 10)}, die(1, 7, 5)},
		{"shifted", Test{Kind: Shifted, Scale: Numeric, By: 3}, []draw{n, normal(3, 1)}, n},
		{"equivalent", Test{Kind: Equivalent, Scale: Numeric, Margin: 0.3}, []draw{n, normal(0.3, 2)}, normal(-2, 2)},
		{"equivalent, paired", Test{Kind: Equivalent, Scale: Numeric, Margin: 0.05, Paired: true}, []draw{n, normal(-0.05, 1)}, normal(1.5, 1)},
		{"not_worse", Test{Kind: NotWorse, Scale: Numeric, Margin: 0.5}, []draw{n, normal(-0.5, 3)}, normal(-3, 3)},
		{"not_worse, skewed", Test{Kind: NotWorse, Scale: Numeric, LowerIsBetter: true}, []draw{skewed(1), skewed(1)}, skewed(3)},
		{"increasing, 2 follow-ups", Test{Kind: Increasing, Scale: Numeric}, []draw{n, n, n}, normal(-1, 1)},
	} {
		c.test.Level = level
		rate := alarmRate(t, c.test, *trials, c.sound)
		power := alarmRate(t, c.test, *trials/10, append(slices.Clone(c.sound[:len(c.sound)-1]), c.broken))
		t.Logf("%-32s false alarms %.4f, power %.2f", c.name, rate, power)
		if slack := 3 * math.Sqrt(level*(1-level)/float64(*trials)); rate > level+slack || rate < level/4 || power < 0.9 {
			t.Errorf("%s: false alarms %v at level %v, power %v", c.name, rate, level, power)
		}
	}
}

func TestTooFewValuesAreNotChecked(t *testing.T) {
	for _, c := range []struct {
		test    Test
		size    int
		checked bool
	}{
		{Test{Kind: Same, Scale: Numeric, Level: 0.05}, 0, false},
		{Test{Kind: Same, Scale: Numeric, Level: 0.05}, 7, false},
		{Test{Kind: Same, Scale: Numeric, Level: 0.05}, 8, true},
		// Ten pairs cannot give less than 2/1024.
		{Test{Kind: Same, Scale: Numeric, Paired: true, Level: 0.001}, 10, false},
		{Test{Kind: Same, Scale: Numeric, Paired: true, Level: 0.001}, 11, true},
		{Test{Kind: Same, Scale: Nominal, Level: 0.01}, 10, true},
		{Test{Kind: Increasing, Scale: Numeric, Level: 0.01}, 10, true},
		{Test{Kind: NotWorse, Scale: Numeric, Level: 0.01}, 10, true},
		{Test{Kind: Equivalent, Scale: Numeric, Margin: 1, Level: 0.01}, 10, true},
	} {
		r, err := c.test.Run([][]float64{counted(c.size), counted(c.size)})
		if err != nil || (r.Held != nil) != c.checked || c.checked && !*r.Held {
			t.Errorf("%+v on %d equal values: %v, %v", c.test, c.size, r, err)
		}
	}
}

func TestLargeSamplesAreAlwaysEnough(t *testing.T) {
	for _, kind := range []Kind{Same, Scaled, Shifted, Equivalent, NotWorse, Increasing, Decreasing} {
		for _, scale := range []Scale{Numeric, Ordinal, Nominal} {
			for _, paired := range []bool{false, true} {
				test := Test{Kind: kind, Scale: scale, Paired: paired, Level: 1e-9}
				if kind == Equivalent {
					test.Margin = 1
				}
				if test.Check() == nil && (test.leastP(32, 32) > test.Level || !paired && test.leastP(32, 500) > test.Level) {
					t.Errorf("%+v cannot reach its level with 32 values", test)
				}
			}
		}
	}
}

func TestTrendFindsADipAfterARise(t *testing.T) {
	at := func(level float64) []float64 { return strided(20, 7, 20, 0.1, level) }
	r, err := Test{Kind: Increasing, Scale: Numeric, Level: 0.01}.Run([][]float64{at(0), at(10), at(5)})
	if err != nil || *r.Held || *r.Effect != -1 {
		t.Errorf("%v, %v", r, err)
	}
}

func TestOverflowIsAnError(t *testing.T) {
	huge := strided(10, 1, 10, 1e307, 0)
	if r, err := (Test{Kind: NotWorse, Scale: Numeric, Level: 0.01}).Run([][]float64{huge, huge}); err == nil {
		t.Errorf("got %v", r)
	}
}
