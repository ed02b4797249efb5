package compare

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// The codes of the warnings that a regression may have gone unseen.
const (
	NoOverlap     = "no-overlap"
	NewlyViolated = "newly-violated"
	NotChecked    = "no-longer-checked"
	FewerCases    = "fewer-cases"
)

// mostNamed bounds the names that a message lists.
const mostNamed = 6

// warnOfUnshared names the invariants that only one log checks.
func (p pair) warnOfUnshared(r *Result, unshared [2][]string) {
	if r.Suites {
		return // its Turns list the tests that vanished, and the new ones that are red
	}
	r.Warnings.AddIfAny(NotChecked, unshared[before],
		"only the first log checks %s, so there is nothing to compare; see whether those tests still run",
		wording.List(unshared[before], "and", mostNamed))
	var held, violated, counts []string
	for _, inv := range p[after].Result.Invariants {
		if _, isNew := slices.BinarySearch(unshared[after], inv.Name); isNew && inv.Violations > 0 {
			violated = append(violated, inv.Name)
			counts = append(counts, withViolations(inv.Name, inv.Violations, inv.Checked))
		} else if isNew {
			held = append(held, inv.Name)
		}
	}
	r.Warnings.AddIfAny(NewlyViolated, violated,
		"only the second log checks %s, so there is nothing to compare; run analyze on that log",
		wording.List(counts, "and", mostNamed))
	r.Warnings.AddIfAny("one-sided", held,
		"only the second log checks %s, with no violation", wording.List(held, "and", mostNamed))
}

// warnOfUnseen names the invariants that did not regress only for want of cases.
func (r *Result) warnOfUnseen() {
	// A second log this many times shorter has probably been cut off.
	const shorter = 4
	var violated, violatedCounts, thin, thinCounts []string
	broke := r.Broke() // which accounts for missing cases
	for _, inv := range r.Invariants {
		if inv.Regression {
			continue
		}
		if inv.Before.Events == 0 && inv.After.Events > 0 && len(inv.NewlyViolated) == 0 && !r.Suites {
			violated = append(violated, inv.Name)
			violatedCounts = append(violatedCounts, withViolations(inv.Name, inv.After.Events, inv.After.Cases))
		}
		if inv.After.Cases < inv.Before.Cases/shorter && !broke {
			thin = append(thin, inv.Name)
			thinCounts = append(thinCounts,
				fmt.Sprintf("%s (%s instead of %s)", inv.Name, wording.Count(inv.After.Cases), wording.Count(inv.Before.Cases)))
		}
	}
	r.Warnings.AddIfAny(NewlyViolated, violated,
		"the first log never violates %s, yet the logs do not show that behaviour changed; "+
			"to fail on any violation, use analyze --fail-on violation", wording.List(violatedCounts, "or", mostNamed))
	r.Warnings.AddIfAny(FewerCases, thin,
		"far fewer cases of the second log check %s; see whether that run was cut short",
		wording.List(thinCounts, "and", mostNamed))
}

func withViolations(name string, violations, cases int64) string {
	return fmt.Sprintf("%s (now violated in %s of %s)", name, wording.Count(violations), wording.Counted(cases, "case"))
}
