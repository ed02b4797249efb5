package eliminate

import (
	"container/heap"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// cellsPerAttempt is about how many cells cost as much time as ordering one
	// node once. Planning stops when it has cost as much as it could save.
	cellsPerAttempt = 1500
	mostAttempts    = 24
	// widest is more neighbours than any table that fits in memory can have.
	widest = 64
)

// plan finds a cheap order that ends with keep. Finding the best is NP-hard, so
// it takes the best of some greedy ones (Kjærulff 1990): by the smallest table,
// by the least weighted fill-in, and by fill-in with seeded noise.
func (p *Problem) plan(keep int, maxCells float64) (best []int, ok bool) {
	for _, f := range p.factors {
		maxCells -= p.cells(f.nodes)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for attempt := range mostAttempts {
		if maxCells < 0 || best != nil && maxCells < float64(attempt*cellsPerAttempt*len(p.sizes)) {
			break
		}
		g := p.newGreedy(keep, attempt > 0)
		for v := 0; attempt > 1 && v < len(g.bias); v++ {
			g.bias[v] = 1 + rng.Float64()/2
		}
		if order, cells := g.order(maxCells); order != nil {
			best, maxCells = order, cells
		}
	}
	return best, best != nil
}

// greedy is the graph that joins the nodes of each factor, as elimination changes
// it. Lists of neighbours are sorted, and may hold eliminated nodes until next read.
type greedy struct {
	*Problem
	keep       int
	byFill     bool
	neighbours [][]int
	degree     []int
	gone       []bool
	bias       []float64
	current    []candidate
	queue      queue
}

func (p *Problem) newGreedy(keep int, byFill bool) *greedy {
	n := len(p.sizes)
	g := &greedy{
		Problem: p, keep: keep, byFill: byFill, neighbours: make([][]int, n), degree: make([]int, n),
		gone: make([]bool, n), bias: slices.Repeat([]float64{1}, n), current: make([]candidate, n),
	}
	for _, f := range p.factors {
		g.join(f.nodes)
	}
	return g
}

// join makes a clique of nodes, and returns the pairs that were not yet joined.
func (g *greedy) join(nodes []int) (added [][2]int) {
	for _, v := range nodes {
		for _, w := range nodes {
			if i, found := slices.BinarySearch(g.neighbours[v], w); !found && v != w {
				g.neighbours[v] = slices.Insert(g.neighbours[v], i, w)
				if g.degree[v]++; v < w && g.byFill {
					added = append(added, [2]int{v, w})
				}
			}
		}
	}
	return added
}

func (g *greedy) live(v int) []int {
	if len(g.neighbours[v]) > g.degree[v] {
		g.neighbours[v] = slices.DeleteFunc(g.neighbours[v], func(w int) bool { return g.gone[w] })
	}
	return g.neighbours[v]
}

func (g *greedy) joined(v, w int) bool {
	_, found := slices.BinarySearch(g.neighbours[v], w)
	return found
}

// order returns an order and its cells, or nil as soon as they pass maxCells.
func (g *greedy) order(maxCells float64) (order []int, cells float64) {
	for v := range g.sizes {
		g.score(v)
	}
	for g.queue.Len() > 0 {
		c := heap.Pop(&g.queue).(candidate)
		if g.gone[c.node] || c != g.current[c.node] {
			continue
		}
		if cells += c.cells; cells > maxCells {
			return nil, 0
		}
		order = append(order, c.node)
		g.remove(c.node)
	}
	return append(order, g.keep), cells
}

// remove eliminates v, and scores again the nodes whose fill-in that changes.
func (g *greedy) remove(v int) {
	around := g.live(v)
	g.gone[v] = true
	for _, w := range around {
		g.degree[w]--
	}
	changed := slices.Clone(around)
	for _, pair := range g.join(around) {
		a, b := pair[0], pair[1]
		if g.degree[a] > g.degree[b] {
			a, b = b, a
		}
		for _, w := range g.live(a) {
			if g.joined(b, w) {
				changed = append(changed, w)
			}
		}
	}
	slices.Sort(changed)
	for _, w := range slices.Compact(changed) {
		g.score(w)
	}
}

func (g *greedy) score(v int) {
	if v == g.keep {
		return
	}
	c := candidate{node: v, fill: math.Inf(1), cells: math.Inf(1)}
	if g.degree[v] <= widest {
		around := g.live(v)
		c.fill, c.cells = 0, float64(g.sizes[v])*g.cells(around)
		for i := 0; g.byFill && i < len(around); i++ {
			for _, w := range around[:i] {
				if !g.joined(around[i], w) {
					c.fill += g.bias[v] * float64(g.sizes[around[i]]) * float64(g.sizes[w])
				}
			}
		}
	}
	if c != g.current[v] {
		g.current[v] = c
		heap.Push(&g.queue, c)
	}
}

type candidate struct {
	fill, cells float64
	node        int
}

// queue is a heap of candidates, some of them out of date.
type queue []candidate

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(c any)   { *q = append(*q, c.(candidate)) }

func (q queue) Less(i, j int) bool {
	switch a, b := q[i], q[j]; {
	case a.fill != b.fill:
		return a.fill < b.fill
	case a.cells != b.cells:
		return a.cells < b.cells
	default:
		return a.node < b.node
	}
}

func (q *queue) Pop() any {
	c := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return c
}
