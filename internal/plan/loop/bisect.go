package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// sure is the posterior chance at which a bisection ends. A wrong step is undone when
// the literals are tested one by one.
const sure = 0.95

// strays is the prior odds that a chain's last row does not meet the fault, against that
// all its rows do. It allows for a wrong step in either of two earlier chains.
const strays = 2 * (1 - sure)

// A belief is the posterior of the step in a chain: the first row that meets the fault.
// Rows from there on fail with one chance, and those before it with a lower one.
// The step past the last row says that none meets it: the failure that led here was one
// of the background.
type belief struct {
	// For each step: its chance, and the two rates that it implies.
	chance, in, out []float64
}

// astray returns the chance that no row meets the fault.
func (b belief) astray() float64 { return b.chance[len(b.chance)-1] }

// alike returns the chance that the rows do not differ.
func (b belief) alike() float64 { return b.chance[0] + b.astray() }

// believe weighs each step of a chain of points. Step 0, at which all rows meet the fault,
// has the prior of all steps within the chain together. Rows that earlier chains placed
// count towards the two rates.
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
	b := belief{make([]float64, n+1), make([]float64, n+1), make([]float64, n+1)}
	for step := range b.chance {
		b.chance[step], b.in[step], b.out[step] = weighFault(in, out)
		if step < n {
			in = in.plus(tally{-seen[step].judged, -seen[step].failed})
			out = out.plus(seen[step])
		}
	}
	within := float64(max(n-1, 1))
	b.chance[0] += math.Log(within)
	b.chance[n] += math.Log(within * strays)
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
	gains := make([]float64, len(b.chance)-1)
	for row, chance := range b.chance[:len(gains)] { // this row, and all later ones, meet the fault of this step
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
		best := floats.MaxIdx(b.chance[:len(points)])
		if b.alike() >= sure {
			best = 0
		}
		if b.alike() >= sure || b.chance[best] >= sure {
			q.rate = b.in[best]
			q.astray = b.astray() > b.chance[best]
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
// loop's patience counts as having none, as does any once the inquiry is astray.
func (q *inquiry) bisect(chain [][]int) (step int, ok bool) {
	points := make([]string, len(chain))
	for i, row := range chain {
		points[i] = point(row, q.input)
	}
	for range patience {
		if q.astray {
			break
		}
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
