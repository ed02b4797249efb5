package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// noViolation says what a log without a violation rules out, and what it never tried.
func noViolation(res *analyze.Result) answer {
	if !res.AnyChecked() {
		return newAnswer("No invariant was checked in any case, so the log rules nothing out.", "Log a verdict for each case.")
	}
	cases := wording.Counted(res.Cases, "case")
	if _, partial := res.Warnings.Find(warning.PlannedAside); partial {
		return answer{Lead: "No violation in " + cases + ", but that leaves out those that the closed loop chose; see the warnings."}
	}
	weakest := res.WeakestCeiling()
	a := answer{Lead: "No violation in " + cases + "."}
	if !slices.ContainsFunc(res.Invariants, func(inv rca.Invariant) bool { return inv.Checked == res.Cases }) {
		a.Lead = "No violation in the cases that were checked."
	}
	a.add("In cases like these, that rules out a violation rate above %s (at 95%% confidence), but not a lower one.", roundedUp(weakest.Rate))
	switch {
	case weakest.Units < weakest.Checked:
		a.add("The %s of %s count as %s, since a repeat of an input or an id is no new evidence.",
			wording.Counted(weakest.Checked, "case"), weakest.Invariant, wording.Count(weakest.Units))
	case weakest.Checked < res.Cases:
		a.add("The figure is that of %s, which was checked in only %s.", weakest.Invariant, wording.Counted(weakest.Checked, "case"))
	}
	if untried := neverTried(res); len(untried) > 0 {
		shown, more := first(untried, short.names)
		if more > 0 {
			shown = append(shown, "other states of "+wording.Counted(more, "more component"))
		}
		a.add("Never tried: %s.", strings.Join(shown, "; "))
	}
	return a
}

// roundedUp writes an upper bound as a percentage with two significant digits.
func roundedUp(rate float64) string {
	decimals := max(0, 1-int(math.Floor(math.Log10(100*rate))))
	scale := math.Pow10(decimals)
	// The margin keeps 95%, which is exact for one case, from becoming 96%.
	return strconv.FormatFloat(math.Ceil(100*rate*scale-1e-9)/scale, 'f', -1, 64) + "%"
}

// neverVaried lists the columns of the components that have one state throughout. Services
// are left out, since nobody chooses their states.
func neverVaried(res *analyze.Result) (constant []*logs.Column) {
	if res.Table == nil || res.Traces != nil {
		return nil
	}
	for _, o := range res.Ranking {
		if c := res.Table.Column(o.Component); o.Status == rca.Unassessable && c != nil && len(c.States()) == 1 {
			constant = append(constant, c)
		}
	}
	return constant
}

// neverTried gives "skipping cache" and "any os but linux".
func neverTried(res *analyze.Result) (untried []string) {
	for _, c := range neverVaried(res) {
		switch state := c.States()[0]; state {
		case logs.Skipped:
			untried = append(untried, "running "+c.Name())
		case logs.OK, logs.Failed:
			untried = append(untried, "skipping "+c.Name())
		default:
			untried = append(untried, "any "+c.Name()+" but "+state)
		}
	}
	return untried
}

// oneCase is the answer for an invariant that was checked once, and violated.
func oneCase(res *analyze.Result) answer {
	a := newAnswer("One case cannot show a cause.")
	var skipped []string
	for _, c := range neverVaried(res) {
		if c.States()[0] == logs.Skipped {
			skipped = append(skipped, c.Name())
		}
	}
	if len(skipped) > 0 {
		a.add("It rules out only that the violation needs %s to run.", wording.List(skipped, "or", short.names))
	} else {
		a.add("It rules out no component.")
	}
	a.add("Log other cases too, among them some in which the invariant holds.")
	return a
}

// coverStep offers, where everything varied and nothing broke, the cases in which every two
// states meet. It is for a log whose states are few enough to be written on one line.
func (r Report) coverStep() page.Step {
	res := r.Result
	if res.Table == nil || res.Traces != nil || res.Suite != nil || len(res.Ranking) < 2 || len(res.Ranking) > long.names {
		return page.Step{}
	}
	var varied []string
	for _, name := range res.Table.Names(logs.Component) {
		states := slices.DeleteFunc(slices.Clone(res.Table.Column(name).States()), func(s string) bool { return s == logs.Failed })
		// --vary has no escape for its separators.
		if len(states) > long.names || strings.ContainsAny(name+strings.Join(states, ""), ",=") {
			return page.Step{}
		}
		if len(states) > 1 {
			varied = append(varied, "--vary", name+"="+strings.Join(states, ","))
		}
	}
	if len(varied) < 4 { // two flags with their values
		return page.Step{}
	}
	return page.Step{Purpose: "list a few cases that try every pair of states", Command: append([]string{"mtcause", "plan"}, varied...)}
}

// unsaid leaves out the warning about what never varied, if the answer lists that as never tried.
func unsaid(res *analyze.Result) warning.List {
	if _, partial := res.Warnings.Find(warning.PlannedAside); partial || res.Violations() > 0 || !res.AnyChecked() {
		return res.Warnings
	}
	return slices.DeleteFunc(slices.Clone(res.Warnings), func(w warning.Warning) bool {
		return w.Code == "never-varied" && (res.Traces != nil || len(w.Subjects) == len(neverVaried(res)))
	})
}
