package traces

import (
	"cmp"
	"time"
)

// readZipkin reads Zipkin's v2 JSON: a span, a list of them, or a list of such lists.
func (r *Reader) readZipkin() {
	c := &r.json
	if c.peek() == '[' {
		for range c.array() {
			r.readZipkin()
		}
		return
	}
	var s span
	var local, remote endpoint
	var duration int64
	for key := range c.object() {
		switch string(key) {
		case "traceId":
			s.trace = c.traceID()
		case "id":
			s.id = c.spanID()
		case "parentId":
			s.parent = c.spanID()
		case "name":
			s.name = c.text()
		case "kind":
			s.kind = kinds[string(c.bytes())]
		case "timestamp":
			s.start = c.nanoseconds(time.Microsecond)
		case "duration":
			duration = c.nanoseconds(time.Microsecond)
		case "localEndpoint":
			local = c.zipkinEndpoint()
		case "remoteEndpoint":
			remote = c.zipkinEndpoint()
		case "tags":
			c.zipkinTags(&s)
		default:
			c.skip()
		}
	}
	// Zipkin's least duration is 1 µs. A span with none is unfinished.
	if duration > 0 {
		s.end = s.start + duration
	}
	s.fillIn(peerService, remote.service)
	s.fillIn(peerAddress, remote.address)
	s.fillIn(peerPort, remote.port)
	var from resource
	from.values[serviceName] = local.service
	r.add(&s, &from)
}

type endpoint struct{ service, address, port string }

func (c *cursor) zipkinEndpoint() (e endpoint) {
	for key := range c.object() {
		switch string(key) {
		case "serviceName":
			e.service = c.text()
		case "ipv4", "ipv6":
			e.address = cmp.Or(c.text(), e.address)
		case "port":
			e.port = c.text()
		default:
			c.skip()
		}
	}
	return e
}

func (c *cursor) zipkinTags(s *span) {
	for name := range c.object() {
		key, wanted := wantedKey(name)
		if !wanted {
			c.skip()
			continue
		}
		value := c.text()
		// In Zipkin the tag's presence is the error, and its value the message, which may be empty.
		if key == "error" && value != "false" {
			value = "true"
		}
		s.set(key, value)
	}
}
