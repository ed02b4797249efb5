package shapley_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/shapley"
)

// A dividend is paid to every coalition that holds all of its members. Any
// game is a sum of dividends, and the Shapley value splits each equally.
type dividend struct {
	members []int
	worth   float64
}

type dividends []dividend

func randomGame(rng *rand.Rand, n int) dividends {
	game := make(dividends, 12)
	for k := range game {
		game[k] = dividend{rng.Perm(n)[:1+rng.IntN(n)], rng.NormFloat64()}
	}
	return game
}

func (g dividends) worth(coalition []bool) float64 {
	total := 0.0
	for _, d := range g {
		paid := d.worth
		for _, i := range d.members {
			if !coalition[i] {
				paid = 0
			}
		}
		total += paid
	}
	return total
}

func (g dividends) gradient(t float64, gains []float64) {
	for _, d := range g {
		for _, i := range d.members {
			gains[i] += d.worth * math.Pow(t, float64(len(d.members)-1))
		}
	}
}

func (g dividends) values(n int) []float64 {
	values := make([]float64, n)
	for _, d := range g {
		for _, i := range d.members {
			values[i] += d.worth / float64(len(d.members))
		}
	}
	return values
}

func TestMethodsAgreeOnGamesWithInteractions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	inside, total := 0, 0
	for range 60 {
		n := 1 + rng.IntN(9)
		game := randomGame(rng, n)
		want := game.values(n)
		if got, err := shapley.Enumerate(n, game.worth); err != nil || !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("Enumerate = %v, %v; want %v", got, err, want)
		}
		if got := shapley.Integrate(n, n, game.gradient); !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("Integrate = %v, want %v", got, want)
		}
		got, errs := shapley.Sample(n, 400, rng, shapley.Game(game.worth).Walk)
		for i := range got {
			if errs[i] > 1e-9 {
				total++
				if math.Abs(got[i]-want[i]) < 1.96*errs[i] {
					inside++
				}
			}
		}
	}
	if share := float64(inside) / float64(total); share < 0.9 || share > 0.99 {
		t.Errorf("%.3f of sampled values lie within 1.96 standard errors, want about 0.95", share)
	}
}

func TestIntegrateIsExactForAHundredPlayers(t *testing.T) {
	game := randomGame(rand.New(rand.NewPCG(3, 4)), 100)
	if got, want := shapley.Integrate(100, 100, game.gradient), game.values(100); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("Integrate = %v, want %v", got, want)
	}
}

func TestEnumerateRefusesLargeGames(t *testing.T) {
	if _, err := shapley.Enumerate(31, dividends{}.worth); err == nil {
		t.Error("31 players were accepted")
	}
}

// Player 0 has a left glove, and players 1 and 2 each have a right one.
func ExampleEnumerate() {
	values, _ := shapley.Enumerate(3, func(in []bool) float64 {
		if in[0] && (in[1] || in[2]) {
			return 1
		}
		return 0
	})
	fmt.Printf("%.3f\n", values)
	// Output: [0.667 0.167 0.167]
}
