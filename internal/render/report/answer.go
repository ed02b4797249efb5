package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// answer is what a reader must know first: one sentence, and what qualifies it.
type answer struct {
	Lead string
	More []sentence
}

type sentence = page.Remark

func newAnswer(lead string, more ...string) answer {
	a := answer{Lead: lead}
	for _, text := range more {
		a.add("%s", text)
	}
	return a
}

// notCleared holds the statuses of a lead.
var notCleared = []rca.Status{rca.Suspect, rca.Unclear, rca.Unassessable}

func (a *answer) add(format string, args ...any) {
	a.More = append(a.More, sentence{Text: fmt.Sprintf(format, args...)})
}

// tally completes "mirror: …".
func tally(inv *rca.Invariant) string {
	switch {
	case inv.Checked == 0:
		return "never checked"
	case inv.Checked == 1 && inv.Violations == 0:
		return "held in the only case"
	case inv.Checked == 1:
		return "violated in the only case"
	case inv.Violations == 0:
		return "held in all " + wording.Counted(inv.Checked, "case")
	}
	return fmt.Sprintf("violated in %s of %s (%s)",
		wording.Count(inv.Violations), wording.Counted(inv.Checked, "case"), wording.Percent(inv.Rate, 1))
}

// answerFor says what to do about a violated invariant.
func answerFor(res *analyze.Result, inv *rca.Invariant) answer {
	if c := firstFix(inv); c != nil {
		a := advice(res, inv, c)
		a.addReplay(res, inv, c.Component)
		a.tradeOff(res, c.Component)
		a.caution(res.Warnings, c.Component, inv.Name)
		return a
	}
	switch {
	case replayed(res, inv):
		return slowWithoutSuspect(res, inv)
	case inv.Checked == 1:
		return oneCase(res)
	case inv.Violations == inv.Checked && inv.Name == logs.Completes:
		return newAnswer("No case ran to its end, so the log cannot show a cause.", "Run one by hand, and mend what makes it crash or hang.")
	case inv.Violations == inv.Checked:
		return alwaysViolated(res)
	case len(inv.Ranking) == 0:
		return answer{"The log names no component, so none can be blamed.", factorHint(res, inv)}
	case len(analyze.Having(inv, rca.Unclear)) > 0:
		return lead(res, inv)
	}
	a := answer{"No component that varies in this log accounts for a tenth of them.", factorHint(res, inv)}
	if fixed := analyze.Having(inv, rca.Unassessable); len(fixed) > 0 {
		a.add("The cause may be in what never varied (%s), or in something that is not logged.",
			wording.List(names(fixed), "or", 3))
	} else if len(a.More) == 0 {
		a.add("They are random, or come from many small effects or from something that is not logged.")
	}
	return a
}

func alwaysViolated(res *analyze.Result) answer {
	a := newAnswer("Every case is violated, so the log cannot show a cause.",
		"Check the invariant itself and how its verdicts were read. If both are right, add cases in which it holds.")
	var constant []string
	for _, o := range res.Ranking {
		if o.Rank == 1 && o.Status == rca.Unassessable {
			constant = append(constant, o.Component)
		}
	}
	if len(constant) > 0 {
		a.add("A single cause would be something that never varied, such as %s.",
			wording.List(constant, "or", short.leads))
	}
	return a
}

// firstFix is the first step of the fix order, or nil.
func firstFix(inv *rca.Invariant) *rca.Component {
	if len(inv.FixOrder) > 0 {
		return componentOf(inv, inv.FixOrder[0].Component)
	}
	if suspects := analyze.Having(inv, rca.Suspect); len(suspects) > 0 {
		return suspects[0]
	}
	return nil
}

const asVariant = "That is the gain if every variant of %s worked as well as %s."

