package simulate

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/mtcause/mtcause/logs"
)

// This file holds the pieces of which several Families are built.

func normal(rng *rand.Rand, _ values) float64 { return rng.NormFloat64() }

func uniform(rng *rand.Rand, _ values) float64 { return rng.Float64() }

func constant(x float64) rule { return func(values) float64 { return x } }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// weighted sums some variables, each times its weight.
func weighted(xs []variable, weights ...float64) rule {
	return func(v values) (sum float64) {
		for i, x := range xs {
			sum += weights[i] * v[x]
		}
		return sum
	}
}

func (f *Formula) between(low, high float64) float64 { return low + (high-low)*f.rng.Float64() }

// switches adds components that each run at random.
func (f *Formula) switches(n int) []variable {
	xs := make([]variable, n)
	for i := range xs {
		xs[i] = f.toggle(constant(f.between(0.3, 0.6)))
	}
	return xs
}

// culprits adds n guilty switches, and returns them, among eight innocent ones.
func (f *Formula) culprits(n int) []variable {
	xs := f.switches(n + 8)[:n]
	f.guilty(xs...)
	return xs
}

// harms sets the risk: a culprit adds to the log-odds that the case has anyway.
func (f *Formula) harms(culprit variable, logOdds rule) {
	harm := f.between(0.8, 1.2)
	f.risk = func(v values) float64 { return logistic(logOdds(v) + harm*v[culprit]) }
}

// lured builds a system in which hard cases violate more often, and call up an
// innocent component. Hardness should have a mean near 0 and a spread near 1.
func (f *Formula) lured(hardness rule) {
	f.toggle(func(v values) float64 { return logistic(1.3 * hardness(v)) })
	f.harms(f.culprits(1)[0], func(v values) float64 { return hardness(v) - 2.2 })
}

// block returns which of n equal stretches of the log holds a case.
func block(v values, n int) int { return int(v[place] * float64(n)) }

// perBlock draws one number for each of n stretches of the log.
func (f *Formula) perBlock(n int, draw drawing) rule {
	table := make([]float64, n)
	for i := range table {
		table[i] = draw(f.rng, nil)
	}
	return func(v values) float64 { return table[block(v, n)] }
}

// inputs gives each of n stretches of the log an input, and returns its hardness.
func (f *Formula) inputs(n int) rule {
	f.label(func(v values, line *logs.Case) { line.Input = "i" + strconv.Itoa(block(v, n)) })
	return f.perBlock(n, normal)
}

// ticks logs as the time which of n stretches holds a case.
func (f *Formula) ticks(n int) {
	f.label(func(v values, line *logs.Case) { line.Time = logs.Number(float64(block(v, n))) })
}

// settled adds a switch that is tossed once for each of n stretches of the log.
func (f *Formula) settled(n int) variable {
	return f.toggle(f.perBlock(n, coin(constant(0.5))))
}

// fallible adds a component that always runs, and fails with some chance.
func (f *Formula) fallible(chance rule) variable {
	x := f.hidden(coin(chance))
	f.component(x, func(v values) string { return either(v[x], logs.Failed, logs.OK) })
	return x
}

// stage adds a component that fails by itself with some chance, and nine times in
// ten where the stage before it failed. The variable is its own failure, and the
// rule its failure for either reason.
func (f *Formula) stage(chance, before rule) (own variable, failed rule) {
	own = f.hidden(coin(chance))
	arrives := f.hidden(coin(constant(0.9)))
	failed = func(v values) float64 { return max(v[own], v[arrives]*before(v)) }
	f.component(own, func(v values) string { return either(failed(v), logs.Failed, logs.OK) })
	return own, failed
}
