package study

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"

	system "github.com/mtcause/mtcause/internal/engine/structure"
)

const (
	// The number of resamples follows their cost, within these limits.
	leastDraws, mostDraws = 60, 240
	drawBudget            = 1.5e8
	// fewInputs is the number of inputs below which their spread alone is too
	// rough a measure, and the cases within each are resampled too.
	fewInputs = 30
	// pseudoCases is Jeffreys's half case. It keeps a chance seen as 0 or 1 in a
	// few cases from being resampled as certain.
	pseudoCases = 0.5
)

// A resampler draws from the Bayesian bootstrap (Rubin 1981): it gives every
// case, or every input, a random weight, refits all mechanisms and solves the
// game again. Every other draw refits the rival conditions beside the model's
// own, so that the doubt about which are real enters too.
type resampler struct {
	*Model
	cells    [2]*noisyor.Cells // without and with the rivals
	hazards  [2][]float64
	failures []*noisyor.Cells // by node
	rules    [][]int          // by node and unit
}

// resample returns each draw's difference from the point estimate.
func (s *Study) resample() []repair.Values {
	m := s.Model
	if len(m.Players) == 0 {
		return nil
	}
	r := m.resampler()
	wide := repair.Network{Data: m.Data, Nodes: m.Nodes, Conditions: slices.Concat(m.Conditions, m.rivals)}
	games := [2]repair.Game{m.game, m.game}
	if len(m.rivals) > 0 {
		games[1] = wide.Compile(m.plan(m.Baselines), m.params.Weights)
	}
	var centres [2]repair.Values
	for i, game := range games {
		p := m.params
		p.Hazards = append(slices.Clone(p.Hazards), make([]float64, len(m.rivals))...)
		centres[i] = game.Rough(p)
	}
	cost := (games[0].Cost()+games[1].Cost())/2 + 100*len(m.units.rows) + 50*len(r.cells[1].Members)*len(wide.Conditions)
	draws := make([]repair.Values, min(max(drawBudget/cost, leastDraws), mostDraws))
	parallel.For(len(draws), func(i int) {
		if draws[i] = centres[i%2]; s.ctx.Err() == nil {
			draws[i] = games[i%2].Rough(r.draw(rand.New(rand.NewPCG(uint64(i), 0x6d74)), i%2))
			floats.Sub(draws[i].Influence, centres[i%2].Influence)
			floats.Sub(draws[i].Alone, centres[i%2].Alone)
		}
	})
	return draws
}

func (m *Model) resampler() *resampler {
	r := &resampler{Model: m, failures: make([]*noisyor.Cells, len(m.Nodes)), rules: make([][]int, len(m.Nodes))}
	for i, conditions := range [][]coded.Condition{m.Conditions, slices.Concat(m.Conditions, m.rivals)} {
		r.cells[i] = noisyor.Group(m.Data, m.units.rows, conditions)
		r.hazards[i] = r.refit(r.cells[i], m.units.events, m.units.quiet, m.params.Hazards, nil)
	}
	for i, n := range m.Nodes {
		if n.Causes != nil {
			r.failures[i] = noisyor.Group(m.Data, m.units.rows, system.Conditions(n)[1+len(n.Rules):])
		}
		for _, row := range m.units.rows {
			if n.Rules != nil {
				r.rules[i] = append(r.rules[i], slices.IndexFunc(n.Rules, func(rule repair.Rule) bool { return rule.When.Holds(m.Data.State(int(row))) }))
			}
		}
	}
	return r
}

// gamma draws the total weight of some cases. From two cases on, Wilson and
// Hilferty's cube of a normal draw is near enough, and several times faster.
func gamma(shape float64, rng *rand.Rand) float64 {
	switch {
	case shape <= 0:
		return 0
	case shape == 1:
		return rng.ExpFloat64()
	case shape >= 2:
		root := max(1-1/(9*shape)+rng.NormFloat64()/(3*math.Sqrt(shape)), 0.01)
		return shape * root * root * root
	}
	return distuv.Gamma{Alpha: shape, Beta: 1, Src: rng}.Rand()
}

