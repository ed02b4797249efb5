package game

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/shapley"
)

// A diagram is a game compiled into a layered graph, one layer for each node.
// The chance of no violation is the sum, over all paths, of the product of their
// edges' factors and their end's.
//
// If player i is repaired with chance t_i, that sum is multilinear in t. One
// pass forward and one back give all its partial derivatives, and so Owen's
// integral of the multilinear extension (1972),
//
//	φ_i = ∫₀¹ ∂f/∂t_i (t, …, t) dt,
//
// gives exact Shapley values in O(edges · players), with no 2^n.
type diagram struct {
	players  int
	vertices int
	starts   []start // one for each context
	edges    []edge  // layer by layer
	ends     []end   // the vertices of the last layer
	factors  []factor
}

type start struct{ vertex, factor int32 }

// An end holds what a logistic leak depends on: the class of its index, and those of
// its conditions that are met.
type end struct {
	class uint8
	met   []int
}

// value returns the chance of escaping the leak, which may be nil.
func (e end) value(leak *noisyor.Leak) float64 {
	if leak == nil {
		return 1
	}
	logOdds := leak.LogOdds(e.class)
	for _, k := range e.met {
		logOdds += leak.Weights[k]
	}
	return 1 / (1 + math.Exp(logOdds))
}

type edge struct {
	from, to, factor int32
	// side is 0 on an edge that no repair affects. Otherwise it is 2i+1 where
	// player i is not repaired, and 2i+2 where it is.
	side int32
}

// A factor is the chance of one outcome of a node, times the chance of escaping
// the verdict's conditions that this outcome completes.
type factor struct {
	node, rule, state int // rule is −1 unless the state was drawn
	causes            []int
	fails             bool
	anchor            anchor
	completed         []int
}

func (f *factor) value(p Params) float64 {
	escape := 0.0
	failure := 0.0
	for _, k := range f.completed {
		escape += p.Hazards[k]
	}
	for _, k := range f.causes {
		failure += p.Failure[f.node][k]
	}
	value := 1.0
	if f.rule >= 0 {
		value = p.Chances[f.node][f.rule][f.state]
	}
	if f.causes != nil {
		chance := f.anchor.chance(failure, p.Failure[f.node])
		if !f.fails {
			chance = 1 - chance
		}
		value *= chance
	}
	return value * math.Exp(-escape)
}

// A pass evaluates a diagram for one set of Params.
type pass struct {
	*diagram
	values []float64 // by factor
	last   []float64 // by end
	// By vertex: the weight that starts there, and the sums over the paths to and from it.
	first, forward, back []float64
	// By side: its chance, and the derivative of the sum by that.
	sides, slopes []float64
}

func (d *diagram) pass(p Params) *pass {
	space := make([]float64, len(d.factors)+len(d.ends)+3*d.vertices+2*(2*d.players+1))
	take := func(n int) []float64 {
		part := space[:n]
		space = space[n:]
		return part
	}
	s := &pass{
		diagram: d, values: take(len(d.factors)), last: take(len(d.ends)),
		first: take(d.vertices), forward: take(d.vertices), back: take(d.vertices),
		sides: take(2*d.players + 1), slopes: take(2*d.players + 1),
	}
	for i := range d.factors {
		s.values[i] = d.factors[i].value(p)
	}
	for i, e := range d.ends {
		s.last[i] = e.value(p.Leak)
	}
	scale := 1 / floats.Sum(p.Weights)
	for context, at := range d.starts {
		s.first[at.vertex] += p.Weights[context] * scale * s.values[at.factor]
	}
	return s
}

// run returns the chance of a violation when each player i is repaired with
// chance t(i). It sets gains, if not nil, to the negated partial derivatives.
func (s *pass) run(t func(i int) float64, gains []float64) float64 {
	s.sides[0] = 1
	for i := range s.players {
		s.sides[2*i+1] = 1 - t(i)
		s.sides[2*i+2] = t(i)
	}
	forward := s.forward
	back := s.back
	copy(forward, s.first)
	for _, e := range s.edges {
		forward[e.to] += forward[e.from] * s.values[e.factor] * s.sides[e.side]
	}
	if gains != nil {
		clear(back)
		clear(s.slopes)
		copy(back[s.vertices-len(s.last):], s.last)
		for i := len(s.edges) - 1; i >= 0; i-- {
			e := s.edges[i]
			ahead := s.values[e.factor] * back[e.to]
			back[e.from] += ahead * s.sides[e.side]
			s.slopes[e.side] += ahead * forward[e.from]
		}
		for i := range gains {
			gains[i] = s.slopes[2*i+2] - s.slopes[2*i+1]
		}
	}
	return max(1-floats.Dot(forward[s.vertices-len(s.last):], s.last), 0)
}

func (d *diagram) solve(p Params, order int) Values {
	s := d.pass(p)
	all := func(t float64) func(int) float64 { return func(int) float64 { return t } }
	v := Values{Alone: make([]float64, d.players), Error: make([]float64, d.players)}
	v.Rate = s.run(all(0), v.Alone)
	v.Background = s.run(all(1), nil)
	v.Influence = shapley.Integrate(d.players, order, func(t float64, gains []float64) { s.run(all(t), gains) })
	return v
}

func (d *diagram) Values(p Params) Values { return d.solve(p, d.players) }

// roughOrder gives three points of quadrature.
const roughOrder = 6

func (d *diagram) Rough(p Params) Values { return d.solve(p, min(d.players, roughOrder)) }

func (d *diagram) Gains(p Params, repaired []bool) (float64, []float64) {
	gains := make([]float64, d.players)
	rate := d.pass(p).run(func(i int) float64 {
		if repaired[i] {
			return 1
		}
		return 0
	}, gains)
	return rate, gains
}

func (d *diagram) Cost() int { return 9*len(d.edges) + 10*(len(d.factors)+len(d.ends)) + len(d.starts) }
