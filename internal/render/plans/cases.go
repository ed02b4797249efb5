package plans

import (
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
)

// The table of a plan shows so many cases, with at most so many columns of text in a cell.
const shownCases, cellWidth = 30, 200

// layOut returns a page with some text, and then a plan's first cases and its warnings.
func layOut(planned *plan.Plan, heading string, sentences ...string) *page.Page {
	var p page.Page
	p.Heading(heading)
	for _, s := range sentences {
		p.Sentence(s)
	}
	t := page.Table{Columns: []page.Column{
		page.Right(""), page.Left("case"), page.Left("path"),
		page.Left("components on"), page.Left("factors"), page.Left("reason"),
	}}
	for i, c := range planned.Cases[:min(len(planned.Cases), shownCases)] {
		if c.Path != nil {
			t.Add(wording.Count(i+1), "", route(c), "", "", cell(c.Reason))
		} else {
			t.Add(wording.Count(i+1), c.ID, "", running(c), factors(c), cell(c.Reason))
		}
	}
	p.Table(t)
	if more := len(planned.Cases) - shownCases; more > 0 {
		p.Note("and " + wording.Count(more) + " more")
	}
	for _, w := range planned.Warnings {
		p.Warning(w.Message)
	}
	return &p
}

// route words a path, with arrows if spaces would not tell its steps apart.
func route(c plan.Case) string {
	if c.Labels == nil && !slices.ContainsFunc(c.Path, func(node string) bool { return strings.Contains(node, " ") }) {
		return cell(c.Path...)
	}
	words := []string{c.Path[0]}
	for i, node := range c.Path[1:] {
		arrow := "->"
		if c.Labels != nil && c.Labels[i] != "" {
			arrow = "-[" + c.Labels[i] + "]->"
		}
		words = append(words, arrow, node)
	}
	return cell(words...)
}

// running words the components that a case does not skip.
func running(c plan.Case) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		switch state := c.Components[name]; state {
		case logs.Skipped:
		case logs.OK:
			words = append(words, name)
		default:
			words = append(words, name+"="+state)
		}
	}
	if words == nil && len(c.Components) > 0 {
		return "(nothing)"
	}
	return cell(words...)
}

func factors(c plan.Case) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Factors)) {
		words = append(words, name+"="+string(c.Factors[name]))
	}
	return cell(words...)
}

func cell(words ...string) string { return wording.Shorten(strings.Join(words, " "), cellWidth) }
