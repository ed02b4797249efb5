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
	sizes []int
	// members holds the variables of each group in turn, and firsts the number of its first
	// tuple. The states are the digits of the rest, in a mixed radix.
	members []int
	firsts  []int32
	// of holds the groups that each variable is in.
	of [][]digit
	// rows counts the rows that contain each tuple, and is impossible for a tuple
	// that no row can contain.
	rows []int32
}

const impossible = -1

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
	groups := combin.Binomial(len(sizes), strength)
	t.members = make([]int, 0, groups*strength)
	for v := range t.of {
		t.of[v] = make([]digit, 0, groups*strength/len(sizes))
	}
	variables := make([]int, strength)
	for each := combin.NewCombinationGenerator(len(sizes), strength); each.Next(); {
		t.members = append(t.members, each.Combination(variables)...)
		cells := 1
		for _, v := range slices.Backward(variables) {
			t.of[v] = append(t.of[v], digit{int32(len(t.firsts)), int32(cells)})
			cells = min(cells*sizes[v], maxCells+1)
		}
		t.firsts = append(t.firsts, int32(total))
		total += cells
		if total > maxTuples || cells > maxCells {
			return nil, tooMany
		}
	}
	t.rows = make([]int32, total)
	return t, nil
}

// picks returns the states of a tuple.
func (t *tuples) picks(tuple int) []plan.Pick {
	group := sort.Search(len(t.firsts), func(i int) bool { return int(t.firsts[i]) > tuple }) - 1
	picks := make([]plan.Pick, len(t.members)/len(t.firsts))
	n := tuple - int(t.firsts[group])
	for i := len(picks) - 1; i >= 0; i-- {
		v := t.members[group*len(picks)+i]
		picks[i] = plan.Pick{Variable: v, State: n % t.sizes[v]}
		n /= t.sizes[v]
	}
	return picks
}

// worth is what a further row gains by a tuple that so many rows have. Covering it comes
// first; after that rarer tuples are worth more, which evens the counts out.
func worth(rows int32) int64 {
	gain := -int64(rows)
	if rows <= 0 {
		gain = 1 << 32
	}
	return gain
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
	d.at = append(d.at[:0], d.firsts...)
	for v, state := range row {
		d.move(v, state)
	}
}

// move adds some steps to v's digit in each of its tuples.
func (d *draft) move(v, steps int) {
	if steps == 0 {
		return
	}
	at := d.at
	for _, place := range d.of[v] {
		at[place.group] += int32(steps) * place.stride
	}
}

// add counts a row, and returns how many of its tuples are new.
func (d *draft) add(row []int) (fresh int) {
	d.load(row)
	for _, tuple := range d.at {
		n := &d.rows[tuple]
		*n = max(0, *n) + 1
		if *n == 1 {
			fresh++
		}
	}
	return fresh
}

// set gives v a state.
func (d *draft) set(v, state int) {
	d.move(v, state-d.row[v])
	d.row[v] = state
}

// gain is what the row's worth would rise by if v had a state.
func (d *draft) gain(v, state int) (sum int64) {
	step := int32(state - d.row[v])
	at, rows := d.at, d.rows
	for _, place := range d.of[v] {
		tuple := at[place.group]
		sum += worth(rows[tuple+step*place.stride]) - worth(rows[tuple])
	}
	return sum
}

// total sums the worth of the row's tuples.
func (d *draft) total() (sum int64) {
	for _, tuple := range d.at {
		sum += worth(d.rows[tuple])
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
