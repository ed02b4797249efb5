// Package mechanism is the engine's third stage. On a frame and its graph, it fits
// what decides each variable: a Verdict is a noisy-OR over conditions, and so is a
// component's failure; whether a component runs is a small decision tree.
package mechanism

import (
	"context"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Components holds the mechanisms of a frame's components. It fits one when first
// asked, and is safe for concurrent use.
type Components struct {
	frame  *cases.Frame
	graph  *structure.Graph
	fitted []func() *Component
}

// Component says what decides a component's state.
type Component struct {
	// Node has no rules and no causes where no other component has a say.
	Node Node
	// Chances holds each rule's chance of each state.
	Chances [][]float64
	// Failure is the noisy-OR of failing, given a run. It is nil for a component
	// that never fails.
	Failure *noisyor.Fit
	// Inherited marks the conditions of Failure that an upstream failure meets.
	Inherited []bool

	// free holds the single states that are ever chosen freely.
	free coded.States
}

// NewComponents prepares the mechanisms. Those fitted after ctx ends are of no use.
func NewComponents(ctx context.Context, frame *cases.Frame, graph *structure.Graph) *Components {
	c := &Components{frame: frame, graph: graph}
	for v := range frame.Vars {
		c.fitted = append(c.fitted, sync.OnceValue(func() *Component { return c.fit(ctx, v) }))
	}
	return c
}

// Of returns a component's mechanism, on its known parents and the factors.
func (c *Components) Of(v int) *Component { return c.fitted[v]() }

// Node returns a component's node. It fits nothing for one without parents.
func (c *Components) Node(v int) Node {
	if len(c.graph.Parents(v)) == 0 {
		return RootNode(c.frame, v)
	}
	return c.Of(v).Node
}

// FreeStates returns the single states that a component is ever free to take.
func (c *Components) FreeStates(v int) coded.States {
	if len(c.graph.Parents(v)) == 0 {
		return c.frame.Vars[v].Single
	}
	return c.Of(v).free
}

// FreelySkipped reports whether skipping a component is ever a free choice.
func (c *Components) FreelySkipped(v int) bool {
	return c.frame.Vars[v].Optional() && c.FreeStates(v).Meets(c.frame.Vars[v].Skipped)
}

// Broken reports whether a literal says that a component failed, or was skipped
// because of a failure.
func (c *Components) Broken(l coded.Literal) bool {
	v := &c.frame.Vars[l.Var]
	if v.Factor || l.States.Meets(v.Running) {
		return false
	}
	return l.States.Meets(v.Failed) || l.States.Meets(v.Skipped) && !c.FreelySkipped(l.Var)
}

func (c *Components) fit(ctx context.Context, v int) *Component {
	vars := c.frame.Vars
	m := &Component{Node: RootNode(c.frame, v), free: vars[v].Single}
	allowed := make([]bool, len(vars))
	for u := range vars {
		allowed[u] = vars[u].Factor && !vars[u].Proxy() && c.graph.MayCause(u, vars[v].Name())
	}
	for _, u := range c.graph.Parents(v) {
		allowed[u] = c.frame.Logged(u).Len() > 1
	}
	if len(c.graph.Parents(v)) > 0 {
		c.fitRules(m, allowed)
	}
	if !vars[v].Fails() {
		return m
	}

	// Hard inputs may make it fail together with what comes before it.
	for u := range vars {
		if source, ok := c.frame.Find(vars[u].InputsOf); ok && slices.Contains(c.graph.Ancestors(v), source) {
			allowed[u] = true
		}
	}
	c.fitFailure(ctx, m, allowed)
	// A callee's failure reaches one of its callers, which no cause of theirs can say.
	m.Node.Anchored = len(c.graph.Callees(v)) > 0 && m.Node.Rules == nil && len(m.Node.Causes) <= MaxAnchored
	return m
}

// remoteCost is the further evidence, in nats, that a cause needs if it lies
// beyond a component's parents: odds of 20 to 1.
const remoteCost = 3

// remote returns a component's ancestors beyond its parents. A stage can pass a
// bad output on and still report that it worked.
func (c *Components) remote(v int) []int {
	return slices.DeleteFunc(c.graph.Ancestors(v), func(u int) bool {
		confounded := c.graph.Order.ShareHidden(c.frame.Vars[u].Name(), c.frame.Vars[v].Name())
		return slices.Contains(c.graph.Parents(v), u) || confounded || c.frame.Logged(u).Len() < 2
	})
}
