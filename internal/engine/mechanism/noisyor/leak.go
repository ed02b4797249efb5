package noisyor

import (
	"math"
	"slices"
)

// Leak is a leak whose chance is logistic, for causes that add up to a tolerance:
//
//	1 − P(event) = (1 − σ(η)) · exp(−Σ θk),  η = intercept + slope · index + Σ wk.
//
// The index says how hard a row's factors make it. The model's first conditions add their
// weight wk to η where they are met, and only the later ones a hazard θk.
type Leak struct {
	// Weights holds the intercept, and then the weights of those first conditions.
	Weights []float64
	Slope   float64
	Index   *Index
}

// Holds reports whether a model's condition is part of its leak, which may be nil.
func (l *Leak) Holds(k int) bool { return l != nil && k < len(l.Weights) }

// Class returns a row's class of the index, and 0 if the leak is nil.
func (l *Leak) Class(row int32) uint8 {
	if l == nil || l.Index.Class == nil {
		return 0
	}
	return l.Index.Class[row]
}

// Term returns a factor's part of the index by state, or nil if it has none that shows.
func (l *Leak) Term(v int) []float64 {
	if l == nil || l.Slope == 0 {
		return nil
	}
	return l.Index.Terms[v]
}

// LogOdds returns η in a class, less the conditions' weights.
func (l *Leak) LogOdds(class uint8) float64 { return l.Weights[0] + l.Slope*l.Index.Values[class] }

// Softplus is the hazard −ln(1 − σ(η)) of some log-odds η.
func Softplus(logOdds float64) float64 {
	return max(logOdds, 0) + math.Log1p(math.Exp(-math.Abs(logOdds)))
}

// Hazard returns the total hazard of a case in a class that meets some conditions, the
// empty one among them.
func (m Model) Hazard(met []int32, class uint8) float64 {
	logOdds, hazard := m.split(met, class)
	if m.Leak == nil {
		return hazard
	}
	return hazard + Softplus(logOdds)
}

// split returns such a case's η, and its hazard apart from a logistic leak.
func (m Model) split(met []int32, class uint8) (logOdds, hazard float64) {
	for _, k := range met {
		switch {
		case !m.Leak.Holds(int(k)):
			hazard += m.Hazards[k]
		case k == 0:
			logOdds += m.Leak.LogOdds(class)
		default:
			logOdds += m.Leak.Weights[k]
		}
	}
	return logOdds, hazard
}

// describeLeak gives the conditions of the leak, for reports, the mean hazard that each
// has among the cases that meet it. The empty one has the hazard without the others,
// and they share the rest by their weights.
func (m Model) describeLeak(cells *Cells, events, quiet []float64) {
	sums := make([]float64, len(m.Leak.Weights))
	cases := make([]float64, len(sums))
	for cell, members := range cells.Members {
		n := events[cell] + quiet[cell]
		alone := m.Leak.LogOdds(cells.Class[cell])
		logOdds, _ := m.split(members, cells.Class[cell])
		perWeight := (Softplus(logOdds) - Softplus(alone)) / max(logOdds-alone, leastHazard)
		for _, k := range members {
			if k == 0 {
				sums[k] += n * Softplus(alone)
			} else if m.Leak.Holds(int(k)) {
				sums[k] += n * perWeight * m.Leak.Weights[k]
			} else {
				break
			}
			cases[k] += n
		}
	}
	for k := range sums {
		m.Hazards[k] = sums[k] / max(cases[k], leastHazard)
	}
}

const (
	// lowest is the least intercept, a chance of 2 in a billion. The solver moves the
	// intercept's excess over it, so that all of its numbers are at least 0.
	lowest = -20
	// weightPrecision is that of a normal prior with a deviation of 10 in log-odds. It
	// only keeps the weights finite where they separate the cases.
	weightPrecision = 0.01
)

// leakLikelihood is the log-likelihood of a model with a logistic leak. Its numbers
// are the conditions' weights or hazards, and then the slope. It need not be concave, so
// its Hessian is replaced by the Fisher information.
type leakLikelihood struct {
	// newton's quiet is 0 for a number that stays as it is.
	newton        likelihood
	cells         *Cells
	events, quiet []float64
	pseudoQuiet   []float64
	terms         int // the conditions of the leak
	index         []float64

	// By cell, at the point last given to value: σ(η), and the odds against the event.
	leak, against []float64
}

