package junit

import (
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// FuzzOtherFailures checks that any XML is scanned, and that a failure before a flaw is kept.
func FuzzOtherFailures(f *testing.F) {
	f.Add(`<test name="b"><status status="FAIL"/></test><testcase><error/></testcase></test-run>`)
	f.Fuzz(func(t *testing.T, rest string) {
		text := `<test-run><test-case name="a" result="Failed"/>` + rest
		if names := OtherFailures(strings.NewReader(text), reading.DefaultLimits); len(names) == 0 || names[0] != "a" {
			t.Errorf("the failures are %q", names)
		}
	})
}
