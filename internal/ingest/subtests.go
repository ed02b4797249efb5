package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

// goTest returns the Go test function of a name such as TestMirror/dark.
func goTest(name string) (string, bool) {
	function, _, found := strings.Cut(name, "/")
	return function, found && strings.HasPrefix(name, "Test") && !strings.ContainsAny(function, " [(")
}

// foldSubtests turns each Go test that has subtests into a scope around them.
// The report lists it as a test too, which fails whenever a subtest does, and
// as a case it would be a violation in which nothing ran.
func (l *loader) foldSubtests(tests []*junitTest) []*junitTest {
	type place struct {
		suite       *scope
		class, name string
	}
	testsAt := map[place][]*junitTest{} // several, if the tests were repeated
	for _, t := range tests {
		if strings.HasPrefix(t.name, "Test") {
			at := place{t.parent, t.class, t.name}
			testsAt[at] = append(testsAt[at], t)
		}
	}
	subtestFailed := map[*junitTest]bool{} // for each test that has subtests
	for _, t := range tests {
		_, nested := goTest(t.name)
		nested = nested && strings.Count(t.name, "/") <= l.limits.depth
		for at := (place{t.parent, t.class, t.name}); nested && strings.Contains(at.name, "/"); {
			at.name = at.name[:strings.LastIndexByte(at.name, '/')]
			if around := testsAt[at]; len(around) > 0 {
				t.parent, nested = &around[0].scope, false
				subtestFailed[around[0]] = subtestFailed[around[0]] || t.verdict == "failed"
			}
		}
	}
	parents, alone := map[*junitTest]bool{}, map[string]bool{}
	for _, repeats := range testsAt {
		if explained, isParent := subtestFailed[repeats[0]]; isParent {
			for _, t := range repeats {
				repeats[0].forgetDifferences(&t.scope)
				if parents[t] = true; t.verdict == "failed" && !explained {
					alone[t.name] = true
				}
			}
		}
	}
	if len(alone) > 0 {
		l.builder.Warn("failed-outside-subtests", fmt.Sprintf("%s failed though no subtest did, and only subtests are cases; move the check into a subtest",
			suggest.List(slices.Sorted(maps.Keys(alone)))))
	}
	return slices.DeleteFunc(tests, func(t *junitTest) bool { return parents[t] })
}

// forgetDifferences makes "not logged" of each property on which two runs of a
// test differ, since a report does not say which run a subtest belongs to.
func (s *scope) forgetDifferences(other *scope) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(s.properties)), maps.Keys(other.properties))
	for _, key := range keys {
		if !slices.Equal(s.properties[key], other.properties[key]) {
			s.set(key, []string{""})
		}
	}
}
