// Package calltree holds traces as trees of timed spans, and replays a trace with other
// own times. It knows nothing of the formats that traces come in.
package calltree

import "time"

// The invariants of a trace: that its entry does not fail, and that it is within the limit.
const (
	Status  = "root_status"
	Latency = "latency"
)

// A Window is the traces of one log that have an entry span.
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

// Services names those that take part in an operation.
func (o Operation) Services() []string {
	if o.Client {
		return []string{o.Caller, o.Owner}
	}
	return []string{o.Owner}
}

// A Trace is a forest. Spans starts with the Roots, of which the first are the Entries by which
// the request came in. It goes on level by level, so the children of a span are neighbours.
// They are sorted by their start.
type Trace struct {
	ID             string
	Spans          []Span
	Roots, Entries int
	// Failures is in the order of the spans.
	Failures []Failure
	// Timed is set if its duration is known.
	Timed bool
}

// A Failure is a span that failed.
type Failure struct {
	Span  int32
	Whose Whose
}

// Whose says who is at fault in a failed span, unless the spans beneath it explain it.
type Whose uint8

const (
	// Owners is the fault of the operation's owner.
	Owners Whose = iota
	// Callers is that of a call which the callee answered as it should.
	Callers
	// Nobodys is that of a call which its caller cancelled.
	Nobodys
)

// Failed reports whether an entry span failed.
func (t *Trace) Failed() bool { return len(t.Failures) > 0 && int(t.Failures[0].Span) < t.Entries }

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
