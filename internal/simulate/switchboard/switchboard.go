// Package switchboard simulates systems of on/off components with planted faults,
// for the tests and the benchmark of planning.
package switchboard

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/logs"
)

// Invariant names the one invariant of a system.
const Invariant = "works"

// Fault violates the invariant with some chance where switches are as it says.
type Fault struct {
	// When maps a switch to 0 for skipped, or 1 for ok.
	When   map[int]int
	Chance float64
	// Rare makes it show on only a tenth of the inputs.
	Rare bool
}

// System is a loop.System.
type System struct {
	Space  plan.Space
	Faults []Fault
	// Noise is the chance of a violation with no cause.
	Noise float64
	Rand  *rand.Rand
	// Cases counts those that have run, and Drawn holds those drawn from the mix.
	Cases int
	Drawn []loop.Outcome
	// inputs holds the input of each case that Run has run.
	inputs []float64
}

// New returns a sound system of n switches, each of which is on with some chance.
func New(n int, on float64, rng *rand.Rand) *System {
	s := &System{Rand: rng}
	for i := range n {
		s.Space.Variables = append(s.Space.Variables, plan.Variable{
			Name: fmt.Sprintf("s%02d", i), States: []string{logs.Skipped, logs.OK}, Chances: []float64{1 - on, on},
		})
	}
	return s
}

// Plant adds a fault of so many switches that no other fault has. One switch in
// five does its harm by being off.
func (s *System) Plant(size int, chance float64) {
	f, taken := Fault{When: map[int]int{}, Chance: chance}, s.Guilty()
	for len(f.When) < size {
		if i := s.Rand.IntN(len(s.Space.Variables)); !slices.Contains(taken, s.Space.Variables[i].Name) {
			f.When[i] = min(1, s.Rand.IntN(5))
		}
	}
	s.Faults = append(s.Faults, f)
}

// Guilty returns the sorted names of the switches in the faults.
func (s *System) Guilty() (names []string) {
	for _, f := range s.Faults {
		for i := range f.When {
			names = append(names, s.Space.Variables[i].Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Holds reports whether a row meets the fault's condition.
func (f Fault) Holds(row []int) bool {
	for i, state := range f.When {
		if row[i] != state {
			return false
		}
	}
	return true
}

// RareShare is the part of the inputs on which a rare fault shows.
const RareShare = 0.1

// HasInputs reports whether a verdict can depend on the input.
func (s *System) HasInputs() bool {
	return slices.ContainsFunc(s.Faults, func(f Fault) bool { return f.Rare })
}

// Input draws an input: a number from 0 to 1.
func (s *System) Input() float64 {
	if !s.HasInputs() {
		return 0
	}
	return s.Rand.Float64()
}

// Violates runs one case on a fresh input.
func (s *System) Violates(row []int) bool { return s.ViolatesOn(row, s.Input()) }

// ViolatesOn runs one case.
func (s *System) ViolatesOn(row []int, input float64) bool {
	s.Cases++
	holds := 1 - s.Noise
	for _, f := range s.Faults {
		if f.Holds(row) && (!f.Rare || input < RareShare) {
			holds *= 1 - f.Chance
		}
	}
	return s.Rand.Float64() >= holds
}

// Run implements loop.System.
func (s *System) Run(_ context.Context, cases []loop.Case) (outcomes []loop.Outcome, _ error) {
	for _, c := range cases {
		row := c.Row
		for row == nil || c.Row == nil && !s.Space.Allowed(row) {
			row = s.Space.Draw(s.Rand)
		}
		input := s.Input()
		if c.InputOf > 0 {
			input = s.inputs[c.InputOf-1]
		}
		s.inputs = append(s.inputs, input)
		outcomes = append(outcomes, loop.Outcome{Row: row, Violated: map[string]bool{Invariant: s.ViolatesOn(row, input)}})
		if c.Row == nil || c.Drawn {
			s.Drawn = append(s.Drawn, outcomes[len(outcomes)-1])
		}
	}
	return outcomes, nil
}

// Log returns the table of some outcomes.
func (s *System) Log(outcomes []loop.Outcome) (*logs.Table, error) {
	b := logs.NewBuilder(logs.Options{})
	for _, o := range outcomes {
		c := logs.Case{Components: s.Space.Setting(o.Row).Components, Invariants: map[string]logs.Verdict{Invariant: logs.Check(!o.Violated[Invariant])}}
		if err := b.Add(c); err != nil {
			return nil, err
		}
	}
	return b.Table()
}
