package game

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/shapley"
)

// The states of every variable in these tests.
const (
	skipped = iota
	ok
	failed
)

func is(v int, states ...int) coded.Literal {
	return coded.Literal{Var: v, States: coded.Only(states...)}
}

func node(v int, causes ...mechanism.Cause) mechanism.Node {
	return mechanism.Node{Var: v, Skipped: skipped, Failed: failed, Runs: coded.Only(ok), Mended: []int{skipped, ok, ok}, Causes: causes}
}

func hazards(chances ...float64) []float64 {
	for i, p := range chances {
		chances[i] = min(-math.Log1p(-p), 40)
	}
	return chances
}

// A setup is a network with all that its game needs.
type setup struct {
	Network
	plan Plan
	p    Params
}

// newSetup makes one context of each row, and one player of each node, held in
// the given state.
func newSetup(rows [][]uint8, nodes []mechanism.Node, targets []int16, conditions []coded.Condition, p Params) setup {
	vars := make([]coded.Variable, len(rows[0]))
	s := setup{Network{Nodes: nodes, Conditions: conditions}, Plan{Players: len(nodes)}, p}
	for row, states := range rows {
		s.plan.Rows = append(s.plan.Rows, int32(row))
		for v, state := range states {
			vars[v].Codes, vars[v].States = append(vars[v].Codes, state), 3
		}
	}
	s.Data = coded.NewData(vars, len(rows))
	for player, target := range targets {
		s.plan.Repairs = append(s.plan.Repairs, &Repair{slices.Repeat([]int{player}, 3), slices.Repeat([]int16{target}, len(rows))})
	}
	return s
}

// switches lists every combination of n switches.
func switches(n int) (rows [][]uint8) {
	for bits := range 1 << n {
		rows = append(rows, make([]uint8, n))
		for v := range n {
			rows[bits][v] = uint8(bits >> v & 1)
		}
	}
	return rows
}

