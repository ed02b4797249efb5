package noisyor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// manyCauses has switches that are seldom on, each of which is a condition.
func manyCauses(rng *rand.Rand, switches, rows int) (Problem, Model) {
	m := Model{Conditions: []coded.Condition{nil}, Hazards: []float64{0.05 * float64(rng.IntN(2))}}
	vars := make([]coded.Variable, switches)
	for v := range vars {
		vars[v] = coded.Variable{Codes: make([]uint8, rows), States: 2}
		for row := range rows {
			if rng.IntN(switches) == 0 {
				vars[v].Codes[row] = 1
			}
		}
		m.Conditions = append(m.Conditions, coded.Condition{{Var: v, States: coded.Only(1)}})
		m.Hazards = append(m.Hazards, 0.3+rng.Float64())
	}
	return drawEvents(rng, coded.NewData(vars, rows), m), m
}

// A move is judged on a part of a large model. It must promise no more than its outcome has,
// or the search could cycle, and little less than a whole refit gains.
func TestMovesInALargeModelAgainstARefit(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 7))
		p, m := manyCauses(rng, 2*maxRefitted, 3000)
		last := len(m.Conditions) - 1
		f := Refit(t.Context(), p, Model{Conditions: m.Conditions[:last], Hazards: m.Hazards[:last]})
		narrower := f.Conditions[2].With(coded.Literal{Var: last - 1, States: coded.Only(0)})
		for _, mv := range []move{{add: m.Conditions[last]}, {drop: []int{1}}, {[]int{2}, narrower}} {
			out := f.try(mv)
			if got := slowLogLik(p, out.model) - f.logLik; out.logGain > got+1e-6 {
				t.Errorf("seed %d: %v promises %v, and gains %v", seed, mv, out.logGain, got)
			}
			whole := Refit(t.Context(), p, out.model).logLik - f.logLik
			if whole > 0 && out.logGain < whole/2-1 {
				t.Errorf("seed %d: %v promises %v, but a refit gains %v", seed, mv, out.logGain, whole)
			}
		}
	}
}

func TestSearchFindsManyCauses(t *testing.T) {
	p, m := manyCauses(rand.New(rand.NewPCG(1, 7)), 60, 12_000)
	found := Search(t.Context(), p)
	if !slices.Equal(coded.Variables(found.Conditions), coded.Variables(m.Conditions)) || len(found.Conditions) != len(m.Conditions) {
		t.Errorf("found %d conditions on %v, want one on each of 60", len(found.Conditions)-1, coded.Variables(found.Conditions))
	}
}

// The search may stop at a smooth leak only if no condition hides behind it.
func TestSmoothLeakEndsTheSearch(t *testing.T) {
	const factors, levels, rows = 6, 40, 4000
	for _, hidden := range []float64{0, 1.5} {
		rng := rand.New(rand.NewPCG(1, 8))
		vars := make([]coded.Variable, factors+1)
		for v := range vars {
			vars[v] = coded.Variable{Codes: make([]uint8, rows), States: levels, Ordered: levels}
		}
		vars[factors] = coded.Variable{Codes: make([]uint8, rows), States: 2, Class: 1}
		p := Problem{Events: make([]float64, rows), Quiet: make([]float64, rows)}
		for row := range rows {
			logOdds := -1.5
			for v := range vars {
				vars[v].Codes[row] = uint8(rng.IntN(vars[v].States))
				if v < factors {
					logOdds += 3 * (float64(vars[v].Codes[row])/levels - 0.5)
				}
			}
			hazard := Softplus(logOdds)
			if vars[factors].Codes[row] == 1 && vars[0].Codes[row] < levels/4 {
				hazard += hidden
			}
			if rng.Float64() < Chance(hazard) {
				p.Events[row] = 1
			} else {
				p.Quiet[row] = 1
			}
		}
		p.Data = coded.NewData(vars, rows)
		sharp, best := SearchSmooth(t.Context(), p, func(f *Fit) *Fit {
			return f.Smooth([]int{0, 1, 2, 3, 4, 5}, func(int) bool { return false })
		})
		named := slices.Contains(coded.Variables(best.Conditions), factors)
		if best.Leak == nil || sharp.rough != (hidden == 0) || named != (hidden > 0) {
			t.Errorf("with a hidden hazard of %v: stopped early %v, named the switch %v, leak %v", hidden, sharp.rough, named, best.Leak)
		}
	}
}
