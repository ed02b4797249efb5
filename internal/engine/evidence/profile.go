package evidence

import (
	"math"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A table counts one stratum's cases with and without the event, inside and
// outside a literal.
type table struct{ eventsIn, quietIn, eventsOut, quietOut float64 }

// tableOf splits a tally by a literal, and scales the counts.
func tableOf(t *coded.Tally, l coded.Literal, scale float64) table {
	in := t.Over(l)
	out := t.Total.Minus(in)
	return table{
		eventsIn: scale * in.Events, quietIn: scale * (in.Cases - in.Events),
		eventsOut: scale * out.Events, quietOut: scale * (out.Cases - out.Events),
	}
}

// profile returns the profile log-likelihood of a literal's having the given hazard,
// each stratum's own rate being at its best, and the events that it then causes.
//
// With r = exp(−hazard), a stratum's chance s of no event outside the literal
// solves n·r·s² − (quiet·(1 + r) + eventsOut + eventsIn·r)·s + quiet = 0.
func profile(tables []table, hazard float64) (logLik, caused float64) {
	r := math.Exp(-hazard)
	for _, t := range tables {
		if t.eventsIn+t.quietIn <= 0 {
			continue
		}
		quiet := t.quietIn + t.quietOut
		if quiet == 0 && t.eventsOut == 0 {
			// Every case is inside and has the event, so the literal may be all.
			caused += t.eventsIn * (1 - r)
			continue
		}

		// The smaller root, in the form that does not cancel.
		n := quiet + t.eventsIn + t.eventsOut
		b := quiet*(1+r) + t.eventsOut + t.eventsIn*r
		s := min(2*quiet/(b+math.Sqrt(max(b*b-4*n*r*quiet, 0))), 1)
		logLik += stats.XLogY(quiet, s) - t.quietIn*hazard +
			stats.XLogY(t.eventsOut, 1-s) + stats.XLogY(t.eventsIn, 1-s*r)
		caused += (t.eventsIn + t.quietIn) * s * (1 - r)
	}
	return logLik, caused
}

// excess returns the likeliest number of events that a literal causes, and the largest
// in its 95% interval. It walks up the hazards by steps of 30%,
// from a fraction of the standard error.
func excess(tables []table) (likeliest, most float64) {
	const rejected = stats.Z95 * stats.Z95 / 2 // the drop in log-likelihood at the interval's end
	var inside, events float64
	for _, t := range tables {
		inside = inside + t.eventsIn + t.quietIn
		events += t.eventsIn
	}
	if inside <= 0 {
		return 0, 0
	}
	peak, _ := profile(tables, 0)
	lastDrop := 0.0
	for hazard := 0.3 * math.Sqrt(events+1) / inside; hazard < 12; hazard *= 1.3 {
		logLik, caused := profile(tables, hazard)
		if logLik > peak+1e-9 {
			peak = logLik
			likeliest = caused
		}
		drop := max(peak-logLik, 0)
		if drop > rejected {
			// The root of the drop is nearly linear, so interpolate in that.
			part := (math.Sqrt(rejected) - math.Sqrt(lastDrop)) / (math.Sqrt(drop) - math.Sqrt(lastDrop))
			return likeliest, most + part*(caused-most)
		}
		most = caused
		lastDrop = drop
	}
	return likeliest, most
}
