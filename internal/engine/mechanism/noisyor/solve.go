package noisyor

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

const (
	// certain is the hazard of a condition that always causes the event.
	certain = 30
	// leastHazard keeps the logarithm of an unexplained event finite.
	leastHazard = 1e-12
)

// likelihood is the concave function
//
//	ℓ(θ) = Σ_cells events·ln(1 − exp(−λ)) − Σ_k quiet_k·θk,  λ = fixed + Σ_{k in cell} θk,
//
// where quiet_k counts the cases without the event that meet condition k, so
// only cells with events need be kept. Condition 0 is in every cell.
type likelihood struct {
	quiet   []float64
	events  []float64
	fixed   []float64 // as a chance
	ends    []int32   // of each cell in members
	members []int32

	grad, hess, odds, curve, chances []float64
}

func (l *likelihood) reset(conditions int) {
	l.quiet = zeros(l.quiet, conditions)
	l.events = l.events[:0]
	l.fixed = l.fixed[:0]
	l.ends = l.ends[:0]
	l.members = l.members[:0]
}

func zeros(s []float64, n int) []float64 {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// add counts a cell. Its members must be in rising order.
func (l *likelihood) add(members []int32, fixed, events, quiet float64) {
	for _, k := range members {
		l.quiet[k] += quiet
	}
	if events > 0 {
		l.events = append(l.events, events)
		l.fixed = append(l.fixed, Chance(fixed))
		l.members = append(l.members, members...)
		l.ends = append(l.ends, int32(len(l.members)))
	}
}

// value returns ℓ(θ), and keeps each cell's derivatives for derive. Exponentials and
// logarithms are most of its cost, so it combines chances instead of adding hazards, and
// takes one logarithm for many cells with a single event.
func (l *likelihood) value(theta []float64) float64 {
	total := 0.0
	l.chances = l.chances[:0]
	for k, quiet := range l.quiet {
		total -= quiet * theta[k]
		l.chances = append(l.chances, Chance(theta[k]))
	}
	singles := stats.One
	from := int32(0)
	for cell, end := range l.ends {
		p := l.fixed[cell]
		for _, k := range l.members[from:end] {
			p += (1 - p) * l.chances[k]
		}
		from = end
		if p < leastHazard {
			p = leastHazard
		}
		events := l.events[cell]
		if events == 1 {
			singles.Times(p)
		} else {
			total += events * math.Log(p)
		}
		inverse := 1 / p
		l.odds[cell] = events * (1 - p) * inverse
		l.curve[cell] = l.odds[cell] * inverse
	}
	return total + singles.Log()
}

// derive computes the gradient and the lower half of the negated Hessian at
// the point last given to value.
func (l *likelihood) derive() {
	n := len(l.quiet)
	from := int32(0)
	l.grad = zeros(l.grad, n)
	l.hess = zeros(l.hess, n*n)
	for cell, end := range l.ends {
		members := l.members[from:end]
		curve := l.curve[cell]
		from = end
		for i, k := range members {
			l.grad[k] += l.odds[cell]
			row := l.hess[int(k)*n:]
			for _, j := range members[:i+1] {
				row[j] += curve
			}
		}
	}
	for k, quiet := range l.quiet {
		l.grad[k] -= quiet
	}
}

// start moves θ to where Newton's method converges quickly: conditions that
// were never quiet become certain, and the leak takes events that nothing
// explains.
func (l *likelihood) start(theta []float64) {
	l.odds = zeros(l.odds, len(l.ends))
	l.curve = zeros(l.curve, len(l.ends))
	for k, quiet := range l.quiet {
		if quiet <= 0 && slices.Contains(l.members, int32(k)) {
			theta[k] = certain
		} else if theta[k] >= certain {
			theta[k] = 1
		}
	}
	unexplained := 0.0
	from := int32(0)
	for cell, end := range l.ends {
		if l.fixed[cell] == 0 && !slices.ContainsFunc(l.members[from:end], func(k int32) bool { return theta[k] > 0 }) {
			unexplained += l.events[cell]
		}
		from = end
	}
	if unexplained > 0 {
		theta[0] = math.Log1p(unexplained / l.quiet[0])
	}
}

// maximise moves θ to the maximum over θ ≥ 0 by a damped Newton method, stopping
// when a step would gain less than tolerance, and returns ℓ there.
func (l *likelihood) maximise(theta []float64, tolerance float64) float64 {
	l.start(theta)
	return l.climb(theta, tolerance, l.value, l.derive)
}

// climb is maximise for any function of θ, whose derive sets l's gradient and Hessian.
func (l *likelihood) climb(theta []float64, tolerance float64, at func([]float64) float64, derive func()) float64 {
	value := at(theta)
	trial := make([]float64, len(theta))
	q := newQuadratic(len(theta))
	for range 100 {
		derive()
		step, slope := q.ascend(l, theta)
		if slope < tolerance {
			break
		}
		// Halve the step until it gains a part of what its slope promises (Armijo's rule).
		gained := false
		for size := 1.0; size > 1e-9 && !gained; size /= 2 {
			for k := range trial {
				trial[k] = min(max(theta[k]+size*step[k], 0), certain)
			}
			if v := at(trial); v > value+1e-4*size*slope {
				value = v
				gained = true
				copy(theta, trial)
			}
		}
		if !gained {
			break
		}
	}
	return value
}

// quadratic is the workspace for one Newton step under θ ≥ 0.
type quadratic struct {
	step, move, factor []float64
	free               []int
}

func newQuadratic(n int) *quadratic {
	space := make([]float64, 2*n+n*n)
	return &quadratic{step: space[:n], move: space[n : 2*n], factor: space[2*n:], free: make([]int, 0, n)}
}

// ascend climbs the quadratic model of ℓ by the active-set method: it heads for
// the optimum over the free hazards, and pins the first that reaches 0. It
// returns the step and ℓ's slope along it.
func (q *quadratic) ascend(l *likelihood, theta []float64) (step []float64, slope float64) {
	clear(q.step)
	q.free = q.free[:0]
	for k, t := range theta {
		if l.quiet[k] > 0 && (t > 0 || l.grad[k] > 0) {
			q.free = append(q.free, k)
		}
	}
	for len(q.free) > 0 {
		q.solve(l)
		size, pinned := 1.0, -1
		for i, k := range q.free {
			if room := max(theta[k]+q.step[k], 0); room+size*q.move[i] < 0 {
				size = room / -q.move[i]
				pinned = i
			}
		}
		for i, k := range q.free {
			q.step[k] += size * q.move[i]
		}
		if pinned < 0 {
			break
		}
		q.step[q.free[pinned]] = -theta[q.free[pinned]]
		q.free = slices.Delete(q.free, pinned, pinned+1)
	}
	for k, s := range q.step {
		slope += l.grad[k] * s
	}
	return q.step, slope
}

// solve sets move to the Newton step from θ + step over the free hazards. The
// Cholesky factorisation is written out because conditions are often linearly
// dependent: a vanishing pivot is raised to a small ridge instead of failing.
func (q *quadratic) solve(l *likelihood) {
	n := len(l.quiet)
	m := len(q.free)
	for i, k := range q.free {
		row := q.factor[i*m : i*m+i+1]
		rhs := l.grad[k]
		for j, s := range q.step {
			rhs -= l.hess[max(k, j)*n+min(k, j)] * s
		}
		for j, other := range q.free[:i+1] {
			sum := l.hess[k*n+other]
			for c, x := range q.factor[j*m : j*m+j] {
				sum -= row[c] * x
			}
			if j < i {
				row[j] = sum / q.factor[j*m+j]
				rhs -= row[j] * q.move[j]
			} else {
				row[i] = math.Sqrt(max(sum, 1e-9*l.hess[k*n+k], 1e-12))
			}
		}
		q.move[i] = rhs / row[i]
	}
	// That was L·y = rhs, row by row as L was made; now Lᵀ·move = y.
	for i := m - 1; i >= 0; i-- {
		for j := i + 1; j < m; j++ {
			q.move[i] -= q.factor[j*m+i] * q.move[j]
		}
		q.move[i] /= q.factor[i*m+i]
	}
}
