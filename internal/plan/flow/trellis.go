package flow

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/admg"
)

// The limits keep a trellis within memory. They were chosen by hand.
const (
	maxArcs = 2_000_000
	// maxWords bounds the memory of one table of counts, in machine words.
	maxWords = 40_000_000
)

var errTooLarge = errors.New("the paths are too long to count; lower --max-length, or forbid fewer routes with gaps")

// trellis is the graph unrolled in time, so that it has no loop: a vertex is a
// node, the automaton's state, and the number of edges that may still follow. The
// walks from vertex 0 to a final vertex are exactly the allowed paths.
type trellis struct {
	// arcs is sorted by from, and every arc leads to a later vertex. Those that
	// leave v are arcs[first[v]:first[v+1]].
	arcs  []arc
	first []int32
	final []bool
	// onward counts the walks from each vertex to a final one, and before those
	// from vertex 0 to it.
	onward, before []big.Int
	// nodes and edges count those of the graph.
	nodes, edges int
}

// An arc enters a node by an edge, which is -1 at the entry.
type arc struct{ from, to, node, edge int32 }

// unroll builds the trellis. A vertex is allowed no more edges than its longest walk has,
// so where the bound cannot bind, as in a graph with no loop, a node is not repeated.
func unroll(g *Graph, routes *automaton, entries, exits []int, maxLength int) (*trellis, error) {
	type place struct{ node, state, allowed int }
	t := &trellis{nodes: len(g.Nodes), edges: len(g.Edges)}
	out := g.leaving()
	distance := distancesTo(g, exits)
	longest := g.longestWalks()
	places := []place{{}}
	ids := map[place]int32{}
	enter := func(from, node, edge, allowed int) {
		p := place{node, routes.next(places[from].state, node), min(allowed, longest[node])}
		if p.state == forbidden || distance[node] > allowed {
			return
		}
		if ids[p] == 0 { // no arc enters vertex 0, so the place is new
			ids[p] = int32(len(places))
			places = append(places, p)
		}
		t.arcs = append(t.arcs, arc{int32(from), ids[p], int32(node), int32(edge)})
	}
	for _, node := range entries {
		enter(0, node, -1, min(maxLength, endless-1))
	}
	for v := 1; v < len(places); v++ {
		for _, e := range out[places[v].node] {
			enter(v, g.Edges[e].To, e, places[v].allowed-1)
		}
		if len(t.arcs) > maxArcs || len(routes.states) > maxArcs/20 {
			return nil, errTooLarge
		}
	}

	// Every arc lowers the edges allowed, so those put the vertices in order.
	slices.SortStableFunc(places[1:], func(a, b place) int { return cmp.Compare(b.allowed, a.allowed) })
	number := make([]int32, len(places))
	t.final = make([]bool, len(places))
	for v := 1; v < len(places); v++ {
		number[ids[places[v]]] = int32(v)
		t.final[v] = distance[places[v].node] == 0
	}
	for i, a := range t.arcs {
		t.arcs[i].from = number[a.from]
		t.arcs[i].to = number[a.to]
	}
	slices.SortStableFunc(t.arcs, func(a, b arc) int { return cmp.Compare(a.from, b.from) })
	return t, t.count()
}

// distancesTo returns the fewest edges from each node to an exit.
func distancesTo(g *Graph, exits []int) []int {
	distance := slices.Repeat([]int{math.MaxInt}, len(g.Nodes))
	into := make([][]int, len(g.Nodes))
	for _, e := range g.Edges {
		into[e.To] = append(into[e.To], e.From)
	}
	for _, v := range exits {
		distance[v] = 0
	}
	nearestFirst, _ := admg.Reach(len(g.Nodes), exits, func(v int) []int { return into[v] })
	for _, v := range nearestFirst {
		for _, from := range into[v] {
			distance[from] = min(distance[from], distance[v]+1)
		}
	}
	return distance
}

// count fills in the counts, and drops the arcs that lie on no path.
func (t *trellis) count() error {
	n := len(t.final)
	t.onward = make([]big.Int, n)
	t.before = make([]big.Int, n)
	t.first = make([]int32, n+1)
	for v, final := range t.final {
		if final {
			t.onward[v].SetInt64(1)
		}
	}
	words := 0
	for _, a := range slices.Backward(t.arcs) {
		t.onward[a.from].Add(&t.onward[a.from], &t.onward[a.to])
		words += len(t.onward[a.from].Bits())
		if words > maxWords {
			return errTooLarge
		}
	}
	t.arcs = slices.DeleteFunc(t.arcs, func(a arc) bool { return t.onward[a.to].Sign() == 0 })
	t.before[0].SetInt64(1)
	for _, a := range t.arcs {
		t.before[a.to].Add(&t.before[a.to], &t.before[a.from])
		t.first[a.from+1]++
	}
	for v := range n {
		t.first[v+1] += t.first[v]
	}
	return nil
}

// through counts, for each vertex, the walks to a final vertex that take an arc
// of an element: the sum over its arcs of onward[to] if the arc is one, and else
// of through[to]. It reuses the memory of counts, which may be nil.
func (t *trellis) through(e element, counts []big.Int) []big.Int {
	if counts == nil {
		counts = make([]big.Int, len(t.final))
	}
	for v := range counts {
		counts[v].SetInt64(0)
	}
	for _, a := range slices.Backward(t.arcs) {
		rest := &counts[a.to]
		if e.has(a) {
			rest = &t.onward[a.to]
		}
		counts[a.from].Add(&counts[a.from], rest)
	}
	return counts
}

// path returns the arcs of the path with a given rank among those through an
// element, whose counts are given. It uses up rank, which must be below counts[0].
//
// This is unranking: at each vertex, the walk that ends there comes first, and then those
// by each arc. Until the element is met, only the walks that will meet it count.
func (t *trellis) path(rank *big.Int, e element, counts []big.Int) (path []arc) {
	one := big.NewInt(1)
	met := false
	for v := int32(0); ; v = path[len(path)-1].to {
		if met && t.final[v] {
			if rank.Sign() == 0 {
				return path
			}
			rank.Sub(rank, one)
		}
		for _, a := range t.arcs[t.first[v]:t.first[v+1]] {
			rest := &counts[a.to]
			if met || e.has(a) {
				rest = &t.onward[a.to]
			}
			if rank.Cmp(rest) < 0 {
				path = append(path, a)
				met = met || e.has(a)
				break
			}
			rank.Sub(rank, rest)
		}
	}
}

// below draws uniformly from 0 to n − 1, by rejection.
func below(n *big.Int, rng *rand.Rand) *big.Int {
	bytes := make([]byte, (n.BitLen()+7)/8)
	for x := new(big.Int); ; {
		for i := range bytes {
			bytes[i] = byte(rng.Uint32())
		}
		if x.SetBytes(bytes).Rsh(x, uint(8*len(bytes)-n.BitLen())).Cmp(n) < 0 {
			return x
		}
	}
}
