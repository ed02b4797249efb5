package picture

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mtcause/mtcause/dag"
)

var awkward = []string{"détection 顔", `</script><img src=x onerror=alert(1)>`, `a"b\N &amp;\`, "mirror"}

func sample() *Picture {
	return &Picture{
		Title: "Fix " + awkward[2],
		Nodes: []Node{{Name: awkward[0], Kind: Hidden}, {Name: awkward[1], Kind: Component, Suspect: true, Share: 0.9},
			{Name: awkward[2], Kind: Component}, {Name: awkward[3], Kind: Invariant, Detail: "3 of 9 violated"}},
		Arrows: []Arrow{{From: 0, To: 1}, {From: 1, To: 3, Blame: 300}, {From: 1, To: 2, TwoHeaded: true}},
	}
}

func written(t *testing.T, write func(io.Writer) error) *bytes.Buffer {
	var b bytes.Buffer
	if err := write(&b); err != nil {
		t.Error(err)
	}
	return &b
}

func TestSVGKeepsNames(t *testing.T) {
	var svg struct {
		Names []string `xml:"g>title"`
	}
	if err := xml.NewDecoder(written(t, sample().WriteSVG)).Decode(&svg); err != nil || !slices.Equal(svg.Names, awkward) {
		t.Errorf("got %q, %v", svg.Names, err)
	}
}

func TestDOTReadsBack(t *testing.T) {
	dot := written(t, sample().WriteDOT)
	if _, err := runGraphviz(dot.Bytes()); err != nil {
		t.Errorf("Graphviz: %v", err)
	}
	g, err := dag.Parse(dot, "picture")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(g.Nodes(), slices.Sorted(slices.Values(awkward))) || !g.Hidden(awkward[0]) ||
		!g.HasEdge(awkward[1], awkward[3]) || !slices.Equal(g.Spouses(awkward[1]), awkward[2:3]) {
		t.Errorf("got\n%s", written(t, g.WriteDOT))
	}
}

func hexAt(img image.Image, p point) string {
	r, g, b, _ := img.At(int(p.x*pixelsPerPoint), int(p.y*pixelsPerPoint)).RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func TestPNGHasArrowsBordersAndFills(t *testing.T) {
	p := sample()
	img, err := png.Decode(written(t, p.WritePNG))
	if err != nil {
		t.Fatal(err)
	}
	s, err := compose(p)
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	check := func(what string, at point, want paint) {
		if checked++; hexAt(img, at) != want.hex {
			t.Errorf("%s is %s, want %s", what, hexAt(img, at), want.hex)
		}
	}
	for _, g := range s.groups {
		if g.node == &p.Nodes[1] {
			check("the border", g.shapes[0].curve[0].plus(point{20, 0}), muted)
			check("the fill", g.shapes[0].curve[0].plus(point{3, 4}), shades[3])
		}
		if g.to == &p.Nodes[3] && g.labels == nil {
			check("the arrow", bezier(g.shapes[0].curve, 0.15), blame)
		}
	}
	if checked != 3 {
		t.Errorf("checked %d places of 3", checked)
	}
}

func randomPicture(rng *rand.Rand) *Picture {
	p := &Picture{}
	n := rng.IntN(20)
	for i := range n {
		p.Nodes = append(p.Nodes, Node{Name: strings.Repeat("x", rng.IntN(20)) + fmt.Sprint(i), Kind: Kind(3 * i / n)})
		for j := range i {
			if p.Nodes[j].Kind != Invariant && rng.IntN(6) == 0 {
				p.Arrows = append(p.Arrows, Arrow{From: j, To: i, Blame: float64(rng.IntN(2) * 1234)})
			}
			if p.Nodes[i].Kind != Invariant && rng.IntN(25) == 0 {
				p.Arrows = append(p.Arrows, Arrow{From: j, To: i, TwoHeaded: true})
			}
		}
	}
	return p
}

// TestArrowsJoinTheirNodes also draws from several goroutines at once.
func TestArrowsJoinTheirNodes(t *testing.T) {
	var running sync.WaitGroup
	for seed := range uint64(30) {
		running.Go(func() {
			p := randomPicture(rand.New(rand.NewPCG(seed, 0)))
			l, err := place(p)
			if err != nil {
				t.Errorf("seed %d: %v", seed, err)
				return
			}
			checkLayout(t, p, l)
			column := placeInColumn(p)
			if checkLayout(t, p, column); column.size.x > columnWidth {
				t.Errorf("seed %d: the column is %g wide", seed, column.size.x)
			}
		})
	}
	running.Wait()
}

// checkLayout wants each arrow to run from border to border, and no two nodes to overlap.
func checkLayout(t *testing.T, p *Picture, l layout) {
	within := func(d, size point) bool { return max(d.x, -d.x) <= size.x/2 && max(d.y, -d.y) <= size.y/2 }
	touches := func(end point, node int) bool {
		return within(end.minus(l.centres[node]), l.sizes[node].plus(point{6, 6}))
	}
	for i, a := range p.Arrows {
		if c := l.routes[i].curve; !touches(c[0], a.From) || !touches(c[len(c)-1], a.To) {
			t.Errorf("%+v takes the route %v", a, c)
		}
	}
	for i := range p.Nodes {
		for j := range i {
			if within(l.centres[i].minus(l.centres[j]), l.sizes[i].plus(l.sizes[j])) {
				t.Errorf("%s and %s overlap", p.Nodes[i].Name, p.Nodes[j].Name)
			}
		}
	}
}
