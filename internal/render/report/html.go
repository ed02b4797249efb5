package report

import (
	"errors"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/internal/render/report/web"
	"github.com/mtcause/mtcause/rca"
)

// A web page is the text report without its limits. What that says about one invariant
// becomes a view, and the rest the overview. To those it adds what text cannot hold:
// pictures and grids (charts.go, matrix.go), and a card for each name (cards.go).

// WriteHTML writes one self-contained page.
func (r Report) WriteHTML(w io.Writer) error {
	res := r.Result
	r.All = false
	p := r.findings(whole)
	findings := r.viewed(p)
	jobs := analyze.MatrixOf(res.Table)
	s := newSite(p, slices.Concat(componentFacts(res, findings), jobFacts(jobs, nil), r.testFacts(findings)))
	s.Sources, s.Summary = strings.Join(r.Sources, ", "), summary(res)
	// The page has all the details, so it offers no step that would print them.
	r.All = true
	s.Next = r.Next()

	paths := picture.Paths(res)
	for i, f := range findings {
		s.complete(&s.Views[i], f, pathsInto(res, f.Invariant, paths), res)
	}
	// The only violated invariant's view gives the whole answer.
	if len(s.Overview) == 0 {
		s.Overview, s.Invariant, s.Views = s.Views[0].Sections, s.Views[0].Invariant, nil
	}
	s.insert(1, "Jobs", s.jobGrid(jobs, nil)...)
	// A suite has its tests for invariants, and its jobs or locations say more of them.
	ofSuite := res.Code != nil || byTests(res)
	if ofSuite {
		s.ViewsOf = "Tests"
	}
	if !ofSuite && len(findings) > 1 {
		s.add("How the blame travels", s.keep(web.Figure(pictureOf(res, ""))))
		s.add("Suspects by invariant", s.heatMap(res, findings)...)
	}
	s.add("Services", s.table(delayTable(res), delayKey)...)
	if !ofSuite && len(res.Invariants) > 1 {
		s.add("Invariants", s.table(everyInvariant(res))...)
	}
	s.add("Components", s.table(everyComponent(res))...)
	return s.write(w)
}

// viewed returns the findings of the invariants that p has a section for. A suite's text
// has none, so it first adds those of the invariants with a suspect.
func (r Report) viewed(p *page.Page) (findings []finding) {
	if len(p.Topics()) == 0 {
		overall := r.Result.Suspects()
		for _, inv := range withSuspects(r.Result) {
			f := r.finding(inv, whole)
			// The overview calls it a lead, and a view must not sound surer.
			if name := firstFix(inv).Component; !slices.Contains(overall, name) {
				text := "Caution: " + name + " is a suspect for this test alone, and over all tests only a lead."
				f.Answer.More = append(f.Answer.More, sentence{Text: text, Caution: true})
			}
			f.section(p, whole, false)
		}
	}
	byName := map[string]*rca.Invariant{}
	for _, inv := range r.Result.Violated() {
		byName[inv.Name] = inv
	}
	for _, name := range p.Topics() {
		findings = append(findings, r.finding(byName[name], whole))
	}
	return findings
}

// complete puts an invariant's picture under its first table, and at the end the lookups
// of all its components, and its own warnings.
func (s *site) complete(v *web.View, f finding, paths *picture.Picture, res *analyze.Result) {
	v.Tally = wording.Count(f.Violations)
	section := &v.Sections[0]
	if len(paths.Arrows) > 0 {
		section.Panels = slices.Insert(section.Panels, min(1, len(section.Panels)), s.keep(web.Figure(paths)))
	}
	if analyze.AnyVaried([]*rca.Invariant{f.Invariant}) {
		section.Panels = append(section.Panels, s.keep(web.Lookup(standingsTitle, f.Name, "")))
	}
	if len(f.crossChecked(1)) > 0 {
		section.Panels = append(section.Panels, s.keep(web.Lookup(crossCheckTitle, f.Name, crossCheckKey)))
	}
	for _, w := range res.Warnings {
		if w.Invariant == f.Name {
			v.Warnings = append(v.Warnings, w.Message)
		}
	}
}

func summary(res *analyze.Result) string {
	switch {
	case res.Code != nil:
		return wording.Counted(res.Cases, "case") + " · " + wording.Counted(len(res.Locations), "location")
	case byTests(res):
		return wording.Counted(res.Suite.Tests, "test") + " · " + wording.Counted(res.Cases, "case")
	}
	return strings.Join([]string{
		wording.Counted(res.Violations(), "violation") + " in " + wording.Counted(res.Cases, "case"),
		wording.Counted(len(res.Ranking), "component"),
		wording.Counted(len(res.Invariants), "invariant"),
	}, " · ")
}

// site is a web page in the making.
type site struct {
	web.Document
	links page.Links
	// err is the first error in making a panel.
	err error
}

// newSite deals the sections of p out to the overview and the views.
func newSite(p *page.Page, relations []web.Relation) *site {
	s := &site{links: web.Links(p.Topics(), relations)}
	s.Relations, s.Warnings, s.ViewsOf = relations, p.Warnings(), "Invariants"
	for i, section := range p.Sections(s.links) {
		switch last := len(s.Views) - 1; {
		case section.About != "" && last >= 0 && s.Views[last].Invariant == section.About:
			s.Views[last].Sections = append(s.Views[last].Sections, section)
		case section.About != "":
			s.Views = append(s.Views, web.View{Invariant: section.About, Sections: []page.Section{section}})
		case section.Heading == "" && i > 0:
			s.Closing = append(s.Closing, section)
		case len(s.Overview) == 0 && i > 0:
			// The answer is in the only view, which will open the overview.
			s.Views[last].Sections = append(s.Views[last].Sections, section)
		default:
			s.Overview = append(s.Overview, section)
		}
	}
	return s
}

// keep returns a panel, and keeps its error for write.
func (s *site) keep(panel template.HTML, err error) template.HTML {
	s.err = errors.Join(s.err, err)
	return panel
}

// table returns a panel with some notes under it, unless t has no rows.
func (s *site) table(t page.Table, notes ...string) []template.HTML {
	if len(t.Rows) == 0 {
		return nil
	}
	panel := s.links.Table(t)
	for _, note := range notes {
		panel += page.Paragraph("note", note)
	}
	return []template.HTML{panel}
}

// insert puts a section into the overview, unless it has no panels.
func (s *site) insert(at int, heading string, panels ...template.HTML) {
	if len(panels) > 0 {
		s.Overview = slices.Insert(s.Overview, at, page.Section{Heading: heading, Panels: panels})
	}
}

func (s *site) add(heading string, panels ...template.HTML) {
	s.insert(len(s.Overview), heading, panels...)
}

func (s *site) write(w io.Writer) error {
	if s.err != nil {
		return s.err
	}
	return s.Write(w)
}
