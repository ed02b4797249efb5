// Package page lays out headings, sentences and tables for a terminal, as Markdown
// or as HTML. Whatever text it is given stays text in each.
package page

import (
	"fmt"
	"math"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Page is a sequence of blocks. The zero value is an empty page.
type Page struct {
	blocks []block
	// topics holds the runs of blocks that are about one invariant.
	topics []topic
}

type kind uint8

const (
	heading kind = iota
	answer
	sentence
	note
	warning
	line
	table
	places
	intro
	command
)

type block struct {
	kind   kind
	text   string
	table  Table
	places []Place
	// remarks holds the parts of a sentence's text, if they are known.
	remarks []Remark
}

// Table holds rows with one cell for each column.
type Table struct {
	Columns []Column
	Rows    [][]string
	// Measures holds the bars that HTML draws, by their rows.
	Measures map[int]Measure
}

// Column is a column's title, and how its cells are shown.
type Column struct {
	Title string
	Style Style
	// Names is set if the cells name things, which HTML links.
	Names Kind
}

// Style says what a column holds.
type Style uint8

const (
	// Words are aligned left, and wrapped if the table is too wide.
	Words Style = iota
	// Numbers are aligned right.
	Numbers
	// Bars are the results of Bar.
	Bars
)

// BarColumn is a column of bars, which has no title.
var BarColumn = Column{Style: Bars}

// Left is a column of words.
func Left(title string) Column { return Column{Title: title, Style: Words} }

// Right is a column of numbers.
func Right(title string) Column { return Column{Title: title, Style: Numbers} }

// NewTable returns a table with no rows yet.
func NewTable(columns ...Column) Table { return Table{Columns: columns} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Bar draws a fraction between 0 and 1.
func Bar(x float64) string {
	const full = 12
	return strings.Repeat("█", int(math.Round(full*min(1, max(0, x)))))
}

// Heading starts a section.
func (p *Page) Heading(text string) { p.add(heading, text) }

// Answer adds the sentence that matters most in a section.
func (p *Page) Answer(text string) { p.add(answer, text) }

// Sentence adds plain text.
func (p *Page) Sentence(text string) { p.add(sentence, text) }

// Note adds a remark on the table before it.
func (p *Page) Note(text string) { p.add(note, text) }

// Warning adds a doubt.
func (p *Page) Warning(text string) { p.add(warning, text) }

// Line adds text, formatted as by fmt.Sprintf, that keeps its indent and is never
// wrapped, so that it can be searched or pasted. It may be empty.
func (p *Page) Line(format string, args ...any) {
	p.blocks = append(p.blocks, block{kind: line, text: wording.Line(fmt.Sprintf(format, args...))})
}

func (p *Page) add(k kind, text string) {
	if text != "" {
		p.blocks = append(p.blocks, block{kind: k, text: wording.Line(text)})
	}
}

// Table adds t without its empty columns. A table with no rows is left out.
func (p *Page) Table(t Table) {
	if kept := t.Trimmed(); len(kept.Columns) > 0 {
		p.blocks = append(p.blocks, block{kind: table, table: kept})
	}
}

// Trimmed returns t without its empty columns.
func (t Table) Trimmed() Table {
	kept := Table{Rows: make([][]string, len(t.Rows)), Measures: t.Measures}
	for c, column := range t.Columns {
		empty := true
		for _, row := range t.Rows {
			empty = empty && strings.TrimSpace(row[c]) == ""
		}
		if empty {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for r, row := range t.Rows {
			kept.Rows[r] = append(kept.Rows[r], wording.Line(row[c]))
		}
	}
	return kept
}
