package graphfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/dot"
	"github.com/mtcause/mtcause/internal/base/suggest"
)

// maxOpenEdges bounds the edges of a graph in which some need a direction. orient can take
// cubic time, and the programs that write such graphs stop at far fewer.
const maxOpenEdges = 10_000

// An OpenEdge joins two nodes, and has a circle or no head.
type OpenEdge struct {
	A, B     int
	AtA, AtB dot.End
}

// Arrow writes the edge as dagitty does, from one of its nodes.
func (e OpenEdge) Arrow(from int) string {
	left, right := e.AtA, e.AtB
	if from == e.B {
		left, right = right, left
	}
	if left == dot.Tail && right == dot.Tail {
		return "--"
	}
	return [...]string{dot.Tail: "-", dot.Head: "<", dot.Circle: "@"}[left] + "-" +
		[...]string{dot.Tail: "-", dot.Head: ">", dot.Circle: "@"}[right]
}

type nodeSet = map[int]bool

// An orienter holds, for each node, those of the remaining nodes that any edge joins it to,
// and those that an edge with no direction does.
type orienter struct {
	g                    *admg.Graph
	adjacent, undirected []nodeSet
}

// orient adds an arrow for each edge whose ends are alike, so that no cycle arises and no
// new collider between variables that are not adjacent. All graphs that can be made so have
// the same independences. It takes away, one by one, nodes that can come last (Dor and
// Tarsi, "A simple algorithm to construct a consistent extension of a partially oriented
// graph", 1992).
func orient(g *admg.Graph, edges []OpenEdge) error {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e OpenEdge) bool { return e.AtA != e.AtB })
	if len(edges) == 0 {
		return nil
	}
	if len(edges)+g.Edges() > maxOpenEdges {
		return fmt.Errorf("a graph with undirected edges has more than the limit of %d edges; give each a direction", maxOpenEdges)
	}
	o := newOrienter(g, edges)
	var queue []int
	for v, others := range o.adjacent {
		if len(others) > 0 {
			queue = append(queue, v)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; len(o.adjacent[v]) > 0 && o.canBeLast(v) {
			queue = append(queue, o.takeAway(v)...)
		}
	}
	var stuck []int
	for v, others := range o.undirected {
		if len(others) > 0 {
			stuck = append(stuck, v)
		}
	}
	if stuck != nil {
		return fmt.Errorf("any directions for the undirected edges at %s make a cycle or a new collider, "+
			"so the graph does not say what is independent; give some of them a direction", suggest.List(g.Names(stuck)))
	}
	return nil
}

func newOrienter(g *admg.Graph, edges []OpenEdge) *orienter {
	o := &orienter{g, make([]nodeSet, g.Len()), make([]nodeSet, g.Len())}
	join := func(sets []nodeSet, v, w int) {
		for _, pair := range [...][2]int{{v, w}, {w, v}} {
			if sets[pair[0]] == nil {
				sets[pair[0]] = nodeSet{}
			}
			sets[pair[0]][pair[1]] = true
		}
	}
	for v := range g.Len() {
		for _, w := range slices.Concat(g.Parents(v), g.Spouses(v)) {
			join(o.adjacent, v, w)
		}
	}
	for _, e := range edges {
		join(o.adjacent, e.A, e.B)
		join(o.undirected, e.A, e.B)
	}
	return o
}

// canBeLast reports whether v has no child left, and its undirected edges can point at it.
// A two-headed arrow keeps its head at v even when its other end is gone.
func (o *orienter) canBeLast(v int) bool {
	if slices.ContainsFunc(o.g.Children(v), func(child int) bool { return o.adjacent[v][child] }) {
		return false
	}
	for parent := range o.undirected[v] {
		for other := range o.adjacent[v] {
			if other != parent && !o.adjacent[parent][other] {
				return false
			}
		}
		if slices.ContainsFunc(o.g.Spouses(v), func(spouse int) bool { return !o.g.Joined(parent, spouse) && !o.adjacent[parent][spouse] }) {
			return false
		}
	}
	return true
}

// takeAway points v's undirected edges at it, and returns the nodes that it was joined to.
func (o *orienter) takeAway(v int) []int {
	others := slices.Sorted(maps.Keys(o.adjacent[v]))
	for _, w := range others {
		if o.undirected[v][w] {
			o.g.AddArrow(w, v) // all of v's descendants are gone, so there is no cycle
		}
		delete(o.adjacent[w], v)
		delete(o.undirected[w], v)
	}
	o.adjacent[v], o.undirected[v] = nil, nil
	return others
}
