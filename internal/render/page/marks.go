package page

import "strings"

// This file holds what a page can say beyond its text. A terminal and Markdown do without
// it, and HTML makes links, charts and views of it.

// Kind says what a name is the name of. It is also the name's key in a web page's address.
type Kind string

// The kinds of name.
const (
	Component Kind = "component"
	Invariant Kind = "invariant"
	Test      Kind = "test"
	Job       Kind = "job"
)

// Named is a column of names.
func Named(title string, of Kind) Column { return Column{Title: title, Names: of} }

// Same stands in a cell for the text above it. HTML repeats that text, since its rows can
// be sorted.
const Same = "the same"

// Measure is a row's figure as a bar. All those of a table share an axis.
type Measure struct {
	Value float64
	// Interval is nil if there is none, and Range words it unless a column does.
	Interval *[2]float64
	Range    string
	// Blamed gives the bar the colour of blame.
	Blamed bool
}

// Measure gives the last row a bar.
func (t *Table) Measure(m Measure) {
	if t.Measures == nil {
		t.Measures = map[int]Measure{}
	}
	t.Measures[len(t.Rows)-1] = m
}

// Remark is a sentence under an answer. A Caution is a reason to doubt it.
type Remark struct {
	Text    string
	Caution bool
}

// Remarks adds some sentences as one paragraph, of which HTML stresses the cautions.
func (p *Page) Remarks(remarks ...Remark) {
	var texts []string
	for _, r := range remarks {
		texts = append(texts, r.Text)
	}
	if text := strings.Join(texts, " "); text != "" {
		p.Sentence(text)
		p.blocks[len(p.blocks)-1].remarks = remarks
	}
}

// Caution adds a reason to doubt the answer before it.
func (p *Page) Caution(text string) { p.Remarks(Remark{Text: text, Caution: true}) }

// Chart adds a note, and a table that HTML shows in its place.
func (p *Page) Chart(text string, t Table) {
	p.Note(text)
	p.blocks[len(p.blocks)-1].table = t.Trimmed()
}

// topic says that the blocks from one index up to another are about an invariant.
type topic struct {
	invariant string
	from, to  int
}

// About says that what is added until end is called concerns one invariant.
func (p *Page) About(invariant string) (end func()) {
	from := len(p.blocks)
	return func() { p.topics = append(p.topics, topic{invariant, from, len(p.blocks)}) }
}

// Topics lists the invariants that parts of the page are about, in their order.
func (p *Page) Topics() (invariants []string) {
	for _, t := range p.topics {
		invariants = append(invariants, t.invariant)
	}
	return invariants
}
