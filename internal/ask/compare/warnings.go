package compare

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// The codes of the warnings that a regression may have gone unseen.
const (
	NoOverlap     = "no-overlap"
	NewlyViolated = "newly-violated"
	NotChecked    = "no-longer-checked"
	FewerCases    = "fewer-cases"
)

// mostNamed bounds the invariants that a warning names.
const mostNamed = 6

// Warning returns the first warning with a code.
func (r *Result) Warning(code string) (rca.Warning, bool) {
	if i := slices.IndexFunc(r.Warnings, func(w rca.Warning) bool { return w.Code == code }); i >= 0 {
		return r.Warnings[i], true
	}
	return rca.Warning{}, false
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, rca.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// warnOfLone names the invariants that only one log checks.
func (p pair) warnOfLone(r *Result, lone [2][]string) {
	if len(lone[before]) > 0 {
		r.warn(NotChecked, "only the first log checks %s, so there is nothing to compare; see whether those tests still run", wording.List(lone[before], "and", mostNamed))
	}
	var held, violated []string
	for _, inv := range p[after].Result.Invariants {
		if _, isNew := slices.BinarySearch(lone[after], inv.Name); isNew && inv.Violations > 0 {
			violated = append(violated, withViolations(inv.Name, inv.Violations, inv.Checked))
		} else if isNew {
			held = append(held, inv.Name)
		}
	}
	if len(violated) > 0 {
		r.warn(NewlyViolated, "only the second log checks %s, so there is nothing to compare; run analyze on that log", wording.List(violated, "and", mostNamed))
	}
	if len(held) > 0 {
		r.warn("one-sided", "only the second log checks %s, with no violation", wording.List(held, "and", mostNamed))
	}
}

// warnOfUnseen names the invariants that did not regress only for want of cases.
func (r *Result) warnOfUnseen() {
	// A second log this many times shorter has probably been cut off.
	const shorter = 4
	var broken, thin []string
	for _, inv := range r.Invariants {
		if inv.Regression {
			continue
		}
		if inv.Before.Events == 0 && inv.After.Events > 0 {
			broken = append(broken, withViolations(inv.Name, inv.After.Events, inv.After.Cases))
		}
		if inv.After.Cases < inv.Before.Cases/shorter {
			thin = append(thin, fmt.Sprintf("%s (%s instead of %s)", inv.Name, wording.Count(inv.After.Cases), wording.Count(inv.Before.Cases)))
		}
	}
	if len(broken) > 0 {
		r.warn(NewlyViolated, "the first log never violates %s, yet the logs do not show that behaviour changed; "+
			"to fail on any violation, use analyze --fail-on violation", wording.List(broken, "or", mostNamed))
	}
	if len(thin) > 0 {
		r.warn(FewerCases, "far fewer cases of the second log check %s; see whether that run was cut short", wording.List(thin, "and", mostNamed))
	}
}

func withViolations(name string, violations, cases int64) string {
	return fmt.Sprintf("%s (now violated in %s of %s)", name, wording.Count(violations), wording.Counted(cases, "case"))
}
