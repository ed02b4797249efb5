package coded

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMeetingAgainstALoop(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 7))
		size := 1 + rng.IntN(1<<rng.IntN(17))
		vars := make([]Variable, 1+rng.IntN(3))
		var c Condition
		for v := range vars {
			vars[v] = Variable{Codes: make([]uint8, size), States: 2 + rng.IntN(fewStates)}
			for row := range size {
				vars[v].Codes[row] = uint8(rng.IntN(vars[v].States))
			}
			c = append(c, Literal{Var: v, States: Only(rng.IntN(vars[v].States), rng.IntN(vars[v].States))})
		}
		var rows, want []int32
		for row := range int32(size) {
			if seed%4 == 0 && rng.IntN(2) == 0 {
				continue
			}
			rows = append(rows, row)
			if !slices.ContainsFunc(c, func(l Literal) bool { return !l.States.Has(int(vars[l.Var].Codes[row])) }) {
				want = append(want, row)
			}
		}
		if got := NewData(vars, size).Meeting(rows, c); !slices.Equal(got, want) {
			t.Errorf("seed %d: got %d rows, want %d in order", seed, len(got), len(want))
		}
	}
}
