package loop

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestWeighFaultAgreesWithASumOverAllPairsOfRates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draw := func() tally {
		judged := rng.IntN(40)
		return tally{judged, rng.IntN(judged + 1)}
	}
	likelihood := func(seen tally, rate float64) float64 {
		return math.Pow(rate, float64(seen.failed)) * math.Pow(1-rate, float64(seen.held()))
	}
	for range 100 {
		in, out := draw(), draw()
		var prior, total, high, low float64
		for i, within := range rates {
			for j, without := range rates {
				if (within-without)/(1-without) < margin {
					continue
				}
				weight := inside[i] * outside[j] * likelihood(in, within) * likelihood(out, without)
				prior += inside[i] * outside[j]
				total += weight
				high += weight * within
				low += weight * without
			}
		}
		gotLog, gotHigh, gotLow := weighFault(in, out)
		off := math.Abs(gotLog-math.Log(total/prior)) + math.Abs(gotHigh-high/total) + math.Abs(gotLow-low/total)
		if !(off < 1e-9) {
			t.Errorf("%v and %v: got %v, %v and %v, which is off by %v", in, out, gotLog, gotHigh, gotLow, off)
		}
	}
}
