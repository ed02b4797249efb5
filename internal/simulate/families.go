package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/logs"
)

// Family is to a Formula what Kind is to a System.
type Family struct {
	Name  string
	cases int
	build func(f *Formula)
}

// Draw returns one system of the family.
func (k Family) Draw(seed uint64) *Formula {
	f := newFormula(seedFor(k.Name, seed), k.cases)
	k.build(f)
	return f
}

// Families lists systems whose form the analysis does not share. Whatever decides
// both a component's use and the verdict is logged, so an honest answer exists.
var Families = []Family{
	{"parity", 3000, parity},
	{"peak", 3000, peak},
	{"saddle", 3000, saddle},
	{"nightly", 3000, nightly},
	{"crowd", 4000, crowd},
	{"cancelled", 4000, cancelled},
	{"glimpsed", 3000, glimpsed},
	{"assigned", 3000, assigned},
	{"builds", 3200, builds},
	{"flaky", 700, flaky},
	{"retried", 2000, retried},
	{"timeouts", 4000, timeouts},
	{"tuned", 3000, tuned},
	{"quadrature", 3000, quadrature},
	{"vote", 3000, vote},
	{"rare", 20_000, rare},
	{"saturated", 3000, saturated},
	{"pipeline", 3000, pipeline},
}

// parity is confounded by three factors, of which no one or two show anything.
func parity(f *Formula) {
	sum := weighted([]variable{f.category("os", 2), f.category("arch", 2), f.category("libc", 2)}, 1, 1, 1)
	f.lured(func(v values) float64 { return 2*math.Mod(sum(v), 2) - 1 })
}

// peak is confounded by the largest of four numbers.
func peak(f *Formula) {
	cpu, disk := f.number("cpu", normal), f.number("disk", normal)
	memory, network := f.number("memory", normal), f.number("network", normal)
	f.lured(func(v values) float64 { return (max(v[cpu], v[disk], v[memory], v[network]) - 1) / 0.7 })
}

// saddle is confounded by the product of two numbers of either sign.
func saddle(f *Formula) {
	pan, tilt := f.number("pan", normal), f.number("tilt", normal)
	f.lured(func(v values) float64 { return v[pan] * v[tilt] })
}

// nightly is confounded by the hour of the day, over two weeks.
func nightly(f *Formula) {
	const hours = 14 * 24
	f.ticks(hours)
	phase := f.between(0, 2*math.Pi)
	f.lured(func(v values) float64 { return math.Sqrt2 * math.Sin(phase+2*math.Pi*float64(block(v, hours))/24) })
}

// crowd is confounded by components, most of them too mild to stand out.
func crowd(f *Formula) {
	bugs := f.culprits(7)
	harm := weighted(bugs, f.between(0.8, 1), 0.3, 0.3, 0.3, 0.3, 0.3, 0.3)
	running := weighted(bugs, 1, 1, 1, 1, 1, 1, 1)
	f.toggle(func(v values) float64 { return logistic(0.9 * (running(v) - 3)) })
	f.risk = func(v values) float64 { return logistic(harm(v) - 2.4) }
}

// cancelled has a culprit that runs mostly where two factors match. Those cases
// are so much easier that its plain difference is near 0.
func cancelled(f *Formula) {
	client, server := f.category("client", 3), f.category("server", 3)
	match := func(v values) float64 { return indicator(v[client] == v[server]) }
	f.switches(8)
	bug := f.toggle(func(v values) float64 { return 0.25 + 0.6*match(v) })
	f.guilty(bug)
	f.harms(bug, func(v values) float64 { return -1.2 - 2*match(v) })
}

// glimpsed is confounded by inputs that are each seen two or three times.
func glimpsed(f *Formula) {
	f.lured(f.inputs(f.cases * 2 / 5))
}

// assigned has switches that never vary within an input, the culprit among them.
func assigned(f *Formula) {
	const inputs = 200
	hardness := f.inputs(inputs)
	f.switches(4)
	for range 5 {
		f.settled(inputs)
	}
	bug := f.settled(inputs)
	f.guilty(bug)
	f.harms(bug, func(v values) float64 { return hardness(v) - 2 })
}

// builds has switches that are all set once for each build. The rate swells and
// ebbs, and each build has some luck of its own.
func builds(f *Formula) {
	const count = 80
	f.ticks(count)
	luck := f.perBlock(count, normal)
	for range 7 {
		f.settled(count)
	}
	bug := f.settled(count)
	f.guilty(bug)
	f.harms(bug, func(v values) float64 { return 0.5*luck(v) + 0.5*math.Sin(9*v[place]) - 2 })
}

// flaky logs a case one to eight times. A repeat mostly keeps the first verdict.
func flaky(f *Formula) {
	f.harms(f.culprits(1)[0], constant(-1.5))
	f.verdicts = func(rng *rand.Rand, v values) []logs.Verdict {
		verdicts := slices.Repeat([]logs.Verdict{f.check(rng, v)}, 1+rng.IntN(8))
		for i := range verdicts {
			if rng.Float64() < 0.25 {
				verdicts[i] = f.check(rng, v)
			}
		}
		return verdicts
	}
}

