package testreport

import (
	"maps"
	"slices"
	"strings"
)

// GoFunction returns the Go test function of a subtest's name, such as TestMirror/dark.
func GoFunction(name string) (function string, isSubtest bool) {
	function, _, found := strings.Cut(name, "/")
	return function, found && isGoTest(name) && !strings.ContainsAny(function, " [(")
}

func isGoTest(name string) bool {
	return strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz")
}

// NestSubtests makes each Go test that has subtests a Parent, and the scope around them.
// A report lists it as a test too, and as a case it would count their failures twice.
// One that failed though none of them did is a Breakage.
func NestSubtests(tests []*Test, maxDepth int) {
	if !slices.ContainsFunc(tests, func(t *Test) bool { _, is := GoFunction(t.Name); return is }) {
		return
	}
	runsOf := map[testID][]*Test{}
	for _, t := range tests {
		if isGoTest(t.Name) {
			runsOf[t.id()] = append(runsOf[t.id()], t)
		}
	}

	// A parent's first run stands for all its runs.
	subtestFailed := map[*Test]bool{} // has an entry for each parent
	for _, t := range tests {
		if parent := parentOf(t, runsOf, maxDepth); parent != nil {
			t.Outer = &parent.Scope
			subtestFailed[parent] = subtestFailed[parent] || t.Worst().Outcome.Red()
		}
	}

	for _, runs := range runsOf {
		explained, isParent := subtestFailed[runs[0]]
		if !isParent {
			continue
		}
		for _, run := range runs {
			runs[0].forgetDifferences(&run.Scope)
			run.Kind = Parent
			if run.Worst().Outcome.Red() && !explained {
				run.Kind = Breakage
			}
		}
	}
}

// parentOf returns the first run of the nearest test around a subtest, or nil. A slash
// may also be part of a subtest's own name, so the parent of TestA/b/c may be TestA.
func parentOf(t *Test, runsOf map[testID][]*Test, maxDepth int) *Test {
	if _, isSubtest := GoFunction(t.Name); !isSubtest || strings.Count(t.Name, "/") > maxDepth {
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
func (s *Scope) forgetDifferences(other *Scope) {
	keys := slices.Collect(maps.Keys(s.Properties))
	keys = slices.AppendSeq(keys, maps.Keys(other.Properties))
	for _, key := range keys {
		if !slices.Equal(s.Properties[key], other.Properties[key]) {
			s.set(key, []string{""})
		}
	}
}
