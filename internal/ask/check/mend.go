package check

import (
	"slices"

	"github.com/mtcause/mtcause/logs"
)

const (
	mostExplained = 50
	mostArrows    = 10
	// related is the p-value below which two variables count as dependent when
	// looking for an explanation.
	related = 0.01
)

// explain looks for variables that the graph does not name and that account for a
// broken independence. It tries the factors related to both ends, then adds such
// components, and last tries all the factors, which may act only together. sure
// is false if the work ran out before all the factors were tried.
func (c *checker) explain(t Test, maxWork int) (by []string, sure bool) {
	vanishes := func(extra []string) (bool, outcome) {
		o := c.test(t.X, t.Y, slices.Concat(t.Given, extra))
		return o.p > related, o
	}
	var both []string
	for _, role := range []logs.Role{logs.Factor, logs.Component} {
		before := len(both)
		for _, name := range c.unnamed(role) {
			if c.work > maxWork || c.ctx.Err() != nil {
				if role == logs.Factor {
					return []string{}, false
				}
				break
			}
			if c.test(name, t.X, t.Given).p < related && c.test(name, t.Y, t.Given).p < related {
				both = append(both, name)
			}
		}
		if len(both) > before {
			if gone, _ := vanishes(both); gone {
				return both, true
			}
		}
	}
	// Many factors hide any dependence, by leaving few cases to compare. They
	// explain it only if a test with so few should still have seen it.
	if factors := c.unnamed(logs.Factor); len(factors) > 0 {
		if gone, o := vanishes(factors); gone && t.outcome.strength*o.variance/t.outcome.variance > 25 {
			return factors, true
		}
	}
	return []string{}, true
}

func (c *checker) unnamed(role logs.Role) []string {
	return slices.DeleteFunc(slices.Clone(c.t.Names(role)), c.g.Has)
}

// mend adds an arrow for the clearest broken independence, tests the other broken
// pairs again in the new graph, and repeats. One missing arrow breaks many
// independences, most clearly its own.
func (c *checker) mend() {
	level := c.Alpha / float64(len(c.Holds)+1)
	left := slices.Clone(c.Broken[:min(len(c.Broken), mostExplained)])
	left = slices.DeleteFunc(left, func(t Test) bool { return len(t.ExplainedBy) > 0 })
	for len(left) > 0 && len(c.Missing) < mostArrows && c.ctx.Err() == nil {
		arrow := c.orient(left[0].X, left[0].Y)
		if c.g.AddEdge(arrow.From, arrow.To) == nil {
			c.Missing = append(c.Missing, arrow)
		}
		var still []Test
		for _, old := range left[1:] {
			if t, ok := c.testPair(old.X, old.Y); ok && t.outcome.p <= level {
				still = append(still, t)
			}
		}
		slices.SortStableFunc(still, clearestFirst)
		left = still
	}
}

// orient directs an arrow by the graph, the roles or the log's order of
// components. x comes before y in c.order.
func (c *checker) orient(x, y string) Arrow {
	follows := func(a, b string) bool { return slices.Contains(c.g.Descendants(a), b) }
	precedes := func(a, b string) bool {
		return c.t.Column(a).Role() < c.t.Column(b).Role() || slices.ContainsFunc(c.t.After(), func(x logs.Arrow) bool { return x.From == a && x.To == b })
	}
	for _, before := range []func(a, b string) bool{follows, precedes} {
		switch forward, backward := before(x, y), before(y, x); {
		case forward && !backward:
			return Arrow{x, y, true}
		case backward && !forward:
			return Arrow{y, x, true}
		}
	}
	return Arrow{x, y, false}
}
