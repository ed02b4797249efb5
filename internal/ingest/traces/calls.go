package traces

import (
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/logs"
)

// arrowsOf lets each caller inherit its callees' failures. Within a cycle of calls
// a failure can travel either way, so there the arrows go both ways, which the
// analysis reads as "order unknown". It also returns the components in cycles.
//
// A call lies on a cycle exactly if both its ends are in one strongly connected
// component (SCC) of the call graph. Tarjan's algorithm finds those in linear time.
func arrowsOf(calls []calltree.Call) (arrows []logs.Arrow, cyclic []string) {
	var names []string
	index := map[string]int32{}
	node := func(name string) simple.Node { return simple.Node(intern(&names, index, name)) }
	g := simple.NewDirectedGraph()
	for _, c := range calls {
		g.SetEdge(simple.Edge{F: node(c.Caller), T: node(c.Callee)})
	}
	sccOf := map[string]int{}
	for i, scc := range topo.TarjanSCC(g) {
		for _, n := range scc {
			sccOf[names[n.ID()]] = i
			if len(scc) > 1 {
				cyclic = append(cyclic, names[n.ID()])
			}
		}
	}
	for _, c := range calls {
		arrows = append(arrows, logs.Arrow{From: c.Callee, To: c.Caller, Call: true})
		if sccOf[c.Caller] == sccOf[c.Callee] {
			arrows = append(arrows, logs.Arrow{From: c.Caller, To: c.Callee})
		}
	}
	slices.Sort(cyclic)
	return arrows, cyclic
}
