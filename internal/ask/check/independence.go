package check

import (
	"slices"

	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/stats"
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
	strata, binned := s.stratify(given)
	xs, ys := s.tested(x), s.tested(y)
	count := func(row int) float64 { return float64(s.t.Count(row)) }
	if s.inputs != nil && s.variesWithinInputs(x) && s.variesWithinInputs(y) {
		refine(&strata, *s.inputs)
	} else if s.inputs != nil {
		kept := s.onePerInput(strata, xs, ys)
		count = func(row int) float64 { return kept[row] }
	}
	pairs, cases := tabulate(strata, xs, ys, count)
	pairs = slices.DeleteFunc(pairs, func(pair statePair) bool { return !canReject(pair.tables) })
	o := outcome{evidence{p: 1}, len(pairs) > 0, cases}
	for _, pair := range pairs {
		s.work += 20 * len(pair.tables)
		e := testTables(pair.tables)
		// A p-value that is large already cannot reject, so it needs no second look.
		if len(binned) > 0 && e.p < 0.1 {
			if rest := testTables(pair.withoutThresholds(binned)); rest.p > e.p {
				e.p = rest.p
				e.strength = rest.strength
			}
		}
		o.p = min(o.p, e.p*float64(len(pairs)))
		o.strength = max(o.strength, e.strength)
		o.variance = max(o.variance, e.variance)
	}
	return o
}

// statePair holds the 2×2 tables of one state of x against one state of y: one for
// each stratum in which both vary.
type statePair struct {
	tables []stats.Stratum
	// rows holds some row of each table's stratum.
	rows []int32
}

// tabulate returns each pair of a state of x and one of y, and the cases counted. Of
// two states only the second has tables, since the first says the same.
func tabulate(strata, x, y discrete.Coding, count func(row int) float64) (pairs []statePair, cases float64) {
	pairs = make([]statePair, x.Size*y.Size)
	// One stratum's counts by pair of states, and their margins.
	both := make([]float64, len(pairs))
	xs := make([]float64, x.Size)
	ys := make([]float64, y.Size)
	for _, rows := range group(strata, x, y) {
		n := 0.0
		for _, row := range rows {
			i, j := int(x.Codes[row]), int(y.Codes[row])
			c := count(int(row))
			n += c
			xs[i] += c
			ys[j] += c
			both[i*y.Size+j] += c
		}
		for i, inX := range xs {
			if inX == 0 {
				continue
			}
			for j, inY := range ys {
				vary := inY > 0 && inX < n && inY < n
				redundantX := i == 0 && x.Size <= 2
				redundantY := j == 0 && y.Size <= 2
				if vary && !redundantX && !redundantY {
					pair := &pairs[i*y.Size+j]
					pair.tables = append(pair.tables, stats.TwoByTwo(n, inX, inY, both[i*y.Size+j]))
					pair.rows = append(pair.rows, rows[0])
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

// mostThresholds is how many thresholds are allowed for in a binned number. Chosen by hand.
const mostThresholds = 3

// withoutThresholds drops the bins of each number that speak most against
// independence. Two variables that both change at one threshold are dependent
// within the bin that holds it, however thin that is.
func (p statePair) withoutThresholds(binned []discrete.Coding) (rest []stats.Stratum) {
	dropped := make([]bool, len(p.tables))
	for _, number := range binned {
		chi := make([]float64, number.Size)
		for i, t := range p.tables {
			chi[number.Codes[p.rows[i]]] += t.Surplus() * t.Surplus() / t.Variance()
		}
		worst := ranked(chi)[:min(mostThresholds, len(chi))]
		for i, row := range p.rows {
			dropped[i] = dropped[i] || slices.Contains(worst, int(number.Codes[row]))
		}
	}
	for i, t := range p.tables {
		if !dropped[i] {
			rest = append(rest, t)
		}
	}
	return rest
}
