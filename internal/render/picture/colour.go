package picture

import "slices"

// This file decides every colour of the picture, in SVG, PNG and DOT alike. Orange
// means blame and nothing else; a node's role is shown by its shape.

// paint is a colour, and the class by which a web page gives it in its own theme.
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
	shades = [...]paint{{"shade1", "#ffefd9"}, {"shade2", "#ffd8a3"}, {"shade3", "#ffb861"}, {"shade4", "#f7922e"}}
)

// Shade grades a share of the blame from 0, the lightest, to 3. The bounds are
// chosen by hand.
func Shade(share float64) int {
	shade, _ := slices.BinarySearch([]float64{0.1, 0.25, 0.5}, share)
	return shade
}

// colours gives the colours of a node and of its two lines of text. A suspect is
// shaded by its share of all violations, and every other node is white.
func (n Node) colours() (fill, name, detail paint) {
	if n.Suspect {
		return shades[Shade(n.Share)], onBlame, onBlame
	}
	return paper, ink, muted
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
	return blame, 1.5 + 3*a.Blame/most
}
