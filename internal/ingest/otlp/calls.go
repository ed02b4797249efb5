package otlp

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mtcause/mtcause/logs"
)

// A call is an edge of the call graph: a pair of components, by index.
type call struct{ caller, callee int32 }

// calls returns the distinct calls from one component to another in all traces.
func (set *traceSet) calls() map[call]bool {
	calls := map[call]bool{}
	for _, t := range set.traces {
		componentOf := make(map[pcommon.SpanID]int32, len(t.spans))
		for _, s := range t.spans {
			componentOf[s.id] = s.component
		}
		for _, s := range t.spans {
			caller, hasParent := componentOf[s.parent]
			if hasParent && !s.isRoot() && caller != s.component {
				calls[call{caller, s.component}] = true
			}
		}
	}
	return calls
}

// arrows lets each caller inherit its callees' failures. Within a cycle of calls
// a failure can travel either way, so there the arrows go both ways, which the
// analysis reads as "order unknown". It also returns the components in cycles.
//
// A call lies on a cycle exactly if both its ends are in one strongly connected
// component (SCC) of the call graph. Tarjan's algorithm finds those in linear time.
func (set *traceSet) arrows() (arrows []logs.Arrow, cyclic []string) {
	calls := set.calls()
	g := simple.NewDirectedGraph()
	for c := range calls {
		g.SetEdge(simple.Edge{F: simple.Node(c.caller), T: simple.Node(c.callee)})
	}
	sccOf := make([]int, len(set.components))
	for i, scc := range topo.TarjanSCC(g) {
		for _, node := range scc {
			sccOf[node.ID()] = i
			if len(scc) > 1 {
				cyclic = append(cyclic, set.components[node.ID()])
			}
		}
	}
	for c := range calls {
		caller := set.components[c.caller]
		callee := set.components[c.callee]
		arrows = append(arrows, logs.Arrow{From: callee, To: caller, Call: true})
		if sccOf[c.caller] == sccOf[c.callee] {
			arrows = append(arrows, logs.Arrow{From: caller, To: callee})
		}
	}
	slices.Sort(cyclic)
	return arrows, cyclic
}
