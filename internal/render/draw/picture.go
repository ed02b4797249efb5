// Package draw shows a causal graph, and the blame that flows along it, as SVG,
// PNG or DOT. Graphviz places the nodes and routes the arrows; the drawing is
// done here, so that both formats show the same and Graphviz never sees a name.
package draw

import "slices"

// Picture is a graph small enough to be read: some tens of nodes.
type Picture struct {
	// Title stands above the graph, and Caption below its legend.
	Title, Caption string
	Nodes          []Node
	Arrows         []Arrow
}

// Kind is a node's role, which its shape shows.
type Kind uint8

// The kinds of node.
const (
	Factor Kind = iota
	Component
	Invariant
	Hidden
)

// Node is a variable.
type Node struct {
	Name string
	Kind Kind
	// Detail is printed under the name.
	Detail string
	// Suspect nodes are shaded by Share, their part of all violations.
	Suspect bool
	Share   float64
}

// Arrow joins two nodes, given by their places in Picture.Nodes.
type Arrow struct {
	From, To  int
	TwoHeaded bool
	// Blame is the number of violations whose blame takes this arrow.
	Blame float64
}

func (a Arrow) blamed() bool { return a.Blame >= 0.5 }

// paint is a colour, and the class by which a page may restyle it.
type paint struct{ class, hex string }

var (
	none    = paint{}
	paper   = paint{"paper", "#ffffff"}
	ink     = paint{"ink", "#1c2128"}
	muted   = paint{"muted", "#59636e"}
	wire    = paint{"wire", "#8c959f"}
	blame   = paint{"blame", "#c24e00"}
	onBlame = paint{"on-blame", "#1c2128"}
	// shades has one hue, and darkens with the share, so that it reads the same
	// with any colour vision and in grey.
	shades = [...]paint{{"shade", "#ffefd9"}, {"shade", "#ffd8a3"}, {"shade", "#ffb861"}, {"shade", "#f7922e"}}
)

// Shade grades a share of the blame from 0, the lightest, to 3.
func Shade(share float64) int {
	shade, _ := slices.BinarySearch([]float64{0.1, 0.25, 0.5}, share)
	return shade
}

func (n Node) fill() paint {
	if !n.Suspect {
		return paper
	}
	return shades[Shade(n.Share)]
}

// stroke gives an arrow's colour, and a width that grows with its blame.
func (p *Picture) stroke(a Arrow) (paint, float64) {
	if !a.blamed() {
		return wire, 1
	}
	most := 0.0
	for _, other := range p.Arrows {
		most = max(most, other.Blame)
	}
	return blame, 1.5 + 4.5*a.Blame/most
}
