package check

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/dsep"
)

// testPair tests x and y given the minimal separator nearest to y, if there is
// one. That is usually among y's parents, so a failure points at an arrow into y.
// It tests them given y's other parents too, since an effect whose direction
// depends on those can cancel out, and doubles the p-value that it keeps.
func (c *checker) testPair(x, y string) (Test, bool) {
	given, ok, _ := dsep.MinimalSeparator(c.g, []string{y}, []string{x})
	if !ok {
		return Test{}, false
	}
	o := c.test(x, y, given)
	if wider := c.withParents(x, y, given); wider != nil {
		if again := c.test(x, y, wider); again.testable {
			// The smaller set is easier to read, so it is shown unless the wider is far clearer.
			farClearer := again.p < min(o.p, dependenceLevel) && again.strength > 2*o.strength
			if farClearer || !o.testable {
				o, given = again, wider
			}
			o.p = min(1, 2*o.p)
		}
	}
	return Test{X: x, Y: y, Given: given, Cases: int64(o.cases), ExplainedBy: []string{}, outcome: o}, true
}

// withParents adds y's observed parents to a separator. It returns nil if that
// adds nothing or too much, or no longer separates.
func (c *checker) withParents(x, y string, given []string) []string {
	const mostAdded = 8 // chosen by hand: each one leaves fewer cases in a stratum
	wider := append(slices.DeleteFunc(c.g.Parents(y), c.g.Hidden), given...)
	slices.Sort(wider)
	wider = slices.Compact(wider)
	if len(wider) == len(given) || len(wider) > len(given)+mostAdded {
		return nil
	}
	if separated, _ := dsep.Separated(c.g, []string{x}, []string{y}, wider); !separated {
		return nil
	}
	return wider
}

// testPairs tests the pairs that no arrow joins, from the end of c.order, until the
// pairs or the work run out.
func (c *checker) testPairs(maxPairs, maxWork int) {
	// The searches of the graph for one pair, counted as so many cells of the log.
	graphWork := 0
	for _, name := range c.g.Nodes() {
		graphWork += 20 * (1 + len(c.g.Parents(name)) + len(c.g.Spouses(name)))
	}
	var tests []Test
	defer func() { c.classify(tests) }()
	for i, y := range slices.Backward(c.order) {
		for _, x := range slices.Backward(c.order[:i]) {
			if c.g.HasEdge(x, y) {
				continue
			}
			maxPairs--
			if maxPairs < 0 || c.work > maxWork || c.ctx.Err() != nil {
				c.Truncated = true
				return
			}
			c.work += graphWork
			if t, ok := c.testPair(x, y); ok && t.outcome.testable {
				tests = append(tests, t)
			} else if ok {
				c.Untestable = append(c.Untestable, t)
			}
		}
	}
}

// classify puts each test in Broken or Holds by Holm's (1979) correction: of m tests,
// the ith smallest p-value is multiplied by m − i + 1, and none may be below one before it.
func (c *checker) classify(tests []Test) {
	slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Compare(a.outcome.p, b.outcome.p) })
	p := 0.0
	for i, t := range tests {
		p = min(1, max(p, t.outcome.p*float64(len(tests)-i)))
		t.P = new(p)
		if p <= c.Alpha {
			c.Broken = append(c.Broken, t)
		} else {
			c.Holds = append(c.Holds, t)
		}
	}
	slices.SortStableFunc(c.Broken, clearestFirst)
	c.Rejected = len(c.Broken) > 0
}

func clearestFirst(a, b Test) int { return cmp.Compare(b.outcome.strength, a.outcome.strength) }
