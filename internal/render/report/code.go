package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/ask/locations"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

const (
	// likely is the chance above which a location is more likely faulty than not.
	likely = 0.5
	// negligible is the chance below which a short list leaves a location out.
	negligible = 0.005
	// messageWidth bounds what is shown of a failure's message.
	messageWidth = 100
)

// codePage is the report on a log with coverage. Its components, such as the
// parameters of tests, appear only where one is a suspect.
func (r Report) codePage(lim limits) *page.Page {
	// A matrix has more to say than where the code is wrong.
	if byTests(r.Result) && len(r.Result.Ranking) > 0 {
		p := r.suitePage(lim)
		if len(r.Result.Locations) > 0 {
			p.Heading("The code behind the failures")
			sayLocations(p, r.Result.Answer, lim, seeAll)
		}
		return p
	}
	p := &page.Page{}
	sayLocations(p, r.Result.Answer, lim, seeAll)
	detailed, more := first(withSuspects(r.Result), lim.detailed)
	for _, inv := range detailed {
		f := r.finding(inv, lim)
		if lim.detailed == all {
			f.section(p, lim, r.All)
			continue
		}
		p.Heading(f.Name + ": " + f.Tally())
		p.Sentence("The failures depend on " + wording.List(names(analyze.Having(inv, rca.Suspect)), "and", lim.names) + ".")
		conditions, _ := first(f.Conditions, lim.leads)
		p.Table(f.conditionTable(conditions, lim))
	}
	noteMore(p, more, "invariant", seeAll)
	warn(p, codeWarnings(r.Result), lim.warnings)
	p.Sentence(r.Verdicts())
	return p
}

// turnedCodeSection says where the cases that turned red point.
func turnedCodeSection(p *page.Page, res *compare.Result, lim limits) {
	if len(res.Locations) > 0 {
		p.Heading("The code behind what turned red")
		sayLocations(p, res.Answer, lim, seeJSON)
	}
}

func withSuspects(res *analyze.Result) []*rca.Invariant {
	return slices.DeleteFunc(res.Violated(), func(inv *rca.Invariant) bool { return firstFix(inv) == nil })
}

// codeWarnings leaves out the doubts about components that the report does not name.
func codeWarnings(res *analyze.Result) warning.List {
	shown := withSuspects(res)
	suspects := analyze.SuspectIn(shown)
	var ofLog warning.List
	if res.Table != nil {
		ofLog = warning.From(res.Table.Warnings())
	}
	return slices.DeleteFunc(slices.Clone(res.Warnings), func(w warning.Warning) bool {
		if _, found := ofLog.Find(w.Code); found || locations.Gives(w) {
			return false
		}
		if w.Invariant != "" {
			return !slices.ContainsFunc(shown, func(inv *rca.Invariant) bool { return inv.Name == w.Invariant })
		}
		return !slices.ContainsFunc(w.Subjects, func(name string) bool { return suspects[name] != nil })
	})
}

// sayLocations adds the answer about code, and its list.
func sayLocations(p *page.Page, found locations.Answer, lim limits, remedy string) {
	say(p, codeAnswer(found))
	shown, more := shortList(found.Locations, lim)
	p.Places(placesOf(shown, lim))
	noteMore(p, more, "location", remedy)
	if len(shown) > 0 {
		p.Note(chancesAssume)
	}
}

const chancesAssume = "the chances assume that the tests are right, and that the faults are in code that they ran"

// codeAnswer says where to look. It singles out a location only if a fault there is more likely than not.
func codeAnswer(found locations.Answer) answer {
	n := found.Code
	switch {
	case n.Failed == 0 && n.SetAside > 0:
		return newAnswer("No fault to locate: every failing test also passed in another run.")
	case n.Failed == 0 && n.Passed == 0:
		return newAnswer("No test gave a verdict.")
	case n.Failed == 0:
		return newAnswer(passedAll(n))
	}
	tally := fmt.Sprintf("%s of %s failed.", wording.Count(n.Failed), wording.Counted(n.Failed+n.Passed, "test"))
	if len(found.Locations) == 0 {
		return newAnswer("No location: no failing test ran code that was measured.", tally)
	}
	best := found.Locations[0]
	tied := slices.DeleteFunc(slices.Clone(found.Locations), func(l locations.Location) bool { return l.Rank > 1 })
	var a answer
	switch {
	case best.Chance > likely:
		a.Lead = fmt.Sprintf("Look first at %s: its chance of a fault is %s.", named(best), chance(best))
	case len(tied) > 1:
		a.Lead = fmt.Sprintf("No clear location: %s tie for first, with a chance of %s each.",
			wording.Counted(len(tied), "location"), chance(best))
	default:
		a.Lead = fmt.Sprintf("No clear location. The best lead is %s, with a chance of %s.", named(best), chance(best))
	}
	a.add("%s", tally)
	others := slices.DeleteFunc(slices.Clone(found.Locations[1:]), func(l locations.Location) bool { return l.Further == 0 })
	others, more := first(others, inASentence)
	for _, l := range others {
		a.add("For %s that this would not explain, the best lead is %s.", wording.Counted(l.Further, "failure"), named(l))
	}
	if more > 0 {
		a.add("The other failures have %s.", wording.Counted(more, "more lead"))
	}
	if n.Uncovered > 0 {
		text := wording.Counted(n.Uncovered, "failure") + " left no coverage, so a fault may be in code that is not listed."
		a.More = append(a.More, sentence{Text: text, Caution: true})
	}
	return a
}

