// Package calltree holds traces as trees of timed spans, and replays a trace with other
// own times. It knows nothing of the formats that traces come in.
package calltree

import "time"

// Invariant is the name of the invariant that a trace over the limit violates.
const Invariant = "latency"

// A Window is the traces of one log whose duration is known.
type Window struct {
	Operations []Operation
	Traces     []Trace
	// Calls holds the distinct calls from one component to another, sorted.
	Calls []Call
	// Limit, if not 0, is the duration above which a trace is slow.
	Limit time.Duration
}

// A Call is an edge of the call graph.
type Call struct{ Caller, Callee string }

// An Operation is a class of spans that do the same work, and so should take the same time.
type Operation struct {
	// Owner is the component that the spans' own time belongs to: for a client span,
	// the callee.
	Owner string
	// Name is that of the spans, Caller the service for which Owner works, and Route
	// the name of the trace's entry span.
	Name, Caller, Route string
	// Client marks the caller's side of a call.
	Client bool
}

// A Trace is a forest. Spans starts with the Roots, and goes on level by level, so the
// children of a span are neighbours. They are sorted by their start.
type Trace struct {
	ID     string
	Spans  []Span
	Roots  int
	Failed bool
}

// A Span is a node of a trace, on its parent's clock.
type Span struct {
	// Its parent waited for it from Start, which counts from the parent's own start, for as
	// long as Waited. That is less than its duration if the parent gave up, and both are 0
	// if the parent never waited. For a root it is the client who waited.
	Start, Waited time.Duration
	// Own is its duration, less the union of the waits for its children.
	Own time.Duration
	// Operation is an index into the window's, and FirstChild one into the trace's spans.
	Operation, FirstChild int32
}

// End is the time at which its parent stopped waiting.
func (s *Span) End() time.Duration { return s.Start + s.Waited }

// Children returns the range of spans that are the children of span i.
func (t *Trace) Children(i int) (from, to int) {
	if i+1 == len(t.Spans) {
		return int(t.Spans[i].FirstChild), len(t.Spans)
	}
	return int(t.Spans[i].FirstChild), int(t.Spans[i+1].FirstChild)
}

// Duration is that of the longest entry span.
func (t *Trace) Duration() (longest time.Duration) {
	for _, root := range t.Spans[:t.Roots] {
		longest = max(longest, root.Waited)
	}
	return longest
}
