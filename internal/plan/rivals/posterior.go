package rivals

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// lengthPrior is the chance beforehand that a fault has 1, 2, … literals.
var lengthPrior = []float64{0.35, 0.3, 0.2, 0.1, 0.04, 0.01}

// priorNoFault is the chance beforehand that violations are mere background.
const priorNoFault = 0.3

// A rate's prior is a mixture of Beta distributions.
type ratePrior [2]struct{ weight, a, b float64 }

var (
	// A fault is flaky or nearly certain. Elsewhere violations are very rare, or
	// there is some background; with no fault, any background is believable.
	inside  = ratePrior{{0.65, 1.5, 1.5}, {0.35, 30, 0.5}}
	outside = ratePrior{{0.65, 0.1, 50}, {0.35, 0.7, 2}}
	uniform = ratePrior{{0.3, 0.1, 50}, {0.7, 0.7, 1.5}}
)

// weigh returns the log marginal likelihood of v violations in n cases, and the
// rate's posterior mean. Each Beta(a, b) of the mixture has the likelihood
// B(a + v, b + n − v) / B(a, b), and the mean (a + v) / (a + b + n).
func (prior ratePrior) weigh(n, v int) (logLikelihood, mean float64) {
	var terms, means [2]float64
	for i, p := range prior {
		a := p.a + float64(v)
		b := p.b + float64(n-v)
		terms[i] = math.Log(p.weight) + mathext.Lbeta(a, b) - mathext.Lbeta(p.a, p.b)
		means[i] = a / (a + b)
	}
	logLikelihood = floats.LogSumExp(terms[:])
	first := math.Exp(terms[0] - logLikelihood)
	return logLikelihood, first*means[0] + (1-first)*means[1]
}

// A hypothesis says that violations have one rate where a condition holds and a
// lower one elsewhere. With no condition, it says that there is no fault.
type hypothesis struct {
	when    condition
	in, out float64
}

const sampleSize = 192

// A node is a condition in the search: that of its parent and one more literal.
type node struct {
	// parent is an index in the search's nodes, and rank that of the literal in its order.
	parent, rank int32
	// logPrior leaves out the prior of the length. score is the log of the posterior odds,
	// up to a constant.
	logPrior, score float64
	fit             *fit
}

// fit is what the counts inside a condition give.
type fit struct{ logLikelihood, in, out float64 }

// beamSearch scores conditions. One of k literals has the posterior odds
//
//	lengthPrior[k − 1] · k! · Π prior(literal) · L(cases inside) · L(cases outside),
//
// where L is the marginal likelihood of ratePrior.weigh, and k! counts the orders in
// which its literals could be drawn. The search extends the best of each length by every
// literal that ranks below their last, so none is met twice. The cost is
// O(beam · literals · cases / 64) for each length.
type beamSearch struct {
	*history
	// n counts the cases, and v the violated ones.
	n, v int
	// order lists the usable literals, best first.
	order []int
	// nodes[0] is the empty condition: no fault.
	nodes []node
	// best is the highest score so far, and fits remembers the answers of fitOf.
	best float64
	fits map[int]*fit
}

// negligible is how far, in nats, below the best a condition stops counting.
const negligible = 12

// infer returns hypotheses drawn from their posterior. Some case must be violated.
func infer(h *history, rng *rand.Rand) []hypothesis {
	s := &beamSearch{history: h, n: h.cases.size(), v: h.violated.size(), fits: map[int]*fit{}}
	logLikelihood, rate := uniform.weigh(s.n, s.v)
	s.best = logLikelihood + math.Log(priorNoFault/(1-priorNoFault))
	s.nodes = []node{{rank: -1, score: s.best, fit: &fit{in: rate, out: rate}}}
	s.rankLiterals()
	beam := []int32{0}
	width := max(150, 1000/s.v) // few violations fit many conditions
	for length, chance := range lengthPrior {
		logOrders, _ := math.Lgamma(float64(length + 2))
		first := len(s.nodes)
		for _, parent := range beam {
			s.extend(parent, math.Log(chance)+logOrders, length < 2)
		}
		beam = s.top(first, width)
	}
	return s.sample(rng)
}

