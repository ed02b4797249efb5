package main

import (
	"math/rand/v2"

	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

// A kind of system has 20 to 50 switches.
type kind struct {
	name string
	// on is the chance that a switch is on in the mix.
	on     float64
	faults int
	// size is the switches in a fault, or 0 for one to three.
	size int
	// flaky is the chance that a fault violates only with a chance from 0.3 to 0.7.
	flaky, noise float64
	// off has every switch of a fault do its harm by being off, and weak has the
	// last fault violate with a chance from 0.1 to 0.2.
	off, weak bool
	// onlyOn has every switch of a fault do its harm by being on, as ddmin assumes.
	onlyOn bool
	// rare has the last fault show on only a tenth of the inputs.
	rare bool
}

var (
	// ddmin can only be compared where verdicts repeat.
	deterministicKinds = []kind{
		{name: "1 component", on: 0.5, faults: 1, size: 1, onlyOn: true},
		{name: "2 components", on: 0.5, faults: 1, size: 2, onlyOn: true},
		{name: "3 components", on: 0.5, faults: 1, size: 3, onlyOn: true},
		{name: "4 components", on: 0.5, faults: 1, size: 4, onlyOn: true},
		{name: "on a tenth of the inputs", on: 0.5, faults: 1, rare: true, onlyOn: true},
		{name: "two faults", on: 0.5, faults: 2, onlyOn: true},
		{name: "four faults", on: 0.5, faults: 4, onlyOn: true},
		{name: "one fault, some harm by being off", on: 0.5, faults: 1},
		{name: "two faults, some harm by being off", on: 0.5, faults: 2},
	}
	mainKinds = []kind{
		{name: "1 component", on: 0.5, faults: 1, size: 1},
		{name: "2 components", on: 0.5, faults: 1, size: 2},
		{name: "3 components", on: 0.5, faults: 1, size: 3},
		{name: "1, flaky", on: 0.5, faults: 1, size: 1, flaky: 1},
		{name: "2, flaky", on: 0.5, faults: 1, size: 2, flaky: 1},
		{name: "3, flaky", on: 0.5, faults: 1, size: 3, flaky: 1},
		{name: "two faults", on: 0.5, faults: 2, flaky: 0.5},
	}
	// The other kinds depart from what the loop expects of a fault, or of the mix.
	otherKinds = []kind{
		{name: "switches on in 20% of cases", on: 0.2, faults: 1, flaky: 0.5},
		{name: "switches on in 80% of cases", on: 0.8, faults: 1, flaky: 0.5},
		{name: "harm only by being off", on: 0.5, faults: 1, flaky: 0.5, off: true},
		{name: "4 components", on: 0.5, faults: 1, size: 4, flaky: 0.5},
		{name: "two faults, one weak", on: 0.5, faults: 2, flaky: 0.5, weak: true},
		{name: "on a tenth of the inputs", on: 0.5, faults: 1, rare: true},
		{name: "flaky, on a tenth of the inputs", on: 0.5, faults: 1, flaky: 1, rare: true},
		{name: "two faults, one on a tenth of the inputs", on: 0.5, faults: 2, rare: true},
		{name: "four faults", on: 0.5, faults: 4, flaky: 0.5},
		{name: "2% of cases violate anyway", on: 0.5, faults: 1, flaky: 0.5, noise: 0.02},
		{name: "no fault; 20% violate anyway", on: 0.5, noise: 0.2},
	}
)

func (k kind) system(rng *rand.Rand) *switchboard.System {
	s := switchboard.New(20+rng.IntN(31), k.on, rng)
	s.Noise = k.noise
	for n := range k.faults {
		size, chance := k.size, 1.0
		if size == 0 {
			size = 1 + rng.IntN(3)
		}
		if rng.Float64() < k.flaky {
			chance = 0.3 + 0.4*rng.Float64()
		}
		if k.weak && n == k.faults-1 {
			chance = 0.1 + 0.1*rng.Float64()
		}
		s.Plant(size, chance)
		s.Faults[n].Rare = k.rare && n == k.faults-1
		for i := range s.Faults[n].When {
			if k.off {
				s.Faults[n].When[i] = 0
			} else if k.onlyOn {
				s.Faults[n].When[i] = 1
			}
		}
	}
	return s
}
