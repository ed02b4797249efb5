package eliminate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// table holds a factor's values. Its nodes ascend, and the first varies fastest.
type table struct {
	nodes []int
	cells []float64
}

// smallestRatio bounds how far below 1 a rescaled value may be, so that the
// product of two never underflows and 0 always means impossible.
const smallestRatio = 1e-150

// rescale makes the largest value 1.
func (e *elimination) rescale(cells []float64) error {
	if e.logs {
		top := floats.Max(cells)
		if math.IsInf(top, -1) {
			return ErrZero
		}
		floats.AddConst(-top, cells)
		e.logScale += top
		return nil
	}
	top, bottom := 0.0, math.Inf(1)
	for _, c := range cells {
		if c > top {
			top = c
		}
		if c < bottom && c > 0 {
			bottom = c
		}
	}
	switch {
	case top == 0:
		return ErrZero
	case bottom < smallestRatio*top, top < smallestRatio:
		return errUnderflow
	}
	floats.Scale(1/top, cells)
	e.logScale += math.Log(top)
	return nil
}

// wheel is one digit of a counter over a product's cells, with the distance that
// a turn moves in each of the two tables.
type wheel struct{ at, size, inA, inB int }

// multiply returns the product of two tables with the same first node, and may
// sum that node out. Its states lie side by side in both tables.
func (e *elimination) multiply(a, b table, sum bool) table {
	nodes := slices.Concat(a.nodes, b.nodes)
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	wheels, runs := make([]wheel, len(nodes)-1), 1
	for i, node := range nodes[1:] {
		wheels[i] = wheel{size: e.sizes[node], inA: e.stride(a, node), inB: e.stride(b, node)}
		runs *= e.sizes[node]
	}
	n := e.sizes[nodes[0]]
	out := table{nodes[1:], nil}
	if sum {
		out.cells = make([]float64, runs)
	} else {
		out = table{nodes, make([]float64, runs*n)}
	}
	scratch := make([]float64, n)
	for run, i, j := 0, 0, 0; run < runs; run++ {
		x, y := a.cells[i:i+n], b.cells[j:j+n]
		switch {
		case e.logs && sum:
			out.cells[run] = floats.LogSumExp(floats.AddTo(scratch, x, y))
		case e.logs:
			floats.AddTo(out.cells[run*n:][:n], x, y)
		case sum:
			total := 0.0
			for s := range x {
				total += x[s] * y[s]
			}
			out.cells[run] = total
		default:
			for s := range x {
				out.cells[run*n+s] = x[s] * y[s]
			}
		}
		i, j = turn(wheels, i, j)
	}
	return out
}

func turn(wheels []wheel, i, j int) (int, int) {
	for k := range wheels {
		w := &wheels[k]
		if w.at++; w.at < w.size {
			return i + w.inA, j + w.inB
		}
		w.at = 0
		i, j = i-(w.size-1)*w.inA, j-(w.size-1)*w.inB
	}
	return i, j
}

// stride is the distance between a node's states in t, or 0 if t lacks it.
func (e *elimination) stride(t table, node int) int {
	stride := 1
	for _, other := range t.nodes {
		if other == node {
			return stride
		}
		stride *= e.sizes[other]
	}
	return 0
}
