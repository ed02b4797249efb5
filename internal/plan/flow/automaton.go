package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// gap, in a forbidden route, stands for any number of nodes.
const gap = "..."

// A step is one node of a forbidden route.
type step struct {
	node int
	// first and last mark the route's ends, and afterGap a step that need not
	// follow the one before it at once.
	first, last, afterGap bool
}

// automaton is deterministic. It reads the nodes of a path, and accepts once they
// hold a forbidden route. A state is the set of the steps that could come
// next; states are made as they are needed (the subset construction).
type automaton struct {
	steps  []step
	states [][]int
	ids    map[string]int
	moves  map[[2]int]int
}

// forbidden is the state of a path that has taken a forbidden route.
const forbidden = -1

func newAutomaton(g *Graph, routes []string) (*automaton, error) {
	a := &automaton{states: [][]int{nil}, ids: map[string]int{"[]": 0}, moves: map[[2]int]int{}}
	edges := map[[2]int]bool{}
	for _, e := range g.Edges {
		edges[[2]int{e.From, e.To}] = true
	}
	for _, route := range routes {
		steps, err := parseRoute(g, edges, route)
		if err != nil {
			return nil, fmt.Errorf("--forbid %q: %w", route, err)
		}
		a.steps = append(a.steps, steps...)
	}
	return a, nil
}

// parseRoute reads "a -> b -> ... -> c".
func parseRoute(g *Graph, edges map[[2]int]bool, route string) (steps []step, _ error) {
	afterGap := false
	for name := range strings.SplitSeq(strings.ReplaceAll(route, "→", "->"), "->") {
		name = strings.TrimSpace(name)
		if name == gap || name == "…" {
			afterGap = true
			continue
		}
		v, err := g.node(name)
		if err != nil {
			return nil, err
		}
		if n := len(steps); n > 0 && !afterGap && !edges[[2]int{steps[n-1].node, v}] {
			before := g.Nodes[steps[n-1].node]
			return nil, fmt.Errorf("the graph has no edge %s -> %s; for one after the other, write %[1]s -> ... -> %[2]s", before, name)
		}
		steps = append(steps, step{node: v, first: steps == nil, afterGap: afterGap})
		afterGap = false
	}
	if steps == nil {
		return nil, errors.New("it names no node; write a route as a -> b, or a -> ... -> b")
	}
	steps[len(steps)-1].last = true
	return steps, nil
}

// next returns the state after a node. The state before any node is 0.
func (a *automaton) next(state, node int) int {
	if len(a.steps) == 0 {
		return 0
	}
	to, known := a.moves[[2]int{state, node}]
	if !known {
		to = a.advance(a.states[state], node)
		a.moves[[2]int{state, node}] = to
	}
	return to
}

// advance returns the state after a node, given the steps that were expected. The first
// step of a route always is, since a route may begin anywhere in a path.
func (a *automaton) advance(expected []int, node int) int {
	var next []int
	for i, s := range a.steps {
		if _, due := slices.BinarySearch(expected, i); !due && !s.first {
			continue
		}
		if s.afterGap && !s.first {
			next = append(next, i) // the gap may go on
		}
		if s.node == node {
			if s.last {
				return forbidden
			}
			next = append(next, i+1)
		}
	}
	next = slices.Compact(next)
	key := fmt.Sprint(next)
	if _, known := a.ids[key]; !known {
		a.ids[key] = len(a.states)
		a.states = append(a.states, next)
	}
	return a.ids[key]
}
