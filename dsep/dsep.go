// Package dsep answers questions about a causal graph: which variables are
// independent, what separates them, and what to adjust for to measure an effect.
//
// Hidden variables and two-headed arrows are allowed everywhere, and no answer
// proposes a hidden variable. Sets of names are sorted, and an empty set is not
// nil. An error always means a bad question: an unknown name, an empty x or y,
// or a variable in two roles. No function changes the graph.
//
// Costs are given for n variables and m arrows.
package dsep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
)

// question holds checked, disjoint sets of nodes.
type question struct {
	g           *admg.Graph
	x, y, given []int
}

func ask(g *dag.Graph, x, y, given []string) (question, error) {
	q := question{g: (*admg.Graph)(g)}
	if len(x) == 0 || len(y) == 0 {
		return q, errors.New("a question needs at least one variable on each side")
	}
	if always := q.g.Given(); len(always) > 0 {
		given = slices.Concat(given, q.g.Names(always))
	}
	roles := [...]string{"X", "Y", "the given variables"}
	sets := [...]*[]int{&q.x, &q.y, &q.given}
	roleOf := map[int]int{}
	for role, names := range [...][]string{x, y, given} {
		for _, name := range names {
			v, ok := q.g.ID(name)
			if !ok {
				return q, fmt.Errorf("the graph has no variable %q", name)
			}
			if first, seen := roleOf[v]; !seen {
				roleOf[v] = role
				*sets[role] = append(*sets[role], v)
			} else if first != role {
				return q, fmt.Errorf("%q is in both %s and %s; a variable can have only one role", name, roles[first], roles[role])
			}
		}
	}
	return q, nil
}

// set turns a list of nodes into a set.
func (q question) set(nodes []int) []bool {
	in := make([]bool, q.g.Len())
	for _, v := range nodes {
		in[v] = true
	}
	return in
}

// reach is admg.Reach that enters the nodes of stop but goes no further.
func (q question) reach(start []int, next func(int) []int, stop []bool) ([]int, []bool) {
	return admg.Reach(q.g.Len(), start, func(v int) []int {
		if stop != nil && stop[v] {
			return nil
		}
		return next(v)
	})
}

// Path is a sequence of distinct variables joined by arrows.
type Path struct {
	Nodes []string
	// Arrows[i] joins Nodes[i] to Nodes[i+1], and is "->", "<-" or "<->".
	Arrows []string
}

// String writes the path as a <- b -> c.
func (p Path) String() string {
	var b strings.Builder
	for i, name := range p.Nodes {
		if i > 0 {
			b.WriteString(" " + p.Arrows[i-1] + " ")
		}
		b.WriteString(name)
	}
	return b.String()
}

// Separated reports whether given blocks every path between x and y, so that
// they are independent given it in every distribution that the graph allows.
// It costs O(n + m).
func Separated(g *dag.Graph, x, y, given []string) (bool, error) {
	_, open, err := OpenPath(g, x, y, given)
	return err == nil && !open, err
}

// OpenPath returns a shortest path from x to y that given leaves open, or false
// if they are separated. A path is open if each collider on it (→ v ←) is given
// or has a given descendant, and no other variable on it is given.
//
// It searches breadth first over pairs of a variable and the way it was entered,
// in O(n + m) (Shachter, "Bayes-Ball", 1998).
func OpenPath(g *dag.Graph, x, y, given []string) (path Path, open bool, err error) {
	q, err := ask(g, x, y, given)
	if err != nil {
		return Path{}, false, err
	}
	steps := q.connect(nil)
	if steps == nil {
		return Path{}, false, nil
	}
	for i := len(steps) - 1; i >= 0; i = steps[i].previous {
		path.Nodes = append(path.Nodes, q.g.Name(steps[i].node))
		if steps[i].previous >= 0 {
			path.Arrows = append(path.Arrows, steps[i].arrow)
		}
	}
	slices.Reverse(path.Nodes)
	slices.Reverse(path.Arrows)
	return path, true, nil
}

type step struct {
	node, previous int
	arrow          string
}

// connect returns the steps of a search that ends in y, or nil if none does. It
// ignores the arrows for which cut is true. The shortest open walk repeats no
// node, since the stretch between two visits could be left out.
func (q question) connect(cut func(from, to int) bool) []step {
	given, goal := q.set(q.given), q.set(q.y)
	_, opens := q.reach(q.given, q.g.Parents, nil)
	byHead, byTail := q.set(q.x), q.set(q.x)
	var steps []step
	for _, v := range q.x {
		steps = append(steps, step{v, -1, "<-"})
	}
	for i := 0; i < len(steps); i++ {
		v := steps[i].node
		if goal[v] {
			return steps[:i+1]
		}
		move := func(w int, arrow string, seen []bool) {
			if !seen[w] {
				seen[w] = true
				steps = append(steps, step{w, i, arrow})
			}
		}
		for _, w := range q.g.Children(v) {
			if !given[v] && (cut == nil || !cut(v, w)) {
				move(w, "->", byHead)
			}
		}
		if atHead := steps[i].arrow != "<-"; atHead && !opens[v] || !atHead && given[v] {
			continue
		}
		for _, w := range q.g.Parents(v) {
			if cut == nil || !cut(w, v) {
				move(w, "<-", byTail)
			}
		}
		for _, w := range q.g.Spouses(v) {
			move(w, "<->", byHead)
		}
	}
	return nil
}
