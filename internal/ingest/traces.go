package ingest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/logs"
)

// The invariants that a trace has without attributes.
const (
	rootStatus = "root_status"
	latency    = "latency"
)

// A traceSet gathers the spans of each trace, which may lie in any batch of any file.
type traceSet struct {
	byID       map[pcommon.TraceID]*trace
	traces     []*trace
	components []string
	indexOf    map[string]int32
	spans      int
	judged     bool // some span carries a verdict
}

type trace struct {
	id     pcommon.TraceID
	file   string
	line   int
	spans  []span
	states []state

	start    pcommon.Timestamp
	duration time.Duration // of the longest root span
}

type span struct {
	id, parent pcommon.SpanID
	component  int32
	failed     bool
}

type state struct{ key, value string }

// A call is a pair of components, by index.
type call struct{ caller, callee int32 }

func (set *traceSet) add(s ptrace.Span, component string, states []state, file string, line int) {
	if set.byID == nil {
		set.byID, set.indexOf = map[pcommon.TraceID]*trace{}, map[string]int32{}
	}
	t := set.byID[s.TraceID()]
	if t == nil {
		t = &trace{id: s.TraceID(), file: file, line: line}
		set.byID[t.id], set.traces = t, append(set.traces, t)
	}
	index, known := set.indexOf[component]
	if !known {
		index = int32(len(set.components))
		set.indexOf[component], set.components = index, append(set.components, component)
	}
	t.spans = append(t.spans, span{s.SpanID(), s.ParentSpanID(), index, s.Status().Code() == ptrace.StatusCodeError})
	for _, st := range states {
		set.judged = set.judged || strings.HasPrefix(st.key, "invariants.")
		// A resource repeats its attributes for every span.
		if recent := t.states[max(0, len(t.states)-64):]; !slices.Contains(recent, st) {
			t.states = append(t.states, st)
		}
	}
	if start := s.StartTimestamp(); start != 0 && (t.start == 0 || start < t.start) {
		t.start = start
	}
	if s.ParentSpanID().IsEmpty() {
		t.duration = max(t.duration, s.EndTimestamp().AsTime().Sub(s.StartTimestamp().AsTime()))
	}
}

// calls returns the distinct calls from one component to another in all traces.
func (set *traceSet) calls() map[call]bool {
	calls := map[call]bool{}
	for _, t := range set.traces {
		componentOf := make(map[pcommon.SpanID]int32, len(t.spans))
		for _, s := range t.spans {
			componentOf[s.id] = s.component
		}
		for _, s := range t.spans {
			if caller, ok := componentOf[s.parent]; ok && !s.parent.IsEmpty() && caller != s.component {
				calls[call{caller, s.component}] = true
			}
		}
	}
	return calls
}

// arrows lets each caller inherit its callees' failures. Within a cycle of calls
// a failure can travel either way, so there the arrows go both ways, which the
// analysis reads as "order unknown". It also returns the components in cycles.
func (set *traceSet) arrows() (arrows []logs.Arrow, cyclic []string) {
	calls := set.calls()
	g := simple.NewDirectedGraph()
	for c := range calls {
		g.SetEdge(simple.Edge{F: simple.Node(c.caller), T: simple.Node(c.callee)})
	}
	group := make([]int, len(set.components))
	for i, nodes := range topo.TarjanSCC(g) {
		for _, n := range nodes {
			if group[n.ID()] = i; len(nodes) > 1 {
				cyclic = append(cyclic, set.components[n.ID()])
			}
		}
	}
	for c := range calls {
		caller, callee := set.components[c.caller], set.components[c.callee]
		arrows = append(arrows, logs.Arrow{From: callee, To: caller, Call: true})
		if group[c.caller] == group[c.callee] {
			arrows = append(arrows, logs.Arrow{From: caller, To: callee})
		}
	}
	slices.Sort(cyclic)
	return arrows, cyclic
}

func (l *loader) addTraces() error {
	if len(l.traces.traces) == 0 && (l.opts.BySpan || l.opts.MaxLatency > 0) {
		l.builder.Warn("no-traces", "--spans-by and --max-latency change nothing, since the log holds no OpenTelemetry trace; leave them out")
	}
	arrows, cyclic := l.traces.arrows()
	for _, a := range arrows {
		if err := l.builder.AddArrow(a); err != nil {
			return err
		}
	}
	if len(cyclic) > 0 {
		l.builder.Warn("call-cycle", fmt.Sprintf("%s call each other in a cycle, so no order is assumed among them; use --spans-by name, or give the order with --graph", suggest.List(cyclic)))
	}
	rootless := 0
	for _, t := range l.traces.traces {
		if err := l.ctx.Err(); err != nil {
			return err
		}
		c, parts := l.traceCase(t)
		if !t.hasRoot() && len(c.Invariants) > 0 {
			rootless++
		}
		if err := l.builder.AddAt(t.file, t.line, c, parts...); err != nil {
			return err
		}
		t.spans = nil
	}
	if rootless > 0 {
		l.builder.Warn("no-root-span", fmt.Sprintf("%d of %d traces have no root span, so their status and latency are not checked; export the service that starts them too", rootless, len(l.traces.traces)))
	}
	return nil
}

func (t *trace) hasRoot() bool {
	return slices.ContainsFunc(t.spans, func(s span) bool { return s.parent.IsEmpty() })
}

func (l *loader) traceCase(t *trace) (c logs.Case, parts []logs.Case) {
	c = logs.Case{ID: t.id.String(), Components: map[string]string{}, Invariants: map[string]logs.Verdict{}}
	if t.start != 0 {
		c.Time = logs.Instant(t.start.AsTime())
	}
	status := logs.Verdict("ok")
	for _, s := range t.spans {
		if name := l.traces.components[s.component]; s.failed {
			c.Components[name] = logs.Failed
		} else if c.Components[name] == "" {
			c.Components[name] = logs.OK
		}
		if s.failed && s.parent.IsEmpty() {
			status = "failed"
		}
	}
	for _, st := range t.states {
		parts = append(parts, stateOf(st.key, st.value))
		// An attribute names the variant of a component that did not fail.
		if name, ok := strings.CutPrefix(st.key, "components."); ok && c.Components[name] == logs.OK {
			delete(c.Components, name)
		}
	}
	if !l.traces.judged {
		c.Invariants[rootStatus] = status
	}
	if l.opts.MaxLatency > 0 {
		c.Invariants[latency] = logs.Check(t.duration <= l.opts.MaxLatency)
	}
	if !t.hasRoot() {
		for name := range c.Invariants {
			c.Invariants[name] = logs.NotChecked
		}
	}
	return c, parts
}
