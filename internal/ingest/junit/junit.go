// Package junit reads JUnit XML reports, and makes a case of each run of a test.
//
// parse.go turns the XML into tests, and verdict.go decides which of them are violations.
// The other files make cases of tests, and know nothing of XML.
package junit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// ErrOtherXML is in the error for XML whose root is no test suite.
var ErrOtherXML = errors.New("this is not JUnit XML")

// Detect reports whether a text starts as XML does.
func Detect(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<"))
}

// A Reader gathers the tests of any number of reports. An invariant's name depends on
// the tests in the other reports, so the cases are made at the end, by AddCases.
type Reader struct {
	builder *logs.Builder
	limits  reading.Limits
	tests   []*test
}

// NewReader returns a Reader that gives its cases and warnings to builder.
func NewReader(builder *logs.Builder, limits reading.Limits) *Reader {
	return &Reader{builder: builder, limits: limits}
}

// Read gathers the tests of one report, whose text is UTF-8.
func (r *Reader) Read(in io.Reader, file string) error {
	p := newParser(in, file, r.limits)
	if err := p.parse(); err != nil {
		if err := r.explain(err, p); err != nil {
			return err
		}
	}
	r.addTests(p.tests)
	return nil
}

// explain adds the position and a remedy to the error that stopped a parser. It
// returns nil if the tests before that point are to be kept.
func (r *Reader) explain(err error, p *parser) error {
	at := fmt.Sprintf("%s:%d", p.file, p.line())
	// encoding/xml tells its syntax errors apart only by their messages.
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF") && len(p.tests) > 0:
		r.builder.Warn("cut-off",
			at+": the XML is cut off, as by a killed test run; the tests before that point were read")
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return reading.RejectTruncated(r.builder, p.file, p.line())
	case isSyntax && strings.Contains(syntax.Msg, "UTF-8"):
		return fmt.Errorf("%s: the text is not UTF-8; save the file as UTF-8", at)
	case isSyntax:
		return fmt.Errorf("%s: not well-formed XML (%s); have the test runner write it again", at, syntax.Msg)
	case errors.Is(err, textio.ErrTooLong):
		return fmt.Errorf("%s: an XML tag or text is longer than the limit of %d MiB; "+
			"keep the tests' output out of the report", at, r.limits.Element>>20)
	}
	return fmt.Errorf("%s: %w", at, err)
}
