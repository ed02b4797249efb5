package noisyor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

const (
	// maxRescans bounds the rounds in which a leak brings further components to light.
	maxRescans = 3
	// usualWeight is the scale of a weight in log-odds, as in the default prior of Gelman,
	// Jakulin, Pittau and Su (2008).
	usualWeight = 2.5
)

// SearchSmooth is Search, and then smooth of what that found, which is a call of Smooth.
//
// Conditions can follow a smooth effect only as a staircase of thresholds, which takes many
// rounds to build and is then thrown away. So if the first round starts one, the leak is
// tried at once, and the search ends if that leaves nothing for a condition to explain.
func SearchSmooth(ctx context.Context, p Problem, smooth func(*Fit) *Fit) (sharp, best *Fit) {
	sharp = leakAlone(ctx, p)
	sharp.improve(func(f *Fit) bool {
		if len(f.steps()) < leastSteps {
			return false
		}
		best = smooth(f)
		// A step that stays, and names a component, needs its threshold put right.
		blames := slices.ContainsFunc(coded.Variables(best.steps()), func(v int) bool { return p.Data.Vars[v].Class > 0 })
		return best.Leak != nil && !blames && !slices.ContainsFunc(best.beam(), func(next proposal) bool { return next.net > 0 })
	})
	if !sharp.rough {
		best = smooth(sharp)
	}
	return sharp, best
}

// leastSteps is about where the search's later rounds cost more than trying the leak.
const leastSteps = 4

// steps returns the conditions with a threshold, apart from those of the leak.
func (f *Fit) steps() (steps []coded.Condition) {
	ordered := func(l coded.Literal) bool { return f.problem.Data.Vars[l.Var].Ordered > 0 }
	for k, c := range f.Conditions {
		if !f.Leak.Holds(k) && slices.ContainsFunc(c, ordered) {
			steps = append(steps, c)
		}
	}
	return steps
}

// Smooth returns the fit with a logistic leak, if that explains the events better, and
// otherwise f, which is only read. The leak's index is made of the given factors. If some
// of those are confounders of a component that the fit names, the index stays whatever
// it gains.
func (f *Fit) Smooth(factors []int, confounded func(v int) bool) *Fit {
	if floats.Sum(f.Events) < LeastEvents || floats.Sum(f.Quiet) == 0 {
		return f
	}
	best := f
	candidates := f.Model
	for range maxRescans {
		s := smoother{f, factors, slices.ContainsFunc(coded.Variables(candidates.Conditions), confounded)}
		for _, form := range s.forms(candidates) {
			if form.score > best.Score+leastGain {
				best = f.withLeak(form)
			}
		}
		if best.Leak == nil || f.ctx.Err() != nil {
			break
		}

		// The factors may have hidden a component from the search.
		known := len(candidates.Conditions)
		for _, p := range best.scanner().extend(nil, f.Rows, true, maxRescans) {
			fresh := !slices.ContainsFunc(candidates.Conditions, func(c coded.Condition) bool { return slices.Equal(c, p.condition) })
			if fresh && p.net > -conditionCost {
				candidates = candidates.With([]coded.Condition{p.condition})
			}
		}
		if len(candidates.Conditions) == known {
			break
		}
	}
	return best
}

// A smoother proposes models with a logistic leak in place of a fit.
type smoother struct {
	*Fit
	factors    []int
	confounded bool
}

// A form is a model with a logistic leak, of whose conditions some are unused.
type form struct {
	Model
	unused []bool
	score  float64

	cells         *Cells
	events, quiet []float64
	// leakCost is the penalty beyond that of the conditions.
	leakCost float64
}

// forms returns two models of some conditions. In the first they stay as they are, and
// the leak has what they leave to the factors. In the second the leak has all factors and
// a weight for each literal on a component, and a condition returns only if it earns its place.
func (s smoother) forms(m Model) (forms []form) {
	conditions := m.Conditions[1:]
	if index := s.newIndex(s.factors, conditions); index.Class != nil {
		cost := index.freedom + conditionCost
		if s.confounded {
			cost = 0
		}
		forms = append(forms, s.prune(s.judge(s.newForm(m, nil, index, cost))))
	}

	var literals, onComponents []coded.Condition
	for _, c := range conditions {
		known := len(literals)
		for _, l := range c {
			if !slices.Contains(s.factors, l.Var) {
				literals = append(literals, coded.Condition{l})
			}
		}
		if len(literals) > known && len(c) > 1 {
			onComponents = append(onComponents, c)
		}
	}
	slices.SortFunc(literals, func(a, b coded.Condition) int { return cmp.Compare(a.Key(), b.Key()) })
	literals = slices.CompactFunc(literals, slices.Equal)
	index := s.newIndex(s.factors, slices.Concat(literals, onComponents))
	if len(literals)+len(index.Terms) == 0 {
		return forms
	}

	// A factor's term costs at least what a condition on it would.
	cost := index.freedom + conditionCost + float64(len(index.Terms))*(conditionCost+s.prior.name[0]+math.Ln2)
	smooth := s.newForm(m, literals, index, cost)
	first := len(smooth.Leak.Weights)
	for k := first; k < len(smooth.unused); k++ {
		smooth.unused[k] = true
	}
	smooth = s.judge(smooth)
	if len(conditions) > maxRefitted {
		return append(forms, smooth)
	}
	// With every condition back, pruning can choose between a weight and a hazard.
	full := smooth
	full.unused = make([]bool, len(smooth.unused))
	return append(forms, s.prune(smooth), s.prune(s.judge(full)))
}

