package ingest

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/logs"
)

// A scope is a suite or a test, with the properties that stand in it.
type scope struct {
	parent     *scope
	properties map[string][]string
}

func (s *scope) set(key string, values []string) {
	if s.properties == nil {
		s.properties = map[string][]string{}
	}
	s.properties[key] = values
}

// A junitTest is a testcase element: one parametrisation of one test.
type junitTest struct {
	scope
	class, name string
	verdict     logs.Verdict
	teardown    bool // its error came after the test
	file        string
	line        int
}

type junitParser struct {
	decoder *xml.Decoder
	meter   *textio.Meter
	open    []string // the names of the open elements
	scope   *scope
	test    *junitTest // the open one, if any
	tests   []*junitTest
}

var errOtherXML = errors.New("this is not JUnit XML")

// readJUnit reads a JUnit XML report. A suite's properties may follow its tests,
// and names depend on the other files, so addTests makes the cases at the end.
func (l *loader) readJUnit(in *bufio.Reader, name string) error {
	p := &junitParser{meter: textio.NewMeter(in, l.limits.element), scope: &scope{}}
	p.decoder = xml.NewDecoder(p.meter)
	// The text is already UTF-8, whatever the declaration says; if not, it is refused.
	p.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := p.parse(l.limits); err != nil {
		line, _ := p.decoder.InputPos()
		syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
		switch {
		case isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF") && len(p.tests) > 0:
			l.builder.Warn("cut-off", fmt.Sprintf("%s:%d: the XML is cut off, as by a killed test run; the tests before that point were read", name, line))
		case errors.Is(err, errOtherXML) && l.inFolder[name]:
			l.others = append(l.others, name) // such as the summary that Maven Failsafe puts beside its reports
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			if err := l.explainRead(err, name, line); err != nil {
				return err
			}
		case isSyntax && strings.Contains(syntax.Msg, "UTF-8"):
			return fmt.Errorf("%s:%d: the text is not UTF-8; save the file as UTF-8", name, line)
		case isSyntax:
			return fmt.Errorf("%s:%d: not well-formed XML (%s); have the test runner write it again", name, line, syntax.Msg)
		case errors.Is(err, textio.ErrTooLong):
			return fmt.Errorf("%s:%d: an XML tag or text is longer than the limit of %d MiB; keep the tests' output out of the report", name, line, l.limits.element>>20)
		default:
			return fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	for _, test := range p.tests {
		test.file = name
	}
	l.tests = append(l.tests, l.foldSubtests(p.tests)...)
	return l.note(name)
}

func (p *junitParser) parse(limits limits) error {
	for {
		p.meter.Next()
		token, err := p.decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if len(p.open) >= limits.depth {
				return fmt.Errorf("the XML is nested deeper than the limit of %d levels; flatten the suites", limits.depth)
			}
			err = p.start(t)
		case xml.EndElement:
			p.end(t.Name.Local)
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (p *junitParser) start(e xml.StartElement) error {
	name, parent := e.Name.Local, ""
	if len(p.open) > 0 {
		parent = p.open[len(p.open)-1]
	}
	switch {
	case parent == "" && name != "testsuites" && name != "testsuite":
		return fmt.Errorf("the root element is <%s>, so %w; have the test runner write <testsuites>", name, errOtherXML)
	case name == "testsuite":
		p.scope = &scope{parent: p.scope}
	case name == "testcase":
		if p.test != nil {
			return errors.New("a <testcase> inside another; close the first")
		}
		p.test = &junitTest{scope: scope{parent: p.scope}, class: className(attribute(e, "classname")), name: attribute(e, "name"), verdict: "passed"}
		p.test.line, _ = p.decoder.InputPos()
		if slices.Contains([]string{"notrun", "skipped", "disabled"}, attribute(e, "status")) {
			p.test.verdict = "skipped"
		}
	case name == "property":
		return p.property(e)
	case parent == "testcase":
		p.test.note(e)
	}
	p.open = append(p.open, name)
	return nil
}

// note reads an element of a test. Surefire's flakyFailure and flakyError are
// the attempts before a rerun that passed.
func (t *junitTest) note(e xml.StartElement) {
	switch name := e.Name.Local; {
	case name == "failure", name == "flakyFailure":
		t.verdict = "failed"
	case t.verdict == "failed":
	case name == "error", name == "flakyError":
		t.verdict, t.teardown = "error", strings.HasPrefix(attribute(e, "message"), "failed on teardown")
	case name == "skipped":
		t.verdict = "skipped"
	}
}

// repeats reports whether t is pytest's second entry for a test that failed,
// and then met an error in its teardown.
func (t *junitTest) repeats(last *junitTest) bool {
	return t.teardown && last.verdict == "failed" && t.class == last.class && t.name == last.name
}

func (p *junitParser) end(name string) {
	p.open = p.open[:len(p.open)-1]
	switch name {
	case "testsuite":
		p.scope = p.scope.parent
	case "testcase":
		if n := len(p.tests); n == 0 || !p.test.repeats(p.tests[n-1]) {
			p.tests = append(p.tests, p.test)
		}
		p.test = nil
	}
}

// property reads a whole property element, whose value is an attribute or its text.
func (p *junitParser) property(e xml.StartElement) error {
	var text string
	if err := p.decoder.DecodeElement(&text, &e); err != nil {
		return err
	}
	name, in := strings.TrimSpace(attribute(e, "name")), p.scope
	if p.test != nil {
		in = &p.test.scope
	}
	if value := attribute(e, "value"); value != "" {
		text = value
	}
	if isStateKey(name) || name == "invariant" {
		in.set(name, append(in.properties[name], text))
	}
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
