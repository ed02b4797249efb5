package report

import (
	"cmp"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/internal/render/report/web"
)

// This file shows the jobs of a CI matrix on the web page. Its functions take a matrix and,
// in a comparison, the earlier one. Either may be nil.

// jobName gives "go=1.22 os=windows".
func jobName(m *analyze.Matrix, c *analyze.Configuration) string {
	var parts []string
	for i, setting := range m.Settings {
		parts = append(parts, setting+"="+c.States[i])
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// jobFacts is what the cards say of the jobs, and of the tests that are red in them.
func jobFacts(m, earlier *analyze.Matrix) []web.Relation {
	if m == nil {
		return nil
	}
	jobs := page.NewTable(page.Named("job", page.Job), page.Right("runs"), page.Right("tests"), page.Right("red"))
	for _, c := range m.Configurations {
		jobs.Add(jobName(m, c), wording.Count(c.Jobs), wording.Count(c.Tests), wording.Count(len(c.Red)))
	}
	if earlier == nil {
		return []web.Relation{{Table: jobs}, {Title: "Red", Table: redTests(m)}}
	}
	return []web.Relation{{Table: jobs}, {Title: "Red now", Table: redTests(m)}, {Title: "Red before", Table: redTests(earlier)}}
}

func redTests(m *analyze.Matrix) page.Table {
	t := page.NewTable(page.Named("job", page.Job), page.Named("test", page.Test), page.Right("red"), page.Left("message"))
	for _, c := range m.Configurations {
		job := jobName(m, c)
		for _, test := range c.Red {
			t.Add(job, test.Case, outOf(test.Red, test.Runs), test.Message)
		}
	}
	return t
}

// jobGrid lays one setting across, and the combinations of the others down. A cell counts
// its red tests, and is shaded by those that were not red there before.
func (s *site) jobGrid(m, earlier *analyze.Matrix) []template.HTML {
	if m == nil {
		return nil
	}
	across, columns := acrossOf(m)
	down := func(states []string) string {
		if across >= 0 {
			states = slices.Delete(slices.Clone(states), across, across+1)
		}
		return strings.Join(states, " · ")
	}
	g := web.Grid{Down: down(m.Settings), Key: "The number of red tests in each job."}
	if across >= 0 {
		g.Across = m.Settings[across]
	}
	for _, state := range columns {
		g.Columns = append(g.Columns, page.HTML(state))
	}
	before := map[string]*analyze.Configuration{}
	if earlier != nil {
		g.Key = "The number of red tests in each job, before and after. A cell is shaded by those that are newly red."
		for _, c := range earlier.Configurations {
			before[jobName(earlier, c)] = c
		}
	}
	most := 1
	for _, c := range m.Configurations {
		most = max(most, newlyRed(c, before[jobName(m, c)]))
	}

	rows := map[string][]web.Cell{}
	var order []string
	for _, c := range m.Configurations {
		name, row, column := jobName(m, c), down(c.States), 0
		if rows[row] == nil {
			rows[row], order = make([]web.Cell, len(columns)), append(order, row)
		}
		if across >= 0 {
			column = slices.Index(columns, c.States[across])
		}
		count := wording.Count(len(c.Red))
		if old := before[name]; old != nil {
			count = wording.Count(len(old.Red)) + " → " + count
		}
		rows[row][column].Content = s.links.Link(page.Job, name, count)
		if n := newlyRed(c, before[name]); n > 0 {
			rows[row][column].Shade = 1 + picture.Shade(float64(n)/float64(most))
		}
	}
	if len(m.Configurations) < len(order)*len(columns) {
		g.Key += " An empty cell has no report."
	}
	slices.SortFunc(order, byNumbers)
	for _, row := range order {
		g.Rows = append(g.Rows, web.GridRow{Name: page.HTML(row), Cells: rows[row]})
	}
	return []template.HTML{s.keep(g.Panel())}
}

// acrossOf chooses the setting with the most states that still fit, and sorts those. If none
// fits, it gives −1 and one column.
func acrossOf(m *analyze.Matrix) (setting int, columns []string) {
	setting, columns = -1, []string{"red"}
	for i := range m.Settings {
		var states []string
		for _, c := range m.Configurations {
			states = append(states, c.States[i])
		}
		slices.SortFunc(states, byNumbers)
		if states = slices.Compact(states); len(states) > len(columns) && len(states) <= gridColumns {
			setting, columns = i, states
		}
	}
	return setting, columns
}

// newlyRed counts the tests that are red in c, and were not before, which may be nil.
func newlyRed(c, before *analyze.Configuration) (n int) {
	for _, test := range c.Red {
		byCase := func(old analyze.RedTest, id string) int { return cmp.Compare(old.Case, id) }
		if _, was := slices.BinarySearchFunc(value(before).Red, test.Case, byCase); !was {
			n++
		}
	}
	return n
}

var digits = regexp.MustCompile(`\d+`)

// byNumbers sorts 3.9 before 3.10.
func byNumbers(a, b string) int {
	// A longer number is larger, so each is prefixed with its length.
	measured := func(number string) string { return string(rune('0'+len(number))) + number }
	return cmp.Compare(digits.ReplaceAllStringFunc(a, measured), digits.ReplaceAllStringFunc(b, measured))
}
