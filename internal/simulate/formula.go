package simulate

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/logs"
)

// A variable is an index into values.
type variable int

// values holds the numbers that make up one case. A switch is 1 where it runs.
type values []float64

// place is every Formula's first variable: how far into the log a case is, from 0
// up to 1.
const place variable = 0

// A rule gives a number for a case.
type rule func(v values) float64

// A drawing gives a variable's value from chance and from the earlier variables.
type drawing func(rng *rand.Rand, v values) float64

// A column is the way in which a component appears in the log.
type column struct {
	name  string
	state func(v values) string
}

// A repair holds a guilty component's variable at a value.
type repair struct {
	variable variable
	value    float64
}

// Formula is a system with one invariant whose risk is any function of a case's
// numbers. A repair changes one number and draws nothing again, so the risk must
// not read a variable that was drawn from a guilty one.
type Formula struct {
	cases int
	rng   *rand.Rand
	// draws has an entry for each variable, in causal order.
	draws      []drawing
	components map[variable]column
	// labels write the factors, the input and the time on a case's line.
	labels  []func(v values, line *logs.Case)
	repairs []repair
	graph   *dag.Graph
	// risk is the chance of a violation.
	risk rule
	// verdicts gives one verdict for each line on which a case is logged.
	verdicts func(rng *rand.Rand, v values) []logs.Verdict
}

// newFormula returns a system without parts, which logs each case once.
func newFormula(seed uint64, cases int) *Formula {
	f := &Formula{
		cases:      cases,
		rng:        rand.New(rand.NewPCG(seed, 0x666f726d)),
		draws:      []drawing{place: nil},
		components: map[variable]column{},
	}
	f.verdicts = func(rng *rand.Rand, v values) []logs.Verdict { return []logs.Verdict{f.check(rng, v)} }
	return f
}

// check runs a case once.
func (f *Formula) check(rng *rand.Rand, v values) logs.Verdict {
	return logs.Check(rng.Float64() >= f.risk(v))
}

// hidden adds a variable that is not logged.
func (f *Formula) hidden(draw drawing) variable {
	f.draws = append(f.draws, draw)
	return variable(len(f.draws) - 1)
}

// label adds to what is written on each line.
func (f *Formula) label(write func(v values, line *logs.Case)) {
	f.labels = append(f.labels, write)
}

// number adds a numeric factor, which has three decimals.
func (f *Formula) number(name string, draw drawing) variable {
	x := f.hidden(func(rng *rand.Rand, v values) float64 { return math.Round(1000*draw(rng, v)) / 1000 })
	f.label(func(v values, line *logs.Case) { line.Factors[name] = logs.Number(v[x]) })
	return x
}

// category adds a factor with n equally likely values. They count from 0, and are
// logged as letters.
func (f *Formula) category(name string, n int) variable {
	x := f.hidden(func(rng *rand.Rand, _ values) float64 { return float64(rng.IntN(n)) })
	f.label(func(v values, line *logs.Case) { line.Factors[name] = logs.Text(string('a' + rune(v[x]))) })
	return x
}

// component logs a variable as a component.
func (f *Formula) component(x variable, state func(v values) string) {
	f.components[x] = column{componentName(f.rng, int(x)), state}
}

// toggle adds a component that runs with some chance.
func (f *Formula) toggle(chance rule) variable {
	x := f.hidden(coin(chance))
	f.component(x, func(v values) string { return either(v[x], logs.OK, logs.Skipped) })
	return x
}

// guilty declares the components that the risk reads. Their repair holds them at 0.
func (f *Formula) guilty(components ...variable) {
	for _, x := range components {
		f.repairs = append(f.repairs, repair{x, 0})
	}
}

// draw returns the i-th of n cases.
func (f *Formula) draw(rng *rand.Rand, i, n int) values {
	v := make(values, len(f.draws))
	v[place] = (float64(i) + 0.5) / float64(n)
	for x := place + 1; int(x) < len(v); x++ {
		v[x] = f.draws[x](rng, v)
	}
	return v
}

// Log draws the system's cases. The lines of one case share its id.
func (f *Formula) Log() (lines []logs.Case) {
	for i := range f.cases {
		v := f.draw(f.rng, i, f.cases)
		line := logs.Case{ID: "t" + strconv.Itoa(i), Factors: map[string]logs.Value{}, Components: map[string]string{}}
		for _, write := range f.labels {
			write(v, &line)
		}
		for _, c := range f.components {
			line.Components[c.name] = c.state(v)
		}
		for _, verdict := range f.verdicts(f.rng, v) {
			line.Invariants = map[string]logs.Verdict{Invariant: verdict}
			lines = append(lines, line)
		}
	}
	return lines
}

// Graph returns the order of the components, or nil if the user does not know it.
func (f *Formula) Graph() *dag.Graph { return f.graph }

// coin draws 1 with some chance, and otherwise 0.
func coin(chance rule) drawing {
	return func(rng *rand.Rand, v values) float64 { return indicator(rng.Float64() < chance(v)) }
}

func indicator(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// either names the state of a variable that is 1 or 0.
func either(x float64, one, zero string) string {
	if x == 1 {
		return one
	}
	return zero
}
