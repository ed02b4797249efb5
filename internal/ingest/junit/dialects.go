package junit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// message says on one line why an attempt was red, given the element's attribute and text.
func message(attribute, output string) string {
	switch attribute {
	case "Failed": // all that gotestsum and go-junit-report say
		return cmp.Or(testreport.GoMessage(output), attribute)
	case "collection failure": // pytest, whose last line names the exception
		lines := strings.Split(strings.TrimSpace(output), "\n")
		return testreport.Message(attribute + ": " + strings.TrimPrefix(lines[len(lines)-1], "E "))
	}
	return testreport.Message(cmp.Or(strings.TrimSpace(attribute), phpTitle.ReplaceAllString(output, "")))
}

// phpTitle matches the line in which PHPUnit repeats a test's name.
var phpTitle = regexp.MustCompile(`\A[\w\\]+::\w+.*\n`)

// identify mends a test's class, and tells whether it is a test at all.
func (s *suite) identify(t *testreport.Test) {
	t.Name = strings.TrimSpace(t.Name)
	t.Class = strings.TrimSpace(t.Class)
	worst := t.Worst().Outcome
	switch {
	case worst.Red() && (t.Name == "" || t.Name == t.Class && worst == testreport.Errored && !strings.Contains(t.Name, " ")):
		// Surefire and GoogleTest, when a class cannot be set up.
		t.Kind, t.Class, t.Name = testreport.Breakage, cmp.Or(t.Class, s.name), ""
	case worst.Red() && t.Name == "TestMain":
		// gotestsum, when a package fails and none of its tests does.
		t.Kind, t.Class, t.Name = testreport.Breakage, cmp.Or(t.Class, s.name), ""
	case worst.Red() && (t.Name == "initializationError" || t.Name == "classMethod"):
		// JUnit and Gradle, when a class cannot be set up.
		t.Kind = testreport.Breakage
	case t.Class == "Test suite failed to run", strings.HasPrefix(t.Worst().Message, "collection failure"):
		// Jest and pytest, when a file cannot be loaded.
		t.Kind, t.Class, t.Name = testreport.Breakage, t.Name, ""
		t.Attempts[0].Outcome = testreport.Errored
	case t.Class == "test":
		// Node's own runner gives every test that class.
		t.Class = s.name
	}
}

// isInterrupted reports whether an entry has neither a name nor a verdict. pytest writes
// that for the test that Ctrl-C or a cancelled job stops, and then closes the report as usual.
func isInterrupted(t *testreport.Test) bool {
	return t.Name == "" && t.Class == "" && t.Properties == nil && t.Worst().Outcome == testreport.Passed
}

// withoutSuffix strips what tells one run of a class from another, as in the
// Class(suffix) of Surefire's reportNameSuffix.
func withoutSuffix(class string) string {
	name, _, _ := strings.Cut(class, "(")
	if strings.HasSuffix(class, ")") && name != "" && !strings.Contains(name, " ") {
		return name
	}
	return class
}

// explainRepeats deals with those of a suite's own tests that share a name, where the
// writer means something else by that than another run.
func (s *suite) explainRepeats(tests []*testreport.Test) {
	own := slices.DeleteFunc(slices.Clone(tests), func(t *testreport.Test) bool { return t.Outer != &s.Scope })
	repeated := testreport.Repeated(own)
	distinct := len(own)
	for _, entries := range repeated {
		distinct -= len(entries) - 1
	}
	// pytest-rerunfailures lists each failed attempt as if it had passed, and does not count it.
	// The suite can be renamed, but its tests' names start alike.
	hidesReruns := s.name == "pytest" && s.size != len(own) ||
		s.size == distinct && len(repeated) > 0 && strings.HasPrefix(repeated[0][0].Name, "test_")
	parenthesised := slices.ContainsFunc(own, func(t *testreport.Test) bool { return isGradleMethod(t.Name) })

	for _, entries := range repeated {
		switch first := entries[0]; {
		case first.Kind == testreport.Breakage:
		case hidesReruns:
			markReruns(entries)
		case s.isJavaScript() || !isMethod(first.Name, parenthesised):
			// A title, such as Jest's or the "[1] a" of Gradle, need not be unique. A pass under it
			// may be a rerun, but may as well be another test, and so excuses no failure.
			for i, t := range entries[1:] {
				t.Name = fmt.Sprintf("%s (%d)", t.Name, i+2)
			}
		}
	}
}

// method matches a name with any parameters, as in test[a b] or TestA/b, and Kotlin's "a b()".
var method = regexp.MustCompile(`(?s)\A[\pL_$][^ \[(]*(?:[\[(].*)?\z|\(\)\z`)

// isGradleMethod is not true of a Go subtest such as TestA/f().
func isGradleMethod(name string) bool {
	return strings.HasSuffix(name, "()") && !strings.Contains(name, "/")
}

// isMethod reports whether a name is that of one function in its class. Where a suite has
// parentheses after those, as Gradle's has, a bare word is a test's parameter.
func isMethod(name string, parenthesised bool) bool {
	return method.MatchString(name) && (!parenthesised || strings.Contains(name, "("))
}

// markReruns makes failures of the entries that seem to have passed, and were rerun.
func markReruns(entries []*testreport.Test) {
	for _, t := range entries[:len(entries)-1] {
		if t.Worst().Outcome == testreport.Passed {
			t.Attempts[0] = testreport.Attempt{Outcome: testreport.Failed}
		}
	}
}

// isJavaScript reports whether the report has the name that Jest, Vitest or Mocha gives it.
func (s *suite) isJavaScript() bool {
	return s != nil && (slices.Contains([]string{"jest tests", "vitest tests", "Mocha Tests"}, s.name) || s.outer.isJavaScript())
}