func passedAll(n *locations.Tally) string {
	text := "All " + wording.Counted(n.Passed, "test") + " passed"
	if n.Passed == 1 {
		text = "The only test passed"
	}
	if n.Unchecked > 0 {
		text += " (" + wording.Count(n.Unchecked) + " more skipped)"
	}
	return text + "."
}

// shortList keeps the first few locations, and the best lead for each further failure.
func shortList(list []locations.Location, lim limits) (shown []locations.Location, more int) {
	if lim.rows == all {
		return list, 0
	}
	for i, l := range list {
		isEarly := i < lim.leads && l.Chance >= negligible
		if isEarly || (l.Further > 0 || l.Chance > likely) && len(shown) < lim.rows+lim.leads {
			shown = append(shown, l)
		}
	}
	return shown, len(list) - len(shown)
}

func placesOf(list []locations.Location, lim limits) []page.Place {
	places := make([]page.Place, len(list))
	for i, l := range list {
		places[i] = page.Place{
			Rank: wording.Count(l.Rank), Chance: chance(l), Where: where(l), Function: l.Function,
			Source: value(l.Source), Explains: explains(l, lim), Fraction: l.Chance,
		}
		for _, line := range l.Excerpt {
			places[i].Listing = append(places[i].Listing, page.SourceLine{Number: line.Number, Text: line.Text, Marked: slices.Contains(l.Lines, line.Number)})
		}
		if i > 0 && l.Failures > 0 && l.SameFailures == list[i-1].SameFailures {
			places[i].Explains = page.Same
		}
	}
	return places
}

// chance never says 0% or 100%, which the model cannot know.
func chance(l locations.Location) string { return wording.Percent(min(0.999, max(0.001, l.Chance)), 0) }

// where gives "path:line", or as much of it as is known.
func where(l locations.Location) string {
	switch {
	case l.Line == nil:
		return value(l.Path)
	case l.Path == nil:
		return "line " + strconv.Itoa(*l.Line)
	}
	return *l.Path + ":" + strconv.Itoa(*l.Line)
}

func named(l locations.Location) string {
	if at := where(l); at != "" {
		name, _, _ := strings.Cut(l.Function, "(")
		return cmp.Or(name, l.Function) + " (" + at + ")"
	}
	return l.Function
}

// explains names the failures that a fault at a location would explain.
func explains(l locations.Location, lim limits) string {
	if l.Failures == 0 {
		return ""
	}
	text := wording.Counted(l.Failures, "failure")
	if len(l.Examples) > 0 && l.Failures == 1 {
		text = l.Examples[0]
	} else if len(l.Examples) > 0 {
		text += ", such as " + l.Examples[0]
	}
	if message, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n"); message != "" {
		text += ": " + wording.Clip(wording.Line(message), messageWidth)
	}
	if lim.examples == all && len(l.Examples) > 1 {
		text += "; also " + wording.List(l.Examples[1:], "and", all)
	}
	return text
}

// writeLocationsCSV writes one row for each location.
func writeLocationsCSV(w io.Writer, list []locations.Location) error {
	rows := [][]string{{"rank", "unit", "path", "line", "chance", "failures", "source"}}
	for _, l := range list {
		rows = append(rows, []string{
			strconv.Itoa(l.Rank), csvText(l.Unit), csvText(value(l.Path)), optional(l.Line, strconv.Itoa),
			strconv.FormatFloat(l.Chance, 'g', 6, 64), strconv.FormatInt(l.Failures, 10), csvText(value(l.Source)),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
