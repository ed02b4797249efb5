// Package web writes a report as one file that works offline: an overview, a view for each
// invariant, and a card for each name. It knows sections and tables, but nothing of results.
//
// report.html is the template, and script/ makes the page follow its address. Without
// scripts, and in print, all the views stand one after another.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
)

//go:embed report.html style script
var files embed.FS

// Document is a whole page.
type Document struct {
	// Sources names the logs, and Summary says how much they hold.
	Sources, Summary string
	// Overview's first section gives the answer.
	Overview []page.Section
	// Invariant is set if the overview is also its view.
	Invariant string
	// Next is offered under the answer.
	Next page.Step
	// ViewsOf stands above the views.
	ViewsOf  string
	Views    []View
	Warnings []string
	// Closing is what is said after the last section.
	Closing   []page.Section
	Relations []Relation
}

// View is all that is said of one invariant. Its first section gives the answer.
type View struct {
	Invariant string
	// Tally stands beside its name among the views.
	Tally    string
	Sections []page.Section
	Warnings []string
}

// Links knows the names that lead somewhere: the invariants with a view, and the other
// names of some relations, which have a card.
func Links(invariants []string, relations []Relation) page.Links {
	type name struct {
		kind page.Kind
		text string
	}
	known := map[name]bool{}
	for _, invariant := range invariants {
		known[name{page.Invariant, wording.Line(invariant)}] = true
	}
	for _, r := range relations {
		for c, column := range r.Table.Columns {
			if column.Names != "" && column.Names != page.Invariant {
				for _, row := range r.Table.Rows {
					known[name{column.Names, wording.Line(row[c])}] = true
				}
			}
		}
	}
	return func(kind page.Kind, text string) bool { return known[name{kind, text}] }
}

// tabColumns is the width of an invariant's label among the views, which fits a phone.
const tabColumns = 32

// Write writes the page.
func (d *Document) Write(w io.Writer) error {
	style, err := joined("style/*.css")
	if err != nil {
		return err
	}
	script, err := joined("script/*.js")
	if err != nil {
		return err
	}
	// A file on disk cannot import another, so the modules become one.
	script = imports.ReplaceAllString(script, "")
	hash := sha256.Sum256([]byte(script))
	if len(d.Next.Command) > 0 {
		step, err := panel("step", d.Next)
		if err != nil {
			return err
		}
		d.Overview[0].Opening += step
	}
	var invariants []string
	for _, v := range d.Views {
		invariants = append(invariants, v.Invariant)
	}
	return templates().ExecuteTemplate(w, "page", struct {
		*Document
		Labels map[string]string
		Facts  facts
		Style  template.CSS
		Script template.JS
		// ScriptHash lets the page's content security policy allow this script and no other.
		ScriptHash string
	}{
		d, wording.Labels(invariants, tabColumns), factsOf(d.Relations),
		template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// imports also matches a carriage return, which Git may add and a browser drops before it
// takes the script's hash.
var imports = regexp.MustCompile(`(?m)^import .*\n|\r`)

// joined concatenates some files in the order of their names.
func joined(pattern string) (string, error) {
	names, err := fs.Glob(files, pattern)
	var b strings.Builder
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		b.Write(text)
	}
	return b.String(), err
}

// templates is parsed at its first use, since most commands write no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":    page.HTML,
		"code":    page.Code,
		"line":    wording.Line,
		"counted": wording.Counted[int],
		"address": func(kind page.Kind, name string) template.URL { return template.URL(page.Address(kind, name)) },
		"long":    func(text string) bool { return wording.Width(text) > 120 },
	}).ParseFS(files, "report.html"))
})

func panel[T picture.Figure | Grid | lookup | page.Step](name string, data T) (template.HTML, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, name, data)
	return template.HTML(b.String()), err
}

// Figure is a panel with a picture.
func Figure(p *picture.Picture) (template.HTML, error) {
	f, err := p.Figure()
	if err != nil {
		return "", err
	}
	return panel("figure", f)
}

// Grid is a table with names along two sides, and shaded cells.
type Grid struct {
	// Down and Across say what the rows and the columns are, and Key what the cells mean.
	Down, Across, Key string
	Columns           []template.HTML
	Rows              []GridRow
}

// GridRow has a cell for each column.
type GridRow struct {
	Name  template.HTML
	Cells []Cell
}

// Cell has a Shade from 0, for none, to 4.
type Cell struct {
	Content template.HTML
	Shade   int
}

// Panel draws the grid.
func (g Grid) Panel() (template.HTML, error) { return panel("grid", g) }
