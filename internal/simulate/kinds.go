package simulate

import (
	"hash/crc64"
	"math"

	"github.com/mtcause/mtcause/logs"
)

// Kind is a family of systems with the same sort of fault.
type Kind struct {
	Name  string
	cases int
	build func(s *System)
}

// Draw returns one system of the kind.
func (k Kind) Draw(seed uint64) *System {
	s := New(seedFor(k.Name, seed), k.cases)
	k.build(s)
	return s
}

// seedFor keeps the systems of different families apart.
func seedFor(family string, seed uint64) uint64 {
	return crc64.Update(seed, crc64.MakeTable(crc64.ISO), []byte(family))
}

func (s *System) between(low, high float64) float64 { return low + (high-low)*s.rng.Float64() }

// switches adds components that each run at random, at a rate within a range.
func (s *System) switches(n int, low, high float64) []*Part {
	parts := make([]*Part, n)
	for i := range parts {
		parts[i] = s.Component(On(s.between(low, high)))
	}
	return parts
}

// usual adds what most kinds have: a factor with a hard value, some switches, and
// a few violations without a logged cause.
func (s *System) usual(n int) (hard Test, parts []*Part) {
	s.Violates(s.between(0.005, 0.03))
	return s.Factor("input", Mix{{"easy", 0.45}, {"plain", 0.3}, {"hard", 0.25}}).Is("hard"), s.switches(n, 0.25, 0.6)
}

// stages adds a known chain of components that always run, one of which fails
// far more often than the others. link joins each to the one before.
func (s *System) stages(n int, link func(stage, before *Part)) (last *Part) {
	s.Wired = true
	origin := s.rng.IntN(n - 1)
	for i := range n {
		stage := s.Component(Even(logs.OK)).Fails(s.between(0.005, 0.02))
		if i == origin {
			stage.Fails(s.between(0.08, 0.2))
		}
		if i > 0 {
			link(stage, last)
		}
		last = stage
	}
	return last
}

// Kinds lists the families of the accuracy benchmark whose truth comes from enumeration.
var Kinds = []Kind{
	// One faulty switch.
	{"lone", 1500, func(s *System) {
		_, c := s.usual(10)
		s.Violates(s.between(0.15, 0.45), c[0].Ran())
	}},
	// The same, in a short log.
	{"short", 100, func(s *System) {
		_, c := s.usual(8)
		s.Violates(s.between(0.5, 0.8), c[0].Ran())
	}},
	// Six faulty switches.
	{"many", 4000, func(s *System) {
		s.usual(10)
		for _, p := range s.switches(6, 0.05, 0.3) {
			s.Violates(s.between(0.05, 0.4), p.Ran())
		}
	}},
	// Three switches do harm only together, and one does so without another.
	{"together", 3000, func(s *System) {
		_, c := s.usual(14)
		s.Violates(s.between(0.6, 0.9), c[0].Ran(), c[1].Ran(), c[2].Ran())
		s.Violates(s.between(0.3, 0.6), c[3].Ran(), c[4].Is(logs.Skipped))
	}},
	// Two variants of one component clash with a variant of another.
	{"variant", 3000, func(s *System) {
		_, c := s.usual(8)
		model, format := s.Component(Even("a", "b", "c", "d", "e")), s.Component(Even("x", "y", "z"))
		s.Violates(s.between(0.4, 0.8), model.Is("b", "e"), format.Is("y"))
		s.Violates(s.between(0.05, 0.15), c[0].Ran())
	}},
	// Hard inputs go wrong where a component is skipped.
	{"protective", 3000, func(s *System) {
		hard, c := s.usual(10)
		s.Violates(s.between(0.5, 0.9), hard, c[0].Is(logs.Skipped))
	}},
	// Hard inputs violate, and call up an innocent component.
	{"confounded", 3000, func(s *System) {
		hard, c := s.usual(10)
		s.Component(On(0.1)).Where(hard, On(s.between(0.8, 0.95)))
		s.Violates(s.between(0.4, 0.7), hard)
		s.Violates(s.between(0.1, 0.2), c[0].Ran())
	}},
	// The culprit runs mostly on easy inputs, so it looks helpful.
	{"reversed", 3000, func(s *System) {
		hard, _ := s.usual(10)
		s.Violates(s.between(0.5, 0.7), hard)
		s.Violates(s.between(0.15, 0.25), s.Component(On(0.8)).Where(hard, On(0.1)).Ran())
	}},
	// Large inputs violate, and call up an innocent component.
	{"threshold", 3000, func(s *System) {
		_, c := s.usual(10)
		large := s.Number("size").Is(Digits(5+s.rng.IntN(3), 9)...)
		s.Component(On(0.15)).Where(large, On(0.85))
		s.Violates(s.between(0.3, 0.5), large)
		s.Violates(s.between(0.1, 0.2), c[0].Ran())
	}},
	// An innocent component nearly always runs with the culprit.
	{"follower", 2000, func(s *System) {
		_, c := s.usual(10)
		s.Component(On(0.05)).Where(c[0].Ran(), On(0.95))
		s.Violates(s.between(0.2, 0.4), c[0].Ran())
	}},
	// A failure travels down a chain whose order is given.
	{"inherited", 3000, func(s *System) {
		s.usual(6)
		last := s.stages(5, func(stage, before *Part) { stage.Inherits(before, s.between(0.85, 0.98)) })
		s.Violates(s.between(0.7, 1), last.Failed())
	}},
	// A failure stops such a chain.
	{"aborted", 3000, func(s *System) {
		s.usual(6)
		last := s.stages(4, func(stage, before *Part) { stage.Forced(before.Is(logs.Failed, logs.Skipped), logs.Skipped) })
		s.Violates(s.between(0.7, 1), last.Is(logs.Failed, logs.Skipped))
	}},
	// A fallback runs after a failure, and may fail too.
	{"fallback", 3000, func(s *System) {
		s.usual(8)
		primary := s.Component(Even(logs.OK)).Fails(s.between(0.2, 0.4))
		s.Violates(0.9, s.Component(Even(logs.Skipped)).Forced(primary.Failed(), logs.OK).Fails(s.between(0.3, 0.6)).Failed())
	}},
	// Each fault adds to the log-odds, so there are no sharp conditions.
	{"smooth", 3000, func(s *System) {
		hard, c := s.usual(10)
		s.shape = func(logOdds float64) float64 { return 1 / (1 + math.Exp(3-logOdds)) }
		s.Violates(0.8, hard)
		for i, p := range c[:3] {
			s.Violates(s.between(1.4, 2)/float64(i+1), p.Ran())
		}
	}},
	// Three culprits among 300.
	{"wide", 3000, func(s *System) {
		hard, c := s.usual(300)
		s.Violates(s.between(0.1, 0.25), c[0].Ran())
		s.Violates(s.between(0.4, 0.7), hard, c[1].Ran(), c[2].Ran())
	}},
	// No component matters.
	{"blameless", 2000, func(s *System) {
		hard, _ := s.usual(25)
		s.Component(On(0.1)).Where(hard, On(0.9))
		s.Violates(s.between(0.3, 0.6), hard)
	}},
	// About three violations, and 151 components.
	{"thin", 200, func(s *System) {
		s.switches(150, 0.01, 0.3)
		s.Violates(s.between(0.3, 1), s.Component(On(s.between(0.01, 0.03))).Ran())
	}},
}
