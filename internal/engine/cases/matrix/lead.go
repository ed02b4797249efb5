package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// mostClauses bounds a lead. It is enough to name one job of any but the widest matrices.
const mostClauses = 5

// A Lead is a condition under which violations gather. It describes them, and shows no cause.
type Lead struct {
	// Clauses is sorted by name.
	Clauses []Clause
	// Exact is set if the cases that meet it are just the violated ones.
	Exact bool
	// Evidence is the log of the likelihood that it gains, less that of the number of
	// conditions as simple as it. Chance alone seldom brings that above 0.
	Evidence float64
}

// A Clause asks that a variable be in one of some states. Those of a numeric factor are a range.
type Clause struct {
	Column *logs.Column
	// In holds, at s+1, whether the state s is one of them.
	In []bool
}

func (c Clause) holds(row int) bool { return c.In[c.Column.State(row)+1] }

// Meets reports whether a row meets the lead.
func (l *Lead) Meets(row int) bool {
	return !slices.ContainsFunc(l.Clauses, func(c Clause) bool { return !c.holds(row) })
}

// Describe returns the clause's states by name or, for a range, its bounds (above, atMost].
// A nil bound is open.
func (c Clause) Describe(notLogged string) (states []string, above, atMost *float64) {
	labels := append([]string{notLogged}, c.Column.States()...)
	if !c.Column.Numeric() || c.In[0] {
		for i, label := range labels {
			if c.In[i] {
				states = append(states, label)
			}
		}
		slices.Sort(states)
		return states, nil, nil
	}
	first := slices.Index(c.In, true)
	last := first + count(c.In) - 1
	if first > 1 {
		above = new(lowest(labels[first-1]))
	}
	if last < len(labels)-1 {
		atMost = new(lowest(labels[last]))
	}
	return nil, above, atMost
}

// A search looks for a lead among some cells.
type search struct {
	columns []*logs.Column
	cells   []Cell
	total   Cell
	// seen holds the number of each column's states among the cells.
	seen []int
}

// A conjunction maps a column's number to its clause's states.
type conjunction map[int][]bool

// FindLead returns the simplest condition on some columns that fits the cells, or nil.
//
// That is one which the violated cases meet and no others do, if there is one. Otherwise it
// is the one with the most Evidence, if that exceeds needed. Both searches are greedy, and
// take O(cells × columns) for each clause.
func FindLead(columns []*logs.Column, cells []Cell, needed float64) *Lead {
	s := &search{cells: withoutCopies(cells)}
	for _, cell := range s.cells {
		s.total.add(cell)
	}
	if s.total.Violated == 0 || s.total.Held == 0 {
		return nil
	}
	for _, c := range columns {
		if len(c.States()) >= coded.MaxStates {
			continue
		}
		if seen := len(occupied(tally(c, s.cells))); seen > 1 {
			s.columns = append(s.columns, c)
			s.seen = append(s.seen, seen)
		}
	}

	best := s.covering()
	exact := s.sum(best).Held == 0 && len(best) <= mostClauses
	if !exact {
		best = s.improve(best)
		if fresh := s.improve(conjunction{}); len(best) > mostClauses || s.evidence(fresh) > s.evidence(best) {
			best = fresh
		}
	}
	lead := &Lead{Exact: exact, Evidence: s.evidence(best)}
	if len(best) == 0 || len(best) > mostClauses || !exact && lead.Evidence <= needed {
		return nil
	}
	for _, v := range slices.Sorted(maps.Keys(best)) {
		lead.Clauses = append(lead.Clauses, Clause{s.columns[v], best[v]})
	}
	return lead
}

// withoutCopies divides the counts by their greatest common divisor, so that a log that is
// given several times is no more evidence.
func withoutCopies(cells []Cell) []Cell {
	var divisor int64
	for _, cell := range cells {
		divisor = stats.GCD(divisor, int64(cell.Violated), int64(cell.Held))
	}
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i].Violated /= float64(max(divisor, 1))
		cells[i].Held /= float64(max(divisor, 1))
	}
	return cells
}

func (c *Cell) add(other Cell) {
	c.Violated += other.Violated
	c.Held += other.Held
}

func (c Cell) rate() float64 { return c.Violated / (c.Violated + c.Held) }

// tally sums some cells by a column's state s, at s+1.
func tally(c *logs.Column, cells []Cell) []Cell {
	sums := make([]Cell, len(c.States())+1)
	for _, cell := range cells {
		sums[c.State(cell.Row)+1].add(cell)
	}
	return sums
}

// occupied returns the places of the sums that have cases.
func occupied(sums []Cell) (places []int) {
	for i, sum := range sums {
		if sum.Violated+sum.Held > 0 {
			places = append(places, i)
		}
	}
	return places
}

func (s *search) meeting(c conjunction) []Cell {
	cells := slices.Clone(s.cells)
	for v, in := range c {
		clause := Clause{s.columns[v], in}
		cells = slices.DeleteFunc(cells, func(cell Cell) bool { return !clause.holds(cell.Row) })
	}
	return cells
}

