package junit

import (
	"maps"
	"slices"
	"strings"
)

// A testID is the same for all runs of a test, of which `go test -count` makes several.
type testID struct {
	suite       *scope
	class, name string
}

func (t *test) id() testID { return testID{t.parent, t.class, t.name} }

// foldSubtests turns each Go test that has subtests into a scope around them, and
// returns the other tests. A report lists such a parent as a test too, which fails
// whenever a subtest does, and as a case it would be a violation in which nothing ran.
// failedAlone names the parents whose failure is lost, since no subtest failed.
func foldSubtests(tests []*test, maxDepth int) (leaves []*test, failedAlone map[string]bool) {
	runsOf := map[testID][]*test{}
	for _, t := range tests {
		if isGoTest(t.name) {
			runsOf[t.id()] = append(runsOf[t.id()], t)
		}
	}

	// A parent's first run stands for all its runs.
	subtestFailed := map[*test]bool{} // has an entry for each parent
	for _, t := range tests {
		if parent := parentOf(t, runsOf, maxDepth); parent != nil {
			t.parent = &parent.scope
			subtestFailed[parent] = subtestFailed[parent] || t.verdict == failed
		}
	}

	parents := map[*test]bool{}
	failedAlone = map[string]bool{}
	for _, runs := range runsOf {
		explained, isParent := subtestFailed[runs[0]]
		if !isParent {
			continue
		}
		for _, run := range runs {
			parents[run] = true
			runs[0].forgetDifferences(&run.scope)
			if run.verdict == failed && !explained {
				failedAlone[run.name] = true
			}
		}
	}
	return slices.DeleteFunc(tests, func(t *test) bool { return parents[t] }), failedAlone
}

// parentOf returns the first run of the nearest test around a subtest, or nil. A slash
// may also be part of a subtest's own name, so the parent of TestA/b/c may be TestA.
func parentOf(t *test, runsOf map[testID][]*test, maxDepth int) *test {
	if _, isSubtest := goFunction(t.name); !isSubtest || strings.Count(t.name, "/") > maxDepth {
		return nil
	}
	id := t.id()
	for strings.Contains(id.name, "/") {
		id.name = id.name[:strings.LastIndexByte(id.name, '/')]
		if runs := runsOf[id]; len(runs) > 0 {
			return runs[0]
		}
	}
	return nil
}

// forgetDifferences makes "not logged" of each property on which two runs of a
// test differ, since a report does not say which run a subtest belongs to.
func (s *scope) forgetDifferences(other *scope) {
	keys := slices.Collect(maps.Keys(s.properties))
	keys = slices.AppendSeq(keys, maps.Keys(other.properties))
	for _, key := range keys {
		if !slices.Equal(s.properties[key], other.properties[key]) {
			s.set(key, []string{""})
		}
	}
}
