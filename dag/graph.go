// Package dag holds causal graphs: named variables, some of them hidden, joined
// by arrows that never form a cycle, and by two-headed arrows that stand for an
// unknown common cause. It reads and writes DOT and dagitty's text.
//
// Every list of names is sorted unless it says otherwise, so results do not
// depend on the order in which a graph was built. Any number of goroutines may
// read a graph while none changes it.
package dag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/admg"
)

// Graph is a causal graph over named variables. The zero value is empty.
type Graph admg.Graph

// New returns an empty graph.
func New() *Graph { return &Graph{} }

func (g *Graph) store() *admg.Graph { return (*admg.Graph)(g) }

// CycleError is the refusal of an arrow that would close a cycle.
type CycleError struct {
	// Cycle follows the arrows and ends where it starts. The refused arrow is
	// its last.
	Cycle []string
}

func (e *CycleError) Error() string {
	return "the arrows form a cycle: " + strings.Join(e.Cycle, " -> ")
}

// AddNode adds a variable, unless it is there already.
func (g *Graph) AddNode(name string) { g.store().Add(name) }

// Hide marks a variable as unobserved, adding it if it is new.
func (g *Graph) Hide(name string) { g.store().SetHidden(g.store().Add(name), true) }

// AddEdge adds the arrow from → to, and either end that is new. If that would
// close a cycle, it adds nothing and returns a [*CycleError]. Adding m arrows in
// any order costs O(m√m) at worst.
func (g *Graph) AddEdge(from, to string) error {
	if from == to {
		return &CycleError{[]string{from, to}}
	}
	s := g.store()
	v, w := s.Add(from), s.Add(to)
	if !s.AddArrow(v, w) {
		return &CycleError{append(g.shortestPath(w, v), to)}
	}
	return nil
}

// AddBidirected adds a ↔ b, which says that the two share a hidden cause, and
// either end that is new. The ends must differ.
func (g *Graph) AddBidirected(a, b string) error {
	if a == b {
		return fmt.Errorf("a two-headed arrow joins %q to itself", a)
	}
	s := g.store()
	s.Marry(s.Add(a), s.Add(b))
	return nil
}

// Has reports whether the graph has the variable.
func (g *Graph) Has(name string) bool {
	_, ok := g.store().ID(name)
	return ok
}

// Hidden reports whether the graph has the variable, marked as unobserved.
func (g *Graph) Hidden(name string) bool {
	v, ok := g.store().ID(name)
	return ok && g.store().Hidden(v)
}

// HasEdge reports whether the graph has the arrow from → to.
func (g *Graph) HasEdge(from, to string) bool {
	v, hasFrom := g.store().ID(from)
	w, hasTo := g.store().ID(to)
	return hasFrom && hasTo && g.store().HasArrow(v, w)
}

// Nodes lists the variables, hidden ones too.
func (g *Graph) Nodes() []string { return g.store().Names(g.all()) }

// Parents lists the variables with an arrow to name.
func (g *Graph) Parents(name string) []string { return g.adjacent(name, g.store().Parents) }

// Children lists the variables with an arrow from name.
func (g *Graph) Children(name string) []string { return g.adjacent(name, g.store().Children) }

// Spouses lists the variables that share a two-headed arrow with name.
func (g *Graph) Spouses(name string) []string { return g.adjacent(name, g.store().Spouses) }

// Ancestors lists the variables from which one arrow or more lead to any of
// names. One of names is listed only if it is an ancestor of another.
func (g *Graph) Ancestors(names ...string) []string { return g.beyond(names, g.store().Parents) }

// Descendants lists the variables to which one arrow or more lead from any of
// names. One of names is listed only if it is a descendant of another.
func (g *Graph) Descendants(names ...string) []string { return g.beyond(names, g.store().Children) }

// Clone returns a copy that shares nothing with g.
func (g *Graph) Clone() *Graph { return (*Graph)(g.store().Clone()) }

func (g *Graph) all() []int {
	nodes := make([]int, g.store().Len())
	for v := range nodes {
		nodes[v] = v
	}
	return nodes
}

func (g *Graph) adjacent(name string, next func(int) []int) []string {
	v, ok := g.store().ID(name)
	if !ok {
		return nil
	}
	return g.store().Names(next(v))
}

func (g *Graph) beyond(names []string, next func(int) []int) []string {
	var start []int
	for _, name := range names {
		if v, ok := g.store().ID(name); ok {
			start = append(start, next(v)...)
		}
	}
	reached, _ := admg.Reach(g.store().Len(), start, next)
	return g.store().Names(reached)
}

// byName returns a copy of nodes in the order of their names.
func (g *Graph) byName(nodes []int) []int {
	return slices.SortedFunc(slices.Values(nodes), func(v, w int) int {
		return strings.Compare(g.store().Name(v), g.store().Name(w))
	})
}
