package stats

import "gonum.org/v1/gonum/stat/combin"

// Support returns the least and the most that XY can be in a 2×2 table with these
// margins.
func (s Stratum) Support() (least, most float64) { return max(0, s.X+s.Y-s.N), min(s.X, s.Y) }

// LogChance is the log of the chance that XY is k, in a 2×2 table with these margins
// whose two properties are independent. However small N is, that is hypergeometric:
//
//	P(k) = C(X, k) · C(N − X, Y − k) / C(N, Y).
//
// k must be within Support.
func (s Stratum) LogChance(k float64) float64 {
	choose := combin.LogGeneralizedBinomial
	return choose(s.X, k) + choose(s.N-s.X, s.Y-k) - choose(s.N, s.Y)
}
