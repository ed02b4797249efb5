package junit

import (
	"maps"

	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// invariantKey is the property that names a test's invariant, in place of the test's name.
const invariantKey = "invariant"

// A test is one run of one parametrisation of a test function.
type test struct {
	scope
	class, name string
	verdict     logs.Verdict
	file        string
	line        int
}

// A scope is a suite or a test, with the properties that stand in it.
type scope struct {
	parent     *scope
	properties map[string][]string
}

// add keeps one more value of a property, if that is meant for mtcause.
func (s *scope) add(key, value string) {
	if reading.IsStateKey(key) || key == invariantKey {
		s.set(key, append(s.properties[key], value))
	}
}

func (s *scope) set(key string, values []string) {
	if s.properties == nil {
		s.properties = map[string][]string{}
	}
	s.properties[key] = values
}

// inherited returns a scope's properties, with those of the scopes around it
// that it does not set itself.
func (s *scope) inherited() map[string][]string {
	if s == nil {
		return map[string][]string{}
	}
	all := s.parent.inherited()
	maps.Copy(all, s.properties)
	return all
}
