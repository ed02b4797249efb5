package picture

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

const (
	margin     = 16
	leastWidth = 680
	// nameColumns is the longest name that is drawn whole.
	nameColumns = 44
	// widestNode is the width at which a name is wrapped.
	widestNode = 260
	// textSlack allows for a viewer whose font is wider than the one that is measured.
	textSlack = 1.05
)

var (
	titleFont = typeface{16, true}
	nameFont  = typeface{14, true}
	smallFont = typeface{12, false}
	blameFont = typeface{12, true}
)

// scene is a picture as shapes and labels.
type scene struct {
	size   point
	groups []group
}

// group is a node, an arrow or a part of the legend.
type group struct {
	node     *Node
	from, to *Node
	// arrow is set with from and to.
	arrow  Arrow
	shapes []shape
	labels []label
}

// label is one line of text. Its place is the start of its baseline or, if it
// is centred, the middle.
type label struct {
	text    string
	at      point
	font    typeface
	colour  paint
	centred bool
}

// compose stacks the title, the graph, its legend and the caption. Lengths are in points.
func compose(p *Picture) (*scene, error) {
	l, err := place(p)
	if err != nil {
		return nil, err
	}
	s := &scene{size: point{max(leastWidth, l.size.x+2*margin), margin}}
	s.paragraph(p.Title, titleFont, ink)
	s.graph(p, l)
	s.legend(p)
	s.paragraph(p.Caption, smallFont, muted)
	return s, nil
}

func shortName(n Node) string {
	return cmp.Or(n.label, wording.Shorten(wording.Line(n.Name), nameColumns))
}

// nodeSize is that of a node whose name and detail are wrapped to some width. It comes
// with the lines of the name.
func nodeSize(n Node, width float64) (size point, name []string) {
	name = nameFont.wrap(shortName(n), (width-2*padding)/textSlack)
	lines := len(name)
	for _, line := range name {
		size.x = max(size.x, nameFont.measure(line))
	}
	size.x = min(width, max(size.x, smallFont.measure(n.Detail))*textSlack+2*padding)
	lines += len(detailLines(n, size.x))
	size.y = float64(lines*lineHeight + padding + 1)
	return size, name
}

// padding is the room on either side of a node's text.
const padding = 14

// detailLines wraps a node's detail. It may take half the padding, so that rounding never
// breaks a line that nodeSize made room for.
func detailLines(n Node, width float64) []string {
	if n.Detail == "" {
		return nil
	}
	return smallFont.wrap(wording.Line(n.Detail), (width-padding)/textSlack)
}

// paragraph adds wrapped text at the foot of the scene.
func (s *scene) paragraph(text string, font typeface, colour paint) {
	if text == "" {
		return
	}
	var g group
	for _, line := range font.wrap(wording.Line(text), (s.size.x-2*margin)/textSlack) {
		at := point{margin, s.size.y + font.size}
		g.labels = append(g.labels, label{text: line, at: at, font: font, colour: colour})
		s.size.y += 1.4 * font.size
	}
	s.size.y += margin
	s.groups = append(s.groups, g)
}

func (s *scene) graph(p *Picture, l layout) {
	origin := point{(s.size.x - l.size.x) / 2, s.size.y}
	// Blamed arrows are drawn over the others, and their numbers over them all.
	var numbers []group
	for _, blamed := range []bool{false, true} {
		for i, a := range p.Arrows {
			if a.blamed() != blamed {
				continue
			}
			colour, width := p.stroke(a)
			g := group{from: &p.Nodes[a.From], to: &p.Nodes[a.To], arrow: a}
			g.shapes = arrow(moved(l.routes[i].curve, origin), a.TwoHeaded, colour, width)
			if blamed {
				// The number sits on its arrow, since beside it could be read as a neighbour's.
				text := wording.Rounded(a.Blame)
				at := nearest(l.routes[i].curve, l.routes[i].label).plus(origin)
				pill := boxShape(box{at, pillSize(a), 9})
				pill.fill, pill.stroke, pill.width = paper, blame, 1
				number := label{text, at.plus(point{0, 4}), blameFont, blame, true}
				numbers = append(numbers, group{from: g.from, to: g.to, arrow: a, shapes: []shape{pill}, labels: []label{number}})
			}
			s.groups = append(s.groups, g)
		}
	}
	s.groups = append(s.groups, numbers...)
	for i := range p.Nodes {
		s.groups = append(s.groups, nodeGroup(&p.Nodes[i], l.centres[i].plus(origin), l.sizes[i], l.names[i]))
	}
	s.size.y += l.size.y + 1.5*margin
}

