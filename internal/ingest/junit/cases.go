package junit

import (
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// addTests keeps the tests of one file, less those that only group subtests.
func (r *Reader) addTests(tests []*test) {
	leaves, failedAlone := foldSubtests(tests, r.limits.Depth)
	if len(failedAlone) > 0 {
		r.builder.Warn("failed-outside-subtests", listNames(failedAlone)+
			" failed though no subtest did, and only subtests are cases; move the check into a subtest")
	}
	r.tests = append(r.tests, leaves...)
}

// AddCases adds a case for each test that was read. Call it once, after the last Read.
func (r *Reader) AddCases() error {
	tests, leftOut := withComponents(r.tests)
	if len(leftOut) > 0 {
		r.builder.Warn("no-components", "left out the tests that log no components.NAME property: "+listNames(leftOut))
	}
	ambiguous := ambiguousFunctions(tests)
	for _, t := range tests {
		c, parts := t.asCase(ambiguous)
		if err := r.builder.AddAt(t.file, t.line, c, parts...); err != nil {
			return err
		}
	}
	return nil
}

// asCase returns a test's case, and a further part of it for each property. The
// invariant is the test's function, after its class if the name alone is ambiguous.
func (t *test) asCase(ambiguous map[string]bool) (c logs.Case, parts []logs.Case) {
	c.ID = t.name
	invariant := functionName(t.name)
	if ambiguous[invariant] {
		c.ID = qualified(t.class, c.ID)
		invariant = qualified(t.class, invariant)
	}
	properties := t.inherited()
	keys := slices.Sorted(maps.Keys(properties))
	for _, key := range keys {
		for _, value := range properties[key] {
			parts = append(parts, reading.StateOf(key, value))
			if key == invariantKey {
				invariant = strings.TrimSpace(value)
			}
		}
	}
	// A test that logs its own invariants fails because of them, so it is none itself.
	if !slices.ContainsFunc(keys, reading.IsVerdictKey) {
		c.Invariants = map[string]logs.Verdict{invariant: t.verdict}
	}
	return c, parts
}

// ambiguousFunctions returns the names of test functions that several classes use.
func ambiguousFunctions(tests []*test) map[string]bool {
	classOf := map[string]string{}
	ambiguous := map[string]bool{}
	for _, t := range tests {
		function := functionName(t.name)
		if class, seen := classOf[function]; seen && class != t.class {
			ambiguous[function] = true
		}
		classOf[function] = t.class
	}
	return ambiguous
}

// withComponents leaves out the tests in which no parametrisation logs a component or
// a verdict, as most of a suite will not, unless that is true of every test.
func withComponents(tests []*test) (kept []*test, leftOut map[string]bool) {
	instrumented := map[string]bool{}
	for _, t := range tests {
		for key := range t.inherited() {
			if strings.HasPrefix(key, reading.Components+".") || reading.IsVerdictKey(key) {
				instrumented[t.fullName()] = true
			}
		}
	}
	if len(instrumented) == 0 {
		return tests, nil
	}
	leftOut = map[string]bool{}
	for _, t := range tests {
		if name := t.fullName(); instrumented[name] {
			kept = append(kept, t)
		} else {
			leftOut[name] = true
		}
	}
	return kept, leftOut
}

// fullName is the same for all parametrisations of a test, and for all tests that
// name the same invariant.
func (t *test) fullName() string {
	if named := t.inherited()[invariantKey]; len(named) > 0 {
		return named[0]
	}
	return qualified(t.class, functionName(t.name))
}

func listNames(names map[string]bool) string {
	return suggest.List(slices.Sorted(maps.Keys(names)))
}
