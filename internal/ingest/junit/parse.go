package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// A parser streams one report, and keeps its tests.
type parser struct {
	decoder  *xml.Decoder
	meter    *textio.Meter
	maxDepth int

	open  []string         // the names of the open elements
	suite *suite           // the innermost open one
	test  *testreport.Test // the open one, if any
	tests []*testreport.Test
	// rooted is set once a root element has begun.
	rooted bool
	// started is the first timestamp of a suite with a name.
	started string
	// interruptedAt is the line of a test that began and never ended, or 0.
	interruptedAt int
}

// A suite is a <testsuite> or <testsuites>.
type suite struct {
	testreport.Scope
	outer *suite
	name  string
	// first is the place in parser.tests at which its tests start.
	first int
	// size is the number of tests that it declares, and red that of its failures and errors.
	size, red int
}

func newParser(in io.Reader, limits reading.Limits) *parser {
	meter := textio.NewMeter(in, limits.Element)
	decoder := xml.NewDecoder(meter)
	// Only a second report in the same file still has a declaration.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &parser{decoder: decoder, meter: meter, maxDepth: limits.Depth, suite: &suite{}}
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
		switch {
		case err == io.EOF && p.rooted:
			return nil
		case err == io.EOF:
			return io.ErrUnexpectedEOF
		case err != nil:
			return err
		}
	}
}

// redElements gives the outcome that each element reports. Surefire writes those with
// "rerun" after a failure, and those with "flaky" for the attempts before a pass.
var redElements = map[string]testreport.Outcome{
	"failure": testreport.Failed, "rerunFailure": testreport.Failed, "flakyFailure": testreport.Failed,
	"error": testreport.Errored, "rerunError": testreport.Errored, "flakyError": testreport.Errored,
}

func (p *parser) start(e xml.StartElement) error {
	if len(p.open) >= p.maxDepth {
		return fmt.Errorf("the XML is nested deeper than the limit of %d levels; flatten the suites", p.maxDepth)
	}
	switch name := e.Name.Local; {
	case name == "testsuites" || name == "testsuite":
		p.startSuite(e)
	case len(p.open) == 0 && p.rooted:
		return fmt.Errorf("<%s> follows the end of the report; have the test runner write it again", name)
	case len(p.open) == 0:
		return fmt.Errorf("the root element is <%s>, so %w; have the test runner write <testsuites>", name, ErrOtherXML)
	case name == "testcase":
		if p.test != nil {
			return errors.New("a <testcase> inside another; close the first")
		}
		p.startTest(e)
	case name == "property":
		return p.property(e)
	case redElements[name].Red():
		return p.redElement(e)
	case name == "skipped" && p.test != nil && !p.test.Attempts[0].Outcome.Red():
		p.test.Attempts[0].Outcome = testreport.Skipped
	}
	p.open = append(p.open, e.Name.Local)
	return nil
}

func (p *parser) end(name string) {
	p.open = p.open[:len(p.open)-1]
	switch name {
	case "testsuites", "testsuite":
		p.endSuite()
	case "testcase":
		if p.suite.identify(p.test); isInterrupted(p.test) {
			p.interruptedAt = p.test.Line
		} else {
			p.tests = append(p.tests, p.test)
		}
		p.test = nil
	}
}

func (p *parser) startSuite(e xml.StartElement) {
	count := func(name string) int {
		n, _ := strconv.Atoi(attribute(e, name)) // 0 if it is not declared
		return max(n, 0)
	}
	p.rooted = true
	if attribute(e, "name") != "" {
		p.started = cmp.Or(p.started, attribute(e, "timestamp"))
	}
	p.suite = &suite{
		Scope: testreport.Scope{Outer: &p.suite.Scope}, outer: p.suite, name: attribute(e, "name"),
		first: len(p.tests), size: count("tests"), red: max(count("failures"), count("errors")),
	}
}

// endSuite believes a suite that counts failures and lists none.
func (p *parser) endSuite() {
	s := p.suite
	tests := p.tests[s.first:]
	if s.red > 0 && !slices.ContainsFunc(tests, func(t *testreport.Test) bool { return t.Worst().Outcome.Red() }) {
		p.addBreakage(testreport.Attempt{Outcome: testreport.Errored, Message: "the report counts failures or errors that it does not list"})
	}
	s.explainRepeats(tests)
	p.suite = s.outer
}

func (p *parser) addBreakage(a testreport.Attempt) {
	p.tests = append(p.tests, &testreport.Test{
		Scope: testreport.Scope{Outer: &p.suite.Scope}, Class: p.suite.name, Kind: testreport.Breakage,
		Attempts: []testreport.Attempt{a}, Line: p.line(),
	})
}

// startTest gives a test its first attempt, which stands until an element says otherwise.
func (p *parser) startTest(e xml.StartElement) {
	outcome := testreport.Passed
	switch strings.ToLower(cmp.Or(attribute(e, "status"), attribute(e, "result"))) {
	case "notrun", "skipped", "disabled":
		outcome = testreport.Skipped
	case "fail", "failed", "failure":
		outcome = testreport.Failed
	case "error":
		outcome = testreport.Errored
	}
	p.test = &testreport.Test{
		Scope: testreport.Scope{Outer: &p.suite.Scope}, Class: attribute(e, "classname"), Name: attribute(e, "name"),
		Attempts: []testreport.Attempt{{Outcome: outcome}}, Line: p.line(),
	}
}

// redElement reads a whole element that reports a failure or an error.
func (p *parser) redElement(e xml.StartElement) error {
	var body struct {
		Text  string `xml:",chardata"`
		Stack string `xml:"stackTrace"`
	}
	if err := p.decoder.DecodeElement(&body, &e); err != nil {
		return err
	}
	a := testreport.Attempt{Outcome: redElements[e.Name.Local], Output: testreport.Plain(cmp.Or(body.Stack, body.Text))}
	a.Message = message(testreport.Plain(attribute(e, "message")), a.Output)
	switch {
	case p.test == nil:
		p.addBreakage(a)
	case strings.HasPrefix(e.Name.Local, "flaky"):
		p.test.Attempts = slices.Insert(p.test.Attempts, len(p.test.Attempts)-1, a)
	case strings.HasPrefix(e.Name.Local, "rerun"):
		p.test.Attempts = append(p.test.Attempts, a)
	default:
		// Of several in one attempt, the first of the worst says most.
		if last := &p.test.Attempts[len(p.test.Attempts)-1]; a.Outcome > last.Outcome || a.Outcome == last.Outcome && last.Message == "" {
			*last = a
		}
	}
	return nil
}

// property reads a whole property element, whose value is an attribute or its text.
func (p *parser) property(e xml.StartElement) error {
	var text string
	if err := p.decoder.DecodeElement(&text, &e); err != nil {
		return err
	}
	owner := &p.suite.Scope
	if p.test != nil {
		owner = &p.test.Scope
	}
	owner.Add(strings.TrimSpace(attribute(e, "name")), cmp.Or(attribute(e, "value"), text))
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
