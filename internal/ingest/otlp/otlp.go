// Package otlp reads OpenTelemetry's OTLP JSON, and makes a case of each trace.
//
// otlp.go cuts a file into batches, and batch.go turns a batch into spans. The other
// files make cases and arrows of spans, and know nothing of JSON.
package otlp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// Options say how a trace becomes a case.
type Options struct {
	// BySpan makes the span names of a trace its components, in place of its services.
	BySpan bool
	// MaxLatency, if not 0, is the duration above which a trace violates "latency".
	MaxLatency time.Duration
}

// Detect reports whether a text starts with a batch of OpenTelemetry data.
func Detect(head []byte) bool {
	inside, isObject := bytes.CutPrefix(head, []byte("{"))
	if !isObject {
		return false
	}
	inside = bytes.TrimSpace(inside)
	for _, key := range []string{"resourceSpans", "resource_spans", "resourceMetrics", "resourceLogs"} {
		if bytes.HasPrefix(inside, []byte(`"`+key+`"`)) {
			return true
		}
	}
	return false
}

// A Reader gathers the spans of any number of files. Those of one trace may lie in any
// batch of any file, so the cases are made at the end, by AddCases.
type Reader struct {
	builder   *logs.Builder
	limits    reading.Limits
	traces    *traceSet
	spansRead int
}

// NewReader returns a Reader that gives its cases, arrows and warnings to builder.
func NewReader(builder *logs.Builder, opts Options, limits reading.Limits) *Reader {
	return &Reader{builder: builder, limits: limits, traces: newTraceSet(opts)}
}

// Read gathers the spans of one file. It has a batch on each line, as the collector's
// file exporter writes them, or indented batches.
func (r *Reader) Read(in *bufio.Reader, file string) error {
	read := r.readLines
	if isIndented(in) {
		read = r.readIndented
	}
	before := r.spansRead
	if err := read(textio.NewMeter(in, r.limits.Element), file); err != nil {
		return err
	}
	if r.spansRead == before {
		r.builder.Warn("no-spans", file+" is OpenTelemetry data with no spans; export the traces pipeline")
	}
	return nil
}

// isIndented reports whether the opening brace stands alone on its line.
func isIndented(in *bufio.Reader) bool {
	head, _ := textio.Head(in) // the next read meets the error again
	first, _, _ := bytes.Cut(head, []byte("\n"))
	return len(bytes.TrimSpace(first)) == 1
}

func (r *Reader) readLines(meter *textio.Meter, file string) error {
	lines := bufio.NewReader(meter)
	for line := 1; ; line++ {
		meter.Next()
		text, err := lines.ReadBytes('\n')
		last := err == io.EOF
		if err != nil && !last {
			return r.explainRead(err, file, line)
		}
		if err := r.readLine(text, last, file, line); err != nil {
			return err
		}
		if last {
			return nil
		}
	}
}

// readLine takes a line that is blank or holds one batch. Only the last may be cut off.
func (r *Reader) readLine(text []byte, last bool, file string, line int) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadValue()
	switch {
	case last && errors.Is(err, io.ErrUnexpectedEOF):
		r.warnOfCutBatch(file, line)
		return nil
	case err != nil:
		err = fmt.Errorf("not JSON (%v); mend the line, or use --skip-bad-lines", syntaxCause(err))
		return r.builder.Reject(file, line, err)
	case len(bytes.TrimSpace(decoder.UnreadBuffer())) > 0:
		return r.builder.Reject(file, line, errors.New("text follows the batch of spans; write one batch on each line"))
	}
	return r.addBatch(text, file, line)
}

// readIndented cannot skip bad JSON, since nothing marks where the next batch starts.
func (r *Reader) readIndented(meter *textio.Meter, file string) error {
	decoder := jsontext.NewDecoder(meter, jsontext.AllowDuplicateNames(true))
	for {
		meter.Next()
		batch, err := decoder.ReadValue()
		if err != nil && meter.Err() != nil {
			err = meter.Err() // the read failed, not the syntax
		}
		// The line on which the batch starts.
		line := meter.Line(decoder.UnreadBuffer()) - bytes.Count(batch, []byte("\n"))
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case err == io.EOF:
			return nil
		case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
			r.warnOfCutBatch(file, line)
			return nil
		case isSyntax:
			return fmt.Errorf("%s:%d: not JSON at byte %d of the file (%v); mend it",
				file, line, syntax.ByteOffset, syntax.Err)
		case err != nil:
			return r.explainRead(err, file, line)
		}
		if err := r.addBatch(batch, file, line); err != nil {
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

func (r *Reader) warnOfCutBatch(file string, line int) {
	r.builder.Warn("cut-off", fmt.Sprintf(
		"%s:%d: the last batch of spans is cut off, as by a killed collector, and was skipped", file, line))
}

// explainRead adds the position and a remedy to a failed read. It returns nil if the
// spans before that point are to be kept.
func (r *Reader) explainRead(err error, file string, line int) error {
	switch {
	case errors.Is(err, textio.ErrTooLong):
		return fmt.Errorf("%s:%d: a batch of spans is longer than the limit of %d MiB; export smaller batches",
			file, line, r.limits.Element>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return reading.RejectTruncated(r.builder, file, line)
	}
	return fmt.Errorf("%s: %w", file, err)
}
