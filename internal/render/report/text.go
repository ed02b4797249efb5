package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Page lays the report out for a terminal or for Markdown.
func (r Report) Page() *page.Page {
	lim := short
	if r.All {
		lim = unlimited
	}
	p := r.findings(lim)
	p.Next(r.Next())
	return p
}

func (r Report) findings(lim limits) *page.Page {
	if r.Result.Code != nil {
		return r.codePage(lim)
	}
	if byTests(r.Result) {
		return r.suitePage(lim)
	}
	p := &page.Page{}
	violated := r.Result.Violated()
	// With one violated invariant, its own section gives the answer.
	if len(violated) != 1 {
		say(p, overallAnswer(r.Result))
		overallTable(p, overallRows(r.Result, violated), lim)
	}
	detailed, _ := first(violated, lim.detailed)
	for _, inv := range detailed {
		f := r.finding(inv, lim)
		if len(violated) == 1 && len(analyze.Having(inv, rca.Suspect)) > 1 {
			f.Notes = slices.Insert(f.Notes, 0, blameKey)
		}
		f.section(p, lim, r.All)
	}
	otherInvariants(p, r.Result, violated[len(detailed):], lim)
	if c := r.Result.Composite; c != nil {
		p.Heading(compositeHeading(c))
		p.Table(compositeTable(c))
	}
	for _, line := range unviolated(r.Result, lim) {
		p.Sentence(line)
	}
	warn(p, unsaid(r.Result), lim.warnings)
	p.Sentence(r.Verdicts())
	return p
}

// Verdicts says how the verdicts were read if that is in doubt, as it also is where an
// invariant never held.
func (r Report) Verdicts() string {
	neverHeld := func(inv *rca.Invariant) bool {
		return inv.Checked > 1 && inv.Violations == inv.Checked && inv.Name != logs.Completes
	}
	table := r.Result.Table
	plainWords := table != nil && (r.Result.Traces != nil || r.Result.Suite != nil || r.Result.Code != nil)
	if table == nil || table.VerdictsInDoubt() || !plainWords && slices.ContainsFunc(r.Result.Violated(), neverHeld) {
		return r.Result.Verdicts
	}
	return ""
}

func say(p *page.Page, a answer) {
	p.Answer(a.Lead)
	p.Remarks(a.More...)
}

// warn adds at most limit warnings, and counts the rest.
func warn(p *page.Page, warnings warning.List, limit int) {
	shown, more := first(variedFirst(warnings), limit)
	for _, w := range shown {
		p.Warning(w.Message)
	}
	if more > 0 {
		p.Warning(wording.Count(more) + " more" + seeJSON)
	}
}

// variedFirst puts the first warning of each code before all others, so that
// many of one kind cannot hide another.
func variedFirst(warnings warning.List) warning.List {
	var firsts, rest warning.List
	seen := map[string]bool{}
	for _, w := range warnings {
		if seen[w.Code] {
			rest = append(rest, w)
		} else {
			firsts = append(firsts, w)
			seen[w.Code] = true
		}
	}
	return append(firsts, rest...)
}

// Where to find what a page leaves out.
const (
	seeAll  = "; --all shows them"
	seeJSON = "; --format json lists them all"
)

func noteMore(p *page.Page, n int, noun, remedy string) {
	if n > 0 {
		p.Note("and " + wording.Counted(n, "more "+noun) + remedy)
	}
}