// weights returns each unit's reweighted cases.
func (r *resampler) weights(rng *rand.Rand) units {
	s := r.study
	inputs := make([]float64, s.Inputs)
	for i := range inputs {
		inputs[i] = rng.ExpFloat64()
	}
	u := units{r.units.rows, slices.Clone(r.units.events), slices.Clone(r.units.quiet), slices.Clone(r.units.unchecked), nil}
	for _, counts := range [][]float64{u.events, u.quiet, u.unchecked} {
		for unit, row := range u.rows {
			if s.Inputs < fewInputs {
				counts[unit] = gamma(counts[unit], rng)
			}
			if s.Input != nil {
				counts[unit] *= inputs[s.Input[row]]
			}
		}
	}
	return u
}

// refit fits hazards to counts by unit. With rng it adds the pseudo-cases: one
// without the event for each condition that has a hazard, and one with it that
// meets no condition.
func (r *resampler) refit(cells *noisyor.Cells, events, quiet, start []float64, rng *rand.Rand) []float64 {
	cellEvents, cellQuiet := make([]float64, len(cells.Members)), make([]float64, len(cells.Members))
	for unit, row := range r.units.rows {
		cellEvents[cells.Of[row]] += events[unit]
		cellQuiet[cells.Of[row]] += quiet[unit]
	}
	if rng == nil {
		return cells.Fit(cellEvents, cellQuiet, start, nil)
	}
	doubt := make([]float64, len(start))
	for k, hazard := range start {
		if hazard > 1 {
			doubt[k] = gamma(pseudoCases, rng)
		}
	}
	if plain := slices.IndexFunc(cells.Members, func(members []int32) bool { return len(members) == 1 }); plain >= 0 && cellQuiet[plain] > cellEvents[plain] {
		cellEvents[plain] += gamma(pseudoCases, rng)
	}
	return cells.Fit(cellEvents, cellQuiet, start, doubt)
}

func (r *resampler) draw(rng *rand.Rand, which int) repair.Params {
	u := r.weights(rng)
	p := repair.Params{
		Weights: floats.AddTo(make([]float64, len(u.rows)), u.events, u.quiet),
		Hazards: r.refit(r.cells[which], u.events, u.quiet, r.hazards[which], rng),
		Chances: make([][][]float64, len(r.Nodes)), Failure: make([][]float64, len(r.Nodes)),
	}
	cases := floats.AddTo(u.unchecked, u.unchecked, p.Weights)
	for i, n := range r.Nodes {
		if n.Causes != nil {
			for unit, row := range u.rows {
				u.events[unit], u.quiet[unit] = r.study.FailureCounts(n.Var, row, cases[unit])
			}
			p.Failure[i] = r.refit(r.failures[i], u.events, u.quiet, r.params.Failure[i], rng)
		}
		for range n.Rules {
			p.Chances[i] = append(p.Chances[i], make([]float64, len(n.Mended)))
		}
		for unit, rule := range r.rules[i] {
			p.Chances[i][rule][n.Mended[r.study.Code(n.Var, u.rows[unit])]] += cases[unit]
		}
		for _, chances := range p.Chances[i] {
			floats.Scale(1/floats.Sum(chances), chances)
		}
	}
	return p
}

// A spread is an estimate with the standard deviations of its draws below and
// above it. They differ where the draws are skewed or shifted.
type spread struct{ estimate, low, high float64 }

// spreadOf measures the draws' differences from an estimate, and adds the
// estimate's own sampling error.
func spreadOf(draws []repair.Values, estimate, sampling float64, pick func(repair.Values) float64) spread {
	differences := make([]float64, len(draws))
	for i, d := range draws {
		differences[i] = tidy(pick(d))
	}
	slices.Sort(differences)
	median, half := differences[len(draws)/2], float64(len(draws))/2
	var below, above float64
	for _, d := range differences {
		if d < median {
			below += (d - median) * (d - median) / half
		} else {
			above += (d - median) * (d - median) / half
		}
	}
	// A shift of the draws widens its own side, and does not narrow the other.
	low, high := math.Sqrt(below)+max(-median, 0)/z95, math.Sqrt(above)+max(median, 0)/z95
	return spread{estimate, math.Hypot(low, sampling), math.Hypot(high, sampling)}
}

const z95 = 1.959964

// interval is the 95% interval. A positive estimate's does not go below 0, as
// a repair to the best state cannot do harm.
func (s spread) interval() [2]float64 {
	low, high := s.estimate-z95*s.low, min(s.estimate+z95*s.high, 1)
	if s.estimate >= 0 {
		low = max(low, 0)
	}
	return [2]float64{max(low, -1), high}
}

// criticalZ returns the z-score that chance exceeds with probability level.
func criticalZ(level float64) float64 { return -distuv.UnitNormal.Quantile(level) }
