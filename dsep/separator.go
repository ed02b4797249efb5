package dsep

import (
	"iter"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
)

// MinimalSeparator returns observed variables that separate x from y, none of
// which can be left out, or false if no set separates them. Of all such sets it
// is the nearest to x, which need not be the smallest.
//
// It takes two closure passes over the ancestors of x and y, in O(n + m) (van der
// Zander and Liśkiewicz, "Finding minimal d-separators in linear time and
// applications", 2019).
func MinimalSeparator(g *dag.Graph, x, y []string) (set []string, ok bool, err error) {
	q, err := ask(g, x, y, nil)
	if err != nil {
		return nil, false, err
	}
	set, ok = q.moralise(false).minimal()
	return set, ok, nil
}

// SmallestSeparator returns as few observed variables as separate x from y, or
// false if no set does. It is a minimum vertex cut, which takes O(k(n + m)) for
// k variables (Acid and de Campos 1996).
func SmallestSeparator(g *dag.Graph, x, y []string) (set []string, ok bool, err error) {
	q, err := ask(g, x, y, nil)
	if err != nil {
		return nil, false, err
	}
	set, ok = q.moralise(false).smallest()
	return set, ok, nil
}

// MinimalSeparators yields every minimal separator of x and y once. Each takes
// polynomial time, however many there are.
func MinimalSeparators(g *dag.Graph, x, y []string) (iter.Seq[[]string], error) {
	q, err := ask(g, x, y, nil)
	if err != nil {
		return nil, err
	}
	return q.moralise(false).all, nil
}

// border searches from start and lists the vertices of wall at which it stops.
func (m *moral) border(start []int, wall []bool) (border []int, reached []bool) {
	_, reached = admg.Reach(len(wall), start, func(v int) []int {
		if wall[v] {
			border = append(border, v)
			return nil
		}
		return m.neighbours(v)
	})
	return border, reached
}

func (m *moral) wall(vertices []int) []bool {
	wall := make([]bool, len(m.cuttable))
	for _, v := range vertices {
		wall[v] = true
	}
	return wall
}

// nearest finds the minimal separator within allowed that is nearest to x: the
// first allowed vertices on the way from x, less those that y cannot then reach.
func (m *moral) nearest(allowed []bool) (cut []int, ok bool) {
	first, reached := m.border(m.x, allowed)
	if slices.ContainsFunc(m.y, func(v int) bool { return reached[v] }) {
		return nil, false
	}
	cut, _ = m.border(m.y, m.wall(first))
	return cut, true
}

func (m *moral) minimal() ([]string, bool) {
	cut, ok := m.nearest(m.cuttable)
	if !ok {
		return nil, false
	}
	return m.names(cut), true
}

// all yields the minimal separators (Takata, "Space-optimal, backtracking
// algorithms to list the minimal vertex separators of a graph", 2010).
func (m *moral) all(yield func([]string) bool) {
	m.branch(slices.Clone(m.cuttable), nil, yield)
}

// branch yields the minimal separators within allowed that hold all of kept. The
// nearest has the least side of x, so if it lacks a kept vertex, all do. Any
// other has a first vertex of the nearest that lies on x's side, and keeps those
// before it. branch restores allowed, and returns false once yield has.
func (m *moral) branch(allowed []bool, kept []int, yield func([]string) bool) bool {
	cut, ok := m.nearest(allowed)
	if !ok {
		return true
	}
	free := m.wall(cut)
	if slices.ContainsFunc(kept, func(v int) bool { return !free[v] }) {
		return true
	}
	if !yield(m.names(cut)) {
		return false
	}
	passed := m.behind(free, allowed)
	fill(allowed, passed, false)
	defer fill(allowed, passed, true)
	fill(free, kept, false)
	cut = slices.DeleteFunc(cut, func(v int) bool { return !free[v] })
	slices.SortFunc(cut, m.compare)
	for _, v := range cut {
		allowed[v] = false
		more := m.branch(allowed, slices.Clip(kept), yield)
		allowed[v] = true
		if !more {
			return false
		}
		kept = append(kept, v)
	}
	return true
}

// behind lists the allowed vertices on x's side of a wall.
func (m *moral) behind(wall, allowed []bool) (vertices []int) {
	_, reached := m.border(m.x, wall)
	for v := range m.nodes {
		if reached[v] && allowed[v] && !wall[v] {
			vertices = append(vertices, v)
		}
	}
	return vertices
}

func fill(set []bool, members []int, value bool) {
	for _, v := range members {
		set[v] = value
	}
}
