package stats

import "math"

// Bernoullis is the sum U = Σ a·(Y − p) over independent cases, each with a weight a, and
// an outcome Y that is 1 with chance p and else 0. The zero value is the empty sum.
type Bernoullis struct{ groups []bernoulli }

type bernoulli struct{ cases, weight, chance float64 }

// Add counts some cases. Those with the same small number, group, must have the same
// weight and chance.
func (b *Bernoullis) Add(group int, cases, weight, chance float64) {
	for len(b.groups) <= group {
		b.groups = append(b.groups, bernoulli{})
	}
	b.groups[group] = bernoulli{b.groups[group].cases + cases, weight, chance}
}

// Z returns the z-score whose normal tail is about the chance of a sum as far out as u, on
// u's side. Unlike u over its deviation, it holds where events are few.
//
// It is the saddlepoint approximation, the root of twice LogRatio. As in Yates's
// correction, u first loses half a case.
func (b *Bernoullis) Z(u float64) float64 {
	return math.Sqrt(2 * b.LogRatio(math.Copysign(max(math.Abs(u)-0.5, 0), u)))
}

// LogRatio returns the log-likelihood that outcomes with the sum u gain if each case's
// log-odds may shift by t·a. It is the maximum of the concave t·u − K(t), with K the cumulant
// generating function, found by Newton's method within a bracket.
func (b *Bernoullis) LogRatio(u float64) float64 {
	side := math.Copysign(1, u)
	u = math.Abs(u)
	const steepest = 50 // a shift in log-odds that makes any outcome certain
	low, high := 0.0, float64(steepest)
	best := 0.0
	for t, round := 0.0, 0; round < 60; round++ {
		value, slope, curve := b.cumulants(side * t)
		best = max(best, t*u-value)
		miss := u - side*slope
		if miss*miss <= 1e-8*curve {
			break
		}
		if miss > 0 {
			low = t
		} else {
			high = t
		}
		t += miss / curve
		if !(t > low && t < high) {
			t = (low + high) / 2
		}
	}
	return best
}

// cumulants returns K(t) = Σ ln(1 − p + p·exp(t·a)) − t·a·p and its first two derivatives.
func (b *Bernoullis) cumulants(t float64) (value, slope, curve float64) {
	for _, g := range b.groups {
		if g.cases == 0 {
			continue
		}
		tilted := g.chance * math.Exp(t*g.weight)
		total := 1 - g.chance + tilted
		p := tilted / total
		value += g.cases * (math.Log(total) - t*g.weight*g.chance)
		slope += g.cases * g.weight * (p - g.chance)
		curve += g.cases * g.weight * g.weight * p * (1 - p)
	}
	return value, slope, curve
}

// Intraclass estimates the correlation of two outcomes in one cluster, given each
// cluster's events and cases: 1 less the variance within clusters over that of all.
// It is 0 if no cluster has two cases.
func Intraclass(events, cases []float64) float64 {
	var within, freedom, allEvents, all float64
	for cluster, n := range cases {
		if n > 1 {
			within += events[cluster] * (n - events[cluster]) / n
			freedom += n - 1
		}
		allEvents += events[cluster]
		all += n
	}
	if freedom == 0 || allEvents == 0 || allEvents == all {
		return 0
	}
	return max(1-within/freedom/(allEvents*(all-allEvents)/all/(all-1)), 0)
}
