package junit

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// A parser streams one report, and keeps its tests.
type parser struct {
	file     string
	decoder  *xml.Decoder
	meter    *textio.Meter
	maxDepth int

	open     []string  // the names of the open elements
	suite    *scope    // the innermost open one
	testcase *testcase // the open one, if any
	tests    []*test
}

// A testcase is a test whose element is being read.
type testcase struct {
	test
	inTeardown bool // its error came after the test's body
}

func newParser(in io.Reader, file string, limits reading.Limits) *parser {
	meter := textio.NewMeter(in, limits.Element)
	decoder := xml.NewDecoder(meter)
	// The text is already UTF-8, whatever the declaration says; if not, it is refused.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &parser{file: file, decoder: decoder, meter: meter, maxDepth: limits.Depth, suite: &scope{}}
}

func (p *parser) line() int {
	line, _ := p.decoder.InputPos()
	return line
}

// parse reads to the end. After an error, p.tests holds the tests that were complete.
func (p *parser) parse() error {
	for {
		p.meter.Next()
		token, err := p.decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			err = p.start(t)
		case xml.EndElement:
			p.end(t.Name.Local)
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (p *parser) start(e xml.StartElement) error {
	if len(p.open) >= p.maxDepth {
		return fmt.Errorf("the XML is nested deeper than the limit of %d levels; flatten the suites", p.maxDepth)
	}
	parent := ""
	if len(p.open) > 0 {
		parent = p.open[len(p.open)-1]
	}
	name := e.Name.Local
	switch {
	case parent == "" && name != "testsuites" && name != "testsuite":
		return fmt.Errorf("the root element is <%s>, so %w; have the test runner write <testsuites>", name, ErrOtherXML)
	case name == "testsuite":
		p.suite = &scope{parent: p.suite}
	case name == "testcase":
		if p.testcase != nil {
			return errors.New("a <testcase> inside another; close the first")
		}
		p.testcase = &testcase{test: test{
			scope:   scope{parent: p.suite},
			class:   className(attribute(e, "classname")),
			name:    attribute(e, "name"),
			verdict: initialVerdict(e),
			file:    p.file,
			line:    p.line(),
		}}
	case name == "property":
		return p.property(e)
	case parent == "testcase":
		p.testcase.updateVerdict(e)
	}
	p.open = append(p.open, name)
	return nil
}

func (p *parser) end(name string) {
	p.open = p.open[:len(p.open)-1]
	switch name {
	case "testsuite":
		p.suite = p.suite.parent
	case "testcase":
		if n := len(p.tests); n == 0 || !p.testcase.duplicates(p.tests[n-1]) {
			p.tests = append(p.tests, &p.testcase.test)
		}
		p.testcase = nil
	}
}

// property reads a whole property element, whose value is an attribute or its text.
func (p *parser) property(e xml.StartElement) error {
	var text string
	if err := p.decoder.DecodeElement(&text, &e); err != nil {
		return err
	}
	if value := attribute(e, "value"); value != "" {
		text = value
	}
	owner := p.suite
	if p.testcase != nil {
		owner = &p.testcase.scope
	}
	owner.add(strings.TrimSpace(attribute(e, "name")), text)
	return nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
