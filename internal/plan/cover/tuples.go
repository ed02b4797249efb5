package cover

import (
	"fmt"
	"sort"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
)

// The limits were chosen by hand.
const (
	maxTuples = 2_500_000
	// maxCells bounds the tuples of one group, which each need a row.
	maxCells = 2000
)

// tuples numbers the combinations of states of every group of t variables.
type tuples struct {
	sizes  []int
	groups []group
	// of holds the groups that each variable is in.
	of [][]int32
	// rows counts the rows that contain each tuple, and is impossible for a tuple
	// that no row can contain.
	rows []int32
}

const impossible = -1

// group is some variables, whose tuples are numbered from first.
type group struct {
	variables []int
	first     int
}

func newTuples(sizes []int, strength int) (*tuples, error) {
	t := &tuples{sizes: sizes, of: make([][]int32, len(sizes))}
	total := 0
	tooMany := fmt.Errorf("strength %d gives more than %s combinations, or needs more than %s cases; lower --strength, or vary less",
		strength, wording.Count(maxTuples), wording.Count(maxCells))
	if combin.GeneralizedBinomial(float64(len(sizes)), float64(strength)) > maxTuples {
		return nil, tooMany
	}
	for each := combin.NewCombinationGenerator(len(sizes), strength); each.Next(); {
		g := group{each.Combination(nil), total}
		cells := 1
		for _, v := range g.variables {
			cells = min(cells*sizes[v], maxCells+1)
			t.of[v] = append(t.of[v], int32(len(t.groups)))
		}
		total += cells
		if total > maxTuples || cells > maxCells {
			return nil, tooMany
		}
		t.groups = append(t.groups, g)
	}
	t.rows = make([]int32, total)
	return t, nil
}

// in returns the number of the tuple that a row has in a group: its states are the
// digits, in a mixed radix.
func (t *tuples) in(g *group, row []int) int {
	n := 0
	for _, v := range g.variables {
		n = n*t.sizes[v] + row[v]
	}
	return g.first + n
}

// picks is the inverse of in.
func (t *tuples) picks(tuple int) []plan.Pick {
	g := t.groups[sort.Search(len(t.groups), func(i int) bool { return t.groups[i].first > tuple })-1]
	picks := make([]plan.Pick, len(g.variables))
	n := tuple - g.first
	for i := len(picks) - 1; i >= 0; i-- {
		v := g.variables[i]
		picks[i] = plan.Pick{Variable: v, State: n % t.sizes[v]}
		n /= t.sizes[v]
	}
	return picks
}

// add counts a row, and returns how many of its tuples are new.
func (t *tuples) add(row []int) (fresh int) {
	for i := range t.groups {
		n := &t.rows[t.in(&t.groups[i], row)]
		*n = max(0, *n) + 1
		if *n == 1 {
			fresh++
		}
	}
	return fresh
}

// worth is what a further row with a tuple gains. Covering it comes first; after
// that rarer tuples are worth more, which evens the counts out.
func (t *tuples) worth(tuple int) int64 {
	if n := t.rows[tuple]; n > 0 {
		return -int64(n)
	}
	return 1 << 32
}

// worthAt sums the worth of a row's tuples that hold v.
func (t *tuples) worthAt(row []int, v int) (sum int64) {
	for _, g := range t.of[v] {
		sum += t.worth(t.in(&t.groups[g], row))
	}
	return sum
}

func (t *tuples) worthOf(row []int) (sum int64) {
	for i := range t.groups {
		sum += t.worth(t.in(&t.groups[i], row))
	}
	return sum
}

// shift adds to the counts of a row's tuples that hold v.
func (t *tuples) shift(row []int, v int, by int32) {
	for _, g := range t.of[v] {
		n := &t.rows[t.in(&t.groups[g], row)]
		*n = max(0, *n) + by
	}
}
