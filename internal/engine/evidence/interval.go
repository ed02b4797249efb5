package evidence

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// estimate gives a player its figures, with intervals from the bootstrap's draws. It
// reports false if no draw gives it any influence; it then keeps the bounds of a
// component outside the model.
func (a *assessment) estimate(f *Finding, player int, draws []game.Values) bool {
	values := a.Model.Values
	f.Player = player
	f.Influence = stats.Denoise(values.Influence[player]) + 0 // adding 0 turns −0 into 0
	f.Alone = stats.Denoise(values.Alone[player]) + 0
	f.blocked = a.Model.OutOfReach(player) >= repair.Trifle*a.Verdicts.Violations

	variable := &a.Frame.Vars[f.Var]
	baseline := a.Model.Baselines[f.Var]
	influence := a.influenceSpread(f, draws)
	if influence == (spread{}) {
		if variable.Choice() && variable.Option(baseline.State) == f.Option {
			// The best option shares its stratum with no other, so strata cannot bound it.
			most := a.totalBound(f, nil)
			f.Interval[1] = min(f.Interval[1], most)
			f.AloneInterval[1] = min(f.AloneInterval[1], most)
		}
		return false
	}

	f.Varied = true // if not among the checked cases, then among those that its mechanisms were fitted on
	f.Baseline = a.Model.ForOption(f.Var, f.Option, baseline)
	f.guess = f.Influence
	f.Interval = influence.interval()
	alone := func(v game.Values) float64 { return v.Alone[player] }
	f.AloneInterval = spreadOf(draws, f.Alone, values.Error[player], alone).interval()
	unlogged, _ := a.Verdicts.In(f.Var, variable.Unlogged)
	for _, interval := range []*[2]float64{&f.Interval, &f.AloneInterval} {
		interval[0] -= a.Mechanism.Screenings[f.Var].Overstated * max(interval[0], 0)
		if a.Model.Opaque(f.Var) && f.Influence > 0 {
			// It may do the same harm in the cases that do not log it.
			interval[1] = min(interval[1]/(1-unlogged/a.Verdicts.Checked), 1)
		}
	}
	return true
}

// widen lets both intervals reach up to a bound.
func (f *Finding) widen(bound float64) {
	f.Interval[1] = max(f.Interval[1], bound)
	f.AloneInterval[1] = max(f.AloneInterval[1], bound)
}

// A spread is an estimate with the standard deviations of its draws below and
// above it. They differ where the draws are skewed or shifted.
type spread struct{ estimate, low, high float64 }

func (a *assessment) influenceSpread(f *Finding, draws []game.Values) spread {
	influence := func(v game.Values) float64 { return v.Influence[f.Player] }
	return spreadOf(draws, f.Influence, a.Model.Values.Error[f.Player], influence)
}

// spreadOf measures the draws' differences from an estimate by their semi-deviations
// about the median, and adds the estimate's own sampling error.
func spreadOf(draws []game.Values, estimate, sampling float64, pick func(game.Values) float64) spread {
	differences := make([]float64, len(draws))
	for i, d := range draws {
		differences[i] = stats.Denoise(pick(d))
	}
	slices.Sort(differences)
	median := differences[len(draws)/2]
	half := float64(len(draws)) / 2
	var below, above float64
	for _, d := range differences {
		if d < median {
			below += (d - median) * (d - median) / half
		} else {
			above += (d - median) * (d - median) / half
		}
	}

	// A shift of the draws widens its own side, and does not narrow the other.
	low := math.Sqrt(below) + max(-median, 0)/stats.Z95
	high := math.Sqrt(above) + max(median, 0)/stats.Z95
	return spread{estimate, math.Hypot(low, sampling), math.Hypot(high, sampling)}
}

// interval is the 95% interval. A positive estimate's does not go below 0, as
// a repair to the best state cannot do harm.
func (s spread) interval() [2]float64 {
	low := max(s.estimate-stats.Z95*s.low, -1)
	if s.estimate >= 0 {
		low = max(low, 0)
	}
	return [2]float64{low, min(s.estimate+stats.Z95*s.high, 1)}
}
