package services

import (
	"fmt"
	"iter"
	"strings"
)

// Requests yields the entry spans of n traces.
func Requests(n int, request func(i int) Span) iter.Seq2[int, Span] {
	return func(yield func(int, Span) bool) {
		for i := 0; i < n && yield(i, request(i)); i++ {
		}
	}
}

func joined[T any](items []T, write func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, ",")
}

func spanID(id int) string {
	if id == 0 {
		return ""
	}
	return fmt.Sprintf("%016x", id)
}

var otlpKinds = map[string]int{"unspecified": 0, "internal": 1, "server": 2, "client": 3, "producer": 4, "consumer": 5}

// OTLPLine writes the trace with some number as a line of the collector's file exporter.
func OTLPLine(trace int, root Span) string {
	attribute := func(key, value string) string {
		return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, value)
	}
	return `{"resourceSpans":[` + joined(records(root, trace), func(r record) string {
		status := ""
		if r.Failed {
			status = `"code":2`
		}
		return fmt.Sprintf(`{"resource":{"attributes":[%s]},"scopeSpans":[{"spans":[`+
			`{"traceId":"%032x","spanId":%q,"parentSpanId":%q,"name":%q,"kind":%d,`+
			`"startTimeUnixNano":"%d000","endTimeUnixNano":"%d000","attributes":[%s],"status":{%s}}]}]}`,
			attribute("service.name", r.Service), r.trace, spanID(r.id), spanID(r.parent), r.Name, otlpKinds[r.kind()],
			r.start, r.start+r.duration, joined(r.keys(), func(key string) string { return attribute(key, r.Attributes[key]) }), status)
	}) + "]}\n"
}

// OTLP writes a line for each trace.
func OTLP(requests iter.Seq2[int, Span]) string {
	var text strings.Builder
	for trace, root := range requests {
		text.WriteString(OTLPLine(trace, root))
	}
	return text.String()
}

// Jaeger writes what its UI downloads.
func Jaeger(requests iter.Seq2[int, Span]) string {
	tag := func(key, value string) string {
		return fmt.Sprintf(`{"key":%q,"type":"string","value":%q}`, key, value)
	}
	span := func(r record) string {
		tags := []string{tag("span.kind", r.kind())}
		for _, key := range r.keys() {
			tags = append(tags, tag(key, r.Attributes[key]))
		}
		if r.Failed {
			tags = append(tags, `{"key":"error","type":"bool","value":true}`)
		}
		reference := ""
		if r.parent != 0 {
			reference = fmt.Sprintf(`{"refType":"CHILD_OF","traceID":"%x","spanID":"%x"}`, r.trace, r.parent)
		}
		return fmt.Sprintf(`{"traceID":"%x","spanID":"%x","operationName":%q,"references":[%s],"startTime":%d,"duration":%d,`+
			`"tags":[%s],"processID":"p%d"}`, r.trace, r.id, r.Name, reference, r.start, r.duration, strings.Join(tags, ","), r.id)
	}
	process := func(r record) string { return fmt.Sprintf(`"p%d":{"serviceName":%q,"tags":[]}`, r.id, r.Service) }
	var traces []string
	for trace, root := range requests {
		all := records(root, trace)
		traces = append(traces, fmt.Sprintf(`{"traceID":"%x","spans":[%s],"processes":{%s},"warnings":null}`,
			trace+1, joined(all, span), joined(all, process)))
	}
	return `{"data":[` + strings.Join(traces, ",\n") + `],"total":0,"errors":null}`
}

// Zipkin writes what its API answers: a list of spans for each trace.
func Zipkin(requests iter.Seq2[int, Span]) string {
	span := func(r record) string {
		tags := []string{`"library":"made up"`}
		for _, key := range r.keys() {
			tags = append(tags, fmt.Sprintf("%q:%q", key, r.Attributes[key]))
		}
		if r.Failed {
			tags = append(tags, `"error":""`)
		}
		return fmt.Sprintf(`{"traceId":"%016x","parentId":%q,"id":%q,"kind":%q,"name":%q,"timestamp":%d,"duration":%d,`+
			`"localEndpoint":{"serviceName":%q},"tags":{%s}}`, r.trace, spanID(r.parent), spanID(r.id),
			strings.ToUpper(r.kind()), r.Name, r.start, r.duration, r.Service, strings.Join(tags, ","))
	}
	var traces []string
	for trace, root := range requests {
		traces = append(traces, "["+joined(records(root, trace), span)+"]")
	}
	return "[" + strings.Join(traces, ",") + "]"
}
