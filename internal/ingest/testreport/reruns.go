package testreport

import (
	"maps"
	"slices"
)

// A testID is the same for all entries of one test in one suite.
type testID struct {
	suite       *Scope
	class, name string
}

func (t *Test) id() testID { return testID{t.Outer, t.Class, t.Name} }

// Repeated returns, in the order of the report, each set of several entries that have the
// same suite, class and name.
func Repeated(tests []*Test) [][]*Test {
	first := make(map[testID]int, len(tests))
	sets := map[int][]*Test{}
	for i, t := range tests {
		at, seen := first[t.id()]
		switch {
		case !seen:
			first[t.id()] = i
		case sets[at] == nil:
			sets[at] = []*Test{tests[at], t}
		default:
			sets[at] = append(sets[at], t)
		}
	}
	var repeated [][]*Test
	for _, at := range slices.Sorted(maps.Keys(sets)) {
		repeated = append(repeated, sets[at])
	}
	return repeated
}

// MergeReruns makes one test of the entries that are its attempts. A runner stops
// rerunning at the first pass, so all but the last of those are red. Any other entries of
// one name are runs in their own right, and so are those that log different states.
func MergeReruns(tests []*Test) []*Test {
	merged := map[*Test]bool{}
	for _, entries := range Repeated(tests) {
		first := entries[0]
		passedEarly := slices.ContainsFunc(entries[:len(entries)-1], func(t *Test) bool { return !t.Worst().Outcome.Red() })
		if passedEarly || slices.ContainsFunc(entries, first.contradicts) {
			continue
		}
		for _, rerun := range entries[1:] {
			first.Attempts = slices.Concat(first.Attempts, rerun.Attempts)
			for key, values := range rerun.Properties {
				first.set(key, values)
			}
			merged[rerun] = true
		}
	}
	return slices.DeleteFunc(tests, func(t *Test) bool { return merged[t] })
}

// contradicts reports whether two entries give one property different values.
func (t *Test) contradicts(other *Test) bool {
	for key, values := range t.Properties {
		if theirs, set := other.Properties[key]; set && !slices.Equal(values, theirs) {
			return true
		}
	}
	return false
}
