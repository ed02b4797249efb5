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
// the attribute that does: NUnit, xUnit.net, Visual Studio's TRX, TestNG and Robot Framework.
var otherTests = map[string]string{
	"test-case": "result", "test": "result", "UnitTestResult": "outcome", "test-method": "status", "status": "status",
}

// OtherFailures lists the failed tests of a report in one of those formats, up to its first
// flaw. Any other XML has none.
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
			test := e
			if e.Name.Local == "status" && len(open) > 0 {
				test = open[len(open)-1] // Robot Framework gives one to keywords and suites too
			}
			outcome := strings.ToLower(attribute(e, otherTests[e.Name.Local]))
			if test.Name.Local != "status" && otherTests[test.Name.Local] != "" &&
				slices.Contains([]string{"fail", "failed", "failure", "error", "timeout", "aborted"}, outcome) {
				names = append(names, cmp.Or(attribute(test, "testName"), attribute(test, "name")))
			}
			open = append(open, e.Copy())
		}
	}
	return names
}
