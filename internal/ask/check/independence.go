package check

import (
	"slices"

	"github.com/mtcause/mtcause/internal/ask/discrete"
)

// outcome is the result of one test of independence.
type outcome struct {
	evidence
	testable bool
	cases    float64
}

// test asks whether x and y are independent given some variables. Each state of x
// is tested against each of y, with Bonferroni's correction.
//
// Cases that reuse an input are not independent draws. If both variables vary
// within inputs, the input is given too; otherwise each input counts once.
func (s *tester) test(x, y string, given []string) outcome {
	strata, sliced := s.stratify(given)
	xs, ys := s.tested(x), s.tested(y)
	count := func(row int) float64 { return float64(s.t.Count(row)) }
	if s.inputs != nil && s.variesWithinInputs(x) && s.variesWithinInputs(y) {
		refine(&strata, *s.inputs)
	} else if s.inputs != nil {
		kept := s.onePerInput(strata, xs, ys)
		count = func(row int) float64 { return kept[row] }
	}
	pairs, cases := tabulate(strata, xs, ys, count)
	pairs = slices.DeleteFunc(pairs, func(squares []square) bool { return !canReject(squares) })
	o := outcome{evidence{p: 1}, len(pairs) > 0, cases}
	for _, squares := range pairs {
		s.work += 20 * len(squares)
		e := weigh(squares)
		if len(sliced) > 0 && e.p < 0.1 {
			if rest := weigh(withoutSteps(squares, sliced)); rest.p > e.p {
				e.p, e.strength = rest.p, rest.strength
			}
		}
		o.evidence = evidence{min(o.p, e.p*float64(len(pairs))), max(o.strength, e.strength), max(o.variance, e.variance)}
	}
	return o
}

// tabulate lists, for each pair of a state of x and one of y, the strata in which
// both vary. Of two states only one is listed, since the other says the same.
func tabulate(strata, x, y discrete.Coding, count func(row int) float64) (pairs [][]square, cases float64) {
	pairs = make([][]square, x.Size*y.Size)
	both, xs, ys := make([]float64, len(pairs)), make([]float64, x.Size), make([]float64, y.Size)
	for _, rows := range group(strata, x, y) {
		n := 0.0
		for _, row := range rows {
			i, j, c := int(x.Codes[row]), int(y.Codes[row]), count(int(row))
			n, xs[i], ys[j], both[i*y.Size+j] = n+c, xs[i]+c, ys[j]+c, both[i*y.Size+j]+c
		}
		for i, inX := range xs {
			if inX == 0 {
				continue
			}
			for j, inY := range ys {
				if inY > 0 && inX < n && inY < n && (i > 0 || x.Size > 2) && (j > 0 || y.Size > 2) {
					pairs[i*y.Size+j] = append(pairs[i*y.Size+j], square{n, inX, inY, both[i*y.Size+j], int(rows[0])})
				}
			}
			clear(both[i*y.Size:][:y.Size])
		}
		clear(xs)
		clear(ys)
		cases += n
	}
	return pairs, cases
}

// mostSteps is the number of thresholds allowed for in a sliced number.
const mostSteps = 3

// withoutSteps drops the slices of each number that speak most against
// independence. Two variables that both change at one threshold are dependent
// within the slice that holds it, however thin that is.
func withoutSteps(squares []square, sliced []discrete.Coding) []square {
	rest := slices.Clone(squares)
	for _, number := range sliced {
		chi := make([]float64, number.Size)
		for _, s := range squares {
			chi[number.Codes[s.row]] += s.surplus() * s.surplus() / s.variance()
		}
		steps := ranked(chi)[:min(mostSteps, len(chi))]
		rest = slices.DeleteFunc(rest, func(s square) bool { return slices.Contains(steps, int(number.Codes[s.row])) })
	}
	return rest
}
