// Package structure is the engine's second stage. From a frame and the order that the
// user gave, it finds the causal Graph among factors and components, whatever the
// verdicts: which comes after which, which go together, and which combinations of
// states cannot exist.
package structure

import (
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/engine/cases"
)

// Graph is the known order of a frame's variables, with the ties that its rows show.
// It tests a tie when first asked, and is safe for concurrent use.
type Graph struct {
	// Order holds the arrows among the log's columns: those that were given, and those
	// that failures give away.
	Order *Order

	frame             *cases.Frame
	parents, children [][]int // among components
	factors           []func() []int
	allFactors        []int
	mixes             func() mixes
	// undeclared holds the adjustments for any invariant that the user's graph does not name.
	undeclared func() *Adjustments
}

// New finds a frame's graph. It leaves order as it is.
func New(frame *cases.Frame, order *Order) *Graph {
	g := &Graph{frame: frame, Order: &Order{order.Graph.Clone(), order.Declared, order.calls}}
	g.mixes = sync.OnceValue(g.countMixes)
	g.undeclared = sync.OnceValue(func() *Adjustments { return g.newAdjustments(anyVerdict) })
	for v := range frame.Vars {
		if frame.Vars[v].Factor {
			g.allFactors = append(g.allFactors, v)
		}
		g.factors = append(g.factors, sync.OnceValue(func() []int { return g.tiedFactors(v) }))
	}
	g.inferOrder()
	g.link()
	return g
}

// link carries the order over from columns to variables. Components that the
// log cannot tell apart take the parents of the earliest.
func (g *Graph) link() {
	vars := g.frame.Vars
	g.parents = make([][]int, len(vars))
	g.children = make([][]int, len(vars))
	linked := make([]bool, len(vars))
	for _, name := range g.Order.Graph.Order() {
		v, ok := g.frame.Find(name)
		if !ok || linked[v] {
			continue
		}
		linked[v] = true
		if vars[v].Factor || vars[v].Choice() {
			continue
		}
		for _, cause := range g.Order.Causes(name) {
			u, ok := g.frame.Find(cause)
			component := ok && !vars[u].Factor
			if component && u != v && !slices.Contains(g.parents[v], u) {
				g.parents[v] = append(g.parents[v], u)
				g.children[u] = append(g.children[u], v)
			}
		}
		slices.Sort(g.parents[v])
	}
}

// Parents returns the components whose output v is known to use.
func (g *Graph) Parents(v int) []int { return g.parents[v] }

// Callees returns the parents that v calls. Their failures reach it, but it
// decides whether they run.
func (g *Graph) Callees(v int) []int {
	return slices.DeleteFunc(slices.Clone(g.parents[v]), func(u int) bool {
		for _, caller := range g.frame.Vars[v].Members {
			for _, callee := range g.frame.Vars[u].Members {
				if g.Order.calls[[2]string{caller.Name, callee.Name}] {
					return false
				}
			}
		}
		return true
	})
}

// Assigned reports whether something else settles that a component runs: it is
// part of a call graph, or an option of a choice.
func (g *Graph) Assigned(v int) bool {
	called := slices.ContainsFunc(g.children[v], func(caller int) bool { return slices.Contains(g.Callees(caller), v) })
	return called || len(g.Callees(v)) > 0 || g.frame.Vars[v].Exclusive
}

// Ancestors returns the components known to come before v.
func (g *Graph) Ancestors(v int) []int { return g.Reach(v, g.Parents) }

// Descendants returns the components known to come after v.
func (g *Graph) Descendants(v int) []int {
	return g.Reach(v, func(u int) []int { return g.children[u] })
}

// Reach returns the variables that one or more steps from v lead to, in rising order.
func (g *Graph) Reach(v int, step func(int) []int) []int {
	first := step(v)
	if len(first) == 0 {
		return nil
	}
	found, _ := admg.Reach(len(g.frame.Vars), first, step)
	slices.Sort(found)
	return found
}

// related marks v and the components known to come before or after it.
func (g *Graph) related(v int) map[int]bool {
	related := map[int]bool{v: true}
	for _, u := range slices.Concat(g.Ancestors(v), g.Descendants(v)) {
		related[u] = true
	}
	return related
}

// Fixed reports whether the user's graph names both variables, and so settles
// what lies between them.
func (g *Graph) Fixed(u, v int) bool {
	return g.Order.Declares(g.frame.Vars[u].Members[0].Column) && g.Order.Declares(g.frame.Vars[v].Members[0].Column)
}

// MayCause reports whether the user's graph allows an arrow from u to a column.
func (g *Graph) MayCause(u int, column string) bool {
	if component := g.frame.Vars[u].CausesOf; component != "" {
		return g.Order.mediated(component, column)
	}
	return !g.Order.Declares(column) || slices.ContainsFunc(g.frame.Vars[u].Members, func(m cases.Member) bool {
		return !g.Order.Declares(m.Column) || slices.Contains(g.Order.Causes(column), m.Column)
	})
}
