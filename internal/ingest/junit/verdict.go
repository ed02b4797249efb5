package junit

import (
	"encoding/xml"
	"strings"

	"github.com/mtcause/mtcause/logs"
)

// A test's verdict is one of these words. base/vocabulary gives each the meaning beside
// it, unless --violated or --held gives another.
const (
	passed  logs.Verdict = "passed"  // held
	failed  logs.Verdict = "failed"  // violated
	errored logs.Verdict = "error"   // not checked: the test broke, which says nothing of its invariant
	skipped logs.Verdict = "skipped" // not checked
)

// initialVerdict is that of a <testcase> with no element inside.
func initialVerdict(e xml.StartElement) logs.Verdict {
	switch attribute(e, "status") {
	case "notrun", "skipped", "disabled":
		return skipped
	}
	return passed
}

// updateVerdict reads an element inside a <testcase>. A <failure> makes the test a
// violation, whatever else it holds. Surefire's flakyFailure and flakyError are the
// attempts before a rerun that passed.
func (t *testcase) updateVerdict(e xml.StartElement) {
	if t.verdict == failed {
		return
	}
	switch e.Name.Local {
	case "failure", "flakyFailure":
		t.verdict = failed
	case "error", "flakyError":
		t.verdict = errored
		t.inTeardown = strings.HasPrefix(attribute(e, "message"), "failed on teardown")
	case "skipped":
		t.verdict = skipped
	}
}

// duplicates reports whether t is pytest's second entry for a test that failed, and
// then met an error in its teardown.
func (t *testcase) duplicates(previous *test) bool {
	sameTest := t.class == previous.class && t.name == previous.name
	return sameTest && t.inTeardown && previous.verdict == failed
}
