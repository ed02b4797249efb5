// Package eliminate sums a product of factors over all of its discrete nodes but
// one, by bucket elimination (Dechter, "Bucket elimination: a unifying framework
// for reasoning", 1999).
package eliminate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

var (
	// ErrTooLarge says that no order was found whose tables fit the limit.
	ErrTooLarge = errors.New("elimination needs too much memory")
	// ErrZero says that the product is 0 everywhere.
	ErrZero = errors.New("the product is 0 everywhere")

	errUnderflow = errors.New("values are too far apart to multiply")
)

// Problem is a product of factors. The zero value is empty.
type Problem struct {
	sizes   []int
	factors []factor
}

type factor struct {
	nodes []int
	value func(at []int) float64
}

// AddNode adds a node with some number of states, and returns its number.
func (p *Problem) AddNode(states int) int {
	p.sizes = append(p.sizes, states)
	return len(p.sizes) - 1
}

// AddFactor multiplies the product by a function of some distinct nodes. value
// reads their states from at, by node, and is never negative. It is not called
// until the problem is known to fit in memory.
func (p *Problem) AddFactor(nodes []int, value func(at []int) float64) {
	p.factors = append(p.factors, factor{nodes, value})
}

// Marginal sums out every node but keep, which must be in some factor, and scales
// the result to sum to 1. It also returns the logarithm of the sum before scaling.
// Its time and memory grow with the cells of the tables that it builds, which it
// keeps within maxCells.
func (p *Problem) Marginal(keep int, maxCells float64) (chances []float64, logTotal float64, err error) {
	order, ok := p.plan(keep, maxCells)
	if !ok {
		return nil, 0, ErrTooLarge
	}
	chances, logTotal, err = p.run(order, false)
	if err == errUnderflow {
		return p.run(order, true)
	}
	return chances, logTotal, err
}

// elimination is one pass over the buckets. Nodes are known by their place in
// the order, and each table waits in the bucket of its first node.
type elimination struct {
	sizes   []int
	buckets [][]table
	// logs says that the tables hold logarithms, which is slower but safe for
	// values of any size.
	logs bool
	// logScale is the logarithm of what the tables have been divided by.
	logScale float64
}

func (p *Problem) run(order []int, logs bool) ([]float64, float64, error) {
	e := &elimination{sizes: make([]int, len(order)), buckets: make([][]table, len(order)), logs: logs}
	place := make([]int, len(order))
	for i, node := range order {
		place[node], e.sizes[i] = i, p.sizes[node]
	}
	at := make([]int, len(order))
	for _, f := range p.factors {
		if err := e.file(p.tabulate(f, place, at, logs)); err != nil {
			return nil, 0, err
		}
	}
	last := len(order) - 1
	for i := range last {
		if len(e.buckets[i]) == 0 {
			continue
		}
		sum, err := e.collapse(i, true)
		if err == nil {
			err = e.file(sum)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	result, err := e.collapse(last, false)
	if err == nil {
		err = e.rescale(result.cells)
	}
	if err != nil {
		return nil, 0, err
	}
	return result.cells, e.logScale + math.Log(normalise(result.cells, logs)), nil
}

// normalise turns cells into chances, and returns what their values summed to.
func normalise(cells []float64, logs bool) float64 {
	for i := 0; logs && i < len(cells); i++ {
		cells[i] = math.Exp(cells[i])
	}
	sum := floats.Sum(cells)
	for i := range cells {
		cells[i] /= sum
	}
	return sum
}

// tabulate evaluates a factor. at is all 0 before and after.
func (p *Problem) tabulate(f factor, place, at []int, logs bool) table {
	nodes := slices.Clone(f.nodes)
	slices.SortFunc(nodes, func(a, b int) int { return place[a] - place[b] })
	t := table{nodes: make([]int, len(nodes)), cells: make([]float64, int(p.cells(nodes)))}
	for i, node := range nodes {
		t.nodes[i] = place[node]
	}
	for i := range t.cells {
		if t.cells[i] = f.value(at); logs {
			t.cells[i] = math.Log(t.cells[i])
		}
		for _, node := range nodes {
			if at[node]++; at[node] < p.sizes[node] {
				break
			}
			at[node] = 0
		}
	}
	return t
}

func (p *Problem) cells(nodes []int) float64 {
	cells := 1.0
	for _, node := range nodes {
		cells *= float64(p.sizes[node])
	}
	return cells
}

// file puts a table in its bucket. One without nodes only scales the answer.
func (e *elimination) file(t table) error {
	if len(t.nodes) > 0 {
		e.buckets[t.nodes[0]] = append(e.buckets[t.nodes[0]], t)
	}
	return e.rescale(t.cells)
}

// collapse multiplies a bucket's tables, smallest first, and may sum its node out
// during the last product.
func (e *elimination) collapse(node int, sum bool) (table, error) {
	tables := e.buckets[node]
	e.buckets[node] = nil
	if len(tables) == 1 {
		one := 1.0
		if e.logs {
			one = 0
		}
		tables = append(tables, table{[]int{node}, slices.Repeat([]float64{one}, e.sizes[node])})
	}
	slices.SortStableFunc(tables, func(a, b table) int { return len(a.cells) - len(b.cells) })
	product := tables[0]
	for _, t := range tables[1 : len(tables)-1] {
		product = e.multiply(product, t, false)
		if err := e.rescale(product.cells); err != nil {
			return product, err
		}
	}
	return e.multiply(product, tables[len(tables)-1], sum), nil
}
