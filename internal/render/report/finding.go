package report

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// finding is what the reports say of one violated invariant.
type finding struct {
	*rca.Invariant
	words  vocabulary
	Answer answer
	// Steps is the fix order, up to the last step that removes a violation.
	Steps []rca.Step
	// Rows starts with the suspects and the leads that outrank the first fix or, if
	// OnlyLeads, holds the best of those not cleared.
	Rows      []*rca.Component
	OnlyLeads bool
	// Notes accounts for the rest of the violations and of the components.
	Notes []string
}

func (r Report) finding(inv *rca.Invariant, lim limits) finding {
	f := r.ranked(inv, lim)
	if n := unchecked(r.Result, inv); n > 0 {
		f.note("not checked in %s of %s", wording.Count(n), wording.Counted(inv.Checked+n, "case"))
	}
	f.noteMessage(r.Result.Suite)
	return f
}

// unchecked counts the cases without a verdict on an invariant. In a suite, those of other
// tests are not among them.
func unchecked(res *analyze.Result, inv *rca.Invariant) int64 {
	if res.Suite == nil {
		return res.Cases - inv.Checked
	}
	var cases int64
	for row := range res.Table.Column(inv.Name).Rows() {
		cases += res.Table.Count(row)
	}
	return cases - inv.Checked
}

// ranked is a finding with its answer, its rows and the notes on its ranking.
func (r Report) ranked(inv *rca.Invariant, lim limits) finding {
	f := finding{Invariant: inv, words: wordsOf(r.Result), Answer: answerFor(r.Result, inv), Steps: usefulSteps(inv)}
	if c := r.Result.Composite; c != nil && c.Name == inv.Name {
		// Its parts' own breaks may not explain it, so the ranking shows only the rest.
		if firstFix(inv) == nil {
			f.Answer = answer{Lead: compositeAnswer(c)}
			return f
		}
		f.Answer.add("%s", compositeAnswer(c))
	}
	if replayed(r.Result, inv) && firstFix(inv) == nil {
		f.noteOthers(lim)
		return f
	}
	if inv.Violations == inv.Checked && firstFix(inv) == nil {
		return f
	}
	candidates := suspectsAndRivals(inv)
	limit := lim.rows
	if len(candidates) == 0 && len(analyze.Having(inv, rca.Unclear)) > 0 {
		candidates = analyze.Having(inv, notCleared...)
		limit = lim.leads
		f.OnlyLeads = true
	}
	f.Rows, _ = first(candidates, limit)
	if !f.OnlyLeads && len(f.Rows) > 0 {
		f.noteBackground()
		f.noteSuspects(lim)
	}
	f.noteOthers(lim)
	return f
}

// suspectsAndRivals lists the suspects, and the best leads that outrank the first fix.
func suspectsAndRivals(inv *rca.Invariant) []*rca.Component {
	c := firstFix(inv)
	if c == nil {
		return nil
	}
	beside := leadsAmong(rivalsIn(inv, c))
	return slices.DeleteFunc(analyze.Having(inv, notCleared...), func(other *rca.Component) bool {
		return other.Status != rca.Suspect && !slices.Contains(beside, other.Component)
	})
}

func (f finding) hasRow(c *rca.Component) bool { return slices.Contains(f.Rows, c) }

// fixAt is the repair that a step of the fix order makes.
func (f finding) fixAt(step rca.Step) fix { return fixOf(componentOf(f.Invariant, step.Component)) }

func usefulSteps(inv *rca.Invariant) []rca.Step {
	steps := inv.FixOrder
	left := finding{Invariant: inv, Steps: steps}.left
	for n := len(steps); n > 1 && left(n-1) >= left(n-2); n-- {
		steps = steps[:n-1]
	}
	return steps
}

// left is the number of violations after a step of the fix order. The first is
// counted down from the log's own total, so that it agrees with the answer.
func (f finding) left(step int) float64 {
	firstGain := math.Round(analyze.InViolations(f.Invariant, f.ModelRate-f.Steps[0].Left))
	afterFirst := max(0, float64(f.Violations)-firstGain)
	if step == 0 {
		return afterFirst
	}
	return min(afterFirst, math.Round(analyze.InViolations(f.Invariant, f.Steps[step].Left)))
}

// Place is a component's rank among the rows alone.
func (f finding) Place(c *rca.Component) int {
	return 1 + slices.IndexFunc(f.Rows, func(row *rca.Component) bool { return row.Rank == c.Rank })
}

