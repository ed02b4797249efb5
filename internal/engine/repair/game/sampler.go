package game

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/shapley"
)

// The steps that a sampler spends on a precise and on a rough answer.
const (
	preciseSteps = 2e8
	roughSteps   = 4e6
)

// A sampler plays a game that is too large for a diagram. Each sample is a
// context, the noise of every mechanism, and an order of repairs. All calls use
// the same samples, so equal games get equal answers.
type sampler struct {
	*Network
	plan       Plan
	weights    []float64 // by which contexts are drawn
	cumulative []float64
	vars       []int   // all that the network names
	reach      [][]int // the nodes that each player's repair can change
	naming     [][]int // the verdict's conditions that name each node
	steps      int     // for one sample, roughly
}

func (n *Network) sampler(plan Plan, weights []float64) *sampler {
	s := &sampler{
		Network: n, plan: plan, weights: weights,
		cumulative: floats.CumSum(make([]float64, len(weights)), weights),
		reach:      make([][]int, plan.Players), naming: make([][]int, len(n.Nodes)),
	}
	all := slices.Clone(n.Conditions)
	parents := make([][]int, len(n.Nodes))
	sizes := make([]int, len(n.Nodes))
	for node, d := range n.Nodes {
		own := d.Conditions()
		parents[node] = coded.Variables(own)
		sizes[node] = len(own)
		all = append(all, own...)
		for k, c := range n.Conditions {
			if c.Names(d.Var) {
				s.naming[node] = append(s.naming[node], k)
			}
		}
	}
	s.vars = coded.Variables(all)
	s.steps = 10 * len(all)
	for player := range s.reach {
		var changed []int
		for node, d := range n.Nodes {
			if r := plan.Repairs[node]; r != nil && slices.Contains(r.Players, player) ||
				slices.ContainsFunc(parents[node], func(v int) bool { return slices.Contains(changed, v) }) {
				s.reach[player] = append(s.reach[player], node)
				changed = append(changed, d.Var)
				s.steps += 10 * (sizes[node] + len(s.naming[node]))
			}
		}
	}
	return s
}

// A world is one sample, with some players repaired.
type world struct {
	*sampler
	p        Params
	rng      *rand.Rand
	scale    float64 // turns a context's weight in p into its weight among the samples
	turn     float64
	weight   float64
	entries  []entry
	noise    [][2]float64
	state    []int // by variable
	repaired []bool
	met      []bool
	// hazard adds up the conditions that are met, and logOdds those of a logistic leak.
	hazard, logOdds float64
}

func (s *sampler) world(p Params) *world {
	return &world{
		sampler: s, p: p, rng: rand.New(rand.NewPCG(1, 1)),
		scale:    floats.Sum(s.weights) / floats.Sum(p.Weights),
		entries:  make([]entry, len(s.Nodes)),
		noise:    make([][2]float64, len(s.Nodes)),
		state:    make([]int, len(s.Data.Vars)),
		repaired: make([]bool, s.plan.Players),
		met:      make([]bool, len(s.Conditions)),
	}
}

func (w *world) stateOf(v int) int { return w.state[v] }

// next draws a sample. Contexts follow the golden-ratio sequence, which covers
// them more evenly than chance.
func (w *world) next(repaired []bool) {
	_, w.turn = math.Modf(w.turn + math.Phi)
	context, _ := slices.BinarySearch(w.cumulative, w.turn*w.cumulative[len(w.cumulative)-1])
	w.weight = w.p.Weights[context] / w.weights[context] * w.scale
	clear(w.repaired)
	copy(w.repaired, repaired)
	for _, v := range w.vars {
		w.state[v] = int(w.Data.Vars[v].Codes[w.plan.Rows[context]])
	}
	for node, d := range w.Nodes {
		w.entries[node] = w.entry(w.plan, node, context)
		w.noise[node] = [2]float64{w.rng.Float64(), w.rng.Float64()}
		w.state[d.Var] = w.decide(node)
	}
	w.hazard = 0
	if w.p.Leak != nil {
		// The empty condition will add the intercept.
		w.logOdds = w.p.Leak.LogOdds(w.p.Leak.Class(w.plan.Rows[context])) - w.p.Leak.Weights[0]
	}
	clear(w.met)
	for k := range w.Conditions {
		w.check(k)
	}
}

