// Package admg stores an acyclic graph with one- and two-headed arrows as
// lists of numbered nodes. It is the underlying type of dag.Graph, so that
// package dsep can walk a graph by number without the numbers being public.
package admg

import (
	"maps"
	"math"
	"slices"
)

// Graph is an acyclic directed mixed graph. The zero value is empty. Slices that
// its methods return belong to the graph.
type Graph struct {
	nodes []node
	ids   map[string]int
	links map[link]struct{}
	// epoch numbers the cycle searches, so that their marks need no clearing.
	epoch int
	// given lists the nodes on which every question about the graph is conditioned.
	given []int
}

type node struct {
	name                       string
	hidden, adjusted, given    bool
	parents, children, spouses []int
	// level never falls along an arrow.
	level, seen int
}

type link struct {
	from, to int32
	both     bool
}

// Len is the number of nodes, which are numbered from 0.
func (g *Graph) Len() int { return len(g.nodes) }

// ID finds a node's number.
func (g *Graph) ID(name string) (int, bool) {
	v, ok := g.ids[name]
	return v, ok
}

func (g *Graph) Name(v int) string            { return g.nodes[v].name }
func (g *Graph) Hidden(v int) bool            { return g.nodes[v].hidden }
func (g *Graph) SetHidden(v int, hidden bool) { g.nodes[v].hidden = hidden }
func (g *Graph) SetAdjusted(v int, is bool)   { g.nodes[v].adjusted = is }
func (g *Graph) Parents(v int) []int          { return g.nodes[v].parents }
func (g *Graph) Children(v int) []int         { return g.nodes[v].children }
func (g *Graph) Spouses(v int) []int          { return g.nodes[v].spouses }

// Adjusted returns the sorted names of the nodes that the graph's file marks as adjusted for.
func (g *Graph) Adjusted() (names []string) {
	for _, n := range g.nodes {
		if n.adjusted {
			names = append(names, n.name)
		}
	}
	slices.Sort(names)
	return names
}

// Give conditions every question about the graph on a node. No public function does that.
func (g *Graph) Give(v int) {
	if !g.nodes[v].given {
		g.nodes[v].given = true
		g.given = append(g.given, v)
	}
}

// Given lists the nodes that were passed to Give.
func (g *Graph) Given() []int { return g.given }

// Edges is the number of arrows, with one head or two.
func (g *Graph) Edges() int { return len(g.links) }

// Names returns the sorted names of the nodes, never nil.
func (g *Graph) Names(nodes []int) []string {
	names := make([]string, len(nodes))
	for i, v := range nodes {
		names[i] = g.nodes[v].name
	}
	slices.Sort(names)
	return names
}

// Add returns the number of the named node, adding it if it is new.
func (g *Graph) Add(name string) int {
	if v, ok := g.ids[name]; ok {
		return v
	}
	if g.ids == nil {
		g.ids, g.links = map[string]int{}, map[link]struct{}{}
	}
	g.ids[name] = len(g.nodes)
	g.nodes = append(g.nodes, node{name: name})
	return len(g.nodes) - 1
}

// Rename gives every node the name that its present one maps to. Those must be distinct.
func (g *Graph) Rename(names map[string]string) {
	clear(g.ids)
	for v := range g.nodes {
		g.nodes[v].name = names[g.nodes[v].name]
		g.ids[g.nodes[v].name] = v
	}
}

// HasArrow reports whether there is an arrow v → w.
func (g *Graph) HasArrow(v, w int) bool {
	_, ok := g.links[link{from: int32(v), to: int32(w)}]
	return ok
}

// Joined reports whether any arrow lies between two nodes.
func (g *Graph) Joined(v, w int) bool {
	_, married := g.links[link{int32(min(v, w)), int32(max(v, w)), true}]
	return married || g.HasArrow(v, w) || g.HasArrow(w, v)
}

// Marry adds v ↔ w for two distinct nodes.
func (g *Graph) Marry(v, w int) {
	key := link{int32(min(v, w)), int32(max(v, w)), true}
	if _, ok := g.links[key]; ok {
		return
	}
	g.links[key] = struct{}{}
	g.nodes[v].spouses = append(g.nodes[v].spouses, w)
	g.nodes[w].spouses = append(g.nodes[w].spouses, v)
}

// AddArrow adds v → w and returns true, unless that would close a cycle.
func (g *Graph) AddArrow(v, w int) bool {
	if g.HasArrow(v, w) {
		return true
	}
	if v == w || !g.makeRoom(v, w) {
		return false
	}
	g.links[link{from: int32(v), to: int32(w)}] = struct{}{}
	g.nodes[v].children = append(g.nodes[v].children, w)
	g.nodes[w].parents = append(g.nodes[w].parents, v)
	return true
}

// makeRoom raises levels until w is no lower than v, and reports whether v is
// out of w's reach. It searches back from v within v's level for √m arrows at
// most, then lifts w and its descendants, which costs O(√m) per arrow over any
// order of m insertions (after Bender, Fineman, Gilbert and Tarjan, "A new
// approach to incremental cycle detection and related problems", 2016).
func (g *Graph) makeRoom(v, w int) bool {
	level := g.nodes[v].level
	if level < g.nodes[w].level {
		return true
	}
	if len(g.nodes[w].children) == 0 {
		g.nodes[w].level = level
		return true
	}
	if !g.markBehind(v) {
		level++
	}
	if g.nodes[w].seen == g.epoch {
		return false
	}
	return g.nodes[w].level == level || !g.lift(w, level)
}

// markBehind marks v and its ancestors on the same level, and reports whether it
// found them all within its budget.
func (g *Graph) markBehind(v int) bool {
	g.epoch++
	g.nodes[v].seen = g.epoch
	budget := int(math.Sqrt(float64(len(g.links)))) + 1
	for stack := []int{v}; len(stack) > 0; {
		u := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, p := range g.nodes[u].parents {
			if budget--; budget < 0 {
				return false
			}
			if n := &g.nodes[p]; n.level == g.nodes[v].level && n.seen != g.epoch {
				n.seen = g.epoch
				stack = append(stack, p)
			}
		}
	}
	return true
}

// lift raises w and its descendants to at least level, and reports whether it
// met a marked node. It always finishes, so that the levels stay in order.
func (g *Graph) lift(w, level int) (met bool) {
	g.nodes[w].level = level
	for stack := []int{w}; len(stack) > 0; {
		u := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, c := range g.nodes[u].children {
			n := &g.nodes[c]
			met = met || n.seen == g.epoch
			if n.level < level {
				n.level = level
				stack = append(stack, c)
			}
		}
	}
	return met
}

// Reach lists, each once and in breadth-first order, the start nodes and all
// that next leads to from them. It also returns them as a set.
func Reach(n int, start []int, next func(v int) []int) (list []int, in []bool) {
	in = make([]bool, n)
	add := func(nodes []int) {
		for _, v := range nodes {
			if !in[v] {
				in[v] = true
				list = append(list, v)
			}
		}
	}
	add(start)
	for i := 0; i < len(list); i++ {
		add(next(list[i]))
	}
	return list, in
}

// Clone returns a copy that shares nothing with g.
func (g *Graph) Clone() *Graph {
	c := &Graph{slices.Clone(g.nodes), maps.Clone(g.ids), maps.Clone(g.links), g.epoch, slices.Clone(g.given)}
	for i := range c.nodes {
		n := &c.nodes[i]
		n.parents, n.children, n.spouses = slices.Clone(n.parents), slices.Clone(n.children), slices.Clone(n.spouses)
	}
	return c
}