// Evidence says what little the log shows about a lead and the violation rate.
func (f finding) Evidence(c *rca.Component) string {
	d := c.Difference
	switch {
	case c.Status == rca.Unassessable:
		return "never varied"
	case d == nil:
		return ""
	case math.Abs(d.Raw) < 0.0005:
		return "no difference"
	}
	s := wording.Points(d.Raw) + " points when " + f.words.contrasted(c)
	if analyze.Confounded(f.Invariant, c) {
		s += ", but " + wording.Points(*d.Adjusted) + " allowing for " + *d.Confounder
	}
	return s
}

// Remark says why a component that is no suspect has its status.
func (f finding) Remark(c *rca.Component) string {
	d := c.Difference
	switch {
	case c.Status == rca.Unclear && c.MoreCases != nil:
		return "about " + wording.Counted(*c.MoreCases, "more case") + " like these should blame or clear it"
	case c.Status == rca.Cleared && analyze.Confounded(f.Invariant, c) && d.Raw > *d.Adjusted:
		return "looks guilty only because of " + *d.Confounder + ": " + f.rawAndAdjusted(c)
	}
	return ""
}

// rawAndAdjusted words the cross-check of a component that has a confounder.
func (f finding) rawAndAdjusted(c *rca.Component) string {
	d := c.Difference
	return "the violation rate is " + wording.Points(d.Raw) + " percentage points when " + f.words.contrasted(c) +
		", but " + wording.Points(*d.Adjusted) + " allowing for " + *d.Confounder
}

// bestState words a component's baseline.
func bestState(c *rca.Component) string {
	if c.BaselineBy == nil {
		return value(c.Baseline)
	}
	var parts []string
	for _, v := range slices.Sorted(maps.Keys(c.BaselineBy.Baselines)) {
		parts = append(parts, c.BaselineBy.Baselines[v]+" where "+c.BaselineBy.Factor+" is "+v)
	}
	return wording.List(parts, "and", 6)
}

func rate(cond rca.Condition) float64 {
	return float64(cond.Violations) / float64(max(1, cond.Cases))
}

// span words an interval in violations.
func span(inv *rca.Invariant, iv rca.Interval) string {
	return between(analyze.InViolations(inv, iv[0]), analyze.InViolations(inv, iv[1]))
}

func between(from, to float64) string {
	low := wording.Rounded(from)
	high := wording.Rounded(to)
	if math.Round(from) < 0 {
		// A dash would be read as a minus sign.
		return low + " to " + high
	}
	return low + "–" + high
}

func isVariant(state *string) bool {
	return state != nil && *state != logs.OK && *state != logs.Skipped
}

// optional words *p, or gives "" if p is nil.
func optional[T any](p *T, word func(T) string) string {
	if p == nil {
		return ""
	}
	return word(*p)
}

func wholePercent(x float64) string { return wording.Percent(x, 0) }

func degree(x float64) string { return strconv.FormatFloat(x, 'g', 3, 64) }

// adjustment words a component's adjustment set.
func adjustment(c *rca.Component) string {
	switch {
	case c.AdjustmentSet == nil:
		return "nothing that is logged would do"
	case len(c.AdjustmentSet) == 0:
		return "nothing needed"
	}
	return wording.List(c.AdjustmentSet, "and", 6)
}

// crossChecked lists the components whose cross-check is worth a look: those
// with a row, then those with a confounder, then the rest.
func (f finding) crossChecked(limit int) []*rca.Component {
	var rows, distorted, rest []*rca.Component
	shown := map[*rca.Component]bool{}
	for _, c := range f.Rows {
		shown[c] = true
	}
	for i := range f.Ranking {
		switch c := &f.Ranking[i]; {
		case c.Difference == nil:
		case shown[c]:
			rows = append(rows, c)
		case analyze.Confounded(f.Invariant, c):
			distorted = append(distorted, c)
		default:
			rest = append(rest, c)
		}
	}
	list, _ := first(slices.Concat(rows, distorted, rest), limit)
	return list
}

// violations words a fraction of the checked cases as a number of violations.
func violations(inv *rca.Invariant, fraction float64) string {
	return wording.Rounded(analyze.InViolations(inv, fraction))
}

// gainAlone words the number of violations that fixing only c would remove.
func gainAlone(inv *rca.Invariant, c *rca.Component) string {
	return violations(inv, value(c.FixAlone))
}

// bestVariant is c's baseline if that is one variant for all cases, and otherwise "".
func bestVariant(c *rca.Component) string {
	if isVariant(c.Baseline) && c.BaselineBy == nil {
		return *c.Baseline
	}
	return ""
}
