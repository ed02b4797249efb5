package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

// Next is the first step that applies and can be run. There may be none, as for a log from
// a pipe, or a suite that is green.
func (r Report) Next() page.Step {
	for _, step := range []func() page.Step{r.limitStep, r.exampleStep, r.planStep, r.detailStep} {
		if s := step(); s.Command != nil {
			return s
		}
	}
	return page.Step{}
}

// limitStep turns to the slow traces where none failed. Its limit leaves about the slowest twentieth above it.
func (r Report) limitStep() page.Step {
	res := r.Result
	if res.Traces == nil || res.Violations() > 0 {
		return page.Step{}
	}
	var durations []time.Duration
	for i := range res.Traces.Traces {
		if t := &res.Traces.Traces[i]; t.Timed {
			durations = append(durations, t.Duration())
		}
	}
	const oneIn = 20
	if len(durations) < oneIn {
		return page.Step{}
	}
	slices.Sort(durations)
	limit := durations[len(durations)-1-len(durations)/oneIn].Round(time.Microsecond)
	if limit <= 0 || limit >= durations[len(durations)-1] {
		return page.Step{}
	}
	return page.Step{
		Purpose: "see which service delays the slowest requests",
		Command: r.Call.Command("analyze", "--max-latency", strconv.FormatFloat(float64(limit.Microseconds())/1000, 'f', -1, 64)+"ms"),
	}
}

// exampleStep explains a case that the headline's suspect breaks, unless a lead outranks it.
func (r Report) exampleStep() page.Step {
	res := r.Result
	name, rivals := headlineFix(res)
	if name == "" || res.Code != nil || byTests(res) || res.Traces == nil && len(leadsAmong(rivals)) > 0 {
		return page.Step{}
	}
	for _, inv := range res.Violated() {
		if c := componentOf(inv, name); c == nil || c.Status != rca.Suspect || inv.Name == calltree.Latency {
			continue
		}
		for _, cond := range inv.Conditions {
			if _, named := cond.When[name]; named && len(cond.Examples) > 0 {
				return page.Step{
					Purpose: "look into a case that " + name + " is blamed for",
					Command: r.Call.Command("explain", "--case", cond.Examples[0]),
				}
			}
		}
	}
	return page.Step{}
}

// headlineFix is the component that the overall answer says to repair, or "", and its rivals.
func headlineFix(res *analyze.Result) (string, []standing) {
	violated := res.Violated()
	if len(violated) == 1 {
		if c := firstFix(violated[0]); c != nil {
			return c.Component, rivalsIn(violated[0], c)
		}
	} else if list := repairs(res, violated); len(list) > 0 {
		best, rivals := bestRepair(res, list)
		return best.Component, rivals
	}
	return "", nil
}

// planStep asks for more cases where those could decide something. Services, code and the
// jobs of a matrix are not switched by a plan.
func (r Report) planStep() page.Step {
	res := r.Result
	if res.Traces != nil || res.Code != nil || res.Suite != nil {
		return page.Step{}
	}
	if name, rivals := headlineFix(res); name != "" && len(leadsAmong(rivals)) == 0 {
		return page.Step{}
	}
	undecided := func(inv *rca.Invariant) bool { return anyNeedsCases(analyze.Having(inv, rca.Unclear)) }
	switch {
	case slices.ContainsFunc(res.Violated(), undecided):
		return page.Step{Purpose: "list the cases that would settle this soonest", Command: r.Call.Command("plan")}
	case len(neverVaried(res)) > 0:
		return page.Step{Purpose: "list cases that try what never varied", Command: r.Call.Command("plan")}
	}
	return page.Step{}
}

// detailStep offers the page or, if that was written, what the text left out.
func (r Report) detailStep() page.Step {
	switch {
	case r.Result.Violations() == 0:
		return r.coverStep()
	case !r.Call.Wrote(".html"):
		return page.Step{
			Purpose: "get a page with all the details",
			Command: r.Call.Command("analyze", "-o", shell.NewFile("report", ".html")),
		}
	case !r.All:
		return page.Step{Purpose: "print all the details", Command: r.Call.Command("analyze", "--all")}
	}
	return page.Step{}
}

// comparisonStep turns to the second log or, for traces, to the call graph.
func comparisonStep(res *compare.Result) page.Step {
	both, second := res.Call, res.SecondCall
	switch {
	case res.Speed != nil && (both.Wrote(".svg") || both.Wrote(".png") || both.Wrote(".html")):
		return page.Step{}
	case res.Speed != nil:
		return page.Step{
			Purpose: "draw the call graph with these changes",
			Command: both.Command("compare", "-o", shell.NewFile("calls", ".svg")),
		}
	}
	var left int64
	for _, inv := range res.Invariants {
		left += inv.After.Events
	}
	purpose := "see what is behind the second log's " + wording.Counted(left, "violation")
	if left == 0 {
		purpose = "see what the second log rules out"
	}
	return page.Step{Purpose: purpose, Command: second.Command("analyze")}
}
