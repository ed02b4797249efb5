package page

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Table writes t without its empty columns. The cells of a row are the row's name (th),
// figures (td.n), its bar (td.bar) and words.
func (links Links) Table(t Table) template.HTML {
	t = t.Trimmed()
	if len(t.Columns) == 0 {
		return ""
	}
	name := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Style == Words })
	// The bars follow the first figure that has a title, unless the text draws them too.
	barAfter := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Style == Bars })
	if barAfter < 0 {
		barAfter = slices.IndexFunc(t.Columns, func(c Column) bool { return c.Style == Numbers && c.Title != "" })
	}
	if len(t.Measures) == 0 {
		barAfter = -1
	}

	var b strings.Builder
	b.WriteString(`<table class="` + tableClass(t) + `"><thead><tr>`)
	for c, column := range t.Columns {
		if column.Style != Bars {
			fmt.Fprintf(&b, "<th%s>%s</th>", cellClass(column, c < name), title(column))
		}
		if c == barAfter {
			b.WriteString(`<td class="bar">` + barTitle(t.Measures) + "</td>")
		}
	}
	b.WriteString("</tr></thead><tbody>\n")
	scale := axisOf(t.Measures)
	above := make([]string, len(t.Columns))
	for r, row := range t.Rows {
		b.WriteString("<tr>")
		for c, column := range t.Columns {
			if row[c] != Same || r == 0 || c == name {
				above[c] = row[c]
			}
			switch content := links.Link(column.Names, above[c], above[c]); {
			case c == name:
				b.WriteString("<th>" + string(content) + "</th>")
			case column.Style != Bars:
				b.WriteString("<td" + cellClass(column, c < name) + ">" + string(content) + "</td>")
			}
			if m, measured := t.Measures[r]; c == barAfter && measured {
				b.WriteString(`<td class="bar">` + scale.bar(m) + "</td>")
			} else if c == barAfter {
				b.WriteString(`<td class="bar"></td>`)
			}
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("</tbody></table>")
	return template.HTML(b.String())
}

// title keeps a short title on one line.
func title(c Column) template.HTML {
	if c.folds() || !strings.Contains(c.Title, " ") {
		return HTML(c.Title)
	}
	return `<span class="whole">` + HTML(c.Title) + "</span>"
}

// tableClass marks a table that has sentences among its cells.
func tableClass(t Table) string {
	const longestPhrase = 40
	for _, row := range t.Rows {
		if slices.ContainsFunc(row, func(cell string) bool { return utf8.RuneCountInString(cell) > longestPhrase }) {
			return "list wordy"
		}
	}
	return "list"
}

// barTitle explains the intervals that no column spells out.
func barTitle(measures map[int]Measure) string {
	for _, m := range measures {
		if m.Range != "" {
			return "with 95% interval"
		}
	}
	return ""
}

// cellClass takes a figure that stands before a row's name for its rank.
func cellClass(c Column, beforeName bool) string {
	switch {
	case beforeName:
		return ` class="n rank"`
	case c.Style == Numbers:
		return ` class="n"`
	}
	return ""
}

// axis maps the values from low to high onto the width of a bar's track.
type axis struct{ low, high float64 }

// axisOf covers zero, the values and their intervals.
func axisOf(measures map[int]Measure) (a axis) {
	for _, m := range measures {
		a.low, a.high = min(a.low, m.Value), max(a.high, m.Value)
		if m.Interval != nil {
			a.low, a.high = min(a.low, m.Interval[0]), max(a.high, m.Interval[1])
		}
	}
	return a
}

// span is the style that places a mark between two values.
func (a axis) span(x, y float64) string {
	percent := func(v float64) float64 { return math.Round(100 * (v - a.low) / max(a.high-a.low, 1e-12)) }
	return fmt.Sprintf("left:%g%%;right:%g%%", percent(min(x, y)), 100-percent(max(x, y)))
}

// bar draws a value (i) from zero, and its interval (u).
func (a axis) bar(m Measure) string {
	class, title, whisker := "track", "", ""
	if m.Blamed {
		class += " blamed"
	}
	if m.Range != "" {
		title = ` title="95% interval: ` + template.HTMLEscapeString(m.Range) + `"`
	}
	if m.Interval != nil {
		whisker = `<u style="` + a.span(m.Interval[0], m.Interval[1]) + `"></u>`
	}
	return fmt.Sprintf(`<span class="%s"%s><i style="%s"></i>%s</span>`, class, title, a.span(0, m.Value), whisker)
}
