package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

// Comparison lays out the comparison of two logs.
func Comparison(res *compare.Result) *page.Page {
	p := comparison(res, short)
	p.Next(comparisonStep(res))
	return p
}

func comparison(res *compare.Result, lim limits) *page.Page {
	if res.Suites {
		return suiteComparison(res, lim)
	}
	p := &page.Page{}
	p.Answer(comparisonVerdict(res))
	p.Caution(comparisonCaution(res))
	if res.Paired > 0 {
		both := wording.Counted(res.Paired, "case") + " in both logs"
		if res.Redrawn > 0 {
			both += ", not counting " + wording.Count(res.Redrawn) + " whose factors differ"
		}
		p.Sentence(both + ". " + turnsSentence(res, "case"))
		rows := lim.leads
		if lim.rows == all {
			rows = all
		}
		listTurns(p, res, rows, lim)
	}
	turnedCodeSection(p, res, lim)
	speedSection(p, res, lim)
	invariants := slices.Clone(res.Invariants)
	slices.SortStableFunc(invariants, func(a, b compare.Invariant) int {
		return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)))
	})
	moved := slices.IndexFunc(invariants, func(inv compare.Invariant) bool { return urgency(inv) == 0 })
	if moved < 0 {
		moved = len(invariants)
	}
	detailed, _ := first(invariants[:moved], lim.rows)
	for _, inv := range detailed {
		changeSection(p, inv, res.Tables, lim)
	}
	if rest := invariants[len(detailed):]; len(rest) > 0 {
		if len(detailed) == moved {
			p.Heading("Invariants with no clear change")
		} else {
			p.Heading("The other invariants")
		}
		listed, more := first(rest, lim.listed)
		p.Table(changeTable(listed))
		noteMore(p, more, "invariant", seeJSON)
	}
	warn(p, res.Warnings, lim.warnings)
	return p
}

// urgency is 3 for a regression, 2 for other changed behaviour, 1 for a clear
// change of rate, and otherwise 0.
func urgency(inv compare.Invariant) int {
	switch {
	case inv.Regression:
		return 3
	case len(inv.Components) > 0:
		return 2
	case inv.Interval[0] > 0 || inv.Interval[1] < 0:
		return 1
	}
	return 0
}

// comparisonVerdict says in a sentence what regressed and what got better.
func comparisonVerdict(res *compare.Result) string {
	worse := res.Worse()
	better := res.Better()
	_, apart := res.Warnings.Find(compare.NoOverlap)
	switch {
	case res.Regression && better != "":
		return "Regression in " + worse + ". Better: " + better + "."
	case res.Regression:
		return "Regression in " + worse + "."
	case apart:
		return "The logs' inputs differ too much to tell whether anything regressed; see the warning."
	case len(res.MaybeSlower()) > 0:
		return maybeSlowerVerdict(res)
	case better != "":
		return "No regression. Better: " + better + "."
	case slices.ContainsFunc(res.Invariants, func(inv compare.Invariant) bool { return urgency(inv) > 0 }):
		return "No regression: " + movement(res) + " because of " + otherCause(res.Invariants...) +
			". The logs show no component behaving differently."
	}
	if red := sortTurns(res).red; len(red) > 0 {
		return "No regression beyond chance, but " + wording.Counted(distinctCases(red), "case") + " turned red."
	}
	if res.AnySlower() {
		return "No regression, though some services are slower."
	}
	return "No regression, and no clear change."
}

// comparisonCaution repeats, for one who reads only the verdict, the reasons why
// a regression may have gone unseen.
func comparisonCaution(res *compare.Result) string {
	var found []string
	for _, doubt := range [][2]string{
		{compare.NewlyViolated, "an invariant is violated for the first time"},
		{compare.NotChecked, "an invariant is no longer checked"},
		{compare.NewOperations, "much time goes to operations that the first log lacks"},
		{compare.FewerCases, "the second log has far fewer cases"},
	} {
		if _, ok := res.Warnings.Find(doubt[0]); ok {
			found = append(found, doubt[1])
		}
	}
	if len(found) == 0 {
		return ""
	}
	return cautionSentence(found)
}

// The parts of a change that are not behaviour.
const (
	otherInputs = "a different mix of inputs"
	otherUse    = "a change in which components ran"
	unexplained = "chance, or what is not logged"
)

