package traces

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// A windowBuilder gathers the call trees and the call graph.
type windowBuilder struct {
	window calltree.Window
	bySpan bool
	calls  map[calltree.Call]bool
	// names holds each site's operationName.
	names          []string
	operationIndex map[calltree.Operation]int32
}

func newWindowBuilder(sites []site, opts Options) *windowBuilder {
	b := &windowBuilder{
		window: calltree.Window{Limit: opts.MaxLatency}, bySpan: opts.BySpan,
		calls: map[calltree.Call]bool{}, operationIndex: map[calltree.Operation]int32{},
	}
	for _, s := range sites {
		name := operationName(s.name, s.route)
		if !strings.Contains(name, s.table) {
			name += " " + s.table
		}
		b.names = append(b.names, name)
	}
	return b
}

// componentOf names the component that made a span. A client span has another owner.
func (b *windowBuilder) componentOf(n *node) string {
	if b.bySpan {
		return n.owner
	}
	return n.service
}

func (b *windowBuilder) addCalls(t *tree) {
	add := func(caller, callee string) {
		if caller != callee {
			b.calls[calltree.Call{Caller: caller, Callee: callee}] = true
		}
	}
	for i := range t.nodes {
		n := &t.nodes[i]
		add(b.componentOf(n), n.owner)
		if n.parent != none {
			add(b.componentOf(&t.nodes[n.parent]), b.componentOf(n))
		}
	}
}

// addTrace adds a tree that has an entry. Its order ends up as that of the trace's spans.
func (b *windowBuilder) addTrace(id string, t *tree) *calltree.Trace {
	out := calltree.Trace{
		ID: id, Spans: make([]calltree.Span, len(t.nodes)),
		Entries: len(t.entries), Roots: len(t.entries) + len(t.strays), Timed: t.timed(),
	}
	for _, i := range t.entries {
		t.nodes[i].wait.length = t.nodes[i].duration
	}
	main := slices.MaxFunc(t.entries, func(a, b int32) int { return cmp.Compare(t.nodes[a].duration, t.nodes[b].duration) })
	route := b.names[t.nodes[main].storedSpan.site]

	t.order = t.order[:out.Roots]
	for k := range out.Spans {
		n := &t.nodes[t.order[k]]
		operation := calltree.Operation{
			Owner: n.owner, Name: b.names[n.storedSpan.site], Caller: n.caller, Route: route,
			Client: b.componentOf(n) != n.owner,
		}
		out.Spans[k] = calltree.Span{
			Start: n.wait.start, Waited: n.wait.length, Own: t.timeChildren(n),
			Operation: intern(&b.window.Operations, b.operationIndex, operation), FirstChild: int32(len(t.order)),
		}
		t.order = append(t.order, n.children...)
		if n.failed {
			out.Failures = append(out.Failures, calltree.Failure{Span: int32(k), Whose: n.whose})
		}
	}
	b.window.Traces = append(b.window.Traces, out)
	return &b.window.Traces[len(b.window.Traces)-1]
}

func (b *windowBuilder) finish() *calltree.Window {
	window := b.window
	window.Calls = slices.SortedFunc(maps.Keys(b.calls), func(a, b calltree.Call) int {
		return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Callee, b.Callee))
	})
	return &window
}
