// Package testreport holds what a test runner reported, whatever its format. Packages
// junit and gotest parse reports into it, and package suite makes cases of them.
package testreport

import (
	"maps"
	"slices"
)

// A Report is one file of a test runner.
type Report struct {
	Tests []*Test
	// CutAt is the line at which a report ends early, as that of a killed job does.
	// It is 0 for a whole one.
	CutAt int
	// Hollow is set for a whole report that neither lists a test nor says that there are none.
	Hollow bool
	// Started is the first time that it gives, as written, or empty.
	Started string
}

// A Test is one run of one parametrisation of a test function. One that is repeated
// on purpose, as by `go test -count`, is listed once for each run.
type Test struct {
	// Scope holds its own properties, and leads to those around it.
	Scope
	// Class is a class, a module or a Go package, and may be empty.
	Class, Name string
	Kind        Kind
	// Attempts is never empty. It has several if a failure was followed by reruns.
	Attempts []Attempt
	Line     int
}

// Kind tells tests from the other entries of a report.
type Kind uint8

const (
	// Leaf is a test with a verdict of its own.
	Leaf Kind = iota
	// Parent is a Go test with subtests. It fails whenever one of them does.
	Parent
	// Breakage is a failure outside any test, such as a package that does not build.
	Breakage
)

// An Attempt is one execution of a test.
type Attempt struct {
	Outcome Outcome
	// Message says on one line why it was red, and Output is all that the report has
	// about that. Both are plain text, and empty unless it was red.
	Message, Output string
}

// Outcome is how an attempt ended. A greater one is worse.
type Outcome uint8

const (
	// Skipped means that it did not run, or was expected to fail.
	Skipped Outcome = iota
	// Passed means that its checks held.
	Passed
	// Errored means that it broke before its checks had an answer.
	Errored
	// Failed means that one of its checks did not hold.
	Failed
)

// Red reports whether an outcome fails a build.
func (o Outcome) Red() bool { return o >= Errored }

// Worst returns the first of the attempts with the worst outcome.
func (t *Test) Worst() Attempt {
	worst := t.Attempts[0]
	for _, a := range t.Attempts[1:] {
		if a.Outcome > worst.Outcome {
			worst = a
		}
	}
	return worst
}

// Had reports whether any attempt ended in some way.
func (t *Test) Had(o Outcome) bool {
	return slices.ContainsFunc(t.Attempts, func(a Attempt) bool { return a.Outcome == o })
}

// Flaky reports whether one attempt was red and another passed.
func (t *Test) Flaky() bool { return t.Worst().Outcome.Red() && t.Had(Passed) }

// A Scope is a suite or a test, with the properties that stand in it.
type Scope struct {
	Outer      *Scope
	Properties map[string][]string
}

// Add keeps one more value of a property, unless it has that already.
func (s *Scope) Add(key, value string) {
	if !slices.Contains(s.Properties[key], value) {
		s.set(key, append(s.Properties[key], value))
	}
}

func (s *Scope) set(key string, values []string) {
	if s.Properties == nil {
		s.Properties = map[string][]string{}
	}
	s.Properties[key] = values
}

// Inherited returns a scope's properties, with those of the scopes around it that it
// does not set itself.
func (s *Scope) Inherited() map[string][]string {
	if s == nil {
		return map[string][]string{}
	}
	all := s.Outer.Inherited()
	maps.Copy(all, s.Properties)
	return all
}
