package structure

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/parallel"
)

const (
	// pruneBudget bounds rows × variables for which every tie is tested given
	// the others. Past it, only the ties of anchors are.
	pruneBudget = 2e7
	// maxGroup is the largest group of merged components that is drawn as tied.
	maxGroup = 12
)

// DAG returns the known order and some further arrows, with the ties that the data
// show to the factors and to some anchors: an arrow from a factor to a component, and
// two heads where no direction is known. Ties between other components open no back
// door that the anchors' do not close.
func (g *Graph) DAG(ctx context.Context, anchors []int, arrows [][2]string) *dag.Graph {
	vars := g.frame.Vars
	anchored := make([]bool, len(vars))
	for _, v := range anchors {
		anchored[v] = true
	}
	ties := make([][]tie, len(vars))
	for a := range vars {
		if (anchored[a] || vars[a].Factor) && vars[a].CausesOf == "" && ctx.Err() == nil {
			g.addTies(a, ties)
		}
	}
	kept := make([][]int, len(vars))
	affordable := len(g.frame.Rows)*len(vars) <= pruneBudget
	parallel.For(len(vars), func(v int) { kept[v] = g.direct(v, ties[v], anchored[v] || affordable) })

	out := g.Order.Graph.Clone()
	for _, arrow := range arrows {
		g.connect(out, arrow[0], arrow[1], true)
	}
	for v := range vars {
		if vars[v].CausesOf != "" {
			continue // the user's graph has the hidden cause itself
		}
		members := vars[v].Members
		for i, m := range members {
			out.AddNode(m.Column)
			if i > 0 && len(members) <= maxGroup {
				g.connect(out, members[i-1].Column, m.Column, false)
			}
			for _, a := range kept[v] {
				g.connect(out, vars[a].Members[0].Column, m.Column, vars[a].Factor && !vars[v].Factor)
			}
		}
	}
	return out
}

// addTies adds a to the ties of each variable that goes together with it, unless their
// order is known or a is a component and the other a factor.
func (g *Graph) addTies(a int, ties [][]tie) {
	f := g.frame
	if f.Seen(a).Len() < 2 {
		return
	}
	related := g.related(a)
	for v := range f.Vars {
		backwards := f.Vars[v].Factor && !f.Vars[a].Factor || f.Vars[v].CausesOf != ""
		if related[v] || backwards || g.Fixed(a, v) {
			continue
		}
		if test := f.Cross(a).Test(v); test.Below(g.level()) {
			ties[v] = append(ties[v], tie{a, test})
		}
	}
}

// direct keeps the strongest of v's ties. With prune, it keeps only those that hold
// given the stronger ones and a few of v's parents, as in the growing phase of a search
// for a Markov blanket.
func (g *Graph) direct(v int, ties []tie, prune bool) []int {
	const mostParents = 3
	var kept []int
	for i, u := range strongest(ties) {
		if len(kept) == maxTies || i == 2*maxTies {
			break
		}
		given := slices.Concat(kept, g.parents[v][:min(len(g.parents[v]), mostParents)])
		if !prune || len(given) == 0 || g.frame.TestGiven(v, u, given).Below(g.level()) {
			kept = append(kept, u)
		}
	}
	return kept
}

// connect joins two columns that nothing has settled yet.
func (g *Graph) connect(out *dag.Graph, from, to string, directed bool) {
	declared := g.Order.Declares(from) && g.Order.Declares(to)
	joined := out.HasEdge(from, to) || out.HasEdge(to, from)
	switch {
	case from == to || declared || joined:
	case directed:
		_ = out.AddEdge(from, to) // an arrow that would close a cycle is left out
	default:
		_ = out.AddBidirected(from, to)
	}
}