// advice is the answer when c is the first to fix.
func advice(res *analyze.Result, inv *rca.Invariant, c *rca.Component) answer {
	rivals := rivalsIn(inv, c)
	a := leadWords(res, inv).headline(fixOf(c), gain(inv, c), rivals)
	if best := bestVariant(c); best != "" {
		a.add(asVariant, c.Component, best)
	}
	if len(rivals) > 0 && rivals[0].status == rca.Suspect {
		top := componentOf(inv, rivals[0].component)
		// Where fixing the top one would remove more, by over half a violation, the gain
		// cannot be the reason for the order.
		if value(top.FixAlone) > value(c.FixAlone)+0.5/float64(inv.Checked) {
			a.add("%s is blamed only for %s.", top.Component, top.BlamedFor)
		} else {
			a.add("Fixing only %s would remove %s.", top.Component, compared(inv, top, c))
		}
	}
	if n := len(inv.FixOrder); n > 1 && value(c.FixAlone) < (inv.ModelRate-inv.FixOrder[n-1].Left)/10 {
		a.add("No single fix does much: follow the fix order.")
	}
	if len(inv.Conditions) > 0 && onlyEnded(inv, c.Component) {
		a.add("These violations stopped before the log's end, so %s may be fixed already.", c.Component)
	}
	return a
}

// gain says what repairing c alone would do.
func gain(inv *rca.Invariant, c *rca.Component) string {
	n := int64(math.Round(analyze.InViolations(inv, value(c.FixAlone))))
	if n <= 0 {
		return "it is to blame, but no violation goes away until something else is fixed too"
	}
	s := "about " + wording.Counted(n, "violation") + " would go away"
	if c.FixAloneInterval != nil {
		s += interval(span(inv, *c.FixAloneInterval))
	}
	return s
}

// interval follows an estimate.
func interval(ends string) string { return " (95% interval " + ends + ")" }

// compared words what fixing c alone would remove, beside what fixing with would.
func compared(inv *rca.Invariant, c, with *rca.Component) string {
	n := gainAlone(inv, c)
	if n == gainAlone(inv, with) {
		return "no more"
	}
	return "about " + n
}

// onlyEnded reports whether every condition that names the component has ended.
func onlyEnded(inv *rca.Invariant, name string) bool {
	named := false
	for _, cond := range inv.Conditions {
		if _, ok := cond.When[name]; ok {
			if !cond.Ended {
				return false
			}
			named = true
		}
	}
	return named
}

// lead is the answer when the log orders the components but none is a suspect.
func lead(res *analyze.Result, inv *rca.Invariant) answer {
	open := analyze.Having(inv, notCleared...)
	// Components that cannot be told apart may have a sure effect together.
	if c := open[0]; len(c.SameAs) > 0 && value(c.Influence) > 0 && value(c.FixAloneInterval)[0] > 0 {
		either := fixOf(c).subject(inASentence)
		return newAnswer("The cause is "+either+": with the right one fixed, "+gain(inv, c)+".",
			"Too few cases tell them apart, so none is a suspect yet: run them separately to see which it is.")
	}
	words := wordsOf(res)
	best := names(slices.DeleteFunc(slices.Clone(open), func(c *rca.Component) bool { return c.Rank > open[0].Rank }))
	if len(inv.Factors) > 0 && inv.Factors[0].Effect > inv.Rate/3 && !words.alwaysFail(best) {
		return answer{"No suspect: the log points to the factor " + inv.Factors[0].Factor + ".", factorHint(res, inv)}
	}
	a := words.noSuspect(best, len(open))
	if more := open[0].MoreCases; more != nil {
		a.add("About %s like these should blame or clear %s.", wording.Counted(*more, "more case"), open[0].Component)
	} else if !anyNeedsCases(open) && !byTests(res) { // each job of a suite is evidence of its own
		a.add("Repeating the same cases would not help.")
	}
	a.More = append(a.More, factorHint(res, inv)...)
	a.caution(res.Warnings, open[0].Component, inv.Name)
	return a
}

// anyNeedsCases reports whether more of the same cases would decide any of some components.
func anyNeedsCases(components []*rca.Component) bool {
	return slices.ContainsFunc(components, func(c *rca.Component) bool { return c.MoreCases != nil })
}

// factorHint says what the strongest factor accounts for, if there is one.
func factorHint(res *analyze.Result, inv *rca.Invariant) []sentence {
	if len(inv.Factors) == 0 {
		return nil
	}
	f := inv.Factors[0]
	n := violations(inv, f.Effect)
	text := fmt.Sprintf("About %s of the violations would go away if %s were always %s.", n, f.Factor, wordsOf(res).values(f.Factor, f.Best))
	if f.Factor == "time" && f.Best.States == nil {
		text = fmt.Sprintf("The rate changed over time, which accounts for about %s of the violations: "+
			"it is lowest when time is %s. Look at what changed then.", n, f.Best)
	}
	return []sentence{{Text: text}}
}
