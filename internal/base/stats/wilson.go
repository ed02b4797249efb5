package stats

import "math"

// Wilson returns the 95% score interval of a proportion, given so many events, which may be
// fractions, in n trials (Wilson 1927):
//
//	(n·p + z²/2 ± z·√(n·p·(1 − p) + z²/4)) / (n + z²)
func Wilson(events, n float64) [2]float64 {
	const z2 = Z95 * Z95
	centre := (events + z2/2) / (n + z2)
	half := Z95 * math.Sqrt(max(events*(n-events)/n, 0)+z2/4) / (n + z2)
	return [2]float64{Denoise(max(centre-half, 0)), Denoise(min(centre+half, 1))}
}
