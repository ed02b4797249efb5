package report

import (
	"html/template"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/locations"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/internal/render/report/web"
	"github.com/mtcause/mtcause/rca"
)

const intervalTitle = "95% interval"

// shareMeasure draws a component's share of an invariant's violations. Its interval goes
// only as far as all of them, either way.
func shareMeasure(inv *rca.Invariant, c *rca.Component) page.Measure {
	m := page.Measure{Value: value(c.Share), Blamed: c.Status == rca.Suspect}
	if iv := c.Interval; iv != nil {
		m.Interval = &[2]float64{max(-1, iv[0]/inv.Rate), min(1, iv[1]/inv.Rate)}
		m.Range = between(100*m.Interval[0], 100*m.Interval[1]) + "%"
	}
	return m
}

// stairs draws the fix order: the violations now, and those left after each step.
func (f finding) stairs(lim limits) page.Table {
	t := page.NewTable(page.Right(""), page.Named("fix order", page.Component), page.Right("violations left"))
	t.Add("", "as it is now", wording.Count(f.Violations))
	t.Measure(page.Measure{Value: float64(f.Violations)})
	for i, step := range f.Steps {
		t.Add(wording.Count(i+1), f.action(step, lim), wording.Rounded(f.left(i)))
		t.Measure(page.Measure{Value: f.left(i)})
	}
	return t
}

const delayKey = "The change is how much longer a service takes in a slow request than it normally does, without the calls that it waits for."

// delayTable lists each service's change from the fast requests to the slow ones.
func delayTable(res *analyze.Result) page.Table {
	if res.Replay == nil || res.Replay.Violations == 0 {
		return page.Table{}
	}
	var changes []latency.Slowed
	for _, d := range res.Replay.Delays {
		changes = append(changes, latency.Slowed{Change: d.Change})
	}
	t := speedTable(changes)
	for i, s := range res.Replay.Services {
		m := t.Measures[i]
		m.Blamed = slices.Contains(res.Suspects(), s.Name)
		t.Measures[i] = m
	}
	return t
}

// gridColumns is the most columns of a grid that fit a printed page.
const gridColumns = 12

// heatMap shows each suspect's share of each invariant. Many suspects are dealt into several
// grids, each with only the invariants that blame one of its own.
func (s *site) heatMap(res *analyze.Result, findings []finding) (panels []template.HTML) {
	// blamed holds each invariant's suspects, and suspects all of those by their overall rank.
	blamed := make([]map[string]*rca.Component, len(findings))
	isSuspect := map[string]*rca.Component{}
	for i, f := range findings {
		blamed[i] = map[string]*rca.Component{}
		for _, c := range analyze.Having(f.Invariant, rca.Suspect) {
			blamed[i][c.Component] = c
		}
		maps.Copy(isSuspect, blamed[i])
	}
	var suspects []string
	for _, o := range res.Ranking {
		if isSuspect[o.Component] != nil {
			suspects = append(suspects, o.Component)
		}
	}
	if len(suspects) < 2 {
		return nil
	}

	// A column's label has two lines at most, and so has a row's.
	const acrossColumns, downColumns = 32, 60
	var invariants []string
	for _, f := range findings {
		invariants = append(invariants, f.Name)
	}
	across, down := wording.Labels(suspects, acrossColumns), wording.Labels(invariants, downColumns)
	var grids template.HTML
	for band := range slices.Chunk(suspects, gridColumns) {
		var g web.Grid
		for _, name := range band {
			g.Columns = append(g.Columns, s.links.Link(page.Component, name, across[name]))
		}
		for i, f := range findings {
			row := web.GridRow{Name: s.links.Link(page.Invariant, f.Name, down[f.Name]), Cells: make([]web.Cell, len(band))}
			for j, name := range band {
				if c := blamed[i][name]; c != nil {
					row.Cells[j] = web.Cell{Content: page.HTML(wholePercent(value(c.Share))), Shade: 1 + picture.Shade(value(c.Share))}
				}
			}
			if firstShaded(row) >= 0 {
				g.Rows = append(g.Rows, row)
			}
		}
		slices.SortStableFunc(g.Rows, func(a, b web.GridRow) int { return firstShaded(a) - firstShaded(b) })
		if band[len(band)-1] == suspects[len(suspects)-1] {
			g.Key = "Each suspect's share of an invariant's violations. A cell is empty where it is no suspect."
		}
		grids += s.keep(g.Panel())
	}
	return []template.HTML{grids}
}

func firstShaded(row web.GridRow) int {
	return slices.IndexFunc(row.Cells, func(c web.Cell) bool { return c.Shade > 0 })
}

// pathsInto draws one invariant's paths or, for slow traces, the calls.
func pathsInto(res *analyze.Result, inv *rca.Invariant, paths func(*rca.Invariant, []string) *picture.Picture) *picture.Picture {
	if replayed(res, inv) {
		if calls := slowCalls(res, ""); calls != nil {
			return calls
		}
	}
	return paths(inv, namedIn(inv))
}

// codePicture draws the locations that the text lists, and the failures that they would explain.
func codePicture(list []locations.Location, title string) *picture.Picture {
	shown, more := shortList(list, short)
	var leads []picture.Lead
	for _, l := range shown {
		_, file := path.Split(where(l))
		function := picture.Node{Name: l.Function, Detail: strings.TrimSuffix(chance(l)+" · "+file, " · "), Share: l.Chance}
		lead := picture.Lead{Function: function, SameFailures: l.SameFailures}
		if l.Failures > 0 {
			lead.Failures = picture.Node{Name: wording.Counted(l.Failures, "failure")}
		}
		if len(l.Examples) > 0 {
			lead.Failures = picture.Node{Name: l.Examples[0]}
		}
		if len(l.Examples) > 0 && l.Failures > 1 {
			lead.Failures.Detail = "and " + wording.Count(l.Failures-1) + " more"
		}
		leads = append(leads, lead)
	}
	return picture.Code(leads, more, title)
}

// headlined lists the variables that the overall answer names, which its picture must hold.
func headlined(res *analyze.Result) []string {
	violated := res.Violated()
	switch {
	case byTests(res) && len(res.Suite.Groups) > 0:
		return slices.Sorted(maps.Keys(res.Suite.Groups[0].When))
	case len(violated) == 0:
		return nil
	case len(violated) == 1 || len(res.Suspects()) == 0:
		// Those with a suspect come first.
		return namedIn(violated[0])
	}
	best, rivals := bestRepair(res, repairs(res, violated))
	return namedBy(best.fix(), rivals)
}

// namedIn lists the suspects and leads that an invariant's answer names, if it has a suspect.
func namedIn(inv *rca.Invariant) []string {
	c := firstFix(inv)
	if c == nil {
		return nil
	}
	return namedBy(fixOf(c), rivalsIn(inv, c))
}

func namedBy(x fix, rivals []standing) []string {
	named, _ := first(x.names(), inASentence)
	rivals, _ = first(rivals, inASentence)
	for _, r := range rivals {
		named = append(named, r.component)
	}
	return named
}
