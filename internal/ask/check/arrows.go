package check

import (
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// These limits were chosen by hand.
const (
	// mostExplained is how many broken independences are looked into, clearest first.
	mostExplained = 50
	mostArrows    = 10
	// dependenceLevel is the p-value below which two variables count as dependent when
	// looking for an explanation.
	dependenceLevel = 0.01
	// clearStrength is the χ² statistic, that of z = 5, which a test is sure to notice.
	clearStrength = 25
)

// explain looks for variables that the graph does not name and that account for a
// broken independence. It tries the factors related to both ends, then adds such
// components, and last tries all the factors, which may act only together. sure
// is false if the work ran out before all the factors were tried.
func (c *checker) explain(t Test, maxWork int) (by []string, sure bool) {
	dependent := func(x, y string) bool { return c.test(x, y, t.Given).p < dependenceLevel }
	retest := func(extra []string) outcome { return c.test(t.X, t.Y, slices.Concat(t.Given, extra)) }
	for _, role := range []logs.Role{logs.Factor, logs.Component} {
		before := len(by)
		for _, name := range c.unnamed(role) {
			if c.work > maxWork || c.ctx.Err() != nil {
				if role == logs.Factor {
					return []string{}, false
				}
				break
			}
			if dependent(name, t.X) && dependent(name, t.Y) {
				by = append(by, name)
			}
		}
		if len(by) > before && retest(by).p > dependenceLevel {
			return by, true
		}
	}
	// Many factors hide any dependence, by leaving few cases to compare. They
	// explain it only if a test with so few should still have seen it. For one size of
	// effect, the strength grows in proportion to the variance.
	if factors := c.unnamed(logs.Factor); len(factors) > 0 {
		o := retest(factors)
		expectedStrength := t.outcome.strength * o.variance / t.outcome.variance
		if o.p > dependenceLevel && expectedStrength > clearStrength {
			return factors, true
		}
	}
	return []string{}, true
}

// suggestArrows adds an arrow for the clearest broken independence, tests the other
// broken pairs again in the new graph, and repeats. One missing arrow breaks many
// independences, most clearly its own.
func (c *checker) suggestArrows() {
	// The level of Holm's correction for the weakest test that it rejected.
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
	isAncestor := func(a, b string) bool { return slices.Contains(c.g.Descendants(a), b) }
	precedes := func(a, b string) bool {
		ranBefore := slices.ContainsFunc(c.t.After(), func(x logs.Arrow) bool { return x.From == a && x.To == b })
		return ranBefore || c.t.Column(a).Role() < c.t.Column(b).Role()
	}
	for _, before := range []func(a, b string) bool{isAncestor, precedes} {
		switch forward, backward := before(x, y), before(y, x); {
		case forward && !backward:
			return Arrow{x, y, true}
		case backward && !forward:
			return Arrow{y, x, true}
		}
	}
	return Arrow{x, y, false}
}
