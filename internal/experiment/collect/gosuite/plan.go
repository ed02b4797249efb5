package gosuite

import (
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// ancestors lists the tests that a subtest stands in, the outermost first.
func (r results) ancestors(name string) []string {
	var list []string
	for i := range len(name) {
		// A subtest's own name may hold a slash too.
		if name[i] != '/' {
			continue
		}
		if _, found := r[name[:i]]; found {
			list = append(list, name[:i])
		}
	}
	return list
}

// frontier lists, sorted, the outermost tests that are not to be opened into their subtests.
func (r results) frontier(open func(parent, child testreport.Attempt) bool) []string {
	opened := map[string]bool{}
	for name, attempt := range r {
		for _, parent := range r.ancestors(name) {
			opened[parent] = opened[parent] || open(r[parent], attempt)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(name string) bool {
		return opened[name] || slices.ContainsFunc(r.ancestors(name), func(parent string) bool { return !opened[parent] })
	})
}

// cases lists the tests to measure apart. A failing subtest is a case of its own, and
// so are its siblings, which are the best contrast to it. If the user's -run chose
// among subtests, no passing test may run whole.
func (r results) cases(choseSubtests bool) []string {
	return r.frontier(func(parent, child testreport.Attempt) bool {
		return child.Outcome.Red() || choseSubtests && !parent.Outcome.Red()
	})
}

// skipPatterns names what has run, and what the user skips. A test that was cut short
// in a subtest may have more subtests to run.
func (r results) skipPatterns(users string) []string {
	var patterns []string
	if users != "" {
		patterns = append(patterns, users)
	}
	for _, name := range r.frontier(func(_, child testreport.Attempt) bool { return child.Outcome.Red() }) {
		if name != "" {
			patterns = append(patterns, patternOf(name))
		}
	}
	return patterns
}