func (l *leakLikelihood) value(theta []float64) (total float64) {
	slope := len(theta) - 1
	for k, t := range theta {
		if k == slope || k > 0 && k < l.terms {
			total -= weightPrecision * t * t / 2
		} else if k > 0 && l.pseudoQuiet != nil {
			total -= l.pseudoQuiet[k] * t
		}
	}
	for cell, members := range l.cells.Members {
		logOdds := lowest + theta[slope]*l.index[l.cells.Class[cell]]
		hazard := 0.0
		for _, k := range members {
			if int(k) < l.terms {
				logOdds += theta[k]
			} else {
				hazard += theta[k]
			}
		}
		leak := Softplus(logOdds)
		hazard = max(hazard+leak, leastHazard)
		p := Chance(hazard)
		l.leak[cell] = Chance(leak)
		l.against[cell] = (1 - p) / p
		total -= l.quiet[cell] * hazard
		if l.events[cell] > 0 {
			total += l.events[cell] * math.Log(p)
		}
	}
	return total
}

// derive uses the chain rule through each cell's hazard λ, whose slope is σ(η) in η and
// 1 in a θ. In λ, the cell has the slope events·(1 − p)/p − quiet and the information
// cases·(1 − p)/p.
func (l *leakLikelihood) derive(theta []float64) {
	n := len(theta)
	slope := n - 1
	grad := zeros(l.newton.grad, n)
	hess := zeros(l.newton.hess, n*n)
	for cell, members := range l.cells.Members {
		g := l.events[cell]*l.against[cell] - l.quiet[cell]
		h := (l.events[cell] + l.quiet[cell]) * l.against[cell]
		by := func(k int32) float64 {
			if int(k) < l.terms {
				return l.leak[cell]
			}
			return 1
		}
		bySlope := l.leak[cell] * l.index[l.cells.Class[cell]]
		grad[slope] += g * bySlope
		hess[slope*n+slope] += h * bySlope * bySlope
		for i, k := range members {
			grad[k] += g * by(k)
			hess[slope*n+int(k)] += h * bySlope * by(k)
			for _, j := range members[:i+1] {
				hess[int(k)*n+int(j)] += h * by(k) * by(j)
			}
		}
	}
	for k, t := range theta {
		if k == slope || k > 0 && k < l.terms {
			grad[k] -= weightPrecision * t
			hess[k*n+k] += weightPrecision
		} else if k > 0 && l.pseudoQuiet != nil {
			grad[k] -= l.pseudoQuiet[k]
		}
	}
	l.newton.grad = grad
	l.newton.hess = hess
}

// fitLeak returns a model that has a logistic leak with the numbers of greatest
// likelihood, and that likelihood. The conditions marked in unused stay at 0.
func (m Model) fitLeak(cells *Cells, events, quiet, pseudoQuiet []float64, unused []bool) (Model, float64) {
	terms := len(m.Leak.Weights)
	l := &leakLikelihood{
		cells: cells, events: events, quiet: quiet, pseudoQuiet: pseudoQuiet, terms: terms, index: m.Leak.Index.Values,
		leak: make([]float64, len(events)), against: make([]float64, len(events)),
	}
	theta := make([]float64, cells.conditions+1)
	copy(theta, m.Hazards)
	copy(theta, m.Leak.Weights)
	theta[0] -= lowest
	theta[cells.conditions] = m.Leak.Slope

	l.newton.reset(len(theta))
	copy(l.newton.quiet, pseudoQuiet)
	for cell, members := range cells.Members {
		l.newton.add(members, 0, 0, quiet[cell])
	}
	for k := range theta {
		switch {
		case k < len(unused) && unused[k]:
			theta[k] = 0
			l.newton.quiet[k] = 0
		case k < terms || k == cells.conditions:
			l.newton.quiet[k] = 1
		case l.newton.quiet[k] <= 0:
			theta[k] = certain
		case theta[k] >= certain:
			theta[k] = 1
		}
	}
	const tolerance = 1e-4
	logLik := l.newton.climb(theta, tolerance, l.value, func() { l.derive(theta) })

	leak := &Leak{Weights: slices.Clone(theta[:terms]), Slope: theta[cells.conditions], Index: m.Leak.Index}
	leak.Weights[0] += lowest
	return Model{Conditions: m.Conditions, Hazards: theta[:cells.conditions], Leak: leak}, logLik
}
