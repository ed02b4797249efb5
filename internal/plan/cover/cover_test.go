package cover

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mtcause/mtcause/internal/plan"
)

// tuplesIn lists the tuples of some rows, the slow way.
func tuplesIn(rows [][]int, strength int) map[string]bool {
	found := map[string]bool{}
	for _, row := range rows {
		for _, variables := range combin.Combinations(len(row), strength) {
			key := ""
			for _, v := range variables {
				key += fmt.Sprint(plan.Pick{Variable: v, State: row[v]})
			}
			found[key] = true
		}
	}
	return found
}

func TestCoversEveryAllowedTuple(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 80 {
		var space Space
		for range 3 + rng.IntN(3) {
			space.Sizes = append(space.Sizes, 2+rng.IntN(2))
		}
		var rules [][]plan.Pick
		for range rng.IntN(6) {
			v := rng.Perm(len(space.Sizes))
			rules = append(rules, []plan.Pick{{Variable: v[0], State: rng.IntN(2)}, {Variable: v[1], State: rng.IntN(2)}})
		}
		banned := func(row []int) bool {
			return slices.ContainsFunc(rules, func(rule []plan.Pick) bool { return contains(row, rule) })
		}
		if space.Forbidden = rules; trial%4 == 0 {
			space.Forbidden, space.Allows = nil, func(row []int) bool { return !banned(row) }
		}
		strength, all := 1+rng.IntN(3), combin.Cartesian(space.Sizes)
		total := len(tuplesIn(all, strength))
		want := len(tuplesIn(slices.DeleteFunc(all, banned), strength))
		d, err := Build(space, strength, 0, rng)
		if (err != nil) != (want == 0) {
			t.Fatalf("%v %v: %d tuples, but the error is %v", space.Sizes, rules, want, err)
		} else if err != nil {
			continue
		}
		if got := len(tuplesIn(d.Rows, strength)); got != want || d.Covered != want || len(d.Excluded) != total-want || d.Missed != 0 || slices.ContainsFunc(d.Rows, banned) {
			t.Fatalf("%v %v, strength %d: %d of %d tuples in %+v", space.Sizes, rules, strength, got, want, d)
		}
	}
}

func TestSmallAndBalanced(t *testing.T) {
	for _, c := range []struct{ variables, states, size, most, slack int }{{50, 2, 0, 14, 2}, {13, 3, 0, 21, 2}, {20, 2, 40, 40, 1}} {
		d, err := Build(Space{Sizes: slices.Repeat([]int{c.states}, c.variables)}, 2, c.size, rand.New(rand.NewPCG(1, 2)))
		if err != nil || len(d.Rows) > c.most || len(d.Rows) < c.size || d.Missed > 0 {
			t.Fatalf("%+v: %d rows, %v", c, len(d.Rows), err)
		}
		for v := range c.variables {
			uses := make([]int, c.states)
			for _, row := range d.Rows {
				uses[row[v]]++
			}
			if slices.Max(uses)-slices.Min(uses) > 2*c.slack {
				t.Errorf("%+v: variable %d has its states %v times", c, v, uses)
			}
		}
	}
}

func TestTooFewRowsAreReported(t *testing.T) {
	d, err := Build(Space{Sizes: []int{3, 3}}, 2, 4, rand.New(rand.NewPCG(1, 2)))
	if err != nil || len(d.Rows) != 4 || d.Covered != 4 || d.Missed != 5 {
		t.Errorf("got %+v, %v; want 4 rows that miss 5 pairs", d, err)
	}
}

func TestLongChainOfConstraints(t *testing.T) {
	const n = 30
	space := Space{Sizes: slices.Repeat([]int{2}, n)}
	for v := range n - 1 {
		space.Forbidden = append(space.Forbidden, []plan.Pick{{Variable: v, State: 1}, {Variable: v + 1, State: 0}})
	}
	d, err := Build(space, 2, 0, rand.New(rand.NewPCG(1, 2)))
	if err != nil || len(d.Excluded) != n*(n-1)/2 || d.Covered != 3*n*(n-1)/2 {
		t.Errorf("%d excluded and %d covered, %v", len(d.Excluded), d.Covered, err)
	}
}
