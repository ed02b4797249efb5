package loop

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// Failure rates lie on a grid that is even in arcsin √rate, the scale on which a count is
// equally precise at every rate. A cell is two standard errors wide after 650 cases.
const cells = 40

// A curve has a value for each rate of the grid.
type curve [cells]float64

func rateAt(position float64) float64 { return math.Pow(math.Sin(position/cells*math.Pi/2), 2) }

func tabulate(value func(cell float64) float64) (c curve) {
	for i := range c {
		c[i] = value(float64(i))
	}
	return c
}

var (
	rates     = tabulate(func(cell float64) float64 { return rateAt(cell + 0.5) })
	logFailed = tabulate(func(cell float64) float64 { return math.Log(rateAt(cell + 0.5)) })
	logHeld   = tabulate(func(cell float64) float64 { return math.Log1p(-rateAt(cell + 0.5)) })
)

// The priors of the rate, which were chosen by hand. A fault is flaky or nearly certain.
// Outside it there is a background of a few percent at most, or else a heavy one. A prior
// that expected none would take every stray failure for proof of the fault, and so never
// learn that it was wrong.
var (
	inside  = mixture(0.5, beta{1.2, 1.8}, beta{30, 0.3})
	outside = mixture(0.8, beta{1, 50}, beta{0.7, 2})
)

type beta struct{ a, b float64 }

// mixture returns each cell's chance under two Beta distributions, given the first's weight.
func mixture(weight float64, first, second beta) curve {
	below := func(rate float64) float64 {
		return weight*mathext.RegIncBeta(first.a, first.b, rate) + (1-weight)*mathext.RegIncBeta(second.a, second.b, rate)
	}
	return tabulate(func(cell float64) float64 { return below(rateAt(cell+1)) - below(rateAt(cell)) })
}

// update returns the posterior of a prior after a tally, and the log marginal likelihood.
func (prior *curve) update(seen tally) (posterior curve, logLikelihood float64) {
	for i := range posterior {
		posterior[i] = float64(seen.failed)*logFailed[i] + float64(seen.held())*logHeld[i]
	}
	peak := floats.Max(posterior[:])
	for i := range posterior {
		posterior[i] = prior[i] * math.Exp(posterior[i]-peak)
	}
	total := floats.Sum(posterior[:])
	floats.Scale(1/total, posterior[:])
	return posterior, peak + math.Log(total)
}

// weigh returns the log marginal likelihood of a tally, and the rate's posterior mean.
func (prior *curve) weigh(seen tally) (logLikelihood, mean float64) {
	posterior, logLikelihood := prior.update(seen)
	return logLikelihood, floats.Dot(posterior[:], rates[:])
}

// margin is the least part of the cases that a fault fails, of those that would hold
// without it. It leaves the weakest fault sought some room. With no margin, no number of
// cases could tell a background from a fault that adds next to nothing to it.
const margin = 0.8 * weakest

// apart returns the chance that two independent rates differ by the margin, and their
// means if they do.
func apart(in, out *curve) (chance, high, low float64) {
	var below, belowRate float64 // Σ out and Σ out·rate, over the rates far enough below
	j := 0
	for i, rate := range rates {
		for ; rates[j]+margin*(1-rates[j]) <= rate; j++ {
			below += out[j]
			belowRate += out[j] * rates[j]
		}
		chance += in[i] * below
		high += in[i] * below * rate
		low += in[i] * belowRate
	}
	if chance < 1e-300 { // the quotients would underflow
		return 0, rates[cells-1], rates[0]
	}
	return chance, high / chance, low / chance
}

var apartBefore, _, _ = apart(&inside, &outside)

// weighFault returns the log marginal likelihood of the tallies inside and outside a
// fault, and the posterior means of their rates. The prior is that of two independent
// rates, given that they are apart.
func weighFault(in, out tally) (logLikelihood, high, low float64) {
	inRate, within := inside.update(in)
	outRate, without := outside.update(out)
	chance, high, low := apart(&inRate, &outRate)
	return within + without + math.Log(chance/apartBefore), high, low
}
