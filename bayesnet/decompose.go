package bayesnet

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/eliminate"
)

// view reads a variable's state off a node of the elimination problem. A fixed
// variable needs no node, and one that is a function of another shares its node.
type view struct {
	node int
	// states maps the node's states to the variable's; nil keeps them. Without a
	// node, it holds the one state.
	states []int
}

const noNode = -1

func constant(state int) view { return view{noNode, []int{state}} }

func (w view) state(at []int) int {
	switch {
	case w.node == noNode:
		return w.states[0]
	case w.states == nil:
		return at[w.node]
	}
	return w.states[at[w.node]]
}

// scope lists the distinct nodes behind some views.
func scope(views ...view) []int {
	var nodes []int
	for _, w := range views {
		if w.node != noNode {
			nodes = append(nodes, w.node)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// decomposition turns a query into a product of small factors.
type decomposition struct {
	*query
	problem *eliminate.Problem
	views   []view
}

// decompose returns the factors, and the node whose marginal is the answer. The
// unseen rows of the variables in without, which is sorted, count as impossible.
func (q *query) decompose(without []int) (*eliminate.Problem, int) {
	d := &decomposition{q, &eliminate.Problem{}, make([]view, len(q.variables))}
	functions := q.functions()
	for _, i := range q.relevant {
		v := q.variables[i]
		switch {
		case q.fixed[i] != free:
			d.views[i] = constant(q.fixed[i])
		case len(v.states) == 1:
			d.views[i] = constant(0)
		case functions[i] != nil:
			d.views[i] = view{d.views[v.parents[0]].node, functions[i]}
			continue
		default:
			d.views[i] = view{node: d.problem.AddNode(len(v.states))}
		}
		switch {
		case q.forced[i]:
		case v.table != nil:
			_, seenOnly := slices.BinarySearch(without, i)
			d.addTable(v, d.views[i], seenOnly)
		default:
			d.addNoisyOR(v, d.views[i])
		}
	}
	target := d.views[q.target]
	if target.states == nil {
		return d.problem, target.node
	}
	own := view{node: d.problem.AddNode(len(q.variables[q.target].states))}
	d.problem.AddFactor(scope(own, target), func(at []int) float64 { return indicator(own.state(at) == target.state(at)) })
	return d.problem, own.node
}

// functions finds the free variable that alone decides the most others, and maps
// each of those to its state for each state of that variable. Substituting them
// makes a table over many of them no larger than a table over the one, as when a
// root lists the joint states of many settings. With only one variable chosen, no
// table grows by more than its number of states.
func (q *query) functions() map[int][]int {
	decides := map[int]map[int][]int{}
	var best map[int][]int
	for _, i := range q.relevant {
		v := q.variables[i]
		if len(v.parents) != 1 || q.fixed[i] != free || q.fixed[v.parents[0]] != free {
			continue
		}
		states := v.certainStates()
		if states == nil {
			continue
		}
		p := v.parents[0]
		if decides[p] == nil {
			decides[p] = map[int][]int{}
		}
		if decides[p][i] = states; len(decides[p]) > max(1, len(best)) {
			best = decides[p]
		}
	}
	return best
}

// certainStates lists the state that each row is sure of, or nil unless there are
// several rows and all are sure.
func (v *variable) certainStates() (states []int) {
	if len(v.table) <= len(v.states) || v.unseen != nil {
		return nil
	}
	for row := range slices.Chunk(v.table, len(v.states)) {
		s := slices.IndexFunc(row, positive)
		if slices.ContainsFunc(row[s+1:], positive) {
			return nil
		}
		states = append(states, s)
	}
	return states
}

func positive(p float64) bool { return p > 0 }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (d *decomposition) addTable(v *variable, own view, seenOnly bool) {
	var family []view
	var sizes []int
	for _, p := range v.parents {
		family, sizes = append(family, d.views[p]), append(sizes, len(d.variables[p].states))
	}
	family, sizes = append(family, own), append(sizes, len(v.states))
	d.problem.AddFactor(scope(family...), func(at []int) float64 {
		cell := 0
		for i, w := range family {
			cell = cell*sizes[i] + w.state(at)
		}
		if seenOnly && v.unseen[cell/len(v.states)] {
			return 0
		}
		return v.table[cell]
	})
}
