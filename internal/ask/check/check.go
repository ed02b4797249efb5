// Package check tests a causal graph against a log, through the independences
// that the graph implies.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/logs"
)

// DefaultAlpha is the usual chance of rejecting a graph that is right.
const DefaultAlpha = 0.05

// Report is the verdict on a graph. Broken has the clearest first.
type Report struct {
	Rejected   bool    `json:"rejected"`
	Alpha      float64 `json:"alpha"`
	Broken     []Test  `json:"broken"`
	Holds      []Test  `json:"holds"`
	Untestable []Test  `json:"untestable"`
	// Truncated says that some pairs of variables were not tested.
	Truncated bool `json:"truncated"`
	// Missing lists arrows that together account for what is broken.
	Missing []Arrow `json:"missing_arrows"`
	// Unlogged lists the graph's observed variables that the log lacks. They are
	// taken as hidden.
	Unlogged []string `json:"unlogged"`
	// Warnings are those of the log.
	Warnings warning.List `json:"warnings"`
}

// Test is one implied independence.
type Test struct {
	X     string   `json:"x"`
	Y     string   `json:"y"`
	Given []string `json:"given"`
	Cases int64    `json:"cases"`
	// P is corrected for the number of tests, and nil for an untestable one.
	P *float64 `json:"p"`
	// ExplainedBy lists variables of the log that the graph does not name, given
	// which a broken independence holds.
	ExplainedBy []string `json:"explained_by"`

	outcome outcome
}

// String writes "a and v given b".
func (t Test) String() string { return dsep.Independence{X: t.X, Y: t.Y, Given: t.Given}.String() }

// Arrow is a suggested arrow. Unless it is Directed, the log cannot tell it from
// its reverse or from a two-headed one.
type Arrow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Directed bool   `json:"directed"`
}

// Run tests one independence for each pair of variables that the graph separates,
// for at most maxPairs pairs, beginning with those that hold an invariant. Holm's
// correction keeps the chance of rejecting a right graph within alpha.
func Run(ctx context.Context, g *dag.Graph, t *logs.Table, alpha float64, maxPairs int) (*Report, error) {
	c, err := newChecker(ctx, g, t, alpha)
	if err != nil {
		return nil, err
	}
	c.testPairs(maxPairs, math.MaxInt)
	for i := range min(len(c.Broken), mostExplained) {
		c.Broken[i].ExplainedBy, _ = c.explain(c.Broken[i], math.MaxInt)
	}
	c.suggestArrows()
	c.Warnings = warning.From(t.Warnings())
	return &c.Report, ctx.Err()
}

// The work of Warning, in cells of the log: about a second for the tests, and a
// few more to clear a graph that fails them.
const (
	warningPairs       = 2000
	warningTestWork    = 100_000_000
	warningExplainWork = 500_000_000
)

// Warning says whether the log rejects the graph, with bounded work on any log
// and graph. It is silent about a dependence that variables of the log which the
// graph does not name may explain, since an analysis takes those into account.
func Warning(ctx context.Context, g *dag.Graph, t *logs.Table) (w warning.Warning, rejected bool) {
	c, err := newChecker(ctx, g, t, DefaultAlpha)
	if err != nil {
		return w, false
	}
	c.testPairs(warningPairs, warningTestWork)
	for _, broken := range c.Broken {
		if by, sure := c.explain(broken, warningExplainWork); sure && len(by) == 0 {
			message := fmt.Sprintf(
				"the log rejects the graph: %s are not independent, so results that rest on the graph may be wrong; `mtcause check` suggests the missing arrows",
				broken)
			subjects := []string{broken.X, broken.Y}
			return warning.Warning{Code: warning.GraphRejected, Message: message, Subjects: subjects}, true
		}
	}
	return w, false
}

// checker fills a Report. Its graph is a copy, which gains the suggested arrows.
type checker struct {
	Report
	*tester
	ctx context.Context
	g   *dag.Graph
	// order holds the observed variables, causes first.
	order []string
}

func newChecker(ctx context.Context, g *dag.Graph, t *logs.Table, alpha float64) (*checker, error) {
	c := &checker{tester: newTester(t), ctx: ctx, g: g.Clone()}
	c.Report = Report{
		Alpha: alpha, Broken: []Test{}, Holds: []Test{}, Untestable: []Test{}, Missing: []Arrow{}, Unlogged: []string{},
	}
	// A variable's tier is the latest role among it and its ancestors, so sorting
	// by tier keeps parents first and puts factors before invariants.
	tier := map[string]logs.Role{}
	for _, name := range g.Order() {
		for _, parent := range g.Parents(name) {
			tier[name] = max(tier[name], tier[parent])
		}
		switch column := t.Column(name); {
		case g.Hidden(name):
		case column == nil:
			// A misspelt name would switch off every test of that variable.
			if near, ok := suggest.Nearest(name, c.unnamed()); ok {
				return nil, fmt.Errorf("the log has no variable %q, which the graph names; did you mean %q? If it is not logged, mark it latent", name, near)
			}
			c.g.Hide(name)
			c.Unlogged = append(c.Unlogged, name)
		default:
			tier[name] = max(tier[name], column.Role())
			c.order = append(c.order, name)
		}
	}
	slices.SortStableFunc(c.order, func(a, b string) int { return cmp.Compare(tier[a], tier[b]) })
	slices.Sort(c.Unlogged)
	switch {
	case len(c.order) >= 2:
		return c, nil
	case len(c.Unlogged) > 0:
		hint := suggest.Hint(c.Unlogged[0], t.Names())
		return nil, fmt.Errorf("the log has no variable %q, which the graph names%s", c.Unlogged[0], hint)
	}
	return nil, errors.New("the graph has fewer than two observed variables, so there is nothing to check")
}

// unnamed lists the log's variables, of some roles or else of all, that the graph lacks.
func (c *checker) unnamed(roles ...logs.Role) []string {
	return slices.DeleteFunc(c.t.Names(roles...), c.g.Has)
}
