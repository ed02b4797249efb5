package page

import (
	"fmt"
	"html"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Section is a part of a page as HTML: what stands under one heading.
type Section struct {
	// About is the invariant that it concerns, if any.
	About string
	// Heading and Answer are plain text, and either may be empty.
	Heading, Answer string
	// Opening is what comes before the first table. Each of the Panels is a table or a list
	// with its notes, or else what stands between two.
	Opening template.HTML
	Panels  []template.HTML
}

// Links reports whether a name leads anywhere.
type Links func(kind Kind, name string) bool

// Address is the fragment, without its #, by which a web page knows a name.
func Address(kind Kind, name string) string {
	return string(kind) + "=" + url.QueryEscape(wording.Line(name))
}

// HTML escapes text, keeps right-to-left names from reordering what is around them, and
// marks where a long word may be broken.
func HTML(text string) template.HTML {
	return markUp(longWord.ReplaceAllStringFunc(wording.Line(text), withBreaks))
}

// Code is HTML for a command or a line of source, which has no joints.
func Code(text string) template.HTML { return markUp(wording.Line(text)) }

func markUp(line string) template.HTML {
	isolated := wording.Isolate(line, wording.OpenIsolate, wording.EndIsolate)
	return template.HTML(marksAsElements.Replace(html.EscapeString(isolated)))
}

// mayBreak marks where a long name may be broken. No text holds it after wording.Line.
const mayBreak = "\x00"

var (
	longWord = regexp.MustCompile(`\S{20,}`)
	// A number stays with what is before it.
	joint = regexp.MustCompile(`([./_#(])(\pL)`)
	// Elements, unlike marks, are not copied with a name.
	marksAsElements = strings.NewReplacer(wording.OpenIsolate, "<bdi>", wording.EndIsolate, "</bdi>", mayBreak, "<wbr>")
)

// withBreaks marks a word's joints, and cuts up the parts that would make a table too wide.
func withBreaks(word string) string {
	// This holds a trace's id and a comma.
	const widestPart = 33
	var parts []string
	for part := range strings.SplitSeq(joint.ReplaceAllString(word, "${1}"+mayBreak+"${2}"), mayBreak) {
		parts = append(parts, wording.Wrap(part, widestPart)...)
	}
	return strings.Join(parts, mayBreak)
}

// Link shows a label, as a link if the name leads anywhere.
func (links Links) Link(kind Kind, name, label string) template.HTML {
	content := HTML(label)
	if kind == "" || !links(kind, wording.Line(name)) {
		return content
	}
	return `<a href="#` + template.HTML(Address(kind, name)) + `">` + content + "</a>"
}

// Warnings lists the text of the warnings, which Sections leaves out.
func (p *Page) Warnings() (messages []string) {
	for _, blk := range p.blocks {
		if blk.kind == warning {
			messages = append(messages, blk.text)
		}
	}
	return messages
}

// Sections splits the page at its headings, and where a topic ends.
func (p *Page) Sections(links Links) (sections []Section) {
	about, ends := map[int]string{}, map[int]bool{}
	for _, t := range p.topics {
		ends[t.to] = true
		for i := t.from; i < t.to; i++ {
			about[i] = t.invariant
		}
	}
	for from, to := 0, 1; from < len(p.blocks); to++ {
		if to < len(p.blocks) && p.blocks[to].kind != heading && p.blocks[to].kind != warning && !ends[to] {
			continue
		}
		if s := links.section(p.blocks[from:to]); s.Heading+s.Answer+string(s.Opening) != "" || s.Panels != nil {
			s.About = about[from]
			sections = append(sections, s)
		}
		from = to
	}
	return sections
}

func (links Links) section(blocks []block) (s Section) {
	if blocks[0].kind == heading {
		s.Heading, blocks = blocks[0].text, blocks[1:]
	}
	if len(blocks) > 0 && blocks[0].kind == answer {
		s.Answer, blocks = blocks[0].text, blocks[1:]
	}
	// The first part is the opening. A note goes to the part of the table that it remarks on.
	parts := []template.HTML{""}
	remarkedOn := 0
	for _, blk := range blocks {
		switch {
		case blk.kind == warning:
		case blk.kind == table:
			parts, remarkedOn = append(parts, links.Table(blk.table)), len(parts)
		case blk.kind == places:
			parts, remarkedOn = append(parts, htmlPlaces(blk.places)), len(parts)
		case blk.kind == note && len(blk.table.Rows) > 0:
			parts = append(parts, links.Table(blk.table))
		case blk.kind == note:
			parts[remarkedOn] += Paragraph("note", blk.text)
		default:
			parts[len(parts)-1] += prose(blk)
		}
	}
	if s.Opening = parts[0]; len(parts) > 1 {
		s.Panels = parts[1:]
	}
	return s
}

func prose(blk block) (markup template.HTML) {
	switch {
	case blk.kind == answer:
		return Paragraph("answer", blk.text)
	case blk.remarks == nil:
		return Paragraph("sentence", blk.text)
	}
	var plain []string
	for _, r := range blk.remarks {
		if r.Caution {
			markup += Paragraph("caution", r.Text)
		} else {
			plain = append(plain, r.Text)
		}
	}
	return markup + Paragraph("sentence", strings.Join(plain, " "))
}

// Paragraph is a text with a class of the style sheet, or nothing if it is empty.
func Paragraph(class, text string) template.HTML {
	if text == "" {
		return ""
	}
	return template.HTML(fmt.Sprintf(`<p class="%s">%s</p>`, class, HTML(text)))
}

// htmlPlaces gives each place a row with its chance, its source and the failures that it
// would explain.
func htmlPlaces(list []Place) template.HTML {
	var b strings.Builder
	b.WriteString(`<ol class="places">`)
	explains := ""
	for _, place := range list {
		class := "explains again"
		if place.Explains != Same {
			class, explains = "explains", place.Explains
		}
		fmt.Fprintf(&b, `<li><span class="rank">%s</span><p class="place"><b>%s</b> <code>%s</code></p>`,
			HTML(place.Rank), HTML(place.Function), HTML(place.Where))
		fmt.Fprintf(&b, `<span class="chance">%s<b>%s</b></span>`,
			axis{0, 1}.bar(Measure{Value: place.Fraction, Blamed: true}), HTML(place.Chance))
		htmlListing(&b, place)
		if explains != "" {
			b.WriteString(string(Paragraph(class, wouldExplain+" "+explains)))
		}
		b.WriteString("</li>\n")
	}
	b.WriteString("</ol>")
	if slices.ContainsFunc(list, func(place Place) bool { return len(place.Listing) > 0 }) {
		b.WriteString(string(Paragraph("note", "each chance is that of a fault anywhere in the function; the marked lines fit the failures best, and are quoted as they were when this page was written")))
	}
	return template.HTML(b.String())
}

// htmlListing numbers the lines by an attribute, so that the numbers are not copied with them.
func htmlListing(b *strings.Builder, place Place) {
	if len(place.Listing) == 0 {
		if place.Source != "" {
			fmt.Fprintf(b, `<pre><code>%s</code></pre>`, Code(place.Source))
		}
		return
	}
	b.WriteString("<pre>")
	for _, l := range place.Listing {
		element := "code"
		if l.Marked {
			element = "mark"
		}
		fmt.Fprintf(b, `<%s data-line="%d">%s</%[1]s>`, element, l.Number, Code(l.Text))
	}
	b.WriteString("</pre>")
}
