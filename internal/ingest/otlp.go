package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mtcause/mtcause/internal/base/textio"
)

// isOTLP reports whether a text starts with a batch of OpenTelemetry data.
func isOTLP(head []byte) bool {
	inside, ok := bytes.CutPrefix(head, []byte("{"))
	inside = bytes.TrimSpace(inside)
	for _, key := range []string{"resourceSpans", "resource_spans", "resourceMetrics", "resourceLogs"} {
		if ok && bytes.HasPrefix(inside, []byte(`"`+key+`"`)) {
			return true
		}
	}
	return false
}

// readOTLP reads batches of spans: one on each line, as the collector's file
// exporter writes them, or indented.
func (l *loader) readOTLP(in *bufio.Reader, name string) error {
	head, _ := textio.Head(in)
	first, _, _ := bytes.Cut(head, []byte("\n"))
	before := l.traces.spans
	read := l.readBatchLines
	if len(bytes.TrimSpace(first)) == 1 {
		read = l.readIndentedBatches
	}
	if err := read(in, name); err != nil {
		return err
	}
	if l.traces.spans == before {
		l.builder.Warn("no-spans", name+" is OpenTelemetry data with no spans; export the traces pipeline")
	}
	return l.note(name)
}

func (l *loader) readBatchLines(in *bufio.Reader, name string) error {
	meter := textio.NewMeter(in, l.limits.element)
	lines := bufio.NewReader(meter)
	for line := 1; ; line++ {
		meter.Next()
		batch, readErr := lines.ReadBytes('\n')
		if readErr != nil && readErr != io.EOF {
			return l.explainRead(readErr, name, line)
		}
		if len(bytes.TrimSpace(batch)) > 0 {
			d := jsontext.NewDecoder(bytes.NewBuffer(batch), jsontext.AllowDuplicateNames(true))
			_, err := d.ReadValue()
			switch {
			case readErr == io.EOF && errors.Is(err, io.ErrUnexpectedEOF):
				l.warnOfCutBatch(name, line)
				return nil
			case err == nil && len(bytes.TrimSpace(d.UnreadBuffer())) == 0:
				err = l.addBatch(batch, name, line)
			case err == nil:
				err = l.builder.Reject(name, line, errors.New("text follows the batch of spans; write one batch on each line"))
			default:
				err = l.builder.Reject(name, line, fmt.Errorf("not JSON (%v); mend the line, or use --skip-bad-lines", syntaxCause(err)))
			}
			if err != nil {
				return err
			}
		}
		if readErr == io.EOF {
			return nil
		}
	}
}

func (l *loader) readIndentedBatches(in *bufio.Reader, name string) error {
	meter := textio.NewMeter(in, l.limits.element)
	for d := jsontext.NewDecoder(meter, jsontext.AllowDuplicateNames(true)); ; {
		meter.Next()
		batch, err := d.ReadValue()
		if err != nil && meter.Err() != nil {
			err = meter.Err()
		}
		line := meter.Line(d.UnreadBuffer()) - bytes.Count(batch, []byte("\n"))
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case err == io.EOF:
			return nil
		case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
			l.warnOfCutBatch(name, line)
			return nil
		case isSyntax:
			return fmt.Errorf("%s:%d: not JSON at byte %d of the file (%v); mend it", name, line, syntax.ByteOffset, syntax.Err)
		case err != nil:
			return l.explainRead(err, name, line)
		}
		if err := l.addBatch(batch, name, line); err != nil {
			return err
		}
	}
}

func syntaxCause(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.Err
	}
	return err
}

func (l *loader) warnOfCutBatch(name string, line int) {
	l.builder.Warn("cut-off", fmt.Sprintf("%s:%d: the last batch of spans is cut off, as by a killed collector, and was skipped", name, line))
}

func (l *loader) explainRead(err error, name string, line int) error {
	switch {
	case errors.Is(err, textio.ErrTooLong):
		return fmt.Errorf("%s:%d: a batch of spans is longer than the limit of %d MiB; export smaller batches", name, line, l.limits.element>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return l.builder.Reject(name, line, errors.New("the file ends early; copy it again, or read what is there with --skip-bad-lines"))
	}
	return fmt.Errorf("%s: %w", name, err)
}

// addBatch keeps what the analysis needs of each span in a batch of valid JSON.
func (l *loader) addBatch(batch []byte, name string, line int) error {
	var unmarshaler ptrace.JSONUnmarshaler
	traces, err := unmarshaler.UnmarshalTraces(batch)
	if err != nil {
		return l.builder.Reject(name, line, fmt.Errorf("not OTLP JSON (%.120s); write it with the collector's file exporter, or use --skip-bad-lines", err))
	}
	if l.traces.spans += traces.SpanCount(); l.traces.spans > l.limits.spans {
		return fmt.Errorf("%s:%d: more than the limit of %d spans; sample the traces", name, line, l.limits.spans)
	}
	nameless := false
	for _, resource := range traces.ResourceSpans().All() {
		service := "unknown_service" // as the semantic conventions have it
		if value, ok := resource.Resource().Attributes().Get("service.name"); ok && value.AsString() != "" {
			service = value.AsString()
		}
		shared := stateAttributes(resource.Resource().Attributes())
		for _, scope := range resource.ScopeSpans().All() {
			for _, s := range scope.Spans().All() {
				component := service
				if l.opts.BySpan && s.Name() != "" {
					component = s.Name()
				}
				if s.TraceID().IsEmpty() {
					nameless = true
					continue
				}
				l.traces.add(s, component, append(stateAttributes(s.Attributes()), shared...), name, line)
			}
		}
	}
	if nameless {
		return l.builder.Reject(name, line, errors.New(`a span has no "traceId"; add it, or use --skip-bad-lines`))
	}
	return nil
}

func stateAttributes(attributes pcommon.Map) []state {
	var states []state
	for key, value := range attributes.All() {
		// On a span, "input" is more often a payload than the name of one.
		if key != "input" && isStateKey(key) {
			states = append(states, state{key, value.AsString()})
		}
	}
	return states
}