// movement says which way the rates went that clearly changed.
func movement(res *compare.Result) string {
	rose := slices.ContainsFunc(res.Invariants, func(inv compare.Invariant) bool { return urgency(inv) > 0 && inv.Change > 0 })
	fell := slices.ContainsFunc(res.Invariants, func(inv compare.Invariant) bool { return urgency(inv) > 0 && inv.Change < 0 })
	switch {
	case rose && fell:
		return "some violation rates rose and others fell"
	case rose:
		return "the violation rate rose"
	}
	return "the violation rate fell"
}

// otherCause names the largest of those parts, over the invariants that clearly changed.
func otherCause(invariants ...compare.Invariant) string {
	var inputs, use, rest float64
	for _, inv := range invariants {
		if urgency(inv) > 0 {
			inputs += math.Abs(inv.Inputs)
			use += math.Abs(inv.Use)
			rest += math.Abs(inv.Unexplained)
		}
	}
	switch max(inputs, use, rest) {
	case inputs:
		return otherInputs
	case use:
		return otherUse
	}
	return unexplained
}

func pointsSpan(iv rca.Interval) string {
	return wording.Points(iv[0]) + " to " + wording.Points(iv[1])
}

// changeSection splits one invariant's change by cause, and lists its conditions.
func changeSection(p *page.Page, inv compare.Invariant, words vocabulary, lim limits) {
	defer p.About(inv.Name)()
	p.Heading(fmt.Sprintf("%s: %s → %s violated, %s percentage points%s", inv.Name,
		wording.Percent(inv.Before.Rate, 1), wording.Percent(inv.After.Rate, 1),
		wording.Points(inv.Change), interval(pointsSpan(inv.Interval))))
	p.Sentence(fmt.Sprintf("%s before, %s after.", ofCases(inv.Before), ofCases(inv.After)))
	t := page.NewTable(page.Left("because of"), page.Right("points"), page.Left(""))
	parts, more := first(inv.Components, lim.rows)
	for _, part := range parts {
		t.Add(behaviourOf(part), wording.Points(part.Change), partVerdict(part))
		t.Measure(page.Measure{Value: part.Change, Blamed: part.Change > 0})
	}
	if more > 0 {
		t.Add("behaviour of "+wording.Counted(more, "more component"), "", "")
	}
	t.Add(otherInputs, wording.Points(inv.Inputs), "")
	t.Measure(page.Measure{Value: inv.Inputs})
	t.Add(otherUse, wording.Points(inv.Use), "")
	t.Measure(page.Measure{Value: inv.Use})
	t.Add(unexplained, wording.Points(inv.Unexplained), "")
	t.Measure(page.Measure{Value: inv.Unexplained})
	p.Table(t)

	t = page.NewTable(page.Left("condition"), page.Left("change"), page.Right("before"), page.Right("after"))
	conditions, more := first(inv.Conditions, lim.conditions)
	for _, c := range conditions {
		what := "violated"
		if c.FailureOf != nil {
			what = *c.FailureOf + " fails"
		}
		if len(c.When) > 0 {
			what += " when " + words.condition(rca.Condition{When: c.When})
		} else {
			what += ", over all cases"
		}
		t.Add(what, string(c.Status), rateOf(c.Before), rateOf(c.After))
	}
	p.Table(t)
	noteMore(p, more, "condition", seeJSON)
}

func behaviourOf(part compare.Part) string {
	if part.Component == nil {
		return "behaviour of no named component"
	}
	return "behaviour of " + *part.Component
}

func partVerdict(part compare.Part) string {
	verdict := "better"
	if part.Change > 0 {
		verdict = "regression"
	}
	if len(part.SharedWith) > 0 {
		verdict += ", here or in " + wording.List(part.SharedWith, "or", inASentence)
	}
	return verdict
}

func ofCases(t compare.Tally) string {
	return wording.Count(t.Events) + " of " + wording.Counted(t.Cases, "case")
}

func rateOf(t compare.Tally) string {
	if t.Cases == 0 {
		return "no cases"
	}
	return wholePercent(t.Rate) + " of " + wording.Count(t.Cases)
}

func changeTable(invariants []compare.Invariant) page.Table {
	t := page.NewTable(invariantColumn, page.Right("before"), page.Right("after"),
		page.Right("change, in points"), page.Right(intervalTitle), page.Left(""))
	for _, inv := range invariants {
		verdict := ""
		if inv.Regression {
			verdict = "regression"
		}
		t.Add(inv.Name, wording.Percent(inv.Before.Rate, 1), wording.Percent(inv.After.Rate, 1),
			wording.Points(inv.Change), pointsSpan(inv.Interval), verdict)
	}
	return t
}
