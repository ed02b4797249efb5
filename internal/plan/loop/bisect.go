package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// A ratePrior is a mixture of two Beta distributions.
type ratePrior [2]struct{ weight, a, b float64 }

// A fault is flaky or nearly certain. Outside it, failures are very rare or there is
// some background. These were chosen by hand.
var (
	inside  = ratePrior{{0.5, 1.2, 1.8}, {0.5, 30, 0.3}}
	outside = ratePrior{{0.8, 0.1, 50}, {0.2, 0.7, 2}}
)

// weigh returns the log marginal likelihood of a tally, and the rate's posterior mean.
// With v failures and h other cases, Beta(a, b) has the likelihood B(a + v, b + h) / B(a, b).
func (prior ratePrior) weigh(seen tally) (logLikelihood, mean float64) {
	var terms, means [2]float64
	for i, p := range prior {
		a := p.a + float64(seen.failed)
		b := p.b + float64(seen.held())
		terms[i] = math.Log(p.weight) + mathext.Lbeta(a, b) - mathext.Lbeta(p.a, p.b)
		means[i] = a / (a + b)
	}
	logLikelihood = floats.LogSumExp(terms[:])
	first := math.Exp(terms[0] - logLikelihood)
	return logLikelihood, first*means[0] + (1-first)*means[1]
}

// sure is the posterior chance at which a bisection ends. A wrong step is undone when
// the literals are tested one by one.
const sure = 0.95

// A belief is the posterior of the step in a chain: the first row that meets the fault.
// Rows from there on fail with one chance, and those before it with a lower one.
type belief struct {
	// For each step: its chance, and the two rates that it implies.
	chance, in, out []float64
}

// believe weighs each step of a chain of points. Step 0, at which all rows fail alike,
// has half of the prior. Rows that earlier chains placed count towards the two rates.
func (q *inquiry) believe(points []string, placed map[string]bool) belief {
	var in, out tally
	for p, meets := range placed {
		switch {
		case slices.Contains(points, p):
		case meets:
			in = in.plus(q.at(q.target, p))
		default:
			out = out.plus(q.at(q.target, p))
		}
	}
	seen := make([]tally, len(points))
	for i, p := range points {
		seen[i] = q.at(q.target, p)
		in = in.plus(seen[i])
	}
	n := len(points)
	b := belief{make([]float64, n), make([]float64, n), make([]float64, n)}
	for step := range points {
		var within, without float64
		within, b.in[step] = inside.weigh(in)
		without, b.out[step] = outside.weigh(out)
		b.chance[step] = within + without
		if step == 0 {
			b.chance[step] += math.Log(float64(max(n-1, 1)))
		} else if b.in[step] <= b.out[step] {
			b.chance[step] = math.Inf(-1)
		}
		in = in.plus(tally{-seen[step].judged, -seen[step].failed})
		out = out.plus(seen[step])
	}
	total := floats.LogSumExp(b.chance)
	for step, logChance := range b.chance {
		b.chance[step] = math.Exp(logChance - total)
	}
	return b
}

// mostInformative returns the row whose verdict says most about the step: that with the
// highest mutual information, H(mean risk) − mean H(risk), where H is a coin's entropy
// (Lindley, "On a Measure of the Information Provided by an Experiment", 1956).
func (b belief) mostInformative() int {
	entropy := func(p float64) float64 { return -p*math.Log(p) - (1-p)*math.Log1p(-p) }
	var risk, noise float64
	for step, chance := range b.chance {
		risk += chance * b.out[step]
		noise += chance * entropy(b.out[step])
	}
	gains := make([]float64, len(b.chance))
	for row, chance := range b.chance { // this row, and all later ones, meet the fault of this step
		risk += chance * (b.in[row] - b.out[row])
		noise += chance * (entropy(b.in[row]) - entropy(b.out[row]))
		gains[row] = entropy(risk) - noise
	}
	return floats.MaxIdx(gains)
}

// next returns the step of a chain if that is settled, and otherwise the row to run.
func (q *inquiry) next(points []string) (index int, settled bool) {
	if !q.exact(q.target) {
		b := q.believe(points, q.placed)
		if best := floats.MaxIdx(b.chance); b.chance[best] >= sure {
			q.rate = b.in[best]
			return best, true
		}
		return b.mostInformative(), false
	}
	// With exact verdicts this is binary search, between the first row known to fail
	// and the last one before it that is known to hold.
	held := -1
	for i, p := range points {
		switch seen := q.at(q.target, p); {
		case seen.held() > 0 && i < len(points)-1:
			held = i
		case seen.judged == 0:
		case i == held+1:
			return i, true
		case held < 0:
			return 0, false
		default:
			return (held + i) / 2, false
		}
	}
	return 0, true
}

// bisect returns the step of a chain whose last row fails. It returns false if the loop
// has stopped, or a row gave no verdict. A chain whose step does not show within the
// loop's patience counts as having none.
func (q *inquiry) bisect(chain [][]int) (step int, ok bool) {
	points := make([]string, len(chain))
	for i, row := range chain {
		points[i] = point(row, q.input)
	}
	for range patience {
		i, settled := q.next(points)
		if settled {
			for row, p := range points {
				if q.byPoint[p] != nil {
					q.placed[p] = row >= i
				}
			}
			q.certify(chain, i)
			return i, true
		}
		if !q.run(Case{Row: chain[i], InputOf: q.input, Reason: q.reason()}) || q.unjudged(q.target, points[i]) {
			return 0, false
		}
	}
	return 0, true
}
