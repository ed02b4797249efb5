// Package flow does statistical testing over a flow graph: it counts the paths
// from entry to exit, draws them uniformly, and weights the draws so that the
// least covered node or edge is covered as often as can be.
//
// The method is that of Denise, Gaudel and Gouraud, "A Generic Method for
// Statistical Testing" (ISSRE 2004).
package flow

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/dot"
	"github.com/mtcause/mtcause/internal/base/suggest"
)

// Graph is the routes through a system. It may have loops.
type Graph struct {
	// Nodes and Edges are sorted, so nothing depends on the order of the file.
	Nodes []string
	Edges []Edge
}

// Edge joins two of a graph's Nodes. Edges between the same nodes are distinct
// if their labels are.
type Edge struct {
	From, To int
	Label    string
}

// Parse reads a graph in DOT.
func Parse(r io.Reader, name string) (*Graph, error) {
	type named struct{ from, to, label string }
	index := map[string]int{}
	edges := map[named]bool{}
	err := dot.Parse(r, name, dot.Handler{
		Keys: append([]string{"label"}, dot.EdgeKeys...),
		Node: func(string, dot.Attributes) error { return nil },
		Edge: func(a, arrow, b string, attributes dot.Attributes) error {
			if attributes.Invisible() {
				return nil
			}
			left, right, err := dot.Ends(arrow, attributes)
			if err != nil || max(left, right) != dot.Head {
				return fmt.Errorf("the edge %s %s %s has no clear direction; write a -> b", a, arrow, b)
			}
			index[a], index[b] = 0, 0 // numbered once all are known
			if right == dot.Head {
				edges[named{a, b, attributes.Get("label")}] = true
			}
			if left == dot.Head {
				edges[named{b, a, attributes.Get("label")}] = true
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	if len(edges) == 0 {
		return nil, fmt.Errorf("%s: the graph has no edge; write the routes as in digraph { start -> work -> end }", name)
	}
	g := &Graph{Nodes: slices.Sorted(maps.Keys(index))}
	for i, node := range g.Nodes {
		index[node] = i
	}
	for e := range edges {
		g.Edges = append(g.Edges, Edge{index[e.from], index[e.to], e.label})
	}
	slices.SortFunc(g.Edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Label, b.Label))
	})
	return g, nil
}

func (g *Graph) node(name string) (int, error) {
	i, found := slices.BinarySearch(g.Nodes, name)
	if !found {
		return 0, fmt.Errorf("the graph has no node %q%s", name, suggest.Hint(name, g.Nodes))
	}
	return i, nil
}

// ends returns the named nodes or, if none is named, those that are not the
// given end of any edge.
func (g *Graph) ends(names []string, end func(Edge) int) (nodes []int, _ error) {
	for _, name := range names {
		v, err := g.node(name)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, v)
	}
	if len(names) > 0 {
		slices.Sort(nodes)
		return slices.Compact(nodes), nil
	}
	inner := make([]bool, len(g.Nodes))
	for _, e := range g.Edges {
		inner[end(e)] = true
	}
	for v := range g.Nodes {
		if !inner[v] {
			nodes = append(nodes, v)
		}
	}
	return nodes, nil
}

func (g *Graph) names(nodes []int) []string {
	names := make([]string, len(nodes))
	for i, v := range nodes {
		names[i] = g.Nodes[v]
	}
	return names
}

func (g *Graph) edgeName(e Edge) string {
	name := g.Nodes[e.From] + " -> " + g.Nodes[e.To]
	if e.Label != "" {
		name += " (" + e.Label + ")"
	}
	return name
}

// leaving returns the indices in Edges of each node's outgoing edges.
func (g *Graph) leaving() [][]int {
	out := make([][]int, len(g.Nodes))
	for i, e := range g.Edges {
		out[e.From] = append(out[e.From], i)
	}
	return out
}

// endless is the length of the longest walk from a node that leads to a loop.
const endless = math.MaxInt

// longestWalks returns the most edges that a walk from each node can have.
func (g *Graph) longestWalks() []int {
	const unvisited = -1
	longest := slices.Repeat([]int{unvisited}, len(g.Nodes))
	out := g.leaving()
	var visit func(v int) int
	visit = func(v int) int {
		if longest[v] == unvisited {
			longest[v] = endless // what a walk that returns to v will find
			most := 0
			for _, e := range out[v] {
				most = max(most, min(visit(g.Edges[e].To), endless-1)+1)
			}
			longest[v] = most
		}
		return longest[v]
	}
	for v := range g.Nodes {
		visit(v)
	}
	return longest
}
