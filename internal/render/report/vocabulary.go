package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/ranges"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// vocabulary words states as the logs that they come from suggest: a component
// that is ok "runs" if it never fails, and otherwise "succeeds".
type vocabulary []*logs.Table

func wordsOf(res *analyze.Result) vocabulary {
	if res.Table == nil {
		return nil
	}
	return vocabulary{res.Table}
}

// alwaysFail reports whether each of some components failed in every case that logs it.
func (v vocabulary) alwaysFail(components []string) bool {
	for _, table := range v {
		for _, name := range components {
			if col := table.Column(name); col == nil || !slices.Equal(col.States(), []string{logs.Failed}) {
				return false
			}
		}
	}
	return len(v) > 0
}

// values words a clause on a variable: "dark or dim", "above 256", "64".
func (v vocabulary) values(name string, clause rca.Clause) string {
	if clause.States != nil {
		return wording.List(clause.States, "or", long.names)
	}
	return cmp.Or(cases.OnlyNumber(ranges.Range{Above: clause.Above, AtMost: clause.AtMost}, name, v...), clause.String())
}

// predicate completes "NAME …".
func (v vocabulary) predicate(name string, clause rca.Clause) string {
	fallible := false
	for _, table := range v {
		if col := table.Column(name); col != nil && col.Role() != logs.Component {
			return "is " + v.values(name, clause)
		} else if col != nil {
			fallible = fallible || slices.Contains(col.States(), logs.Failed)
		}
	}
	switch states := strings.Join(slices.Sorted(slices.Values(clause.States)), " "); {
	case states == logs.Failed:
		return "fails"
	case states == logs.Failed+" "+logs.Skipped:
		return "fails or is skipped"
	case states == logs.OK && fallible:
		return "succeeds"
	case states == logs.OK || states == logs.Failed+" "+logs.OK:
		return "runs"
	}
	return "is " + v.values(name, clause)
}

// condition gives "cartoon runs and lighting is dark".
func (v vocabulary) condition(cond rca.Condition) string {
	if len(cond.When) == 0 {
		return "always"
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(cond.When)) {
		parts = append(parts, name+" "+v.predicate(name, cond.When[name]))
	}
	s := strings.Join(parts, " and ")
	if cond.Ended {
		s += " (ended)"
	}
	return s
}

// failsWhen completes "detect fails …".
func (v vocabulary) failsWhen(c *rca.Component, lim limits) string {
	var parts []string
	for _, cond := range c.FailsWhen {
		if cond.Cases == 0 {
			continue
		}
		part := "in " + wholePercent(cond.Probability) + " of its runs"
		if len(cond.When) > 0 {
			part += " when " + v.condition(cond)
		} else if len(c.FailsWhen) > 1 {
			part = "in " + wholePercent(cond.Probability) + " otherwise"
		}
		parts = append(parts, part)
	}
	return wording.List(parts, "and", lim.failures)
}

// ownFailures says when a component's failures begin in it, or is "".
func (v vocabulary) ownFailures(c *rca.Component, lim limits) string {
	if when := v.failsWhen(c, lim); when != "" {
		return c.Component + " fails " + when + ", not counting failures that it inherits"
	}
	return ""
}

// contrasted words the states that a component's cross-check sets against its
// others.
func (v vocabulary) contrasted(c *rca.Component) string {
	return "it " + v.predicate(c.Component, rca.Clause{States: c.Difference.States})
}
