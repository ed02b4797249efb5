package otlp

import (
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// A span is one operation in a trace, whatever format it was read from.
type span struct {
	trace         pcommon.TraceID
	id, parent    pcommon.SpanID // a root span has an empty parent
	service, name string
	start, end    pcommon.Timestamp
	failed        bool
	attributes    []attribute // only those with a state key
}

type attribute struct{ key, value string }

// A traceSet groups spans by trace.
type traceSet struct {
	opts        Options
	byID        map[pcommon.TraceID]*trace
	traces      []*trace // in the order of their first spans
	components  []string
	indexOf     map[string]int32 // in components
	hasVerdicts bool             // some span logs an invariant
}

type trace struct {
	id         pcommon.TraceID
	file       string // where its first span was read
	line       int
	spans      []storedSpan
	attributes []attribute
	start      pcommon.Timestamp // 0 if no span has one
	duration   time.Duration     // of the longest root span
}

// A storedSpan is the little that is kept of a span, since all are in memory at once.
type storedSpan struct {
	id, parent pcommon.SpanID
	component  int32
	failed     bool
}

func (s storedSpan) isRoot() bool { return s.parent.IsEmpty() }

func newTraceSet(opts Options) *traceSet {
	return &traceSet{opts: opts, byID: map[pcommon.TraceID]*trace{}, indexOf: map[string]int32{}}
}

func (set *traceSet) add(s span, file string, line int) {
	t := set.byID[s.trace]
	if t == nil {
		t = &trace{id: s.trace, file: file, line: line}
		set.byID[t.id] = t
		set.traces = append(set.traces, t)
	}
	stored := storedSpan{id: s.id, parent: s.parent, component: set.componentOf(s), failed: s.failed}
	t.spans = append(t.spans, stored)
	for _, a := range s.attributes {
		t.addAttribute(a)
		if reading.IsVerdictKey(a.key) {
			set.hasVerdicts = true
		}
	}
	if s.start != 0 && (t.start == 0 || s.start < t.start) {
		t.start = s.start
	}
	if stored.isRoot() {
		t.duration = max(t.duration, s.end.AsTime().Sub(s.start.AsTime()))
	}
}

// componentOf returns the index of a span's component, which it adds if it is new.
func (set *traceSet) componentOf(s span) int32 {
	name := s.service
	if set.opts.BySpan && s.name != "" {
		name = s.name
	}
	index, known := set.indexOf[name]
	if !known {
		index = int32(len(set.components))
		set.indexOf[name] = index
		set.components = append(set.components, name)
	}
	return index
}

// addAttribute drops recent repeats, since a resource gives its attributes to each of
// its spans. Looking no further back keeps the cost of a span constant.
func (t *trace) addAttribute(a attribute) {
	const lookBack = 64
	recent := t.attributes[max(0, len(t.attributes)-lookBack):]
	if !slices.Contains(recent, a) {
		t.attributes = append(t.attributes, a)
	}
}

func (t *trace) hasRoot() bool {
	return slices.ContainsFunc(t.spans, storedSpan.isRoot)
}

func (t *trace) rootFailed() bool {
	return slices.ContainsFunc(t.spans, func(s storedSpan) bool { return s.isRoot() && s.failed })
}
