// Package traces reads distributed traces, and makes a case and a call tree of each.
//
// This file cuts a text into JSON documents. otlp.go, jaeger.go and zipkin.go each turn
// one export into spans, and conventions.go says what their attributes mean. The other
// files know nothing of JSON: set.go stores the spans, tree.go joins those of a trace,
// callees.go says whose work each is, timing.go who waited for whom, and cases.go
// writes the result.
package traces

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
	// Directory, if not nil, keeps what this log shows of the callees for the next, so
	// that a service has the same name there even if it is down throughout.
	Directory Directory
}

// A Reader gathers the spans of any number of files. Those of one trace may lie in any
// batch of any file, so the cases are made at the end, by AddCases.
type Reader struct {
	builder *logs.Builder
	opts    Options
	limits  reading.Limits
	set     *spanSet

	// The file that is being read, and the line on which its present document starts.
	file  string
	line  int
	meter *textio.Meter
	json  cursor
	// resources holds those read lately, by their text.
	resources map[string]*resource
}

// NewReader returns a Reader that gives its cases, arrows and warnings to builder.
func NewReader(builder *logs.Builder, opts Options, limits reading.Limits) *Reader {
	if opts.Directory == nil {
		opts.Directory = Directory{}
	}
	return &Reader{builder: builder, opts: opts, limits: limits, set: newSpanSet()}
}

// Read gathers the spans of one file. It has a document on each line, as the collector's
// file exporter writes them, or documents of many lines. Neither is held in memory.
func (r *Reader) Read(in *bufio.Reader, file string) error {
	head, _ := textio.Head(in) // the next read meets the error again
	export := exportOf(head)
	if export.read == nil {
		return fmt.Errorf("%s: this is %s", file, export.name)
	}
	read := r.readLines
	if spansLines(head) {
		read = r.readIndented
	}
	r.file = file
	r.meter = textio.NewMeter(in, r.limits.Element)
	before := len(r.set.spans)
	if err := read(export); err != nil {
		return err
	}
	if len(r.set.spans) == before {
		r.builder.Warn("no-spans", file+" is "+export.name+" with no spans; export traces, from a time range that has some")
	}
	return nil
}

// spansLines reports whether the first line of a text ends within a JSON value.
func spansLines(head []byte) bool {
	first, _, ended := bytes.Cut(head, []byte("\n"))
	_, err := jsontext.NewDecoder(bytes.NewReader(first), lenient...).ReadValue()
	return ended && errors.Is(err, io.ErrUnexpectedEOF)
}