// pillSize is that of the number on a blamed arrow.
func pillSize(a Arrow) point { return point{blameFont.measure(wording.Rounded(a.Blame)) + 12, 18} }

// lineHeight is the distance between the lines of a node's text.
const lineHeight = 16

// nodeGroup centres the lines of a node's name, and its detail under them.
func nodeGroup(n *Node, centre, size point, name []string) group {
	g := group{node: n, shapes: outline(*n, centre, size)}
	_, nameColour, detailColour := n.colours()
	for _, line := range name {
		g.labels = append(g.labels, label{text: line, font: nameFont, colour: nameColour, centred: true})
	}
	for _, line := range detailLines(*n, size.x) {
		g.labels = append(g.labels, label{text: line, font: smallFont, colour: detailColour, centred: true})
	}
	for i := range g.labels {
		fromMiddle := float64(i) - float64(len(g.labels)-1)/2
		g.labels[i].at = centre.plus(point{0, 5 + lineHeight*fromMiddle})
	}
	return g
}

// key is one entry of the legend, which is shown if the picture uses it.
type key struct {
	used    bool
	meaning string
	sample  func(centre point) []shape
}

func keys(p *Picture) []key {
	node := func(like Node, meaning string) key {
		alike := func(n Node) bool { return n.Kind == like.Kind && (n.Suspect || !like.Suspect) }
		used := slices.ContainsFunc(p.Nodes, alike)
		return key{used, meaning, func(c point) []shape { return outline(like, c, point{28, 16}) }}
	}
	line := func(like Arrow, colour paint, width float64, meaning string) key {
		alike := func(a Arrow) bool { return a.TwoHeaded == like.TwoHeaded && a.blamed() == like.blamed() }
		return key{slices.ContainsFunc(p.Arrows, alike), meaning, func(c point) []shape {
			return arrow(polyline(c.minus(point{15, 0}), c.plus(point{15, 0})), like.TwoHeaded, colour, width)
		}}
	}
	switch p.subject {
	case code:
		return []key{
			node(Node{Kind: Component, Suspect: true, Share: 0.3}, "function (stronger colour: likelier)"),
			node(Node{Kind: Invariant}, "failing tests"),
			line(Arrow{}, wire, 1, "would explain"),
		}
	case calling:
		return []key{
			node(Node{Kind: Component}, "service, and the change in its own time"),
			node(Node{Kind: Component, Suspect: true, Share: 0.3}, "to blame (stronger colour: more)"),
			line(Arrow{}, wire, 1, "calls"),
		}
	}
	return []key{
		node(Node{Kind: Factor}, "factor"),
		node(Node{Kind: Component}, "component"),
		node(Node{Kind: Invariant}, "invariant"),
		node(Node{Kind: Hidden}, "not logged"),
		node(Node{Kind: Component, Suspect: true, Share: 0.3}, "suspect (stronger colour: more blame)"),
		line(Arrow{Blame: 1}, blame, 3, "violations blamed on this path (thicker: more)"),
		line(Arrow{}, wire, 1, "affects"),
		line(Arrow{TwoHeaded: true}, wire, 1, "vary together, order unknown"),
	}
}

func (s *scene) legend(p *Picture) {
	const sample, rowHeight = 38, 24
	x := float64(margin)
	for _, k := range keys(p) {
		if !k.used {
			continue
		}
		width := sample + smallFont.measure(k.meaning)*textSlack
		if x+width > s.size.x-margin {
			x = margin
			s.size.y += rowHeight
		}
		s.groups = append(s.groups, group{
			shapes: k.sample(point{x + 15, s.size.y + 8}),
			labels: []label{{text: k.meaning, at: point{x + sample, s.size.y + 12}, font: smallFont, colour: muted}},
		})
		x += width + 16
	}
	s.size.y += rowHeight + 6
}
