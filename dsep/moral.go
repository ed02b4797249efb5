package dsep

import (
	"slices"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/admg"
)

// moral is the moral graph of the ancestors of x and y, in which a set of those
// ancestors d-separates x from y exactly if it cuts every path between them
// (Lauritzen et al. 1990; Richardson 2003 for two-headed arrows).
//
// Moralising joins each district (the nodes linked by two-headed arrows) and its
// parents into a clique. Here each clique is a star round an extra hub that
// cannot be cut, so the size stays linear. Vertices below len(nodes) are nodes,
// and the rest are hubs.
type moral struct {
	g     *admg.Graph
	nodes []int
	x, y  []int
	// The neighbours of v are ends[start[v]:start[v+1]].
	start, ends []int
	// cuttable says which vertices a separator may hold.
	cuttable []bool
}

// numbering is scratch space that maps a node to its vertex plus one. It is all
// zero between uses, so that a question costs only what its ancestors cost.
var numbering = sync.Pool{New: func() any { return new([]int) }}

// moralise builds the moral graph. With backDoor it leaves out the first arrow of
// each proper causal path from x to y, and protects the descendants of the other
// nodes on those paths; its separators are then the valid adjustment sets (van
// der Zander, Liśkiewicz and Textor 2019). The given variables are cut already.
func (q question) moralise(backDoor bool) *moral {
	scratch := numbering.Get().(*[]int)
	defer numbering.Put(scratch)
	if len(*scratch) < q.g.Len() {
		*scratch = make([]int, q.g.Len())
	}
	a := ancestry{g: q.g, number: *scratch, causes: len(q.x)}
	defer a.release()

	m := &moral{g: q.g, x: a.add(q.x), y: a.add(q.y)}
	given := a.add(q.given)
	a.grow()
	m.nodes = a.nodes
	causal, forbidden := make([]bool, len(a.nodes)), make([]bool, len(a.nodes))
	if backDoor {
		causal, forbidden = a.causal(m.x, m.y)
	}
	pairs, size := a.stars(causal)
	afterGiven := len(m.x) + len(m.y) + len(given)
	if len(given) > 0 {
		isGiven := func(v int) bool { return given[0] <= v && v < afterGiven }
		pairs = slices.DeleteFunc(pairs, func(pair [2]int) bool { return isGiven(pair[0]) || isGiven(pair[1]) })
	}
	m.start, m.ends = adjacency(size, pairs, true)
	m.cuttable = make([]bool, size)
	for v := afterGiven; v < len(m.nodes); v++ {
		m.cuttable[v] = !forbidden[v] && !q.g.Hidden(m.nodes[v])
	}
	return m
}

func (m *moral) neighbours(v int) []int { return m.ends[m.start[v]:m.start[v+1]] }

func (m *moral) names(vertices []int) []string {
	nodes := make([]int, len(vertices))
	for i, v := range vertices {
		nodes[i] = m.nodes[v]
	}
	return m.g.Names(nodes)
}

// ancestry is the subgraph of some nodes and their ancestors, numbered afresh.
// The first few vertices are the causes, x.
type ancestry struct {
	g      *admg.Graph
	number []int
	nodes  []int
	causes int
	// arrows holds {child, parent}.
	arrows [][2]int
}

func (a *ancestry) vertex(node int) int {
	if a.number[node] == 0 {
		a.nodes = append(a.nodes, node)
		a.number[node] = len(a.nodes)
	}
	return a.number[node] - 1
}

func (a *ancestry) add(nodes []int) []int {
	vertices := make([]int, len(nodes))
	for i, node := range nodes {
		vertices[i] = a.vertex(node)
	}
	return vertices
}

func (a *ancestry) grow() {
	for v := 0; v < len(a.nodes); v++ {
		for _, parent := range a.g.Parents(a.nodes[v]) {
			a.arrows = append(a.arrows, [2]int{v, a.vertex(parent)})
		}
	}
}

func (a *ancestry) release() {
	for _, node := range a.nodes {
		a.number[node] = 0
	}
}

// causal finds the vertices after x on directed paths from x to y that do not
// return to x, and those vertices with their descendants.
func (a *ancestry) causal(x, y []int) (causal, forbidden []bool) {
	n := len(a.nodes)
	upStart, up := adjacency(n, a.arrows, false)
	reversed := make([][2]int, len(a.arrows))
	for i, arrow := range a.arrows {
		reversed[i] = [2]int{arrow[1], arrow[0]}
	}
	downStart, down := adjacency(n, reversed, false)
	children := func(v int) []int { return down[downStart[v]:downStart[v+1]] }

	_, causal = admg.Reach(n, y, func(v int) []int {
		if v < a.causes {
			return nil
		}
		return up[upStart[v]:upStart[v+1]]
	})
	_, affected := admg.Reach(n, x, children)
	var list []int
	for v := range causal {
		if causal[v] = causal[v] && affected[v] && v >= a.causes; causal[v] {
			list = append(list, v)
		}
	}
	_, forbidden = admg.Reach(n, list, children)
	return causal, forbidden
}

// stars links each vertex to its district's hub, and to its children's hubs
// except along arrows from x to a causal vertex. size counts vertices and hubs.
func (a *ancestry) stars(causal []bool) (pairs [][2]int, size int) {
	size = len(a.nodes)
	hub := make([]int, size)
	pairs = make([][2]int, 0, size+len(a.arrows))
	var stack []int
	for first := range a.nodes {
		if hub[first] != 0 {
			continue
		}
		hub[first] = size
		for stack = append(stack, first); len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			pairs = append(pairs, [2]int{v, size})
			for _, spouse := range a.g.Spouses(a.nodes[v]) {
				if w := a.number[spouse] - 1; w >= 0 && hub[w] == 0 {
					hub[w] = size
					stack = append(stack, w)
				}
			}
		}
		size++
	}
	for _, arrow := range a.arrows {
		if child, parent := arrow[0], arrow[1]; parent >= a.causes || !causal[child] {
			pairs = append(pairs, [2]int{parent, hub[child]})
		}
	}
	return pairs, size
}

// adjacency groups pairs by their first vertex, or by both, so that v is paired
// with ends[start[v]:start[v+1]].
func adjacency(n int, pairs [][2]int, both bool) (start, ends []int) {
	start = make([]int, n+1)
	for _, p := range pairs {
		start[p[0]+1]++
		if both {
			start[p[1]+1]++
		}
	}
	for v := range n {
		start[v+1] += start[v]
	}
	ends = make([]int, start[n])
	free := slices.Clone(start)
	for _, p := range pairs {
		ends[free[p[0]]] = p[1]
		free[p[0]]++
		if both {
			ends[free[p[1]]] = p[0]
			free[p[1]]++
		}
	}
	return start, ends
}

// compare orders vertices by name, so that no answer depends on how the graph
// was built.
func (m *moral) compare(v, w int) int {
	return strings.Compare(m.g.Name(m.nodes[v]), m.g.Name(m.nodes[w]))
}
