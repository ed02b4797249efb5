package report

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
)

// speedSection lists the services whose own time changed between two sets of traces.
func speedSection(p *page.Page, res *compare.Result, lim limits) {
	if len(res.Latency) == 0 {
		return
	}
	p.Heading("Time per request in each service")
	for _, s := range res.Latency {
		if s.Regression {
			p.Answer(slowerBy(s, res.Speed))
			break
		}
	}
	const key = "a service's time leaves out the calls that it waits for"
	if lim.rows == all {
		p.Table(speedTable(res.Latency))
		p.Note(key)
		return
	}
	notable := slices.DeleteFunc(slices.Clone(res.Latency), func(s latency.Slowed) bool { return speedRemark(s) == "" })
	shown, more := first(notable, lim.rows)
	p.Table(speedTable(shown))
	noteMore(p, more, "service", seeJSON)

	var steady, absent []string
	for _, s := range res.Latency {
		if s.Traces == 0 {
			absent = append(absent, s.Component)
		} else if speedRemark(s) == "" {
			steady = append(steady, s.Component+" ("+signed(s.ChangeMS)+")")
		}
	}
	if len(steady) > 0 {
		p.Note("no notable change: " + wording.List(steady, "and", short.leads))
	}
	if len(absent) > 0 {
		p.Note("not in the second log: " + wording.List(absent, "and", short.names))
	}
	p.Note(key)
}

func speedTable(services []latency.Slowed) page.Table {
	t := page.NewTable(page.Named("service", page.Component), page.Right("change"), page.Right(intervalTitle),
		page.Right("requests"), page.Left("most of all in"), page.Left(""))
	for _, s := range services {
		t.Add(s.Component, signed(s.ChangeMS), optional(s.IntervalMS, millisecondSpan), wording.Count(s.Traces), s.Place(), speedRemark(s))
		t.Measure(page.Measure{Value: s.ChangeMS, Interval: s.IntervalMS, Blamed: s.Regression})
	}
	return t
}

// slowerBy says by how much a service regressed, where, and what its repair is worth.
func slowerBy(s latency.Slowed, speed *compare.Speed) string {
	worth := "mending it would take " + wording.Milliseconds(*s.DelayMS) + " off each of its requests"
	if speed.Slow > 0 {
		worth = mending(*s.FixAlone, speed.Slow, speed.Limit)
	}
	return s.Component + " is " + wording.Milliseconds(s.ChangeMS) + " slower" + mostlyIn(s.Change) + "; " + worth + "."
}

// speedRemark is "" for a change that is not worth a row.
func speedRemark(s latency.Slowed) string {
	switch {
	case s.Regression:
		return "regression"
	case s.Improvement:
		return "better"
	case s.Sure:
		return "slower, but not waited for"
	case s.Noticeable:
		return "unclear"
	}
	return ""
}

func millisecondSpan(iv [2]float64) string {
	return strings.TrimSuffix(signed(iv[0]), " ms") + " to " + signed(iv[1])
}

func maybeSlowerVerdict(res *compare.Result) string {
	var leads []string
	for _, s := range res.MaybeSlower() {
		leads = append(leads, s.Component)
	}
	verdict := "No regression is shown, but " + wording.List(leads, "and", inASentence) + " may be slower: record more traces of both to be sure."
	if better := res.Better(); better != "" {
		verdict += " Better: " + better + "."
	}
	return verdict
}

// drawComparison returns a writer of the call graph, with the changes on the services.
func drawComparison(write func(*picture.Picture, io.Writer) error) func(*compare.Result, io.Writer) error {
	return func(res *compare.Result, w io.Writer) error {
		if res.Speed == nil {
			return errors.New("compare draws the call graph, which only traces have; write .html, .md or .json")
		}
		return write(changedCalls(res, comparisonVerdict(res)), w)
	}
}

func changedCalls(res *compare.Result, title string) *picture.Picture {
	var leads []string
	if !res.Regression {
		for _, s := range res.MaybeSlower() {
			leads = append(leads, s.Component)
		}
	}
	return picture.CallGraph(changedServices(res), res.Speed.Calls, title, leads)
}

func changedServices(res *compare.Result) (services []picture.Node) {
	worse := map[string][]string{}
	for _, inv := range res.Invariants {
		for _, part := range inv.Components {
			if part.Component != nil && part.Change > 0 && inv.Name != calltree.Latency {
				worse[*part.Component] = append(worse[*part.Component], inv.Name+" "+wording.Points(part.Change)+" points")
			}
		}
	}
	total := 0.0
	for _, s := range res.Latency {
		if s.Regression {
			total += s.ChangeMS
		}
	}
	for _, s := range res.Latency {
		details := worse[s.Component]
		n := picture.Node{Name: s.Component, Suspect: s.Regression || len(details) > 0, Share: 1}
		switch remark := speedRemark(s); {
		case s.Regression:
			n.Share = s.ChangeMS / total
			details = append([]string{signed(s.ChangeMS)}, details...)
		case remark != "":
			details = append(details, signed(s.ChangeMS)+", "+remark)
		case s.Traces > 0:
			details = append(details, signed(s.ChangeMS))
		}
		n.Detail = wording.List(details, "·", 2)
		services = append(services, n)
	}
	return services
}