func overallTable(p *page.Page, rows []overallRow, lim limits) {
	limit := lim.leads
	if lim.rows == all || slices.ContainsFunc(rows, func(row overallRow) bool { return row.Status == rca.Suspect }) {
		limit = lim.rows
	}
	rows, more := first(rows, limit)
	t := page.NewTable(page.Right(""), page.Named("component", page.Component), page.Right(blameHeading),
		page.BarColumn, page.Right(gainHeading), page.Left("suspect for"), page.Left("status"))
	for _, row := range rows {
		status := ""
		if row.Status != rca.Suspect {
			status = picture.StatusLabel(row.Status)
		}
		t.Add(wording.Count(row.Rank), row.Component, row.Share, page.Bar(row.fraction), row.Gain, row.Where, status)
		if row.Status == rca.Suspect {
			t.Measure(page.Measure{Value: row.fraction, Blamed: true})
		}
	}
	p.Table(t)
	noteMore(p, more, "component", seeAll)
	if len(slices.DeleteFunc(slices.Clone(rows), func(row overallRow) bool { return row.Gain == "" })) > 1 {
		p.Note(blameKey)
	}
}

func (f finding) section(p *page.Page, lim limits, crossCheck bool) {
	defer p.About(f.Name)()
	p.Heading(f.Name + ": " + f.Tally())
	say(p, f.Answer)
	if f.OnlyLeads {
		p.Table(f.leadTable())
	} else {
		p.Table(f.suspectTable(lim))
	}
	if len(f.Steps) > 1 {
		p.Chart("fix order: "+f.fixOrder(lim), f.stairs(lim))
	}
	for _, note := range f.Notes {
		p.Note(note)
	}
	conditions, more := first(f.Conditions, lim.conditions)
	p.Table(f.conditionTable(conditions, lim))
	noteMore(p, more, "condition", seeAll)
	p.Table(f.factorTable(lim))
	if crossCheck && len(f.crossChecked(1)) > 0 {
		p.Table(f.crossCheckTable())
		p.Note("how many percentage points higher the violation rate is in those states than in the rest")
	}
}

// Tally is the invariant's tally with its mean degree, if it has one.
func (f finding) Tally() string {
	if f.MeanDegree != nil {
		return tally(f.Invariant) + ", mean degree " + degree(*f.MeanDegree)
	}
	return tally(f.Invariant)
}

func (f finding) suspectTable(lim limits) page.Table {
	t := page.NewTable(page.Right(""), page.Named("component", page.Component), page.Right(blameHeading), page.BarColumn,
		page.Right(gainHeading), page.Right(degreeHeading), page.Left("best variant"), page.Left("blamed for"))
	for _, c := range f.Rows {
		gone, why := gainAlone(f.Invariant, c), c.BlamedFor
		if c.Status != rca.Suspect {
			gone, why = "", "only a lead: "+picture.StatusLabel(c.Status)
		}
		t.Add(wording.Count(c.Rank), c.Component, optional(c.Share, wholePercent), page.Bar(value(c.Share)),
			gone, optional(c.DegreeInfluence, degree), bestVariant(c), why)
		t.Measure(shareMeasure(f.Invariant, c))
	}
	return t
}

func (f finding) leadTable() page.Table {
	t := page.NewTable(page.Right(""), page.Named("lead", page.Component), page.Left("violation rate"), page.Right(neededHeading))
	for _, c := range f.Rows {
		t.Add(wording.Count(f.Place(c)), c.Component, f.Evidence(c), optional(c.MoreCases, wording.Count))
	}
	return t
}

func (f finding) fixOrder(lim limits) string {
	steps, more := first(f.Steps, lim.rows)
	var parts []string
	for i, step := range steps {
		left := wording.Rounded(f.left(i))
		if i == 0 {
			left = wording.Counted(int64(f.left(i)), "violation")
		}
		parts = append(parts, fmt.Sprintf("%s (%s left)", f.action(step, lim), left))
	}
	if more > 0 {
		parts = append(parts, wording.Count(more)+" more")
	}
	return strings.Join(parts, ", then ")
}

// action names a step, and marks one that is no fix.
func (f finding) action(step rca.Step, lim limits) string {
	x := f.fixAt(step)
	if x.protective {
		return "turn on " + x.subject(lim.names)
	}
	return x.subject(lim.names)
}

