// Package simulate draws run logs from made-up systems whose true influences are
// known. It shares no estimation code with the analysis, so each checks the other.
//
// A System has discrete states and sharp causes, and its truth is exact. A Formula
// may have any form, and its truth is an average over a large sample.
package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/logs"
)

// Invariant names the one invariant of every system.
const Invariant = "holds"

// A Case holds the state of each part of a system.
type Case []string

// Weighted is a state with its chance.
type Weighted struct {
	State  string
	Chance float64
}

// Mix is a distribution over states.
type Mix []Weighted

// On is the mix of a plain switch that runs with some chance.
func On(chance float64) Mix { return Mix{{logs.OK, chance}, {logs.Skipped, 1 - chance}} }

// Even gives each state the same chance.
func Even(states ...string) Mix {
	mix := make(Mix, len(states))
	for i, state := range states {
		mix[i] = Weighted{state, 1 / float64(len(states))}
	}
	return mix
}

// A Test holds in some cases.
type Test struct {
	part   *Part
	states []string
}

// A Cause brings an event about with some chance where all of its tests hold.
type Cause struct {
	Chance float64
	When   []Test
}

func holds(tests []Test, c Case) bool {
	return !slices.ContainsFunc(tests, func(t Test) bool { return !slices.Contains(t.states, c[t.part.index]) })
}

// spared returns the chance that none of some independent causes acts.
func spared(causes []Cause, c Case) float64 {
	chance := 1.0
	for _, cause := range causes {
		if holds(cause.When, c) {
			chance *= 1 - cause.Chance
		}
	}
	return chance
}

// A route replaces a part's mix where a test holds.
type route struct {
	when Test
	mix  Mix
	// forced marks what a failure decides, which no repair overrides.
	forced bool
}

// Part is a factor or a component.
type Part struct {
	Name string

	index           int
	factor, numeric bool
	mix             Mix
	routes          []route
	own, inherited  []Cause
}

// Is tests for one of some states.
func (p *Part) Is(states ...string) Test { return Test{p, states} }

// Ran tests for a component's running without a failure.
func (p *Part) Ran() Test { return p.Is(logs.OK) }

// Failed tests for a component's failure.
func (p *Part) Failed() Test { return p.Is(logs.Failed) }

// Where gives the part another mix where a test on an earlier part holds.
func (p *Part) Where(when Test, mix Mix) *Part {
	p.routes = append(p.routes, route{when: when, mix: mix})
	return p
}

// Forced is Where for a state that a failure decides.
func (p *Part) Forced(when Test, state string) *Part {
	p.routes = append(p.routes, route{when, Even(state), true})
	return p
}

// Fails adds a cause of the component's own failure.
func (p *Part) Fails(chance float64, when ...Test) *Part {
	p.own = append(p.own, Cause{chance, when})
	return p
}

// Inherits lets an earlier component's failure arrive with some chance.
func (p *Part) Inherits(from *Part, chance float64) *Part {
	p.inherited = append(p.inherited, Cause{chance, []Test{from.Failed()}})
	return p
}

// parents returns the parts that decide this one, with repeats.
func (p *Part) parents() (parts []*Part) {
	for _, r := range p.routes {
		parts = append(parts, r.when.part)
	}
	for _, cause := range slices.Concat(p.own, p.inherited) {
		for _, t := range cause.When {
			parts = append(parts, t.part)
		}
	}
	return parts
}

// outcomes returns the part's distribution, given the earlier parts. A baseline
// other than "" repairs it.
func (p *Part) outcomes(c Case, baseline string) Mix {
	mix, free := p.mix, true
	for _, r := range p.routes {
		if slices.Contains(r.when.states, c[r.when.part.index]) {
			mix, free = r.mix, !r.forced
		}
	}
	works := spared(p.inherited, c)
	if baseline == "" {
		works *= spared(p.own, c)
	} else if free {
		mix = Even(baseline)
	}
	if works == 1 {
		return mix
	}
	var out Mix
	for _, w := range mix {
		if w.State == logs.Skipped {
			out = append(out, w)
		} else {
			out = append(out, Weighted{w.State, w.Chance * works}, Weighted{logs.Failed, w.Chance * (1 - works)})
		}
	}
	return out
}

// System is a system under test with one invariant. Parts are added in causal
// order.
type System struct {
	// Cases is the length of its log.
	Cases int
	// Wired is set if its user knows the order of its components.
	Wired bool

	rng    *rand.Rand
	parts  []*Part
	causes []Cause
	// shape, if set, turns the sum of the causes' numbers into the chance of a
	// violation, in place of their acting independently.
	shape func(sum float64) float64
}

// New returns an empty system. The seed decides its parts' names and its log.
func New(seed uint64, cases int) *System {
	return &System{Cases: cases, rng: rand.New(rand.NewPCG(seed, 0x73696d))}
}

func (s *System) add(p *Part) *Part {
	p.index, s.parts = len(s.parts), append(s.parts, p)
	return p
}

// Factor adds a property of the input.
func (s *System) Factor(name string, mix Mix) *Part {
	return s.add(&Part{Name: name, factor: true, mix: mix})
}

// Number adds a factor whose states are the digits "0" to "9". It is logged
// with a random fraction added.
func (s *System) Number(name string) *Part {
	return s.add(&Part{Name: name, factor: true, numeric: true, mix: Even(Digits(0, 9)...)})
}

// Digits returns a range of a Number's states.
func Digits(first, last int) (states []string) {
	for digit := first; digit <= last; digit++ {
		states = append(states, fmt.Sprint(digit))
	}
	return states
}

// Component adds a component.
func (s *System) Component(mix Mix) *Part {
	return s.add(&Part{Name: componentName(s.rng, len(s.parts)), mix: mix})
}

// componentName returns a name whose place in sorted order tells nothing.
func componentName(rng *rand.Rand, index int) string {
	return fmt.Sprintf("p%04d-%d", rng.IntN(10_000), index)
}

// Violates adds a cause of violations.
func (s *System) Violates(chance float64, when ...Test) {
	s.causes = append(s.causes, Cause{chance, when})
}

func (s *System) risk(c Case) float64 {
	if s.shape == nil {
		return 1 - spared(s.causes, c)
	}
	sum := 0.0
	for _, cause := range s.causes {
		if holds(cause.When, c) {
			sum += cause.Chance
		}
	}
	return s.shape(sum)
}

// Graph returns the order of the components, or nil if the user does not know it.
func (s *System) Graph() *dag.Graph {
	if !s.Wired {
		return nil
	}
	g := dag.New()
	for _, p := range s.parts {
		for _, parent := range p.parents() {
			if !parent.factor {
				_ = g.AddEdge(parent.Name, p.Name) // parents come earlier, so there is no cycle
			}
		}
	}
	return g
}