func TestWorkedExamples(t *testing.T) {
	even := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	for name, test := range map[string]struct {
		setup
		want Values
	}{
		"style beside cartoon with glasses": {
			newSetup(switches(3), []mechanism.Node{node(0), node(1), node(2)}, []int16{skipped, skipped, skipped},
				[]coded.Condition{{is(0, ok)}, {is(1, ok), is(2, ok)}}, Params{Weights: even(8), Hazards: hazards(0.4, 0.8)}),
			Values{Rate: 0.36, Influence: []float64{0.186667, 0.086667, 0.086667}, Alone: []float64{0.16, 0.16, 0.16}},
		},
		"style beside denoise on dark inputs": {
			newSetup(switches(3), []mechanism.Node{node(0), node(1)}, []int16{skipped, skipped},
				[]coded.Condition{{is(0, ok)}, {is(2, ok)}}, Params{Weights: []float64{9, 9, 1, 1, 1, 1, 9, 9}, Hazards: hazards(0.2, 0.5)}),
			Values{Rate: 0.325, Background: 0.25, Influence: []float64{0.075, 0}, Alone: []float64{0.075, 0}},
		},
		"segment inherits from detect": {
			newSetup([][]uint8{{ok, ok}}, []mechanism.Node{node(0, mechanism.Cause{}), node(1, mechanism.Cause{}, mechanism.Cause{When: coded.Condition{is(0, failed)}, Inherited: true})}, []int16{ok, ok},
				[]coded.Condition{{is(1, failed)}}, Params{Weights: even(1), Hazards: hazards(1), Failure: [][]float64{hazards(0.2), hazards(0.05, 0.9)}}),
			Values{Rate: 0.221, Influence: []float64{0.1755, 0.0455}, Alone: []float64{0.171, 0.041}},
		},
		"pca without scale": {
			newSetup(switches(2), []mechanism.Node{node(0), node(1)}, []int16{ok, skipped},
				[]coded.Condition{{is(0, skipped), is(1, ok)}}, Params{Weights: even(4), Hazards: hazards(0.8)}),
			Values{Rate: 0.2, Influence: []float64{0.1, 0.1}, Alone: []float64{0.2, 0.2}},
		},
	} {
		if got := test.Compile(test.plan, test.p.Weights).Values(test.p); !agree(got, test.want, 1e-6) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func agree(a, b Values, tolerance float64) bool {
	list := func(v Values) []float64 { return slices.Concat([]float64{v.Rate, v.Background}, v.Influence, v.Alone) }
	return floats.Distance(list(a), list(b), math.Inf(1)) <= tolerance
}

// randomSetup draws a network in which variable 0 is a factor, and the nodes
// use every kind of mechanism.
func randomSetup(rng *rand.Rand) setup {
	vars := 3 + rng.IntN(4)
	literal := func(before int) coded.Literal {
		return is(rng.IntN(before), rng.Perm(3)[:1+rng.IntN(2)]...)
	}
	var nodes []mechanism.Node
	var targets []int16
	var p Params
	for v := 1; v < vars; v++ {
		n := node(v)
		var chances [][]float64
		var failure []float64
		if rng.IntN(4) == 0 {
			n.Needs = coded.Condition{literal(v)}
		}
		if rng.IntN(3) == 0 {
			l, chance := literal(v), rng.Float64()
			rest := coded.Literal{Var: l.Var, States: coded.Span(0, 3).Minus(l.States)}
			n.Rules = []mechanism.Rule{{When: coded.Condition{l}, Drawn: coded.Only(skipped), Barred: coded.Only(ok)}, {When: coded.Condition{rest}, Drawn: coded.Only(skipped, ok)}}
			chances = [][]float64{{1, 0, 0}, {chance, 1 - chance, 0}}
		}
		if rng.IntN(2) == 0 {
			n.Causes, failure = []mechanism.Cause{{}, {When: coded.Condition{literal(v)}, Inherited: rng.IntN(2) == 0}}, []float64{rng.Float64() / 2, 2 * rng.Float64()}
		}
		n.Anchored = n.Rules == nil && rng.IntN(2) == 0
		nodes, targets = append(nodes, n), append(targets, int16(rng.IntN(3)-1))
		p.Chances, p.Failure = append(p.Chances, chances), append(p.Failure, failure)
	}
	rows := make([][]uint8, 1+rng.IntN(12))
	for row := range rows {
		for range vars {
			rows[row] = append(rows[row], uint8(rng.IntN(3)))
		}
		p.Weights = append(p.Weights, 0.1+rng.Float64())
	}
	conditions := make([]coded.Condition, 2+rng.IntN(4))
	for k := range conditions {
		for range min(k, 3) {
			conditions[k] = conditions[k].With(literal(vars))
		}
		p.Hazards = append(p.Hazards, rng.Float64())
	}
	s := newSetup(rows, nodes, targets, conditions, p)
	for _, r := range s.plan.Repairs {
		r.Targets[rng.IntN(len(rows))] = Stay
	}
	if rng.IntN(2) == 0 {
		index := &noisyor.Index{Values: []float64{-1, 0.5}}
		for range rows {
			index.Class = append(index.Class, uint8(rng.IntN(2)))
		}
		s.Leak = &noisyor.Leak{Weights: []float64{-2}, Slope: rng.Float64(), Index: index}
		for range rng.IntN(len(conditions)) {
			s.Leak.Weights = append(s.Leak.Weights, 2*rng.Float64())
		}
		s.p.Leak = s.Leak
	}
	return s
}

// slowRate sums over every outcome of every node, in every context.
func (s setup) slowRate(repaired []bool) (rate float64) {
	for context, weight := range s.p.Weights {
		states := make([]int, len(s.Data.Vars))
		for v := range states {
			states[v] = s.Data.State(context)(v)
		}
		rate += weight / floats.Sum(s.p.Weights) * s.slowRisk(context, 0, states, repaired)
	}
	return rate
}

func (s setup) slowRisk(context, i int, states []int, repaired []bool) (risk float64) {
	state := func(v int) int { return states[v] }
	if i == len(s.Nodes) {
		return noisyor.Model{Conditions: s.Conditions, Hazards: s.p.Hazards, Leak: s.p.Leak}.Risk(int32(context), state)
	}
	n := s.Nodes[i]
	chances, logged := make([]float64, 3), s.Data.State(context)(n.Var)
	if repaired[i] || n.Causes != nil {
		logged = n.Mended[logged]
	}
	chances[logged] = 1
	target := int(s.plan.Repairs[i].Targets[context])
	for r, rule := range n.Rules {
		if rule.When.Holds(state) {
			if copy(chances, s.p.Chances[i][r]); rule.Barred.Has(target) {
				target = Stay
			}
		}
	}
	if !n.Needs.Holds(state) {
		chances = []float64{1, 0, 0}
	} else if repaired[i] && target != Stay {
		clear(chances)
		chances[target] = 1
	}
	// The noise lies between low and high, and the run fails if it is below failing.
	low, high, failing, spared := 0.0, 1.0, 0.0, 1.0
	for k, cause := range n.Causes {
		chance := noisyor.Chance(s.p.Failure[i][k])
		if cause.When.Holds(state) && (cause.Inherited || !repaired[i]) {
			failing += (1 - failing) * chance
		}
		if cause.When.Holds(s.Data.State(context)) {
			spared *= 1 - chance
		}
	}
	if was := s.Data.State(context)(n.Var); n.Anchored && was == failed && spared < 1 {
		high = 1 - spared
	} else if n.Anchored && was == ok {
		low = 1 - spared
	}
	lost := chances[ok] * min(max((failing-low)/(high-low), 0), 1)
	chances[ok], chances[failed] = chances[ok]-lost, chances[failed]+lost
	for outcome, chance := range chances {
		if states[n.Var] = outcome; chance > 0 {
			risk += chance * s.slowRisk(context, i+1, states, repaired)
		}
	}
	return risk
}

func (s setup) slowValues(t *testing.T) Values {
	n := s.plan.Players
	v := Values{Rate: s.slowRate(make([]bool, n)), Background: s.slowRate(slices.Repeat([]bool{true}, n))}
	var err error
	if v.Influence, err = shapley.Enumerate(n, func(repaired []bool) float64 { return v.Rate - s.slowRate(repaired) }); err != nil {
		t.Fatal(err)
	}
	for player := range n {
		alone := make([]bool, n)
		alone[player] = true
		v.Alone = append(v.Alone, v.Rate-s.slowRate(alone))
	}
	return v
}

func TestDiagramAgainstEnumeration(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := randomSetup(rng)
		game := s.diagram(s.plan, maxEdges)
		if got, want := game.Values(s.p), s.slowValues(t); !agree(got, want, 1e-10) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
		repaired := make([]bool, s.plan.Players)
		repaired[1+rng.IntN(len(repaired)-1)] = true
		rate, gains := game.Gains(s.p, repaired)
		before := s.slowRate(repaired)
		repaired[0] = true
		if want := before - s.slowRate(repaired); math.Abs(rate-before) > 1e-10 || math.Abs(gains[0]-want) > 1e-10 {
			t.Fatalf("seed %d: the rate is %v and the gain %v, want %v and %v", seed, rate, gains[0], before, want)
		}
	}
}

func TestSamplerAgainstEnumeration(t *testing.T) {
	for seed := range uint64(40) {
		s := randomSetup(rand.New(rand.NewPCG(seed, 2)))
		sampler := s.sampler(s.plan, s.p.Weights)
		got, want := sampler.solve(s.p, 5000*sampler.steps), s.slowValues(t)
		if !agree(got, want, 0.02) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
		for player, stdErr := range got.Error {
			if miss := math.Abs(got.Influence[player] - want.Influence[player]); miss > 4.5*stdErr+1e-3 {
				t.Errorf("seed %d: player %d is off by %v, with a standard error of %v", seed, player, miss, stdErr)
			}
		}
	}
}