func (s *search) sum(c conjunction) (sum Cell) {
	for _, cell := range s.meeting(c) {
		sum.add(cell)
	}
	return sum
}

func (c conjunction) without(v int) conjunction {
	rest := maps.Clone(c)
	delete(rest, v)
	return rest
}

// covering returns a short conjunction that every violated case meets, and as few others as
// can be. It adds the clause that shuts out most, as for a set cover, and then drops those
// that the later ones made needless.
func (s *search) covering() conjunction {
	c := conjunction{}
	for len(c) < 2*mostClauses {
		cells := s.meeting(c)
		most, best, bestIn := 0.0, -1, []bool(nil)
		for v, column := range s.columns {
			sums := tally(column, cells)
			in := violatedStates(column, sums)
			shutOut := 0.0
			for i, sum := range sums {
				if !in[i] {
					shutOut += sum.Held
				}
			}
			if shutOut > most || shutOut == most && count(in) < count(bestIn) {
				most, best, bestIn = shutOut, v, in
			}
		}
		if best < 0 {
			break
		}
		c[best] = bestIn
	}
	held := s.sum(c).Held
	for _, v := range slices.Sorted(maps.Keys(c)) {
		if s.sum(c.without(v)).Held == held {
			delete(c, v)
		}
	}
	return c
}

// violatedStates returns the narrowest clause that all violations meet.
func violatedStates(c *logs.Column, sums []Cell) []bool {
	in := make([]bool, len(sums))
	first, last := len(sums), 0
	for i, sum := range sums {
		if in[i] = sum.Violated > 0; in[i] {
			first, last = min(first, i), i
		}
	}
	if c.Numeric() && first == 0 && last > 0 {
		last = len(sums) - 1 // no range holds a missing number too
	}
	for i := first; c.Numeric() && i <= last; i++ {
		in[i] = true
	}
	return in
}

// improve adds, changes or drops one clause at a time, as long as that raises the evidence.
func (s *search) improve(c conjunction) conjunction {
	for {
		best, most := c, s.evidence(c)
		inside := s.meeting(c)
		for v, column := range s.columns {
			rest, cells := c, inside
			if c[v] != nil {
				rest = c.without(v)
				cells = s.meeting(rest)
				if evidence := s.evidence(rest); evidence > most+tiny {
					best, most = rest, evidence
				}
			}
			sums := tally(column, cells)
			cost := s.cost(rest)
			for _, order := range orders(column, sums) {
				var sum Cell
				in := make([]bool, len(sums))
				for n, state := range order {
					sum.add(sums[state])
					in[state] = true
					if evidence := s.gain(sum) - cost - s.clauseCost(v, n+1); evidence > most+tiny {
						best, most = maps.Clone(rest), evidence
						best[v] = slices.Clone(in)
					}
				}
			}
		}
		if most <= s.evidence(c)+tiny {
			return c
		}
		c = best
	}
}

// tiny is above the rounding error of an evidence.
const tiny = 1e-6

// orders returns the orders of a column's states whose beginnings are the sets worth
// trying: by falling rate or, for a number, from either end.
func orders(c *logs.Column, sums []Cell) [][]int {
	if !c.Numeric() {
		states := occupied(sums)
		slices.SortStableFunc(states, func(a, b int) int { return cmp.Compare(sums[b].rate(), sums[a].rate()) })
		return [][]int{states}
	}
	var rising, falling []int
	for state := 1; state < len(sums); state++ {
		rising = append(rising, state)
		falling = append(falling, len(sums)-state)
	}
	return [][]int{rising, falling}
}

func (s *search) evidence(c conjunction) float64 { return s.gain(s.sum(c)) - s.cost(c) }

// gain is the log-likelihood of one rate for some cases and a lower one for the others,
// less that of one rate for all.
func (s *search) gain(inside Cell) float64 {
	if !(inside.rate() > s.total.rate()) {
		return 0
	}
	fit := func(violated, held float64) float64 { return stats.LogLikelihood([]float64{violated, held}) }
	outside := fit(s.total.Violated-inside.Violated, s.total.Held-inside.Held)
	return fit(inside.Violated, inside.Held) + outside - fit(s.total.Violated, s.total.Held)
}

func (s *search) cost(c conjunction) (cost float64) {
	for _, v := range slices.Sorted(maps.Keys(c)) {
		cost += s.clauseCost(v, count(c[v]))
	}
	return cost
}

// clauseCost is the log of the number of ways to choose a column, and so many of its states.
func (s *search) clauseCost(v, states int) float64 {
	ways := math.Log(float64(2 * s.seen[v])) // for a number: a threshold, and its side
	if !s.columns[v].Numeric() {
		ways = math.Log(float64(s.seen[v]-1)) + combin.LogGeneralizedBinomial(float64(s.seen[v]), float64(states))
	}
	return math.Log(float64(len(s.columns))) + ways
}

func count(in []bool) (n int) {
	for _, is := range in {
		if is {
			n++
		}
	}
	return n
}

// lowest reads the state of a numeric factor: a number, or two that a plus sign joins.
func lowest(label string) float64 {
	var x float64
	fmt.Sscanf(label, "%g", &x)
	return x
}
