package picture

import (
	"fmt"
	"html"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// WriteSVG writes the picture as an SVG file. Each node is a g.node with data-name, and
// each arrow a g.arrow with data-from and data-to.
func (p *Picture) WriteSVG(w io.Writer) error {
	s, err := compose(p)
	if err != nil {
		return err
	}
	var b svgWriter
	b.open(s.size, `xmlns="http://www.w3.org/2000/svg" font-family="Helvetica, Arial, sans-serif" role="group" aria-label="Causal graph"`)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" fill="%s"/>`+"\n", paper.hex)
	b.finish(s.groups)
	_, err = io.WriteString(w, b.String())
	return err
}

type svgWriter struct {
	strings.Builder
	// inPage gives each colour as a class fill-NAME or stroke-NAME, for the page to style,
	// and the ends of an arrow by their places among the nodes, which is shorter than by name.
	inPage bool
}

func (b *svgWriter) open(size point, attributes string) {
	fmt.Fprintf(b, `<svg %s width="%.0f" height="%.0f" viewBox="0 0 %.0[2]f %.0[3]f">`+"\n", attributes, size.x, size.y)
}

// finish writes the groups, and closes the svg element.
func (b *svgWriter) finish(groups []group) {
	for _, g := range groups {
		switch {
		case g.node != nil:
			fmt.Fprintf(b, `<g class="node" data-name="%s"><title>%[1]s</title>`, escape(g.node.Name))
		case g.arrow.TwoHeaded:
			b.WriteString(`<g class="arrow">`)
		case g.from != nil && b.inPage:
			fmt.Fprintf(b, `<g class="arrow" data-from="%d" data-to="%d">`, g.arrow.From, g.arrow.To)
		case g.from != nil:
			fmt.Fprintf(b, `<g class="arrow" data-from="%s" data-to="%s">`, escape(g.from.Name), escape(g.to.Name))
		default:
			b.WriteString("<g>")
		}
		for _, sh := range g.shapes {
			b.shape(sh)
		}
		for _, l := range g.labels {
			b.label(l)
		}
		b.WriteString("</g>\n")
	}
	b.WriteString("</svg>\n")
}

func escape(s string) string { return html.EscapeString(wording.Line(s)) }

// tenths writes a length with at most one decimal.
func tenths(x float64) string { return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) }

func (b *svgWriter) shape(sh shape) {
	if r := sh.box; r != nil {
		corner := r.centre.minus(r.size.times(0.5))
		fmt.Fprintf(b, `<rect x="%s" y="%s" width="%s" height="%s" rx="%s"`,
			tenths(corner.x), tenths(corner.y), tenths(r.size.x), tenths(r.size.y), tenths(r.radius))
	} else {
		b.WriteString(`<path d="` + pathData(sh) + `"`)
	}
	if sh.stroke != none && sh.width != 1 {
		fmt.Fprintf(b, ` stroke-width="%s"`, tenths(sh.width))
	}
	if sh.dashed {
		b.WriteString(` stroke-dasharray="4 3"`)
	}
	b.colours(sh.fill, sh.stroke)
	b.WriteString("/>")
}

func pathData(sh shape) string {
	at := func(i int) string { return tenths(sh.curve[i].x) + "," + tenths(sh.curve[i].y) }
	data := "M" + at(0)
	for i := 1; i+2 < len(sh.curve); i += 3 {
		if straight(sh.curve[i-1:]) {
			data += "L" + at(i+2)
		} else {
			data += "C" + at(i) + " " + at(i+1) + " " + at(i+2)
		}
	}
	if sh.fill != none {
		data += "Z"
	}
	return data
}

func (b *svgWriter) colours(fill, stroke paint) {
	var parts []string
	add := func(property string, p paint) {
		switch {
		case p != none && b.inPage:
			parts = append(parts, property+"-"+p.class)
		case p != none:
			parts = append(parts, property+`="`+p.hex+`"`)
		case property == "fill" && !b.inPage:
			parts = append(parts, `fill="none"`)
		}
	}
	add("fill", fill)
	add("stroke", stroke)
	if b.inPage {
		b.WriteString(` class="` + strings.Join(parts, " ") + `"`)
	} else {
		b.WriteString(" " + strings.Join(parts, " "))
	}
}

func (b *svgWriter) label(l label) {
	fmt.Fprintf(b, `<text x="%s" y="%s" font-size="%g"`, tenths(l.at.x), tenths(l.at.y), l.font.size)
	b.colours(l.colour, none)
	if l.font.bold {
		b.WriteString(` font-weight="bold"`)
	}
	// A page has only centred labels, and says so once.
	if l.centred && !b.inPage {
		b.WriteString(` text-anchor="middle"`)
	}
	b.WriteString(">" + html.EscapeString(wording.Isolate(wording.Line(l.text), wording.OpenIsolate, wording.EndIsolate)) + "</text>")
}