func (r *Reader) readLines(export *export) error {
	lines := &lineReader{in: bufio.NewReaderSize(r.meter, min(chunkSize, r.limits.Element/2))}
	// Lines up to this one are read one by one, since they are too long for a chunk, or one is bad.
	carefulUntil := 0
	for r.line = 1; !lines.last; r.line++ {
		for r.line > carefulUntil {
			if n, read := r.readChunk(lines.in, export); read {
				r.line += n
			} else {
				carefulUntil = r.line + n
			}
		}
		mark := r.set.mark()
		if err := r.readLine(lines, export); err != nil {
			r.set.rollBack(mark)
			if err := r.skipLine(lines, export, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLine takes a line that is blank or holds one document.
func (r *Reader) readLine(lines *lineReader, export *export) error {
	lines.ended = false
	r.json.reset(lines)
	switch err := r.readDocument(export); {
	case err == io.EOF:
		return nil
	case err == nil && !r.json.atEnd():
		return errors.New("text follows the batch of spans; write one batch on each line")
	default:
		return err
	}
}

// skipLine passes over the rest of a line that could not be read, if that is allowed.
// Only the last line may be cut off.
func (r *Reader) skipLine(lines *lineReader, export *export, cause error) error {
	if errors.Is(cause, errTooManySpans) {
		return r.tooManySpans()
	}
	_, _ = io.Copy(io.Discard, lines) // the meter keeps the error
	switch {
	case r.meter.Err() != nil:
		return r.explainRead()
	case lines.last && errors.Is(cause, io.ErrUnexpectedEOF):
		r.warnOfCutBatch()
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](cause); ok {
		cause = fmt.Errorf("not JSON (%v); mend the line, or use --skip-bad-lines", syntax.Err)
	}
	return r.builder.Reject(r.file, r.line, export.word(cause))
}

// readIndented cannot skip bad JSON, since nothing marks where the next document starts.
func (r *Reader) readIndented(export *export) error {
	r.json.reset(r.meter)
	for {
		r.json.peek()
		unread := bytes.TrimLeft(r.json.UnreadBuffer(), " \t\r\n")
		r.line = r.meter.Line(unread)
		mark := r.set.mark()
		err := r.readDocument(export)
		if err == nil {
			continue
		}
		r.set.rollBack(mark)
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case r.meter.Err() != nil:
			return r.explainRead()
		case err == io.EOF:
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			r.warnOfCutBatch()
			return nil
		case isSyntax:
			return fmt.Errorf("%s:%d: not JSON at byte %d of the file (%v); mend it",
				r.file, r.line, syntax.ByteOffset, syntax.Err)
		case errors.Is(err, errTooManySpans):
			return r.tooManySpans()
		}
		if err := r.builder.Reject(r.file, r.line, export.word(err)); err != nil {
			return err
		}
	}
}

// readDocument reads one JSON value. It returns io.EOF if there is none.
func (r *Reader) readDocument(export *export) error {
	r.meter.Next()
	r.json.fault = nil
	if r.json.peek() == 0 {
		r.json.skip() // to get the error
		return r.json.err
	}
	export.read(r)
	if r.json.err != nil {
		return r.json.err
	}
	return r.json.fault
}

var errTooManySpans = errors.New("too many spans")

// add stores a span of the document that is being read.
func (r *Reader) add(s *span, from *resource) {
	r.meter.Next()
	switch {
	case len(r.set.spans) >= r.limits.Spans:
		r.json.err = errTooManySpans
	case s.trace == traceID{}:
		r.json.reject(errors.New(`a span has no "traceId"; add it, or use --skip-bad-lines`))
	default:
		r.set.add(s, from, r.file, r.line)
	}
}

func (r *Reader) warnOfCutBatch() {
	r.builder.Warn("cut-off", fmt.Sprintf(
		"%s:%d: the last batch of spans is cut off, as by a killed collector, and was skipped", r.file, r.line))
}

func (r *Reader) tooManySpans() error {
	return fmt.Errorf("%s:%d: more than the limit of %d spans; sample the traces", r.file, r.line, r.limits.Spans)
}

// explainRead adds the position and a remedy to a failed read. It returns nil if the
// spans before that point are to be kept.
func (r *Reader) explainRead() error {
	err := r.meter.Err()
	switch {
	case errors.Is(err, textio.ErrTooLong):
		return fmt.Errorf("%s:%d: a batch of spans is longer than the limit of %d MiB; export smaller batches",
			r.file, r.line, r.limits.Element>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return reading.RejectTruncated(r.builder, r.file, r.line)
	}
	return fmt.Errorf("%s: %w", r.file, err)
}

// A lineReader ends at each line break, until ended is cleared.
type lineReader struct {
	in          *bufio.Reader
	ended, last bool
}

func (l *lineReader) Read(p []byte) (int, error) {
	if l.ended {
		return 0, io.EOF
	}
	if _, err := l.in.Peek(1); err != nil {
		l.ended = true
		l.last = true
		return 0, err
	}
	text, _ := l.in.Peek(min(len(p), l.in.Buffered()))
	if at := bytes.IndexByte(text, '\n'); at >= 0 {
		text = text[:at+1]
		l.ended = true
	}
	return l.in.Discard(copy(p, text))
}
