package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// The tail of a weighted sum, by trying every count of events in two groups of cases.
func TestBernoullisAgainstTheExactTail(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		p := 0.01 + 0.3*rng.Float64()
		in := distuv.Binomial{N: float64(5 + rng.IntN(30)), P: p}
		out := distuv.Binomial{N: float64(100 + rng.IntN(100)), P: p}
		e := in.N / (in.N + out.N)
		sum := func(a, b float64) float64 { return (1-e)*(a-in.Mean()) - e*(b-out.Mean()) }
		u := sum(math.Ceil(in.Mean()+3*in.StdDev()), math.Round(out.Mean()))
		exact := 0.0
		for a := 0.0; a <= in.N; a++ {
			for b := 0.0; b <= out.N; b++ {
				if sum(a, b) >= u-1e-9 {
					exact += in.Prob(a) * out.Prob(b)
				}
			}
		}

		var b Bernoullis
		b.Add(0, in.N, 1-e, p)
		b.Add(1, out.N, -e, p)
		// The correction for continuity may only err on the safe side.
		if got, want := b.Z(u), CriticalZ(exact); got > want+0.05 || got < want-0.75 {
			t.Errorf("seed %d: z is %.2f, and the exact tail has %.2f", seed, got, want)
		}
	}
}

func TestIntraclassRecoversTheCorrelation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, want := range []float64{0.05, 0.5, 0.95} {
		// Chances drawn from Beta(a, a) give the correlation 1/(2a + 1).
		shape := (1/want - 1) / 2
		var events, cases []float64
		for range 3000 {
			n := float64(1 + rng.IntN(9))
			p := distuv.Beta{Alpha: shape, Beta: shape, Src: rng}.Rand()
			count := 0.0
			for range int(n) {
				count += math.Floor(rng.Float64() + min(p, 1-1e-12))
			}
			events = append(events, count)
			cases = append(cases, n)
		}
		if got := Intraclass(events, cases); math.Abs(got-want) > 0.03 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
