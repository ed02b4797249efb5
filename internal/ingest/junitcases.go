package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/logs"
)

// inherited returns a scope's properties, with those of the suites around it
// that it does not set itself.
func (s *scope) inherited() map[string][]string {
	if s == nil {
		return map[string][]string{}
	}
	all := s.parent.inherited()
	maps.Copy(all, s.properties)
	return all
}

// addTests adds the tests of all JUnit files. A test's name is preceded by its
// class only where several classes use that name.
func (l *loader) addTests() error {
	classOf, shared := map[string]string{}, map[string]bool{}
	tests := l.testsWithComponents()
	for _, t := range tests {
		name := testName(t.name)
		if class, seen := classOf[name]; seen && class != t.class {
			shared[name] = true
		}
		classOf[name] = t.class
	}
	for _, t := range tests {
		id, invariant := t.name, testName(t.name)
		if shared[invariant] {
			id, invariant = qualified(t.class, id), qualified(t.class, invariant)
		}
		c, judged := logs.Case{ID: id}, false
		var parts []logs.Case
		properties := t.inherited()
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			judged = judged || strings.HasPrefix(key, "invariants.")
			for _, value := range properties[key] {
				if parts = append(parts, stateOf(key, value)); key == "invariant" {
					invariant = strings.TrimSpace(value)
				}
			}
		}
		// A test that logs its own invariants fails because of them, so it is none itself.
		if !judged {
			c.Invariants = map[string]logs.Verdict{invariant: t.verdict}
		}
		if err := l.builder.AddAt(t.file, t.line, c, parts...); err != nil {
			return err
		}
	}
	return nil
}

// testsWithComponents leaves out the tests in which no parametrisation logs a
// component, as most of a suite will not, unless that is true of every test.
func (l *loader) testsWithComponents() []*junitTest {
	fullName := func(t *junitTest) string {
		if named := t.inherited()["invariant"]; len(named) > 0 {
			return named[0]
		}
		return qualified(t.class, testName(t.name))
	}
	logged, silent := map[string]bool{}, map[string]bool{}
	for _, t := range l.tests {
		for key := range t.inherited() {
			if prefix, _, _ := strings.Cut(key, "."); prefix == "components" || prefix == "invariants" {
				logged[fullName(t)] = true
			}
		}
	}
	if len(logged) == 0 {
		return l.tests
	}
	kept := slices.DeleteFunc(l.tests, func(t *junitTest) bool {
		name := fullName(t)
		if !logged[name] {
			silent[name] = true
		}
		return !logged[name]
	})
	if len(silent) > 0 {
		l.builder.Warn("no-components", "left out the tests that log no components.NAME property: "+suggest.List(slices.Sorted(maps.Keys(silent))))
	}
	return kept
}

func qualified(class, name string) string {
	if class == "" || strings.HasPrefix(name, class+".") || class == name {
		return name
	}
	return class + "." + name
}

// className strips what tells one run of a class from another, as in the
// Class(suffix) of Surefire's reportNameSuffix.
func className(class string) string {
	if name, _, found := strings.Cut(class, "("); found && name != "" && strings.HasSuffix(class, ")") && !strings.Contains(name, " ") {
		return name
	}
	return class
}

// testName strips the parameters from the name of a parametrisation: pytest's
// and JUnit's test[dark-2], NUnit's and xUnit's Test(dark, 2), Go's Test/dark.
func testName(name string) string {
	name = strings.TrimSpace(name)
	if function, nested := goTest(name); nested {
		return function
	}
	if i := strings.IndexAny(name, "[("); i > 0 && strings.ContainsAny(name[len(name)-1:], "])") && !strings.Contains(strings.TrimSpace(name[:i]), " ") {
		return strings.TrimSpace(name[:i])
	}
	return name
}
