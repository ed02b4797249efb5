package coded

import (
	"math/rand/v2"
	"testing"
)

func TestTallyWithBundlesAgainstALoop(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 5))
		rows := rowsPerPattern * (8 << (seed % 6))
		vars := make([]Variable, 12)
		for v := range vars {
			vars[v] = Variable{Codes: make([]uint8, rows), States: 2 + rng.IntN(3)}
			usual := rng.IntN(vars[v].States)
			variety := rng.Float64()
			for row := range rows {
				vars[v].Codes[row] = uint8(usual)
				if rng.Float64() < variety {
					vars[v].Codes[row] = uint8(rng.IntN(vars[v].States))
				}
			}
		}
		d := NewData(vars, rows)
		if d.patterns == nil {
			t.Fatalf("seed %d: nothing is bundled", seed)
		}

		tally := d.NewTally()
		want := make([]float64, d.Feature(len(vars), 0))
		for row := 0; row < rows; row += 1 + rng.IntN(5) {
			tally.Add(int32(row), Sums{Cases: float64(row)})
			for v := range vars {
				want[d.Feature(v, int(vars[v].Codes[row]))] += float64(row)
			}
		}
		tally.Close()
		for v := range vars {
			for state, got := range tally.Of(v) {
				if got.Cases != want[d.Feature(v, state)] {
					t.Fatalf("seed %d: state %d of %d sums to %v, want %v", seed, state, v, got.Cases, want[d.Feature(v, state)])
				}
			}
		}
	}
}
