package game

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
)

// BenchmarkShapley100 compiles and solves a network of 100 switches, each of
// which is at fault alone, in a pair or in a triple, over 2,000 logged mixes.
func BenchmarkShapley100(b *testing.B) {
	const components, rows = 100, 2000
	rng := rand.New(rand.NewPCG(1, 1))
	var network Network
	var vars []coded.Variable
	plan, params := Plan{Players: components}, Params{Weights: slices.Repeat([]float64{1}, rows)}
	for row := range int32(rows) {
		plan.Rows = append(plan.Rows, row)
	}
	for v := range components {
		codes := make([]uint8, rows)
		for row := range codes {
			codes[row] = uint8(rng.IntN(2))
		}
		vars, network.Nodes = append(vars, coded.Variable{Codes: codes, States: 2}), append(network.Nodes, mechanism.Node{Var: v, Mended: []int{0, 1}})
		plan.Repairs = append(plan.Repairs, &Repair{Players: []int{v, v}, Targets: make([]int16, rows)})
		if slices.Contains([]int{0, 1, 3}, v%6) {
			network.Conditions, params.Hazards = append(network.Conditions, nil), append(params.Hazards, 0.01+0.05*rng.Float64())
		}
		last := &network.Conditions[len(network.Conditions)-1]
		*last = last.With(coded.Literal{Var: v, States: coded.Only(1)})
	}
	network.Data = coded.NewData(vars, rows)
	for b.Loop() {
		if v := network.Compile(plan, params.Weights).Values(params); slices.Min(v.Influence) <= 0 || slices.Max(v.Error) > 0 {
			b.Fatalf("the values are not all exact and positive: %+v", v)
		}
	}
}
