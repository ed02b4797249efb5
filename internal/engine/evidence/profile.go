package study

import (
	"math"
)

// A table counts one stratum's cases with and without the event, inside and
// outside a literal.
type table struct{ eventsIn, quietIn, eventsOut, quietOut float64 }

// profile returns the log-likelihood of a literal's having the given hazard,
// each stratum's own rate being at its best, and the events that it then causes.
//
// With r = exp(−hazard), a stratum's chance s of no event outside the literal
// solves n·r·s² − (quiet·(1 + r) + eventsOut + eventsIn·r)·s + quiet = 0.
func profile(tables []table, hazard float64) (logLik, caused float64) {
	r := math.Exp(-hazard)
	for _, t := range tables {
		quiet := t.quietIn + t.quietOut
		n, b := quiet+t.eventsIn+t.eventsOut, quiet*(1+r)+t.eventsOut+t.eventsIn*r
		if t.eventsIn+t.quietIn <= 0 {
			continue
		}
		spared := min(2*quiet/(b+math.Sqrt(max(b*b-4*n*r*quiet, 0))), 1)
		if quiet == 0 && t.eventsOut == 0 {
			// Every case is inside and has the event, so the literal may be all.
			caused += t.eventsIn * (1 - r)
			continue
		}
		logLik += xlogy(quiet, spared) - t.quietIn*hazard + xlogy(t.eventsOut, 1-spared) + xlogy(t.eventsIn, 1-spared*r)
		caused += (t.eventsIn + t.quietIn) * spared * (1 - r)
	}
	return logLik, caused
}

func xlogy(x, y float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(max(y, 1e-300))
}

// excess returns the likeliest and the largest plausible number of events that a
// literal causes. It walks up the hazards by steps of 30%, from a fraction of
// the standard error.
func excess(tables []table, rejected float64) (likeliest, most float64) {
	var inside, events float64
	for _, t := range tables {
		inside, events = inside+t.eventsIn+t.quietIn, events+t.eventsIn
	}
	if inside <= 0 {
		return 0, 0
	}
	peak, _ := profile(tables, 0)
	lastDrop := 0.0
	for hazard := 0.3 * math.Sqrt(events+1) / inside; hazard < 12; hazard *= 1.3 {
		logLik, caused := profile(tables, hazard)
		if logLik > peak+1e-9 {
			peak, likeliest = logLik, caused
		}
		drop := max(peak-logLik, 0)
		if drop > rejected {
			part := (math.Sqrt(rejected) - math.Sqrt(lastDrop)) / (math.Sqrt(drop) - math.Sqrt(lastDrop))
			return likeliest, most + part*(caused-most)
		}
		most, lastDrop = caused, drop
	}
	return likeliest, most
}