// fitOf returns the fit of a condition that n cases meet, v of them violated. A
// condition that does not raise the rate is no fault.
func (s *beamSearch) fitOf(n, v int) *fit {
	key := n*(s.v+1) + v
	f := s.fits[key]
	if f == nil {
		f = new(fit)
		var within, without float64
		within, f.in = inside.weigh(n, v)
		without, f.out = outside.weigh(s.n-n, s.v-v)
		f.logLikelihood = within + without
		if v*s.n < s.v*n {
			f.logLikelihood = math.Inf(-1)
		}
		s.fits[key] = f
	}
	return f
}

// rankLiterals orders, by their fit alone, the literals that some violation meets.
func (s *beamSearch) rankLiterals() {
	scores := make([]float64, len(s.literals))
	for i := range s.literals {
		if v := s.violated.common(s.meeting[i]); v > 0 {
			s.order = append(s.order, i)
			scores[i] = s.fitOf(s.cases.common(s.meeting[i]), v).logLikelihood
		}
	}
	slices.SortStableFunc(s.order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
}

// extend adds a node's children. Unless all are wanted, it leaves out those that
// are both negligible and no better than the node itself.
func (s *beamSearch) extend(parent int32, logLength float64, all bool) {
	p := s.nodes[parent]
	cases, violated := slices.Clone(s.cases), slices.Clone(s.violated)
	var when condition
	for at := p; at.rank >= 0; at = s.nodes[at.parent] {
		i := s.order[at.rank]
		when = append(when, s.literals[i])
		cases.keep(s.meeting[i])
		violated.keep(s.meeting[i])
	}
	for rank := p.rank + 1; int(rank) < len(s.order); rank++ {
		i := s.order[rank]
		v := violated.common(s.meeting[i])
		if v == 0 || when.names(s.literals[i].variable) {
			continue
		}
		child := node{parent: parent, rank: rank, logPrior: p.logPrior + s.logPriors[i]}
		child.fit = s.fitOf(cases.common(s.meeting[i]), v)
		child.score = child.logPrior + logLength + child.fit.logLikelihood
		s.best = max(s.best, child.score)
		if all || child.score > min(p.score, s.best-negligible) {
			s.nodes = append(s.nodes, child)
		}
	}
}

// top returns the best nodes from first on: width of them, or up to twice that with ties.
func (s *beamSearch) top(first, width int) (best []int32) {
	var scores []float64
	for _, n := range s.nodes[first:] {
		scores = append(scores, n.score)
	}
	least := math.Inf(-1)
	if len(scores) > width {
		slices.Sort(scores)
		least = scores[len(scores)-width]
	}
	for i := first; i < len(s.nodes) && len(best) < 2*width; i++ {
		if s.nodes[i].score >= least {
			best = append(best, int32(i))
		}
	}
	return best
}

func (s *beamSearch) hypothesis(i int) hypothesis {
	h := hypothesis{in: s.nodes[i].fit.in, out: s.nodes[i].fit.out}
	for at := s.nodes[i]; at.rank >= 0; at = s.nodes[at.parent] {
		h.when = h.when.with(s.literals[s.order[at.rank]])
	}
	return h
}

// sample normalises the scores, and samples them systematically.
func (s *beamSearch) sample(rng *rand.Rand) (drawn []hypothesis) {
	chances := make([]float64, len(s.nodes))
	for i, n := range s.nodes {
		chances[i] = math.Exp(n.score - s.best)
	}
	floats.Scale(1/floats.Sum(chances), chances)
	due := rng.Float64()
	for i, chance := range chances {
		for due += chance * sampleSize; due >= 1; due-- {
			drawn = append(drawn, s.hypothesis(i))
		}
	}
	return drawn
}
