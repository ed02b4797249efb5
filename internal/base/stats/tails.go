package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// nearlyNormal is the variance from which on a sum of counts is taken as normal: its
// standard deviation is then ten times its step.
const nearlyNormal = 100

// Tails returns the chances that the sum of XY over some 2×2 tables is at most, and at least,
// what it is, if their two properties are independent. This is the exact form of
// MantelHaenszel (Birch 1964): it convolves the tables' hypergeometric distributions.
func Tails(tables []Stratum) (atMost, atLeast float64) {
	if score := MantelHaenszel(tables); score.Variance > nearlyNormal {
		deviation := math.Sqrt(score.Variance)
		return distuv.UnitNormal.CDF((score.Surplus + 0.5) / deviation), distuv.UnitNormal.Survival((score.Surplus - 0.5) / deviation)
	}
	chances := []float64{1} // of each sum, counted from the least
	observed := 0
	for _, t := range tables {
		least, most := t.Support()
		if least == most {
			continue
		}
		observed += int(t.XY - least)
		next := make([]float64, len(chances)+int(most-least))
		for k := range int(most-least) + 1 {
			floats.AddScaled(next[k:k+len(chances)], math.Exp(t.LogChance(least+float64(k))), chances)
		}
		chances = next
	}
	return floats.Sum(chances[:observed+1]), floats.Sum(chances[observed:])
}
