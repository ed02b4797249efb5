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
	game   game.Game
	cells  *noisyor.Cells
	model  noisyor.Model // fitted to the log
	centre game.Values   // the point estimate, as roughly as the draws are solved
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
	cost := (m.game.Cost()+wide.game.Cost())/2 + 100*len(m.contexts.rows) + 50*len(wide.cells.Members)*len(wide.model.Hazards)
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
	model := m.fit.With(rivals)
	v := variant{game: m.game, cells: model.Group(m.frame.Data, m.contexts.rows)}
	if len(rivals) > 0 {
		v.game = m.compile(m.Baselines, rivals...)
	}
	v.model = model.Refitted(v.cells, r.byCell(v.cells, m.contexts.events), r.byCell(v.cells, m.contexts.quiet), nil)
	p := m.params
	p.Hazards = model.Hazards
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

// reweight returns the contexts with their cases reweighted, and their weights in the game.
func (r *resampler) reweight(rng *rand.Rand) (contexts, []float64) {
	f := r.model.frame
	inputs := make([]float64, f.Inputs)
	for i := range inputs {
		inputs[i] = rng.ExpFloat64()
	}
	was := r.model.contexts
	c := was
	for _, counts := range []*[]float64{&c.events, &c.quiet, &c.unchecked} {
		weighted := slices.Clone(*counts)
		for context, row := range c.rows {
			shared := f.Input != nil && f.Input[row] != f.NoInput
			if !shared || f.Inputs < FewInputs {
				weighted[context] = gamma(weighted[context], rng)
			}
			if shared {
				weighted[context] *= inputs[f.Input[row]]
			}
		}
		*counts = weighted
	}

	// Repeats get the weight of the unit that they repeat.
	weights := slices.Clone(r.model.params.Weights)
	c.all = slices.Clone(was.all)
	for i := range c.rows {
		before := was.events[i] + was.quiet[i]
		after := c.events[i] + c.quiet[i]
		c.all[i] *= (after + c.unchecked[i]) / (before + was.unchecked[i])
		if before > 0 {
			weights[i] *= after / before
		}
	}
	return c, weights
}

// refit fits a model to counts by context, and to the pseudo-cases: one without the
// event for each condition that is nearly certain, and one with it that meets no condition.
func (r *resampler) refit(m noisyor.Model, cells *noisyor.Cells, events, quiet []float64, rng *rand.Rand) noisyor.Model {
	events = r.byCell(cells, events)
	quiet = r.byCell(cells, quiet)
	pseudoQuiet := make([]float64, len(m.Hazards))
	for k, hazard := range m.Hazards {
		if hazard > 1 && !m.Leak.Holds(k) {
			pseudoQuiet[k] = gamma(pseudoCases, rng)
		}
	}
	leak := slices.IndexFunc(cells.Members, func(members []int32) bool { return len(members) == 1 })
	if leak >= 0 && quiet[leak] > events[leak] {
		events[leak] += gamma(pseudoCases, rng)
	}
	return m.Refitted(cells, events, quiet, pseudoQuiet)
}

// draw refits the verdict, and each node's failures and rules, to one set of weights.
func (r *resampler) draw(v variant, rng *rand.Rand) game.Params {
	m := r.model
	c, weights := r.reweight(rng)
	verdict := r.refit(v.model, v.cells, c.events, c.quiet, rng)
	p := game.Params{
		Weights: weights,
		Hazards: verdict.Hazards,
		Leak:    verdict.Leak,
		Chances: make([][][]float64, len(m.Nodes)),
		Failure: make([][]float64, len(m.Nodes)),
	}

	// The nodes are fitted to the unchecked cases too. The counts serve as scratch from here on.
	all := c.all
	failed := c.events
	worked := c.quiet
	for i, n := range m.Nodes {
		if n.Causes != nil {
			for context, row := range c.rows {
				state := m.frame.Code(n.Var, row)
				failed[context], worked[context] = mechanism.FailureCounts(&m.frame.Vars[n.Var], state, all[context])
			}
			p.Failure[i] = r.refit(m.components.Of(n.Var).Failure.Model, r.failures[i], failed, worked, rng).Hazards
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
