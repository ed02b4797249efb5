package executions

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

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
	b := newBeliefs(groups, executions)
	for range mostSweeps {
		var change float64
		m, change = b.sweep(m)
		if change < settled {
			break
		}
	}
	logOdds := make([]float64, executions)
	for e, evidence := range b.evidence {
		logOdds[e] = logit(m.wrong) + evidence.Log()
	}
	return logOdds
}

// surest bounds ln(L₀/L₁), so that messages can be odds and need no logarithm: the product
// of two still fits a float64. It takes some seventy equal verdicts on one group to reach it.
const surest = 300

// beliefs holds the messages, as odds. Its slices are flat, since a sweep over a large log
// waits mostly for memory.
type beliefs struct {
	// outcomes holds the groups' distinct verdicts, and groups their place there and their size.
	outcomes []outcome
	groups   []shape
	// members and messages hold an entry for each member of each group in turn.
	members  []int32
	messages []float64
	// evidence holds the product of each execution's messages, and odds that as one number.
	evidence []stats.Product
	odds     []float64
}

type outcome struct{ held, violated float64 }

type shape struct{ outcome, size int32 }

func newBeliefs(groups []*group, executions int) *beliefs {
	b := &beliefs{evidence: make([]stats.Product, executions), odds: slices.Repeat([]float64{1}, executions)}
	places := map[outcome]int32{}
	for _, g := range groups {
		o := outcome{g.held, g.violated}
		if _, known := places[o]; !known {
			places[o] = int32(len(b.outcomes))
			b.outcomes = append(b.outcomes, o)
		}
		b.groups = append(b.groups, shape{places[o], int32(len(g.members))})
		for _, e := range g.members {
			b.members = append(b.members, int32(e))
			b.messages = append(b.messages, 1)
		}
	}
	return b
}

// A chance is kept with its complement, so that neither is lost to rounding near 0.
type chance struct{ yes, no float64 }

// and is the chance of two independent events.
func (c chance) and(d chance) chance { return chance{c.yes * d.yes, c.no + c.yes*d.no} }

// sweep renews all messages at once, so that like executions stay alike. It returns the
// refitted model and the largest relative change.
func (b *beliefs) sweep(m model) (next model, change float64) {
	// The first counts are a weak prior: wrong executions are mostly caught, and
	// right ones seldom violate.
	caught := fraction{4, 5}
	leak := fraction{0.1, 10}
	prior := m.wrong / (1 - m.wrong)
	ratios := make([]float64, len(b.outcomes)) // L₀/L₁
	for i, o := range b.outcomes {
		logRatio := o.violated*math.Log(m.leak/m.caught) + o.held*math.Log((1-m.leak)/(1-m.caught))
		ratios[i] = math.Exp(min(max(logRatio, -surest), surest))
	}

	// right holds the chance that each member is right, and before that all earlier ones are.
	var right, before []chance
	first := int32(0)
	for _, g := range b.groups {
		members := b.members[first:][:g.size]
		messages := b.messages[first:][:g.size]
		first += g.size
		ratio := ratios[g.outcome]

		right = right[:0]
		before = before[:0]
		all := chance{1, 0}
		for j, e := range members {
			// The belief in a member, without what this group told it.
			wrong := prior * b.odds[e]
			scale := 1 / (messages[j] + wrong)
			right = append(right, chance{messages[j] * scale, wrong * scale})
			before = append(before, all)
			all = all.and(right[j])
		}
		after := chance{1, 0}
		for j := len(members) - 1; j >= 0; j-- {
			q := before[j].and(after)
			after = after.and(right[j])
			// A message moves to the geometric mean of its old and new values, which keeps
			// cycles from oscillating.
			step := 1 / math.Sqrt(messages[j]*(q.yes*ratio+q.no))
			messages[j] *= step
			change = max(change, math.Abs(step-1))
		}

		// The E step: the chance that the group holds a wrong execution, given its verdicts.
		holdsWrong := all.no / (all.yes*ratio + all.no)
		caught.add(holdsWrong, b.outcomes[g.outcome])
		leak.add(1-holdsWrong, b.outcomes[g.outcome])
	}
	b.multiply()

	// A weak prior again: few executions are wrong.
	wrong := fraction{0.5, 10}
	for _, odds := range b.odds {
		wrong.part += prior * odds / (1 + prior*odds)
		wrong.whole++
	}
	// A wrong execution must make a violation likelier, or the labels could swap.
	return model{wrong.value(), caught.value(), min(leak.value(), caught.value()/2)}, change
}

// multiply renews each execution's evidence.
func (b *beliefs) multiply() {
	for e := range b.evidence {
		b.evidence[e] = stats.One
	}
	for i, e := range b.members {
		b.evidence[e].Times(b.messages[i])
	}
	for e, evidence := range b.evidence {
		// Beyond this, a belief less one message still outweighs any group's verdicts.
		b.odds[e] = evidence.Within(2*surest + 50)
	}
}

// fraction is a rate that is estimated from weighted counts.
type fraction struct{ part, whole float64 }

func (f *fraction) add(weight float64, o outcome) {
	f.part += weight * o.violated
	f.whole += weight * (o.violated + o.held)
}

func (f fraction) value() float64 { return f.part / f.whole }

func logit(p float64) float64    { return math.Log(p / (1 - p)) }
func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
