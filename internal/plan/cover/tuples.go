package cover

import (
	"fmt"
	"slices"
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
	of [][]digit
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

// A digit is a variable's place in a group: its next state raises the tuple's number by stride.
type digit struct{ group, stride int32 }

func newTuples(sizes []int, strength int) (*tuples, error) {
	t := &tuples{sizes: sizes, of: make([][]digit, len(sizes))}
	total := 0
	tooMany := fmt.Errorf("strength %d gives more than %s combinations, or needs more than %s cases; lower --strength, or vary less",
		strength, wording.Count(maxTuples), wording.Count(maxCells))
	if combin.GeneralizedBinomial(float64(len(sizes)), float64(strength)) > maxTuples {
		return nil, tooMany
	}
	for each := combin.NewCombinationGenerator(len(sizes), strength); each.Next(); {
		g := group{each.Combination(nil), total}
		cells := 1
		for _, v := range slices.Backward(g.variables) {
			t.of[v] = append(t.of[v], digit{int32(len(t.groups)), int32(cells)})
			cells = min(cells*sizes[v], maxCells+1)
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
func (t *tuples) worth(tuple int32) int64 {
	if n := t.rows[tuple]; n > 0 {
		return -int64(n)
	}
	return 1 << 32
}

// A draft is a row with the number of its tuple in each group, so that trying another
// state of one variable costs a step for each of that variable's groups.
type draft struct {
	*tuples
	row []int
	at  []int32
}

// load makes a row the draft, which then changes it in place.
func (d *draft) load(row []int) {
	d.row = row
	d.at = d.at[:0]
	for i := range d.groups {
		d.at = append(d.at, int32(d.in(&d.groups[i], row)))
	}
}

// set gives v a state.
func (d *draft) set(v, state int) {
	step := int32(state - d.row[v])
	for _, place := range d.of[v] {
		d.at[place.group] += step * place.stride
	}
	d.row[v] = state
}

// gain is what the row's worth would rise by if v had a state.
func (d *draft) gain(v, state int) (sum int64) {
	step := int32(state - d.row[v])
	for _, place := range d.of[v] {
		tuple := d.at[place.group]
		sum += d.worth(tuple+step*place.stride) - d.worth(tuple)
	}
	return sum
}

// total sums the worth of the row's tuples.
func (d *draft) total() (sum int64) {
	for _, tuple := range d.at {
		sum += d.worth(tuple)
	}
	return sum
}

// needs reports whether no other row has one of the tuples that hold v, once this row is counted.
func (d *draft) needs(v int) bool {
	return slices.ContainsFunc(d.of[v], func(place digit) bool { return d.rows[d.at[place.group]] == 1 })
}

// shift adds to the counts of the row's tuples that hold v.
func (d *draft) shift(v int, by int32) {
	for _, place := range d.of[v] {
		n := &d.rows[d.at[place.group]]
		*n = max(0, *n) + by
	}
}
