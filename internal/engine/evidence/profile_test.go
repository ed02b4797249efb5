package evidence

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mtcause/mtcause/internal/base/stats"
)

func TestProfileAgainstAGrid(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 1))
		count := func() float64 { return float64(rng.IntN(4) * rng.IntN(20)) }
		c, hazard := table{count(), 1 + count(), count(), count()}, 2*rng.Float64()
		want := math.Inf(-1)
		for step := 1.0; step <= 5000; step++ {
			out := step / 5000
			in := out * math.Exp(-hazard)
			want = max(want, stats.XLogY(c.eventsIn, 1-in)+stats.XLogY(c.quietIn, in)+stats.XLogY(c.eventsOut, 1-out)+stats.XLogY(c.quietOut, out))
		}
		if got, _ := profile([]table{c}, hazard); math.Abs(got-want) > 1e-3 {
			t.Fatalf("seed %d: %+v at %v gives %v, want %v", seed, c, hazard, got, want)
		}
	}
}

func TestExcessMeetsTheNormalInterval(t *testing.T) {
	// 30% of 10,000 cases against 25% of 10,000: 500 ± 1.96 × 63.05 events.
	likeliest, most := excess([]table{{3000, 7000, 2500, 7500}})
	if math.Abs(likeliest-500) > 70 || math.Abs(most-623.6) > 5 {
		t.Errorf("got %v and at most %v", likeliest, most)
	}
}
