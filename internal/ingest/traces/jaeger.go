package traces

import (
	"cmp"
	"time"
)

// A jaegerSpan names its process, which comes later in the trace, or else holds it.
type jaegerSpan struct {
	span
	processID  string
	process    *resource
	references []jaegerReference
}

// readJaeger reads what Jaeger's UI downloads and /api/traces answers: traces under
// "data", or one bare trace.
func (r *Reader) readJaeger() {
	c := &r.json
	if c.peek() == '[' {
		for range c.array() {
			r.readJaeger()
		}
		return
	}
	var spans []jaegerSpan
	processes := map[string]*resource{}
	for key := range c.object() {
		switch string(key) {
		case "data":
			r.readJaeger()
		case "spans":
			for range c.array() {
				spans = append(spans, c.jaegerSpan())
			}
		case "processes":
			for key := range c.object() {
				id := string(key)
				processes[id] = c.jaegerProcess()
			}
		default:
			c.skip()
		}
	}
	for i := range spans {
		s := &spans[i]
		r.add(&s.span, cmp.Or(s.process, processes[s.processID], &resource{}))
	}
}

func (c *cursor) jaegerSpan() (s jaegerSpan) {
	var duration int64
	for key := range c.object() {
		switch string(key) {
		case "traceID":
			s.trace = c.traceID()
		case "spanID":
			s.id = c.spanID()
		case "parentSpanID": // of old versions
			s.parent = cmp.Or(c.spanID(), s.parent)
		case "references":
			for range c.array() {
				s.references = append(s.references, c.jaegerReference())
			}
		case "operationName":
			s.name = c.text()
		case "startTime":
			s.start = c.nanoseconds(time.Microsecond)
		case "duration":
			duration = c.nanoseconds(time.Microsecond)
		case "tags":
			c.jaegerTags(&s.attributes)
		case "processID":
			s.processID = c.text()
		case "process":
			s.process = c.jaegerProcess()
		default:
			c.skip()
		}
	}
	s.end = s.start + duration
	s.chooseParent()
	return s
}

type jaegerReference struct {
	trace   traceID
	span    uint64
	follows bool
}

func (c *cursor) jaegerReference() (ref jaegerReference) {
	for key := range c.object() {
		switch string(key) {
		case "traceID":
			ref.trace = c.traceID()
		case "spanID":
			ref.span = c.spanID()
		case "refType":
			ref.follows = c.text() == "FOLLOWS_FROM"
		default:
			c.skip()
		}
	}
	return ref
}

// chooseParent takes the first CHILD_OF within the trace, or else the first FOLLOWS_FROM.
func (s *jaegerSpan) chooseParent() {
	for _, ref := range s.references {
		within := ref.trace == s.trace || ref.trace == traceID{}
		if within && (s.parent == 0 || s.follows && !ref.follows) {
			s.parent = ref.span
			s.follows = ref.follows
		}
	}
}

func (c *cursor) jaegerProcess() *resource {
	process := &resource{}
	for key := range c.object() {
		switch string(key) {
		case "serviceName":
			process.values[serviceName] = c.text()
		case "tags":
			c.jaegerTags(&process.attributes)
		default:
			c.skip()
		}
	}
	return process
}

func (c *cursor) jaegerTags(into *attributes) {
	for range c.array() {
		c.keyValue(into, c.text)
	}
}
