package junit

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// otherTests gives, for the element that holds a test's outcome in each of some other formats,
// the attribute that does: NUnit, xUnit.net, Visual Studio's TRX and TestNG.
var otherTests = map[string]string{
	"test-case": "result", "test": "result", "UnitTestResult": "outcome", "test-method": "status",
}

// OtherFailures lists the failed tests of a report in one of those formats or Robot
// Framework's, up to its first flaw. Any other XML has none.
func OtherFailures(in io.Reader, limits reading.Limits) (names []string) {
	text, err := legalText(textio.NewReader(in))
	if err != nil {
		return nil
	}
	p := newParser(text, limits)
	var open []xml.StartElement
	for len(open) < limits.Depth {
		p.meter.Next()
		token, err := p.decoder.Token()
		if err != nil {
			break
		}
		switch e := token.(type) {
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			if test, red := failedTest(e, open); red {
				names = append(names, cmp.Or(attribute(test, "testName"), attribute(test, "name")))
			}
			open = append(open, e.Copy())
		}
	}
	return names
}

// failedTest returns the test that an element within some others says has failed.
func failedTest(e xml.StartElement, open []xml.StartElement) (test xml.StartElement, red bool) {
	var parent xml.StartElement
	if len(open) > 0 {
		parent = open[len(open)-1]
	}
	isRed := func(outcome string) bool {
		return slices.Contains([]string{"fail", "failed", "failure", "error", "timeout", "aborted"}, strings.ToLower(outcome))
	}
	switch name := e.Name.Local; {
	case parent.Name.Local == "testcase": // JUnit's, under a foreign root
		return parent, redElements[name].Red()
	case name == "status": // Robot Framework's, which keywords and suites have too
		return parent, parent.Name.Local == "test" && isRed(attribute(e, "status"))
	default:
		return e, isRed(attribute(e, otherTests[name]))
	}
}
