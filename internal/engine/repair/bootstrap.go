package repair

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

const (
	// The number of resamples follows their cost in steps, within these limits.
	leastDraws, mostDraws = 60, 240
	drawBudget            = 1.5e8
	// FewInputs is the number of inputs below which their spread alone is too
	// rough a measure, and the cases within each are resampled too.
	FewInputs = 30
	// pseudoCases is Jeffreys's half case. It keeps a chance seen as 0 or 1 in a
	// few cases from being resampled as certain.
	pseudoCases = 0.5
)

// A resampler redraws a model's numbers.
type resampler struct {
	model    *Model
	failures []*noisyor.Cells // by node
	rules    [][]int          // by node and context, the rule that holds
}

// A variant is the verdict's mechanism without or with the rival conditions.
type variant struct {
	game    game.Game
	cells   *noisyor.Cells
	hazards []float64   // fitted to the log
	centre  game.Values // the point estimate, as roughly as the draws are solved
}

// Bootstrap returns each draw's difference from the point estimate, under the Bayesian
// bootstrap (Rubin 1981): it gives every case, or every input, a random weight, refits
// all mechanisms and solves the game again. Every other draw refits the rival conditions
// beside the model's own, so that the doubt about which are real enters too.
func (m *Model) Bootstrap(ctx context.Context) []game.Values {
	if len(m.Players) == 0 {
		return nil
	}
	r := m.resampler()
	variants := [2]variant{r.variant(nil), r.variant(m.rivals)}

	wide := variants[1]
	cost := (m.game.Cost()+wide.game.Cost())/2 + 100*len(m.contexts.rows) + 50*len(wide.cells.Members)*len(wide.hazards)
	draws := make([]game.Values, min(max(drawBudget/cost, leastDraws), mostDraws))
	parallel.For(len(draws), func(i int) {
		v := variants[i%2]
		if ctx.Err() != nil {
			draws[i] = v.centre
			return
		}
		draws[i] = v.game.Rough(r.draw(v, rand.New(rand.NewPCG(uint64(i), 0x6d74))))
		floats.Sub(draws[i].Influence, v.centre.Influence)
		floats.Sub(draws[i].Alone, v.centre.Alone)
	})
	return draws
}

func (m *Model) resampler() *resampler {
	r := &resampler{model: m, failures: make([]*noisyor.Cells, len(m.Nodes)), rules: make([][]int, len(m.Nodes))}
	for i, n := range m.Nodes {
		if n.Causes != nil {
			r.failures[i] = noisyor.Group(m.frame.Data, m.contexts.rows, m.components.Of(n.Var).Failure.Conditions)
		}
		if n.Rules != nil {
			for _, row := range m.contexts.rows {
				r.rules[i] = append(r.rules[i], n.Rule(m.frame.Data.State(int(row))))
			}
		}
	}
	return r
}

func (r *resampler) variant(rivals []coded.Condition) variant {
	m := r.model
	cells := noisyor.Group(m.frame.Data, m.contexts.rows, slices.Concat(m.fit.Conditions, rivals))
	v := variant{game: m.game, cells: cells}
	if len(rivals) > 0 {
		v.game = m.compile(m.Baselines, rivals...)
	}
	v.hazards = cells.Fit(r.byCell(cells, m.contexts.events), r.byCell(cells, m.contexts.quiet), m.params.Hazards, nil)
	p := m.params
	p.Hazards = slices.Concat(p.Hazards, make([]float64, len(rivals)))
	v.centre = v.game.Rough(p)
	return v
}

// byCell adds up counts by context.
func (r *resampler) byCell(cells *noisyor.Cells, counts []float64) []float64 {
	sums := make([]float64, len(cells.Members))
	for context, row := range r.model.contexts.rows {
		sums[cells.Of[row]] += counts[context]
	}
	return sums
}

// gamma draws the total weight of some cases, each of which weighs Exp(1). From two cases
// on, Wilson and Hilferty's cube of a normal draw is near enough, and several times faster.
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

// reweight returns the contexts with their cases reweighted.
func (r *resampler) reweight(rng *rand.Rand) contexts {
	f := r.model.frame
	inputs := make([]float64, f.Inputs)
	for i := range inputs {
		inputs[i] = rng.ExpFloat64()
	}
	c := r.model.contexts
	for _, counts := range []*[]float64{&c.events, &c.quiet, &c.unchecked} {
		weighted := slices.Clone(*counts)
		for context, row := range c.rows {
			if f.Inputs < FewInputs {
				weighted[context] = gamma(weighted[context], rng)
			}
			if f.Input != nil {
				weighted[context] *= inputs[f.Input[row]]
			}
		}
		*counts = weighted
	}
	return c
}

// refit fits hazards to counts by context, and to the pseudo-cases: one without the
// event for each condition that is nearly certain, and one with it that meets no condition.
func (r *resampler) refit(cells *noisyor.Cells, events, quiet, start []float64, rng *rand.Rand) []float64 {
	events = r.byCell(cells, events)
	quiet = r.byCell(cells, quiet)
	pseudoQuiet := make([]float64, len(start))
	for k, hazard := range start {
		if hazard > 1 {
			pseudoQuiet[k] = gamma(pseudoCases, rng)
		}
	}
	leak := slices.IndexFunc(cells.Members, func(members []int32) bool { return len(members) == 1 })
	if leak >= 0 && quiet[leak] > events[leak] {
		events[leak] += gamma(pseudoCases, rng)
	}
	return cells.Fit(events, quiet, start, pseudoQuiet)
}

// draw refits the verdict, and each node's failures and rules, to one set of weights.
func (r *resampler) draw(v variant, rng *rand.Rand) game.Params {
	m := r.model
	c := r.reweight(rng)
	p := game.Params{
		Weights: floats.AddTo(make([]float64, len(c.rows)), c.events, c.quiet),
		Hazards: r.refit(v.cells, c.events, c.quiet, v.hazards, rng),
		Chances: make([][][]float64, len(m.Nodes)),
		Failure: make([][]float64, len(m.Nodes)),
	}

	// The nodes are fitted to the unchecked cases too. The counts serve as scratch from here on.
	all := floats.AddTo(c.unchecked, c.unchecked, p.Weights)
	failed := c.events
	worked := c.quiet
	for i, n := range m.Nodes {
		if n.Causes != nil {
			for context, row := range c.rows {
				state := m.frame.Code(n.Var, row)
				failed[context], worked[context] = mechanism.FailureCounts(&m.frame.Vars[n.Var], state, all[context])
			}
			p.Failure[i] = r.refit(r.failures[i], failed, worked, m.params.Failure[i], rng)
		}
		for range n.Rules {
			p.Chances[i] = append(p.Chances[i], make([]float64, len(n.Mended)))
		}
		for context, rule := range r.rules[i] {
			p.Chances[i][rule][n.Mended[m.frame.Code(n.Var, c.rows[context])]] += all[context]
		}
		for _, chances := range p.Chances[i] {
			floats.Scale(1/floats.Sum(chances), chances)
		}
	}
	return p
}