func (f finding) conditionTable(conditions []rca.Condition, lim limits) page.Table {
	t := page.NewTable(page.Left("violated when"), page.Right("cases"), page.Right("violated"),
		page.Right(causedHeading), page.Left("for example"))
	for _, cond := range conditions {
		examples, _ := first(cond.Examples, lim.examples)
		t.Add(f.words.condition(cond), wording.Count(cond.Cases), wholePercent(rate(cond)),
			wholePercent(cond.Probability), strings.Join(examples, ", "))
	}
	return t
}

func (f finding) factorTable(lim limits) page.Table {
	t := page.NewTable(page.Left("factor (not blamed)"), page.Left("if it were always"), page.Right("would go away"))
	factors, more := first(f.Factors, lim.rows)
	for _, factor := range factors {
		t.Add(factor.Factor, f.words.values(factor.Factor, factor.Best), violations(f.Invariant, factor.Effect))
	}
	if more > 0 {
		t.Add("and "+wording.Count(more)+" more", "", "")
	}
	return t
}

func (f finding) crossCheckTable() page.Table {
	t := page.NewTable(page.Named("component", page.Component), page.Left("when"), page.Right("over all cases"),
		page.Right("among like cases"), page.Left("allowing for"))
	for _, c := range f.crossChecked(len(f.Ranking)) {
		d := *c.Difference
		t.Add(c.Component, f.words.contrasted(c), wording.Points(d.Raw),
			optional(d.Adjusted, wording.Points), adjustment(c))
	}
	return t
}

// otherInvariants gives a line to each violated invariant without a section.
func otherInvariants(p *page.Page, res *analyze.Result, rest []*rca.Invariant, lim limits) {
	if len(rest) == 0 {
		return
	}
	p.Heading(wording.Counted(len(rest), "more violated invariant") + "; --all gives each in full")
	listed, more := first(rest, lim.listed)
	p.Table(invariantTable(res, listed))
	noteMore(p, more, "invariant", seeAll)
}

func invariantTable(res *analyze.Result, list []*rca.Invariant) page.Table {
	t := page.NewTable(invariantColumn, page.Right("violations"), page.Right("rate"),
		page.Right("not checked"), page.Left("what to do first"), page.Right("would go away"))
	for _, inv := range list {
		missing := ""
		if n := unchecked(res, inv); n > 0 {
			missing = wording.Count(n)
		}
		todo, gone := inBrief(inv)
		rate := ""
		if inv.Checked > 0 {
			rate = wording.Percent(inv.Rate, 1)
		}
		t.Add(inv.Name, wording.Count(inv.Violations), rate, missing, todo, gone)
	}
	return t
}

// inBrief is an invariant's headline in a few words, and the gain of its first fix.
func inBrief(inv *rca.Invariant) (todo, gone string) {
	c := firstFix(inv)
	if inv.Violations == 0 {
		return "", ""
	}
	if c == nil {
		return "no suspect", ""
	}
	todo = strings.ToLower(verb(c.Protective)) + " " + fixOf(c).subject(inASentence)
	if rivals := rivalsIn(inv, c); len(rivals) > 0 {
		todo = rivals[0].component + " ranks higher; " + todo
	}
	return todo, gainAlone(inv, c)
}

// unviolated names the invariants that always held, and those never checked.
func unviolated(res *analyze.Result, lim limits) []string {
	var held, never, lines []string
	for i := range res.Invariants {
		if inv := &res.Invariants[i]; inv.Checked == 0 {
			never = append(never, inv.Name)
		} else if inv.Violations == 0 {
			cases := wording.Counted(inv.Checked, "case")
			if n := unchecked(res, inv); n > 0 {
				cases += "; " + wording.Count(n) + " not checked"
			}
			held = append(held, inv.Name+" ("+cases+")")
		}
	}
	if len(held) > 0 {
		lines = append(lines, "Never violated: "+wording.List(held, "and", lim.names)+".")
	}
	if len(never) > 0 {
		lines = append(lines, "Never checked: "+wording.List(never, "and", lim.names)+".")
	}
	return lines
}
