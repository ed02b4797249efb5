package dsep

import (
	"fmt"
	"iter"
	"slices"

	"github.com/mtcause/mtcause/dag"
)

// askEffect checks a question about the effect of x on y.
func askEffect(g *dag.Graph, x, y, given []string) (question, error) {
	q, err := ask(g, x, y, given)
	if err != nil {
		return q, err
	}
	for _, name := range slices.Concat(x, y) {
		if g.Hidden(name) {
			return q, fmt.Errorf("%q is hidden; an effect can be measured only between observed variables", name)
		}
	}
	return q, nil
}

// IsAdjustment reports whether set is observed and
//
//	P(y | do(x)) = Σ P(y | x, set) P(set)
//
// in every distribution that the graph allows. That holds exactly if set has no
// descendant of a variable after x on a causal path to y, and blocks every other
// path (Shpitser, VanderWeele and Robins 2010). It costs O(n + m).
func IsAdjustment(g *dag.Graph, x, y, set []string) (bool, error) {
	q, err := askEffect(g, x, y, set)
	if err != nil {
		return false, err
	}
	list, causal := q.causal()
	if q.givenIsBarred(list) {
		return false, nil
	}
	inX := q.set(q.x)
	return q.connect(func(from, to int) bool { return inX[from] && causal[to] }) == nil, nil
}

// causal finds the nodes after x on directed paths to y that do not return to x.
func (q question) causal() ([]int, []bool) {
	inX := q.set(q.x)
	list, _ := q.reach(q.y, q.g.Parents, inX)
	_, affected := q.reach(q.x, q.g.Children, nil)
	list = slices.DeleteFunc(list, func(v int) bool { return inX[v] || !affected[v] })
	return list, q.set(list)
}

// MinimalAdjustment returns an adjustment set for the effect of x on y from which
// no variable can be left out, the nearest to x. An empty set means that no
// adjustment is needed, and false that none works. It is linear in the ancestors
// of x and y and their arrows, whatever the size of the rest of the graph.
func MinimalAdjustment(g *dag.Graph, x, y []string) (set []string, ok bool, err error) {
	q, err := askEffect(g, x, y, nil)
	if err != nil {
		return nil, false, err
	}
	hasBackDoor := func(v int) bool { return len(q.g.Parents(v))+len(q.g.Spouses(v)) > 0 }
	if !slices.ContainsFunc(q.x, hasBackDoor) {
		return []string{}, true, nil
	}
	set, ok = q.moralise(true).minimal()
	return set, ok, nil
}

// SmallestAdjustment returns an adjustment set with the fewest variables, or
// false if none works. It costs what [SmallestSeparator] does.
func SmallestAdjustment(g *dag.Graph, x, y []string) (set []string, ok bool, err error) {
	q, err := askEffect(g, x, y, nil)
	if err != nil {
		return nil, false, err
	}
	set, ok = q.moralise(true).smallest()
	return set, ok, nil
}

// MinimalAdjustments yields every minimal adjustment set once: only the empty set
// if no adjustment is needed, and nothing if none works. There can be
// exponentially many, but each takes polynomial time.
func MinimalAdjustments(g *dag.Graph, x, y []string) (iter.Seq[[]string], error) {
	q, err := askEffect(g, x, y, nil)
	if err != nil {
		return nil, err
	}
	if len(q.given) > 0 {
		if causal, _ := q.causal(); q.givenIsBarred(causal) {
			return func(func([]string) bool) {}, nil
		}
	}
	return q.moralise(true).all, nil
}

// givenIsBarred reports whether a given variable is hidden, or descends from a causal one.
func (q question) givenIsBarred(causal []int) bool {
	_, forbidden := q.reach(causal, q.g.Children, nil)
	return slices.ContainsFunc(q.given, func(v int) bool { return forbidden[v] || q.g.Hidden(v) })
}

// OptimalAdjustment returns the adjustment set whose estimate has the lowest
// asymptotic variance, among those with no descendant of y. Without hidden causes
// that is the parents of the variables on causal paths, less those variables and
// x (Henckel, Perković and Maathuis 2022). With them, it is the first observed
// variables on the way from y (Smucler, Sapienza and Rotnitzky 2022), provided no
// other variable tells more about y. Otherwise the best set can depend on the
// distribution, and the answer is false, as it is if no set works. It costs
// O(n + m).
func OptimalAdjustment(g *dag.Graph, x, y []string) (set []string, ok bool, err error) {
	q, err := askEffect(g, x, y, nil)
	if err != nil {
		return nil, false, err
	}
	m := q.moralise(true)
	first, reached := m.border(m.y, m.cuttable)
	if slices.ContainsFunc(m.x, func(v int) bool { return reached[v] }) {
		return nil, false, nil
	}
	rest := question{g: q.g, x: q.y, given: slices.Clone(q.x)}
	for _, v := range first {
		rest.given = append(rest.given, m.nodes[v])
	}
	causal, _ := q.causal()
	_, used := q.reach(append(causal, q.y...), q.g.Children, nil)
	fill(used, rest.given, true)
	for v := range used {
		if !used[v] && !q.g.Hidden(v) {
			rest.y = append(rest.y, v)
		}
	}
	if rest.connect(nil) != nil {
		return nil, false, nil
	}
	return m.names(first), true, nil
}
