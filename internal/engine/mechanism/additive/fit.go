package additive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
)

const (
	// A fit ends when a sweep over the terms gains less than converged, in nats.
	converged = 0.005
	maxSweeps = 40
	// maxStep bounds one step in log-odds. Newton's method overshoots without bound
	// where a rare level has nearly all the events.
	maxStep = 2
)

// Fit is a design's model of one event.
type Fit struct {
	design        *Design
	events, quiet []float64 // by cell
	odds          []float64 // by cell
	// values holds each term's part of the log-odds, by level.
	values [][]float64
	// information holds the Fisher information on each of those.
	information [][]float64
	freedom     []float64
	// looseness multiplies the variances that the data suggest for the terms.
	looseness float64
}

// Fit fits the design's terms to each row's cases with and without the event.
func (d *Design) Fit(events, quiet []float64) *Fit { return d.fit(events, quiet, 1) }

// Undersmooth is Fit with the terms that matter shrunk ten times less. It predicts worse,
// but its residuals keep less of them, which is what a test of those residuals needs.
func (d *Design) Undersmooth(events, quiet []float64) *Fit { return d.fit(events, quiet, 10) }

func (d *Design) fit(events, quiet []float64, looseness float64) *Fit {
	f := &Fit{design: d, events: d.sum(events), quiet: d.sum(quiet), looseness: looseness}
	// Half a case of each kind keeps the odds finite.
	odds := (floats.Sum(f.events) + 0.5) / (floats.Sum(f.quiet) + 0.5)
	f.odds = slices.Repeat([]float64{odds}, d.cells)
	f.backfit()
	return f
}

// Chance returns the fitted chance of the event in one of the design's rows.
func (f *Fit) Chance(row int32) float64 {
	odds := f.odds[f.design.cellOf[row]]
	return odds / (1 + odds)
}

// Strata sorts the cells into at most n strata of like chance and about equal size.
func (f *Fit) Strata(n int) (byCell []int32, strata int) {
	return stats.Rank(f.odds, floats.AddTo(make([]float64, len(f.odds)), f.events, f.quiet), n)
}

// Term returns a feature's part of the log-odds by level, with its Wald statistic and
// the degrees of freedom that shrinking left it.
func (f *Fit) Term(feature int) (values []float64, wald, freedom float64) {
	values = f.values[feature]
	information := f.information[feature]
	mean := floats.Dot(values, information) / floats.Sum(information)
	for level, value := range values {
		wald += information[level] * (value - mean) * (value - mean)
	}
	return values, wald, f.freedom[feature]
}

// Part returns what the first so many features and all interactions add to the log-odds
// of a row.
func (f *Fit) Part(row int32, features int) (sum float64) {
	for j, t := range f.design.terms {
		if j < features || j >= f.design.features {
			sum += f.values[j][t.level[f.design.cellOf[row]]]
		}
	}
	return sum
}

// Interactions returns the features of each interaction, and their degrees of freedom in all.
func (f *Fit) Interactions() (sets [][]int, freedom float64) {
	return f.design.crossed, floats.Sum(f.freedom[f.design.features:])
}

// backfit takes a Newton step on each term in turn, until none gains (Hastie and
// Tibshirani's local scoring). A sweep costs O(cells · terms). Of two terms that say the
// same, the later gets most of it.
func (f *Fit) backfit() {
	for _, t := range f.design.terms[len(f.values):] {
		f.values = append(f.values, make([]float64, t.levels))
		f.information = append(f.information, make([]float64, t.levels))
		f.freedom = append(f.freedom, 0)
	}
	for range maxSweeps {
		gain := 0.0
		for j := range slices.Backward(f.values) {
			gain += f.step(j)
		}
		if gain < converged {
			return
		}
	}
}

// step refits one term, and returns about what that gains in nats.
func (f *Fit) step(j int) (gain float64) {
	t := f.design.terms[j]
	values := f.values[j]
	information := f.information[j]
	clear(information)
	surplus := make([]float64, t.levels)
	for cell, level := range t.level {
		g, h := f.derivatives(cell)
		surplus[level] += g
		information[level] += h
	}

	// With the term taken out, the surplus would be about this.
	for level, value := range values {
		surplus[level] += information[level] * value
	}
	var target []float64
	target, f.freedom[j] = t.smooth(surplus, information, f.looseness)

	factors := target // no longer needed once read
	for level := range values {
		change := min(max(target[level]-values[level], -maxStep), maxStep)
		values[level] += change
		gain += information[level] * change * change / 2
		factors[level] = math.Exp(change)
	}
	for cell, level := range t.level {
		f.odds[cell] *= factors[level]
	}
	return gain
}

// derivatives returns a cell's surplus of events, which is the slope of its
// log-likelihood in the log-odds, and its Fisher information.
func (f *Fit) derivatives(cell int) (surplus, information float64) {
	const least = 1e-9 // keeps a certain cell's information above 0
	spared := 1 / (1 + f.odds[cell])
	n := f.events[cell] + f.quiet[cell]
	return n*spared - f.quiet[cell], n * max(spared*(1-spared), least)
}

// smooth returns the values that explain the levels' surpluses, and their effective
// degrees of freedom. It fits the mean, the slope and then each scale to what the
// earlier ones leave. It uses up surplus.
func (t *term) smooth(surplus, information []float64, looseness float64) (values []float64, freedom float64) {
	values = make([]float64, t.levels)
	add := func(level int, value float64) {
		values[level] += value
		surplus[level] -= information[level] * value
	}
	total := floats.Sum(information)
	if total == 0 {
		return values, 0
	}
	mean := floats.Sum(surplus) / total
	for level := range values {
		add(level, mean)
	}

	if ordered := len(t.score); ordered > 2 {
		centre := floats.Dot(t.score, information[:ordered]) / max(floats.Sum(information[:ordered]), 1e-300)
		g := 0.0
		h := 1.0 // the slope's prior is standard normal
		for level, x := range t.score {
			g += (x - centre) * surplus[level]
			h += (x - centre) * (x - centre) * information[level]
		}
		for level, x := range t.score {
			add(level, (x-centre)*g/h)
		}
		freedom++
	}

	for _, s := range t.scales {
		g := make([]float64, s.groups)
		h := make([]float64, s.groups)
		for level, group := range s.group {
			g[group] += surplus[level]
			h[group] += information[level]
		}
		precision := 1 / priorVariance(g, h, looseness)
		for level, group := range s.group {
			add(level, g[group]/(h[group]+precision))
		}
		for group := range h {
			freedom += h[group] / (h[group] + precision) * (1 - h[group]/total)
		}
	}
	return values, freedom
}

// priorVariance estimates the variance of some groups' true log-odds from their
// surpluses g and information h, by the method of moments (DerSimonian and Laird 1986):
// Pearson's Σg²/h exceeds its degrees of freedom by that variance times Σh.
//
// A few groups say little about a variance, and cost little if left free. So 1/groups²
// is added, which leaves a switch almost unshrunk.
func priorVariance(g, h []float64, looseness float64) float64 {
	statistic, groups := pearson(g, h)
	return looseness*max(statistic-(groups-1), 0)/floats.Sum(h) + 1/(groups*groups)
}

// pearson returns Σg²/h over the groups that have cases, and their number.
func pearson(g, h []float64) (statistic, groups float64) {
	for group := range g {
		if h[group] > 0 {
			statistic += g[group] * g[group] / h[group]
			groups++
		}
	}
	return statistic, groups
}
