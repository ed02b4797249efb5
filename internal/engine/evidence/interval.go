package evidence

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// estimate gives a player its figures. Each interval is the bootstrap's, which trusts the
// model's form, and reaches at least as far as the test's, which does not. If no draw
// gives it any influence, it keeps the bounds of a component outside the model.
func (a *assessment) estimate(f *Finding, player int, draws []game.Values) {
	values := a.Model.Values
	f.Player = player
	f.Influence = stats.Denoise(values.Influence[player]) + 0 // adding 0 turns −0 into 0
	f.Alone = stats.Denoise(values.Alone[player]) + 0

	variable := &a.Frame.Vars[f.Var]
	baseline := a.Model.Baselines[f.Var]
	influence := spreadOf(draws, f.Influence, values.Error[player], func(v game.Values) float64 { return v.Influence[player] })
	if influence == (spread{}) {
		if variable.Choice() && variable.Option(baseline.State) == f.Option {
			// The best option shares its stratum with no other, so strata cannot bound it.
			f.Interval[1], f.AloneInterval[1] = 0, 0
			a.raiseToPlain(f)
		}
		return
	}

	f.Varied = true // if not among the checked cases, then among those that its mechanisms were fitted on
	f.Baseline = a.Model.ForOption(f.Var, f.Option, baseline)
	f.guess = f.Influence
	f.alone = spreadOf(draws, f.Alone, values.Error[player], func(v game.Values) float64 { return v.Alone[player] })
	f.Interval = a.interval(f.Var, influence, a.Tests[f.Var])
	f.AloneInterval = a.interval(f.Var, f.alone, a.Tests[f.Var])
}

// interval is the 95% interval of one of v's figures. A positive estimate's does not go
// below 0, as a repair to the best state cannot do harm.
func (a *assessment) interval(v int, s spread, test Test) [2]float64 {
	low := s.estimate - stats.Z95*s.low
	high := s.estimate + stats.Z95*s.high
	if s.estimate != 0 {
		for _, multiple := range []float64{test.Low, test.High} {
			low = min(low, max(multiple*s.estimate, -a.highestRate()))
			high = max(high, min(multiple*s.estimate, a.highestRate()))
		}
	}
	if a.Model.Opaque(v) && s.estimate > 0 {
		// It may do the same harm in the cases that do not log it.
		unlogged, _ := a.Verdicts.In(v, a.Frame.Vars[v].Unlogged)
		high /= 1 - unlogged/a.Verdicts.Checked
	}
	if s.estimate >= 0 {
		low = max(low, 0)
	}
	return [2]float64{max(low, -1), min(high, 1)}
}

// allowForDoubts widens a finding's intervals where its effect may take a way that the
// model lacks.
func (a *assessment) allowForDoubts(f *Finding) {
	if f.doubts.any(hiddenCause, noneHolds) {
		f.Interval[1] = max(f.Interval[1], a.Verdicts.Rate())
		f.AloneInterval[1] = max(f.AloneInterval[1], a.Verdicts.Rate())
	} else if f.doubts.any(unordered) && f.Influence == 0 {
		a.raiseToPlain(f)
	}
}

// A spread is an estimate with the standard deviations of its draws below and
// above it. They differ where the draws are skewed or shifted.
type spread struct{ estimate, low, high float64 }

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
	// Draws of two kinds, with and without rivals, can have a deviation past their lowest.
	low = min(low, max(-differences[0], 0)/stats.Z95)
	return spread{estimate, math.Hypot(low, sampling), math.Hypot(high, sampling)}
}
