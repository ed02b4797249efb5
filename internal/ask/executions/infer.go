package executions

import "math"

// model says how cases come to be violated. Each execution is wrong with the
// chance wrong. A case that holds a wrong one is violated with the chance
// caught, and any other case with the chance leak.
type model struct{ wrong, caught, leak float64 }

// infer returns each execution's log odds of being wrong.
//
// It is loopy belief propagation (Murphy, Weiss and Jordan 1999) between
// executions and groups, exact where they form no cycle. A group whose verdicts
// have the likelihood L₁ if it holds a wrong execution and L₀ if not, and whose
// other members are all right with the chance q, sends a member the odds
// L₁ / (q·L₀ + (1−q)·L₁). The model's three chances are fitted along the way by
// expectation–maximisation. A sweep costs the sum of the groups' sizes.
func infer(groups []*group, executions int) []float64 {
	const mostSweeps, settled = 300, 1e-8
	m := model{wrong: 1 / float64(executions+2), caught: 0.9, leak: 0.01}
	evidence := make([]float64, executions)
	messages := make([][]float64, len(groups))
	for i, g := range groups {
		messages[i] = make([]float64, len(g.members))
	}
	for range mostSweeps {
		var change float64
		m, change = m.sweep(groups, messages, evidence)
		if change < settled {
			break
		}
	}
	for e := range evidence {
		evidence[e] += logit(m.wrong)
	}
	return evidence
}

// sweep renews all messages at once, so that like executions stay alike, and
// their sums in evidence. It returns the refitted model and the largest change.
func (m model) sweep(groups []*group, messages [][]float64, evidence []float64) (next model, change float64) {
	// Each message moves half way to its new value, which keeps cycles from oscillating.
	const damping = 0.5
	// The first counts are a weak prior: wrong executions are mostly caught, and
	// right ones seldom violate.
	caught := fraction{4, 5}
	leak := fraction{0.1, 10}
	prior := logit(m.wrong)
	var right []float64
	for i, g := range groups {
		// These are logarithms: of L₀/L₁, and of the chance that members are right.
		ratio := g.violated*math.Log(m.leak/m.caught) + g.held*math.Log((1-m.leak)/(1-m.caught))
		allRight := 0.0
		right = right[:0]
		for j, e := range g.members {
			// The belief in a member, without what this group told it.
			right = append(right, -logSum(0, prior+evidence[e]-messages[i][j]))
			allRight += right[j]
		}
		for j := range g.members {
			q := min(0, allRight-right[j])
			step := damping * (-logSum(q+ratio, logComplement(q)) - messages[i][j])
			messages[i][j] += step
			change = max(change, math.Abs(step))
		}
		// The E step: the chance that the group holds a wrong execution, given its verdicts.
		holdsWrong := logistic(logComplement(allRight) - allRight - ratio)
		caught.add(holdsWrong, g)
		leak.add(1-holdsWrong, g)
	}
	clear(evidence)
	for i, g := range groups {
		for j, e := range g.members {
			evidence[e] += messages[i][j]
		}
	}
	// A weak prior again: few executions are wrong.
	wrong := fraction{0.5, 10}
	for _, sum := range evidence {
		wrong.part += logistic(prior + sum)
		wrong.whole++
	}
	// A wrong execution must make a violation likelier, or the labels could swap.
	return model{wrong.value(), caught.value(), min(leak.value(), caught.value()/2)}, change
}

// fraction is a rate that is estimated from weighted counts.
type fraction struct{ part, whole float64 }

func (f *fraction) add(weight float64, g *group) {
	f.part += weight * g.violated
	f.whole += weight * (g.violated + g.held)
}

func (f fraction) value() float64 { return f.part / f.whole }

func logit(p float64) float64    { return math.Log(p / (1 - p)) }
func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// logSum is ln(eᵃ + eᵇ), where at most one of them is −∞.
func logSum(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

// logComplement is ln(1 − eˣ) for x ≤ 0.
func logComplement(x float64) float64 { return math.Log(-math.Expm1(x)) }