// newForm puts some literals and an index in the leak of a model.
func (s smoother) newForm(m Model, literals []coded.Condition, index *Index, leakCost float64) form {
	weights := make([]float64, 1+len(literals))
	weights[0] = math.Log(floats.Sum(s.Events) / floats.Sum(s.Quiet))
	if literals == nil {
		weights[0] = max(math.Log(math.Expm1(m.Hazards[0])), lowest/2)
	}
	out := form{leakCost: leakCost, Model: Model{
		Conditions: slices.Concat(m.Conditions[:1], literals, m.Conditions[1:]),
		Hazards:    slices.Concat(weights, m.Hazards[1:]),
		Leak:       &Leak{Weights: weights, Index: index},
	}}
	out.unused = make([]bool, len(out.Conditions))
	out.cells = out.Group(s.problem.Data, s.Rows)
	out.events = out.cells.Sum(s.Rows, s.problem.Events)
	out.quiet = out.cells.Sum(s.Rows, s.problem.Quiet)
	return out
}

// judge fits a form, and leaves unused the conditions that come out as 0.
func (s smoother) judge(f form) form {
	f.Model, f.score = f.fitLeak(f.cells, f.events, f.quiet, nil, f.unused)
	f.unused = slices.Clone(f.unused)
	for k := 1; k < len(f.unused); k++ {
		f.unused[k] = f.Hazards[k] == 0
	}
	f.score -= f.leakCost + s.prior.penalty(used(f.Conditions, f.unused))

	// With huge weights a leak imitates a conjunction, which says the same more plainly. Like
	// a further literal, that must explain a material part of a long log.
	weights := f.Leak.Weights[1:]
	f.score -= floats.Dot(weights, weights) / (2 * usualWeight * usualWeight) * max(s.prior.floor, 1)
	return f
}

func used[T any](all []T, unused []bool) (kept []T) {
	for k, item := range all {
		if !unused[k] {
			kept = append(kept, item)
		}
	}
	return kept
}

// prune drops the conditions that do not earn their place, the weakest first. A large
// form stays as it is, since each trial costs a whole fit.
func (s smoother) prune(f form) form {
	without := func(k int) form {
		trial := f
		trial.unused = slices.Clone(f.unused)
		trial.unused[k] = true
		return s.judge(trial)
	}
	var weak []int
	scores := make([]float64, len(f.unused))
	for k := 1; k < len(f.unused) && len(f.unused) <= 3*maxRefitted && s.ctx.Err() == nil; k++ {
		if !f.unused[k] {
			scores[k] = without(k).score
			weak = append(weak, k)
		}
	}
	weak = slices.DeleteFunc(weak, func(k int) bool { return scores[k] <= f.score })
	slices.SortStableFunc(weak, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, k := range weak {
		if trial := without(k); trial.score > f.score {
			f = trial
		}
	}
	return f
}

// withLeak returns the fit of f's problem that a form makes.
func (f *Fit) withLeak(from form) *Fit {
	g := &Fit{Rows: f.Rows, Score: from.score, ctx: f.ctx, problem: f.problem, prior: f.prior, tally: f.tally}
	leak := *from.Leak
	leak.Weights = used(leak.Weights, from.unused)
	g.Model = Model{Conditions: used(from.Conditions, from.unused), Hazards: used(from.Hazards, from.unused), Leak: &leak}
	for _, c := range g.Conditions {
		g.met = append(g.met, f.problem.Data.Meeting(f.Rows, c))
	}
	g.Cells = g.Group(f.problem.Data, f.Rows)
	g.Events, g.Quiet = g.count(g.Rows)
	g.describeLeak(g.Cells, g.Events, g.Quiet)
	g.hazards = g.CellHazards(g.Cells)
	return g
}
