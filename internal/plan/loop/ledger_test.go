package loop

import (
	"math/rand/v2"
	"testing"
)

func TestNoBetPaysOnAnInnocentComponent(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		bet, c := bet{rng.Float64(), rng.Float64()}, rng.Float64()
		chance, expected := map[bool]float64{true: c, false: 1 - c}, 0.0
		for _, p := range []pair{{}, {with: true}, {without: true}, {with: true, without: true}} {
			expected += chance[p.with] * chance[p.without] * payoff(bet, p)
		}
		if expected > 1+1e-12 {
			t.Fatalf("betting on %+v pays %v where both violate with chance %v", bet, expected, c)
		}
	}
}

// The bettor tries every innocent component in turn, stays with a winner, and
// stops at the first confirmation.
func TestLedgerKeepsItsLevelUnderEarlyStopping(t *testing.T) {
	const runs, components = 4000, 30
	rng, named := rand.New(rand.NewPCG(2, 2)), 0
	for range runs {
		l, suspect := newLedger(components), 0
		for now := 1; now < 200; now++ {
			p := pair{suspect, true, rng.IntN(2) == 0, rng.IntN(2) == 0, bet{0.7, 0.3}}
			if l.settle([]pair{p}, now); l.confirmed(suspect) {
				named++
				break
			}
			if l.accounts[suspect].wealth == 0 {
				suspect = (suspect + 1) % components
			}
		}
	}
	// The lower end shows that the bettor does press the bound.
	if rate := float64(named) / runs; rate > level || rate < level/2 {
		t.Errorf("an innocent component was confirmed in %v of runs", rate)
	}
}
