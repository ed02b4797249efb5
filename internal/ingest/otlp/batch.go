package otlp

import (
	"errors"
	"fmt"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// addBatch gathers the spans in a batch of valid JSON.
func (r *Reader) addBatch(text []byte, file string, line int) error {
	var unmarshaler ptrace.JSONUnmarshaler
	batch, err := unmarshaler.UnmarshalTraces(text)
	if err != nil {
		return r.builder.Reject(file, line, fmt.Errorf(
			"not OTLP JSON (%.120s); write it with the collector's file exporter, or use --skip-bad-lines", err))
	}
	r.spansRead += batch.SpanCount()
	if r.spansRead > r.limits.Spans {
		return fmt.Errorf("%s:%d: more than the limit of %d spans; sample the traces", file, line, r.limits.Spans)
	}
	lacksTraceID := false
	for _, group := range batch.ResourceSpans().All() {
		service := serviceName(group.Resource())
		shared := stateAttributes(group.Resource().Attributes())
		for _, scope := range group.ScopeSpans().All() {
			for _, s := range scope.Spans().All() {
				if s.TraceID().IsEmpty() {
					lacksTraceID = true
					continue
				}
				r.traces.add(spanOf(s, service, shared), file, line)
			}
		}
	}
	if lacksTraceID {
		return r.builder.Reject(file, line, errors.New(`a span has no "traceId"; add it, or use --skip-bad-lines`))
	}
	return nil
}

// spanOf converts a span, given the service and the attributes of its resource.
func spanOf(s ptrace.Span, service string, shared []attribute) span {
	return span{
		trace:      s.TraceID(),
		id:         s.SpanID(),
		parent:     s.ParentSpanID(),
		service:    service,
		name:       s.Name(),
		start:      s.StartTimestamp(),
		end:        s.EndTimestamp(),
		failed:     s.Status().Code() == ptrace.StatusCodeError,
		attributes: append(stateAttributes(s.Attributes()), shared...),
	}
}

func serviceName(resource pcommon.Resource) string {
	if value, ok := resource.Attributes().Get("service.name"); ok && value.AsString() != "" {
		return value.AsString()
	}
	return "unknown_service" // as the semantic conventions have it
}

// stateAttributes returns the attributes that are meant for mtcause.
func stateAttributes(all pcommon.Map) []attribute {
	var kept []attribute
	for key, value := range all.All() {
		// On a span, "input" is more often a payload than the name of one.
		if key != reading.Input && reading.IsStateKey(key) {
			kept = append(kept, attribute{key, value.AsString()})
		}
	}
	return kept
}
