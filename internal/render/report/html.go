package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

var (
	//go:embed web/report.html
	pageTemplate string
	//go:embed web/report.css
	pageStyle string
	//go:embed web/report.js
	pageScript string
)

// shownAtOnce is how many invariants a page with scripts shows until one is
// chosen.
const shownAtOnce = 3

// webPage is what the template reads.
type webPage struct {
	Report
	Answer     answer
	Summary    string
	Places     []page.Place
	MorePlaces int
	// Tests holds the groups of a suite, less MoreTests tests.
	Tests      []suiteSection
	MoreTests  int
	Overall    []overallRow
	MoreRanked int
	Panels     []panel
	// Others lists the violated invariants without a panel.
	Others     page.Table
	MoreOthers int
	Unviolated []string
	SVG        template.HTML
	Heat       []heatRow
	Warnings   warning.List
	MoreWarned int

	Style  template.CSS
	Script template.JS
	// ScriptHash lets the page's content security policy allow this script and no other.
	ScriptHash string

	// chances has an entry for each of Places.
	chances []float64
	// anchors holds the id of the card of each component that the page links.
	anchors map[string]string
}

// WriteHTML writes one self-contained page.
func (r Report) WriteHTML(w io.Writer) error {
	violated := r.Result.Violated()
	hash := sha256.Sum256([]byte(pageScript))
	p := &webPage{
		Report: r, Answer: overallAnswer(r.Result), Summary: summary(r.Result), Unviolated: unviolated(r.Result, long),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		anchors:    map[string]string{},
	}
	warnings := r.Result.Warnings
	if r.Result.Code != nil {
		violated, warnings = withSuspects(r.Result), codeWarnings(r.Result)
		p.showCode()
	}
	p.Warnings, p.MoreWarned = first(variedFirst(warnings), long.warnings)
	if byTests(r.Result) {
		p.Tests, p.MoreTests = suiteSections(r.Result, long)
		p.Unviolated = nil
		// The groups say all that is known of a test without a suspect.
		violated = slices.DeleteFunc(violated, func(inv *rca.Invariant) bool { return firstFix(inv) == nil })
		p.Warnings, p.MoreWarned = first(variedFirst(aboutTheLog(r.Result.Warnings)), long.warnings)
	}
	detailed, _ := first(violated, long.detailed)
	for i, inv := range detailed {
		id := "invariant-" + strconv.Itoa(i)
		p.Panels = append(p.Panels, panel{finding: r.finding(inv, long), ID: id, Extra: i >= shownAtOnce})
	}
	others, more := first(violated[len(detailed):], long.listed)
	p.Others = invariantTable(r.Result, others)
	p.MoreOthers = more
	if len(violated) > 1 {
		p.Overall, p.MoreRanked = first(overallRows(r.Result, violated), long.leads)
		p.Heat = heatMap(r.Result, detailed)
	}
	if err := p.drawGraph(); err != nil {
		return err
	}
	t, err := template.New("report").Funcs(p.functions()).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// showCode lists the locations, in place of what is said of every invariant.
func (p *webPage) showCode() {
	shown, more := shortList(p.Result.Locations, long)
	p.Places, p.MorePlaces = placesOf(shown), more
	p.Summary = wording.Counted(p.Result.Cases, "case") + " · " + wording.Counted(len(p.Result.Locations), "location")
	p.Unviolated = nil
	for _, l := range shown {
		p.chances = append(p.chances, l.Chance)
	}
}

func (p *webPage) drawGraph() error {
	if len(p.Panels) == 0 {
		return nil
	}
	graph := pictureOf(p.Result, "")
	// A node can be chosen on the page, so it needs a card.
	for _, n := range graph.Nodes {
		p.link(n.Name)
	}
	var svg strings.Builder
	err := graph.WriteSVG(&svg)
	p.SVG = template.HTML(svg.String())
	return err
}

func (p *webPage) functions() template.FuncMap {
	return template.FuncMap{
		"text":       wording.Line,
		"link":       p.link,
		"count":      wording.Count[int64],
		"number":     wording.Count[int],
		"percent":    wholePercent,
		"points":     wording.Points,
		"degree":     degree,
		"describe":   wordsOf(p.Result).condition,
		"rate":       rate,
		"status":     picture.StatusLabel,
		"contrasted": wordsOf(p.Result).contrasted,
		"adjustment": adjustment,
		"numeric":    func(c page.Column) bool { return c.Style == page.Numbers },
		"list":       func(items []string) string { return wording.Line(strings.Join(items, ", ")) },

		"chancesAssume":    func() string { return chancesAssume },
		"chanceOf":         func(i int) float64 { return 100 * p.chances[i] },
		"compositeHeading": compositeHeading,
		"compositeTable":   compositeTable,
	}
}

// HasSuspects reports whether any invariant shown has one.
func (p *webPage) HasSuspects() bool {
	return slices.ContainsFunc(p.Panels, func(f panel) bool { return firstFix(f.Invariant) != nil })
}

// HasExamples is false if conditions lack examples, as when cases have no ids.
func (p *webPage) HasExamples() bool {
	return slices.ContainsFunc(p.Panels, func(f panel) bool {
		return len(f.Conditions) == 0 || len(f.Conditions[0].Examples) > 0
	})
}

// link is a component's name, and the id of its card.
type link struct{ Name, ID string }

func (p *webPage) link(name string) link {
	if p.anchors[name] == "" {
		p.anchors[name] = "component-" + strconv.Itoa(len(p.anchors))
	}
	return link{wording.Line(name), p.anchors[name]}
}

func summary(res *analyze.Result) string {
	return strings.Join([]string{
		wording.Counted(res.Violations(), "violation") + " in " + wording.Counted(res.Cases, "case"),
		wording.Counted(len(res.Ranking), "component"),
		wording.Counted(len(res.Invariants), "invariant"),
	}, " · ")
}
