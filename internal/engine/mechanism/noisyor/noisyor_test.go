package noisyor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// randomData draws variables of two to four states, some of them sparse.
func randomData(rng *rand.Rand, variables, rows int) *coded.Data {
	vars := make([]coded.Variable, variables)
	for v := range vars {
		vars[v] = coded.Variable{States: 2 + rng.IntN(3), Codes: make([]uint8, rows)}
		filled := 0.6 + 0.4*rng.Float64()
		for row := range rows {
			if rng.Float64() < filled {
				vars[v].Codes[row] = uint8(rng.IntN(vars[v].States))
			}
		}
	}
	return coded.NewData(vars, rows)
}

// randomModel has conditions of one or two literals, each on variables of its own.
func randomModel(rng *rand.Rand, d *coded.Data, conditions int) Model {
	m, order := Model{Conditions: []coded.Condition{nil}, Hazards: []float64{0.02}}, rng.Perm(len(d.Vars))
	for k := range conditions {
		var c coded.Condition
		for _, v := range order[2*k : 2*k+1+rng.IntN(2)] {
			c = c.With(coded.Literal{Var: v, States: coded.Only(rng.IntN(d.Vars[v].States))})
		}
		m.Conditions, m.Hazards = append(m.Conditions, c), append(m.Hazards, 0.4+rng.Float64())
	}
	return m
}

func drawEvents(rng *rand.Rand, d *coded.Data, m Model) Problem {
	p := Problem{Data: d, Events: make([]float64, d.Rows), Quiet: make([]float64, d.Rows)}
	for row := range d.Rows {
		for range 1 + rng.IntN(3) {
			if rng.Float64() < m.Risk(int32(row), d.State(row)) {
				p.Events[row]++
			} else {
				p.Quiet[row]++
			}
		}
	}
	return p
}

func slowLogLik(p Problem, m Model) (sum float64) {
	for row := range p.Data.Rows {
		risk := m.Risk(int32(row), p.Data.State(row))
		sum += stats.XLogY(p.Events[row], risk) + stats.XLogY(p.Quiet[row], 1-risk)
	}
	return sum
}

func TestCountingAgainstALoop(t *testing.T) {
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 1))
		d := randomData(rng, 6, 80)
		m := randomModel(rng, d, 3)
		var all, want []int32
		for row := range d.Rows {
			if all = append(all, int32(row)); m.Conditions[1].Holds(d.State(row)) {
				want = append(want, int32(row))
			}
		}
		if got := d.Meeting(all, m.Conditions[1]); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the rows are %v, want %v", seed, got, want)
		}

		tally, l, sum := d.NewTally(), m.Conditions[2][0], 0.0
		for _, row := range want {
			if tally.Add(row, coded.Sums{Events: float64(row)}); l.States.Has(d.State(int(row))(l.Var)) {
				sum += float64(row)
			}
		}
		if tally.Close(); tally.Over(l).Events != sum {
			t.Fatalf("seed %d: the sum is %v, want %v", seed, tally.Over(l).Events, sum)
		}

		cells := Group(d, all, m.Conditions)
		hazards := cells.Hazards(m.Hazards)
		for row := range d.Rows {
			if got, want := Chance(hazards[cells.Of[row]]), m.Risk(int32(row), d.State(row)); math.Abs(got-want) > 1e-12 {
				t.Fatalf("seed %d: the risk of row %d is %v, want %v", seed, row, got, want)
			}
		}
	}
}

// The likelihood is concave, so a point that no step along an axis improves is
// its maximum. Idle and repeated conditions put that on the boundary, or on a ridge.
func TestRefitFindsTheMaximum(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 2))
		d := randomData(rng, 8, 20+rng.IntN(200))
		truth := randomModel(rng, d, 2)
		p := drawEvents(rng, d, truth)
		conditions := slices.Concat(truth.Conditions, randomModel(rng, d, 3).Conditions[1:], truth.Conditions[1:2])
		f := Refit(t.Context(), p, Model{Conditions: conditions, Hazards: make([]float64, len(conditions))})
		best := slowLogLik(p, f.Model)
		if math.Abs(best-f.logLik) > 1e-6 {
			t.Fatalf("seed %d: the log-likelihood is %v, want %v", seed, f.logLik, best)
		}
		for _, c := range conditions {
			for _, step := range []float64{-0.1, -0.001, 0.001, 0.1} {
				moved := Model{Conditions: append(slices.Clone(f.Conditions), c), Hazards: append(slices.Clone(f.Hazards), step)}
				if k := f.index(c); step < 0 && (k < 0 || f.Hazards[k] < -step) {
					continue
				}
				if value := slowLogLik(p, moved); value > best+1e-6 {
					t.Fatalf("seed %d: a step of %v on %v gains %v", seed, step, c, value-best)
				}
			}
		}
	}
}

func TestSearchFindsThePlantedConditions(t *testing.T) {
	for seed := range uint64(25) {
		rng := rand.New(rand.NewPCG(seed, 3))
		d := randomData(rng, 15, 2000)
		truth := randomModel(rng, d, 3)
		p := drawEvents(rng, d, truth)
		found, planted := Search(t.Context(), p), Refit(t.Context(), p, truth)
		if found.Score < planted.Score-0.1 || !slices.Equal(coded.Variables(found.Conditions), coded.Variables(truth.Conditions)) {
			t.Errorf("seed %d: found %v with score %v, want %v with %v", seed, found.Conditions, found.Score, truth.Conditions, planted.Score)
		}
	}
}

func TestSearchAgainstTryingEveryPair(t *testing.T) {
	for seed := range uint64(25) {
		rng := rand.New(rand.NewPCG(seed, 4))
		d := randomData(rng, 5, 150)
		p := drawEvents(rng, d, randomModel(rng, d, 1))
		found := Search(t.Context(), p)
		var literals []coded.Literal
		for v, variable := range d.Vars {
			for state := range variable.States {
				literals = append(literals, coded.Literal{Var: v, States: coded.Only(state)})
			}
		}
		for i, a := range literals {
			for _, b := range literals[:i+1] {
				c := coded.Condition{a}.With(b)
				if other := Refit(t.Context(), p, Model{Conditions: []coded.Condition{nil, c}, Hazards: []float64{0, 0}}); other.Score > found.Score+0.1 {
					t.Fatalf("seed %d: %v scores %v, above the %v of %v", seed, c, other.Score, found.Score, found.Conditions)
				}
			}
		}
	}
}
