package system

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/parallel"
	frame "github.com/mtcause/mtcause/internal/engine/cases"
)

const (
	// tieLevel is the chance of a false tie, over all of one variable's tests.
	tieLevel = 0.01
	// maxTies bounds the ties of one variable; the strongest are kept.
	maxTies = 6
	// pruneBudget bounds rows × variables for which every tie is tested given
	// the others. Past it, only the ties of anchors are.
	pruneBudget = 2e7
	// maxGroup is the largest group of merged components that is drawn as tied.
	maxGroup = 12
)

type tie struct {
	with int
	test frame.Test
}

func (s *System) level() float64 { return tieLevel / float64(len(s.Vars)) }

// Tied reports whether two variables go together beyond chance.
func (s *System) Tied(v, u int) bool { return s.Crossed(v).Test(u).Below(s.level()) }

// Factors returns the factors that go together with a component's state, the
// most strongly tied first. Each may be weak, and all together decisive.
func (s *System) Factors(v int) []int {
	return s.known[v].factors.get(func() []int {
		var ties []tie
		for u := range s.Vars {
			if s.Vars[u].Factor && s.MayCause(u, s.Vars[v].Name()) && s.Tied(v, u) {
				ties = append(ties, tie{u, s.Crossed(v).Test(u)})
			}
		}
		var factors []int
		for _, t := range strongest(ties) {
			factors = append(factors, t.with)
		}
		return factors
	})
}

// strongest sorts some ties, and returns the first few.
func strongest(ties []tie) []tie {
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Compare(b.test.G-b.test.Freedom, a.test.G-a.test.Freedom) })
	return ties[:min(len(ties), 2*maxTies)]
}

// direct keeps the strongest of v's ties. With prune, it keeps only those that
// hold given v's known parents and the stronger ones.
func (s *System) direct(v int, ties []tie, prune bool) []int {
	var kept []int
	for _, t := range strongest(ties) {
		given := slices.Concat(kept, s.parents[v][:min(len(s.parents[v]), 3)])
		if len(kept) < maxTies && (!prune || len(given) == 0 || s.TestGiven(v, t.with, given).Below(s.level())) {
			kept = append(kept, t.with)
		}
	}
	return kept
}

// Entangled returns the components that go together with v's failures beyond
// chance, in no known order: by failing with it, or by a state that v's factors
// do not account for.
func (s *System) Entangled(v int) []int {
	var entangled []int
	failed, related := s.Vars[v].Failed, s.Related(v)
	failures := s.Total(v, failed)
	for u := range s.Vars {
		if u == v || failures == 0 || s.Vars[u].Factor || related[u] || s.ordered(u, v) {
			continue
		}
		groups, runs := s.Coarse(u), s.Total(v, s.Ran(v))
		for group := range groups.Groups {
			states := groups.States(group)
			both, among := s.Crossed(v).Both(failed, u, states), s.Crossed(v).Both(s.Ran(v), u, states)
			test := frame.TwoByTwo(both, among, failures, runs)
			if both*runs <= among*failures {
				continue
			}
			if states.And(s.Vars[u].Failed).Len() > 0 && test.Below(tieLevel) ||
				test.Below(s.level()) && s.TestGiven(v, u, slices.Concat(s.Factors(v), s.parents[v])).Below(s.level()) {
				entangled = append(entangled, u)
				break
			}
		}
	}
	return entangled
}

// ordered reports whether the user's graph leaves no doubt about the order of two
// variables.
func (s *System) ordered(u, v int) bool {
	return s.Fixed(u, v) && !slices.Contains(s.Order.Declared.Spouses(s.Vars[v].Name()), s.Vars[u].Name())
}

// Steering returns the components whose failures go together with the choice of
// v's state, in no known order. They may decide that it runs, or it that they fail.
func (s *System) Steering(v int) []int {
	var steering []int
	related, cross := s.Related(v), s.Crossed(v)
	for u := range s.Vars {
		if u == v || s.Vars[u].Factor || s.Vars[u].Failed.Len() == 0 || s.Vars[v].Skipped.Len() == 0 || related[u] || s.ordered(u, v) {
			continue
		}
		failed, ran := s.Vars[u].Failed, s.Ran(u)
		test := frame.TwoByTwo(cross.Both(s.Ran(v), u, failed), cross.Both(s.Ran(v), u, ran), s.Total(u, failed), s.Total(u, ran))
		if test.Below(s.level()) && s.TestGiven(v, u, slices.Concat(s.Factors(v), s.parents[v])).Below(s.level()) {
			steering = append(steering, u)
		}
	}
	return steering
}

// Graph returns the known order and some further arrows, with the ties
// that the data show to the factors and to some anchors: an arrow from a factor
// to a component, and two heads where no direction is known. Ties between other
// components open no back door that the anchors' do not close.
func (s *System) Graph(anchors []int, arrows [][2]string) *dag.Graph {
	anchored := make([]bool, len(s.Vars))
	for _, v := range anchors {
		anchored[v] = true
	}
	ties := make([][]tie, len(s.Vars))
	for a := range s.Vars {
		if !anchored[a] && !s.Vars[a].Factor || s.Data.Vars[a].States < 2 || s.ctx.Err() != nil {
			continue
		}
		related := s.Related(a)
		for v := range s.Vars {
			if v != a && !related[v] && !s.Fixed(a, v) && (s.Vars[a].Factor || !s.Vars[v].Factor) {
				if test := s.Crossed(a).Test(v); test.Below(s.level()) {
					ties[v] = append(ties[v], tie{a, test})
				}
			}
		}
	}
	kept := make([][]int, len(s.Vars))
	parallel.For(len(s.Vars), func(v int) {
		kept[v] = s.direct(v, ties[v], anchored[v] || len(s.Rows)*len(s.Vars) <= pruneBudget)
	})

	g := s.Order.Graph.Clone()
	for _, arrow := range arrows {
		s.connect(g, arrow[0], arrow[1], true)
	}
	for v := range s.Vars {
		members := s.Vars[v].Members
		for i, m := range members {
			g.AddNode(m.Column)
			if i > 0 && len(members) <= maxGroup {
				s.connect(g, members[i-1].Column, m.Column, false)
			}
			for _, a := range kept[v] {
				s.connect(g, s.Vars[a].Members[0].Column, m.Column, s.Vars[a].Factor && !s.Vars[v].Factor)
			}
		}
	}
	return g
}

// connect joins two columns that nothing has settled yet.
func (s *System) connect(g *dag.Graph, from, to string, directed bool) {
	if from == to || s.Order.Declares(from) && s.Order.Declares(to) || g.HasEdge(from, to) || g.HasEdge(to, from) {
		return
	}
	// An arrow that would close a cycle is left out.
	if directed {
		_ = g.AddEdge(from, to)
	} else {
		_ = g.AddBidirected(from, to)
	}
}
