package report

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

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
	// Rows starts with the suspects or, if OnlyLeads, holds the best of those not
	// cleared.
	Rows      []*rca.Component
	OnlyLeads bool
	// Notes accounts for the rest of the violations and of the components.
	Notes []string
}

func (r Report) finding(inv *rca.Invariant, lim limits) finding {
	f := finding{Invariant: inv, words: r.words(), Answer: answerFor(r.Result, inv), Steps: usefulSteps(inv)}
	if c := r.Composite; c != nil && c.Invariant == inv.Name {
		// Its parts' own breaks may not explain it, so the ranking shows only the rest.
		if firstFix(inv) == nil {
			f.Answer = answer{Lead: c.Answer}
			return f
		}
		f.Answer.add("%s", c.Answer)
	}
	if inv.Violations == inv.Checked && firstFix(inv) == nil {
		return f
	}
	candidates, limit := having(inv, rca.Suspect), lim.rows
	if len(candidates) == 0 && len(having(inv, rca.Unclear)) > 0 {
		candidates, limit, f.OnlyLeads = leads(inv), lim.leads, true
	}
	f.Rows, _ = first(candidates, limit)
	if !f.OnlyLeads && len(f.Rows) > 0 {
		f.noteSuspects(lim)
		misleading := slices.DeleteFunc(having(inv, rca.Cleared), func(c *rca.Component) bool { return f.Remark(c) == "" })
		others, _ := first(append(having(inv, rca.Unclear), misleading...), max(0, lim.context-len(f.Rows)))
		f.Rows = append(f.Rows, others...)
	}
	f.noteOthers(lim)
	return f
}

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
	afterFirst := max(0, float64(f.Violations)-math.Round(cases(f.Invariant, f.ModelRate-f.Steps[0].Left)))
	if step == 0 {
		return afterFirst
	}
	return min(afterFirst, math.Round(cases(f.Invariant, f.Steps[step].Left)))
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
	if confounded(f.Invariant, c) {
		s += ", but " + wording.Points(*d.Adjusted) + " allowing for " + *d.Confounder
	}
	return s
}

// confounded reports whether a confounder changes the picture: of the raw and
// the adjusted difference, one is worth noticing and over twice the other.
func confounded(inv *rca.Invariant, c *rca.Component) bool {
	d := c.Difference
	if d == nil || d.Confounder == nil || d.Adjusted == nil {
		return false
	}
	larger := max(d.Raw, *d.Adjusted)
	return larger > inv.Rate/4 && min(d.Raw, *d.Adjusted) < larger/2
}

// Remark says why a component that is no suspect has its status.
func (f finding) Remark(c *rca.Component) string {
	d := c.Difference
	switch {
	case c.Status == rca.Unclear && c.MoreCases != nil:
		return "needs about " + wording.Count(*c.MoreCases) + " more cases"
	case c.Status == rca.Cleared && confounded(f.Invariant, c) && d.Raw > *d.Adjusted:
		return "looks guilty only because of " + *d.Confounder + ": " + rawAndAdjusted(d)
	}
	return ""
}

func rawAndAdjusted(d *rca.Difference) string {
	return wording.Points(d.Raw) + " points raw, " + wording.Points(*d.Adjusted) + " adjusted"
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

// cases turns a fraction of the checked cases into violations.
func cases(inv *rca.Invariant, fraction float64) float64 {
	return min(fraction*float64(inv.Checked), float64(inv.Violations))
}

// span words an interval in violations.
func span(inv *rca.Invariant, iv rca.Interval) string {
	return between(cases(inv, iv[0]), cases(inv, iv[1]))
}

func between(from, to float64) string {
	low, high := wording.Rounded(from), wording.Rounded(to)
	if strings.HasPrefix(low, "-") {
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
		return "no set works"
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
		case confounded(f.Invariant, c):
			distorted = append(distorted, c)
		default:
			rest = append(rest, c)
		}
	}
	list, _ := first(slices.Concat(rows, distorted, rest), limit)
	return list
}
