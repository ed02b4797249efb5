package additive

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A grid has a row for each combination of three features with so many levels.
type grid struct {
	features             []Feature
	rows                 []int32
	cases, events, quiet []float64
	chances              []float64
}

func newGrid(levels int, ordered bool, cases float64, logOdds func(x, y, z int) float64, rng *rand.Rand) grid {
	var g grid
	for _, stride := range []int{1, levels, levels * levels} {
		f := Feature{Level: func(row int32) int { return int(row) / stride % levels }, Levels: levels}
		if ordered {
			f.Ordered = levels
		}
		g.features = append(g.features, f)
	}
	for row := range int32(levels * levels * levels) {
		p := 1 / (1 + math.Exp(-logOdds(g.features[0].Level(row), g.features[1].Level(row), g.features[2].Level(row))))
		events := cases * p
		if rng != nil {
			events = math.Floor(rng.Float64() + p)
		}
		g.rows = append(g.rows, row)
		g.chances = append(g.chances, p)
		g.cases = append(g.cases, cases)
		g.events = append(g.events, events)
		g.quiet = append(g.quiet, cases-events)
	}
	return g
}

// fit returns the fit with its interactions, and its root mean squared error.
func (g grid) fit() (*Fit, float64) {
	f := NewDesign(g.features, g.rows, g.cases).Fit(g.events, g.quiet)
	f.Interact(len(g.features))
	sum := 0.0
	for _, row := range g.rows {
		sum += math.Pow(f.Chance(row)-g.chances[row], 2)
	}
	return f, math.Sqrt(sum / float64(len(g.rows)))
}

func TestLongLogsGiveTheChances(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var terms [3][6]float64
		for i := range 18 {
			terms[i/6][i%6] = rng.NormFloat64()
		}
		sum := func(x, y, z int) float64 { return terms[0][x] + terms[1][y] + terms[2][z] - 1 }
		f, miss := newGrid(6, seed%2 == 0, 1e5, sum, nil).fit()
		if sets, _ := f.Interactions(); miss > 1e-3 || sets != nil {
			t.Errorf("seed %d: the chances are off by %v, with the interactions %v", seed, miss, sets)
		}
	}
}

func TestFindsWhatOnlyThreeFeaturesShow(t *testing.T) {
	parity := func(x, y, z int) float64 { return float64((x+y+z)%2*2 - 1) }
	if _, miss := newGrid(2, false, 500, parity, nil).fit(); miss > 0.01 {
		t.Errorf("the chances are off by %v", miss)
	}
}

func TestShrinksWhatDoesNotMatter(t *testing.T) {
	// With one case in each row, 48 free levels would be off by √(0.25 · 48/4096) = 0.054.
	rng := rand.New(rand.NewPCG(1, 2))
	slope := func(x, _, _ int) float64 { return float64(x-8) / 8 }
	if _, miss := newGrid(16, true, 1, slope, rng).fit(); miss > 0.04 {
		t.Errorf("the chances are off by %v", miss)
	}
}

func TestSeparatedCasesStayFinite(t *testing.T) {
	step := func(x, _, _ int) float64 { return 1000 * (float64(x) - 2.5) }
	if _, miss := newGrid(4, false, 100, step, nil).fit(); !(miss < 0.01) {
		t.Errorf("the chances are off by %v", miss)
	}
}
