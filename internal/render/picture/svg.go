package picture

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// WriteSVG writes the picture as an svg element, for a file or a page. So that
// a page can restyle and highlight it, each colour has a class fill-NAME or
// stroke-NAME, each node is a g.node with data-name, and each arrow is a
// g.arrow with data-from and data-to.
func (p *Picture) WriteSVG(w io.Writer) error {
	s, err := compose(p)
	if err != nil {
		return err
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f"`,
		s.size.x, s.size.y)
	b.WriteString(` font-family="Helvetica, Arial, sans-serif" role="group" aria-label="Causal graph">` + "\n")
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" class="fill-paper" fill="%s"/>`+"\n", paper.hex)
	for _, g := range s.groups {
		switch {
		case g.node != nil:
			fmt.Fprintf(&b, `<g class="node" data-name="%s"><title>%[1]s</title>`, escape(g.node.Name))
		case g.from != nil && g.shapes[0].dashed:
			b.WriteString(`<g class="arrow">`)
		case g.from != nil:
			fmt.Fprintf(&b, `<g class="arrow" data-from="%s" data-to="%s">`, escape(g.from.Name), escape(g.to.Name))
		default:
			b.WriteString("<g>")
		}
		for _, sh := range g.shapes {
			svgShape(&b, sh)
		}
		for _, l := range g.labels {
			svgLabel(&b, l)
		}
		b.WriteString("</g>\n")
	}
	b.WriteString("</svg>\n")
	_, err = io.WriteString(w, b.String())
	return err
}

func escape(s string) string { return html.EscapeString(wording.Line(s)) }

func svgShape(b *strings.Builder, sh shape) {
	fmt.Fprintf(b, `<path d="M%.1f,%.1fC`, sh.curve[0].x, sh.curve[0].y)
	for _, p := range sh.curve[1:] {
		fmt.Fprintf(b, " %.1f,%.1f", p.x, p.y)
	}
	var classes []string
	if sh.fill == none {
		b.WriteString(`" fill="none"`)
	} else {
		fmt.Fprintf(b, `Z" fill="%s"`, sh.fill.hex)
		classes = append(classes, "fill-"+sh.fill.class)
	}
	if sh.stroke != none {
		fmt.Fprintf(b, ` stroke="%s" stroke-width="%.1f"`, sh.stroke.hex, sh.width)
		classes = append(classes, "stroke-"+sh.stroke.class)
	}
	if sh.dashed {
		b.WriteString(` stroke-dasharray="4 3"`)
	}
	fmt.Fprintf(b, ` class="%s"/>`, strings.Join(classes, " "))
}

func svgLabel(b *strings.Builder, l label) {
	fmt.Fprintf(b, `<text x="%.1f" y="%.1f" font-size="%g" fill="%s" class="fill-%s"`,
		l.at.x, l.at.y, l.font.size, l.colour.hex, l.colour.class)
	if l.font.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if l.centred {
		b.WriteString(` text-anchor="middle"`)
	}
	b.WriteString(">" + escape(l.text) + "</text>")
}
