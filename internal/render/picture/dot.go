package picture

import (
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// dotLegends are text, so that they add no node to the graph.
var dotLegends = map[subject]string{
	causes: `Oval: factor. Box: component. Double box: invariant. Dashed oval: not logged.\l` +
		`Shaded: suspect (darker: more of the blame). Orange arrow: violations blamed on this path (thicker: more).\l` +
		`Grey arrow: affects. Dashed arrow: vary together, order unknown.\l`,
	calling: `Box: service. Shaded: to blame (darker: more). Arrow: calls.\l`,
}

var dotShapes = map[Kind]string{
	Factor:    "shape=ellipse",
	Component: "shape=box",
	Invariant: "shape=box, peripheries=2",
	Hidden:    "shape=ellipse, style=dashed, latent=true",
}

// WriteDOT writes the picture for Graphviz. Its nodes keep their names, so
// dag.Parse reads back the graph that is shown.
func (p *Picture) WriteDOT(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph {\n  rankdir=LR\n  fontname=Helvetica\n  label=\"\\n%s\\l\\l%s%s\\l\"\n",
		dotText(p.Title), dotLegends[p.subject], dotText(p.Caption))
	b.WriteString("  node [fontname=Helvetica, style=filled]\n  edge [fontname=Helvetica]\n")
	for _, n := range p.Nodes {
		text := dotText(shortName(n))
		if n.Detail != "" {
			text += `\n` + dotText(n.Detail)
		}
		fill, _, _ := n.colours()
		fmt.Fprintf(&b, "  %s [%s, fillcolor=%q, label=\"%s\"]\n", dotName(n.Name), dotShapes[n.Kind], fill.hex, text)
	}
	for _, a := range p.Arrows {
		colour, width := p.stroke(a)
		fmt.Fprintf(&b, "  %s -> %s [color=%q", dotName(p.Nodes[a.From].Name), dotName(p.Nodes[a.To].Name), colour.hex)
		if a.TwoHeaded {
			b.WriteString(", dir=both, style=dashed, constraint=false")
		}
		if a.blamed() {
			fmt.Fprintf(&b, ", penwidth=%.1f, label=%q", width, wording.Rounded(a.Blame))
		}
		b.WriteString("]\n")
	}
	b.WriteString("}\n")
	_, err := io.WriteString(w, b.String())
	return err
}

var dotEscape = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func dotName(name string) string { return `"` + dotEscape.Replace(wording.Line(name)) + `"` }

// dotText escapes s for a label, where Graphviz also reads entities.
func dotText(s string) string {
	return strings.ReplaceAll(dotEscape.Replace(wording.Line(s)), "&", "&amp;")
}