// check brings the sums up to date with one of the verdict's conditions.
func (w *world) check(k int) {
	met := w.Conditions[k].Holds(w.stateOf)
	if met == w.met[k] {
		return
	}
	w.met[k] = met
	sign := 1.0
	if !met {
		sign = -1
	}
	if w.p.Leak.Holds(k) {
		w.logOdds += sign * w.p.Leak.Weights[k]
	} else {
		w.hazard += sign * w.p.Hazards[k]
	}
}

// total returns the hazard of a violation.
func (w *world) total() float64 {
	if w.p.Leak == nil {
		return w.hazard
	}
	return w.hazard + noisyor.Softplus(w.logOdds)
}

// decide returns a node's state, given those of its parents and the sample's noise.
func (w *world) decide(node int) int {
	d := &w.Nodes[node]
	e := w.entries[node]
	if !d.Needs.Holds(w.stateOf) {
		return d.Skipped
	}
	repaired := e.player >= 0 && w.repaired[e.player]
	rule := d.Rule(w.stateOf)
	state := choose(d, e, rule, repaired)
	if state == drawn {
		left := w.noise[node][0]
		for state = range d.Rules[rule].Drawn.All() {
			left -= w.p.Chances[node][rule][state]
			if left < 0 {
				break
			}
		}
	}
	hazard := 0.0
	for k, c := range d.Causes {
		if (c.Inherited || !repaired) && c.When.Holds(w.stateOf) {
			hazard += w.p.Failure[node][k]
		}
	}
	if hazard > 0 && d.Runs.Has(state) && w.noise[node][1] < e.anchor.chance(hazard, w.p.Failure[node]) {
		return d.Failed
	}
	return state
}

func (w *world) risk() float64 { return w.weight * noisyor.Chance(max(w.total(), 0)) }

// toggle makes or undoes a repair, and returns the drop in the risk.
func (w *world) toggle(player int) float64 {
	before := w.total()
	moved := false
	w.repaired[player] = !w.repaired[player]
	for _, node := range w.reach[player] {
		if !moved && int(w.entries[node].player) != player {
			continue
		}
		if v, state := w.Nodes[node].Var, w.decide(node); state != w.state[v] {
			w.state[v] = state
			moved = true
			for _, k := range w.naming[node] {
				w.check(k)
			}
		}
	}
	if !moved {
		return 0
	}
	return w.weight * (math.Exp(-w.total()) - math.Exp(-before))
}

// addGains adds each player's gain, given the others, times a weight.
func (w *world) addGains(gains []float64, weight float64) {
	for player := range gains {
		if w.repaired[player] {
			gains[player] -= weight * w.toggle(player)
		} else {
			gains[player] += weight * w.toggle(player)
		}
		w.toggle(player)
	}
}

func (s *sampler) samples(steps int) int { return min(max(steps/s.steps, 500), 200_000) }

func (s *sampler) solve(p Params, steps int) Values {
	w := s.world(p)
	samples := s.samples(steps)
	v := Values{Alone: make([]float64, s.plan.Players)}
	rng := rand.New(rand.NewPCG(2, 2))
	v.Influence, v.Error = shapley.Sample(s.plan.Players, samples, rng, func(order []int, gains []float64) {
		w.next(nil)
		v.Rate += w.risk() / float64(samples)
		w.addGains(v.Alone, 1/float64(samples))
		for _, player := range order {
			gains[player] = w.toggle(player)
		}
		v.Background += w.risk() / float64(samples)
	})
	return v
}

func (s *sampler) Values(p Params) Values { return s.solve(p, preciseSteps) }
func (s *sampler) Rough(p Params) Values  { return s.solve(p, roughSteps) }
func (s *sampler) Cost() int              { return s.samples(roughSteps) * s.steps }

func (s *sampler) Gains(p Params, repaired []bool) (float64, []float64) {
	w := s.world(p)
	samples := s.samples(preciseSteps / 8)
	rate := 0.0
	gains := make([]float64, s.plan.Players)
	for range samples {
		w.next(repaired)
		rate += w.risk() / float64(samples)
		w.addGains(gains, 1/float64(samples))
	}
	return rate, gains
}