// retried runs a violated case again, up to four times. Some cases are much more
// fragile than others.
func retried(f *Formula) {
	fragility := f.hidden(normal)
	f.harms(f.culprits(1)[0], func(v values) float64 { return 2.5*v[fragility] - 2.5 })
	f.verdicts = func(rng *rand.Rand, v values) []logs.Verdict {
		verdicts := []logs.Verdict{f.check(rng, v)}
		for len(verdicts) < 5 && verdicts[len(verdicts)-1] == logs.Violated {
			verdicts = append(verdicts, f.check(rng, v))
		}
		return verdicts
	}
}

// timeouts loses the verdicts of large inputs, above all where an innocent
// component runs, so that skipping it looks harmful.
func timeouts(f *Formula) {
	size := f.number("size", normal)
	slow := f.switches(1)[0]
	f.harms(f.culprits(1)[0], func(v values) float64 { return 1.2*v[size] - 1.8 })
	f.verdicts = func(rng *rand.Rand, v values) []logs.Verdict {
		if rng.Float64() < logistic(2*v[size]+3*v[slow]-3.5) {
			return []logs.Verdict{logs.NotChecked}
		}
		return []logs.Verdict{f.check(rng, v)}
	}
}

// tuned has two settings from 1 to 12. One is idle, and the other does more harm
// the further it is from its best value.
func tuned(f *Formula) {
	setting := func() variable {
		x := f.hidden(func(rng *rand.Rand, _ values) float64 { return float64(1 + rng.IntN(12)) })
		f.component(x, func(v values) string { return strconv.Itoa(int(v[x])) })
		return x
	}
	setting()
	knob := setting()
	best := float64(4 + f.rng.IntN(6))
	f.repairs = append(f.repairs, repair{knob, best})
	f.harms(f.culprits(1)[0], func(v values) float64 { return 2.5*math.Tanh(math.Pow((v[knob]-best)/4, 2)) - 3.2 })
}

// quadrature has a normal error to whose variance the input and three components
// add. The invariant bounds its size.
func quadrature(f *Formula) {
	noise := f.number("noise", uniform)
	variance := weighted(append(f.culprits(3), noise), f.between(2.5, 3.5), 1.5, 0.8, 2)
	f.risk = func(v values) float64 { return math.Erfc(3 / math.Sqrt(2*(0.3+variance(v)))) }
}

// vote is violated where three of five replicas fail. Load makes all of them fail
// more often, and also a monitor that has no vote.
func vote(f *Formula) {
	load := f.number("load", normal)
	strained := func(logOdds float64) variable {
		return f.fallible(func(v values) float64 { return logistic(logOdds + 0.7*v[load]) })
	}
	replicas := []variable{strained(f.between(-0.3, 0.2)), strained(-1), strained(-1.5), strained(-2), strained(-2)}
	f.guilty(replicas...)
	strained(-1)
	f.switches(5)
	down := weighted(replicas, 1, 1, 1, 1, 1)
	f.risk = func(v values) float64 { return 0.01 + 0.9*indicator(down(v) >= 3) }
}

// rare has about one violation in 250 cases. The culprit multiplies the risk, and
// so does a number that calls up an innocent component.
func rare(f *Formula) {
	size := f.number("size", normal)
	f.toggle(func(v values) float64 { return logistic(1.5 * v[size]) })
	bug := f.culprits(1)[0]
	gain := f.between(4, 6)
	f.risk = func(v values) float64 { return min(1, 0.001*math.Exp(0.8*v[size])*math.Pow(gain, v[bug])) }
}

// saturated is violated in about four cases of five, where two culprits and a
// number hide each other. The number calls up an innocent component.
func saturated(f *Formula) {
	size := f.number("size", uniform)
	f.toggle(func(v values) float64 { return 0.15 + 0.7*v[size] })
	stress := weighted(append(f.culprits(2), size), f.between(1.6, 2), 1.2, 1)
	f.risk = func(v values) float64 { return 1 - math.Exp(-math.Pow(0.3+stress(v), 1.5)) }
}

// pipeline is a known chain of five stages. Two fail by themselves, more often on
// larger inputs, and the others only pass failures on.
func pipeline(f *Formula) {
	size := f.number("size", normal)
	f.switches(5)
	f.graph = dag.New()
	logOdds := map[int]float64{0: -3.2, 1 + f.rng.IntN(3): f.between(-2.4, -1.8)}
	failed := constant(0)
	previous := ""
	for i := range 5 {
		odds, faulty := logOdds[i]
		var own variable
		own, failed = f.stage(func(v values) float64 { return indicator(faulty) * logistic(odds+1.2*v[size]) }, failed)
		if faulty {
			f.guilty(own)
		}
		name := f.components[own].name
		if i > 0 {
			_ = f.graph.AddEdge(previous, name) // a chain has no cycle
		}
		previous = name
	}
	f.risk = func(v values) float64 { return logistic(4.5*failed(v) + 0.6*v[size] - 3.5) }
}
