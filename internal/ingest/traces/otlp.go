package traces

import (
	"bytes"
	"cmp"
	"time"
)

// readOTLP reads OpenTelemetry's TracesData, with the keys of any version and in either
// of protobuf's spellings. Jaeger's API v3 and Tempo wrap it in another object.
func (r *Reader) readOTLP() {
	c := &r.json
	if c.peek() == '[' {
		for range c.array() {
			r.readOTLP()
		}
		return
	}
	for key := range c.object() {
		switch string(key) {
		case "result", "trace", "data":
			r.readOTLP()
		case "resourceSpans", "resource_spans", "batches":
			for range c.array() {
				r.readResourceSpans()
			}
		default:
			c.skip()
		}
	}
}

func (r *Reader) readResourceSpans() {
	c := &r.json
	var from *resource
	var early []span // those that come before their resource
	for key := range c.object() {
		switch string(key) {
		case "resource":
			from = r.otlpResource()
		case "scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans":
			for range c.array() {
				c.each("spans", func() {
					if s := c.otlpSpan(); from != nil {
						r.add(&s, from)
					} else {
						early = append(early, s)
					}
				})
			}
		default:
			c.skip()
		}
	}
	for i := range early {
		r.add(&early[i], cmp.Or(from, &resource{}))
	}
}

// otlpResource parses a resource unless it knows its text, which every batch repeats.
func (r *Reader) otlpResource() *resource {
	text := r.json.value()
	if known := r.resources[string(text)]; known != nil {
		return known
	}
	from := &resource{}
	var c cursor
	c.reset(bytes.NewReader(text))
	c.each("attributes", func() { c.otlpAttribute(&from.attributes) })
	if c.fault != nil {
		r.json.reject(c.fault)
		return from
	}
	const mostKept = 1000
	if r.resources == nil || len(r.resources) == mostKept {
		r.resources = map[string]*resource{}
	}
	r.resources[string(text)] = from
	return from
}

func (c *cursor) otlpSpan() (s span) {
	for key := range c.object() {
		switch string(key) {
		case "traceId", "trace_id":
			s.trace = c.traceID()
		case "spanId", "span_id":
			s.id = c.spanID()
		case "parentSpanId", "parent_span_id":
			s.parent = c.spanID()
		case "name":
			s.name = c.text()
		case "kind":
			s.kind = kinds[string(c.enum())]
		case "startTimeUnixNano", "start_time_unix_nano":
			s.start = c.nanoseconds(time.Nanosecond)
		case "endTimeUnixNano", "end_time_unix_nano":
			s.end = c.nanoseconds(time.Nanosecond)
		case "attributes":
			for range c.array() {
				c.otlpAttribute(&s.attributes)
			}
		case "status":
			c.only("code", func() { s.status = c.otlpStatus() })
		default:
			c.skip()
		}
	}
	return s
}

// otlpStatus refuses a code that it does not know, which might be an error.
func (c *cursor) otlpStatus() status {
	code := c.enum()
	s, known := statuses[string(code)]
	if !known {
		c.rejectValue(code, "a status code from 0 to 2")
	}
	return s
}

// otlpAttribute reads a KeyValue, whose value is an object with one key for its type.
func (c *cursor) otlpAttribute(into *attributes) {
	c.keyValue(into, func() (value string) {
		for open := c.enter('{', "an object"); open && c.more('}'); {
			c.skip()
			value = c.text()
		}
		return value
	})
}
