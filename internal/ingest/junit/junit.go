// Package junit parses JUnit XML reports. The format has no standard, so dialects.go
// holds what particular test runners do with it.
package junit

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// ErrOtherXML is in the error for XML whose root is no test suite.
var ErrOtherXML = errors.New("this is not JUnit XML")

// Detect reports whether a text starts as XML does.
func Detect(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<"))
}

// Parse reads one report, whose text is UTF-8 unless it declares another encoding.
// Errors start with the file and the line.
func Parse(in io.Reader, file string, limits reading.Limits) (*testreport.Report, error) {
	text, err := legalText(bufio.NewReader(in))
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", file, err)
	}
	p := newParser(text, limits)
	report := &testreport.Report{}
	err = p.parse()
	report.CutAt = p.interruptedAt
	if isCut(err) {
		report.CutAt = p.line()
	} else if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, p.line(), withRemedy(err, limits))
	}
	report.Hollow = len(p.tests) == 0 && report.CutAt == 0
	report.Started = p.started
	testreport.NestSubtests(p.tests, limits.Depth)
	report.Tests = testreport.MergeReruns(p.tests)
	for _, t := range report.Tests {
		if t.Class != t.Name {
			t.Class = withoutSuffix(t.Class)
		}
	}
	return report, nil
}

// isCut reports whether an error says that the text ended early. encoding/xml tells its
// syntax errors apart only by their messages.
func isCut(err error) bool {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	return errors.Is(err, io.ErrUnexpectedEOF) || isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF")
}

func withRemedy(err error, limits reading.Limits) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case isSyntax && strings.Contains(syntax.Msg, "UTF-8"):
		return errors.New("the text is not UTF-8; save the file as UTF-8, or declare its encoding")
	case isSyntax:
		return fmt.Errorf("not well-formed XML (%s); have the test runner write it again", syntax.Msg)
	case errors.Is(err, textio.ErrTooLong):
		return fmt.Errorf("an XML tag or text is longer than the limit of %d MiB; "+
			"keep the tests' output out of the report", limits.Element>>20)
	}
	return err
}
