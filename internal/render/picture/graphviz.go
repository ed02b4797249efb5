package picture

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-graphviz"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/picture/wasmcache"
)

// By now go-graphviz is initialised, and TMPDIR can have its value back.
func init() { wasmcache.Restore() }

const pointsPerInch = 72

// layout holds positions in points, from the top left.
type layout struct {
	size    point
	centres []point
	sizes   []point
	// names holds the lines of each node's name.
	names  [][]string
	routes []route
}

// route is a chain of cubic Bézier curves from border to border.
type route struct {
	curve []point
	label point
}

// pageWidth is about the widest picture that a page on a laptop shows legibly.
const pageWidth = 1050

// A direction is Graphviz's rankdir, with the side on which arrows leave a node.
type direction struct{ rankdir, tailport string }

var (
	rightwards = direction{"LR", "e"}
	downwards  = direction{"TB", "s"}
)

// place lays p out from left to right or, if only that fits a page, downwards.
func place(p *Picture) (layout, error) {
	l, err := placeTowards(p, rightwards)
	if err != nil || l.size.x <= pageWidth {
		return l, err
	}
	tall, err := placeTowards(p, downwards)
	if tall.size.x <= pageWidth {
		return tall, err
	}
	return l, err
}

func placeTowards(p *Picture, d direction) (layout, error) {
	sizes, names := nodeSizes(p, widestNode)
	text, err := runGraphviz(skeleton(p, sizes, d))
	if err != nil {
		return layout{}, fmt.Errorf("cannot lay out the graph: %w", err)
	}
	l, err := readLayout(p, text)
	l.sizes, l.names = sizes, names
	return l, err
}

func nodeSizes(p *Picture, width float64) (sizes []point, names [][]string) {
	for _, n := range p.Nodes {
		size, name := nodeSize(n, width)
		sizes, names = append(sizes, size), append(names, name)
	}
	return sizes, names
}

// skeleton is p in DOT with numbers for names. An arrow's colour attribute carries
// its number, since the plain format gives edges no id.
func skeleton(p *Picture, sizes []point, d direction) []byte {
	var b bytes.Buffer
	gap := 0.22
	if slices.ContainsFunc(p.Arrows, func(a Arrow) bool { return a.TwoHeaded }) {
		gap = 0.45 // room for two heads between neighbours
	}
	fmt.Fprintf(&b, "digraph { rankdir=%s; nodesep=%g; ranksep=%.2f; ", d.rankdir, gap, rankGap(p))
	b.WriteString("node [fixedsize=true, shape=box, label=\"\"]; edge [dir=none, fontsize=15]\n")
	for _, i := range topDown(p) {
		fmt.Fprintf(&b, "%d [width=%.3f, height=%.3f]\n", i, sizes[i].x/pointsPerInch, sizes[i].y/pointsPerInch)
		// Invariants stand at the right, and nodes without arrows at the left.
		touches := func(a Arrow) bool { return !a.TwoHeaded && (a.From == i || a.To == i) }
		if p.Nodes[i].Kind == Invariant {
			fmt.Fprintf(&b, "{rank=sink; %d}\n", i)
		} else if !slices.ContainsFunc(p.Arrows, touches) {
			fmt.Fprintf(&b, "{rank=min; %d}\n", i)
		}
	}
	for i, a := range p.Arrows {
		fmt.Fprintf(&b, "%d -> %d [color=\"#%06d\"", a.From, a.To, i)
		if a.TwoHeaded {
			b.WriteString(", constraint=false")
		} else {
			b.WriteString(", tailport=" + d.tailport)
		}
		if a.blamed() {
			fmt.Fprintf(&b, ", weight=4, label=%q", wording.Rounded(a.Blame))
		}
		b.WriteString("]\n")
	}
	b.WriteString("}\n")
	return b.Bytes()
}

// rankGap is the distance between two ranks in inches. Blamed arrows are thick and carry
// numbers, so many need room to fan out, as far as the picture's depth leaves any.
func rankGap(p *Picture) float64 {
	const least, perArrow, together = 0.6, 0.15, 3.5
	depth := make([]int, len(p.Nodes))
	gaps, blamed := 1, 0
	for _, node := range causesFirst(p) {
		for _, a := range p.Arrows {
			if a.To != node || a.TwoHeaded {
				continue
			}
			depth[node] = max(depth[node], depth[a.From]+1)
			gaps = max(gaps, depth[node])
			if a.blamed() {
				blamed++
			}
		}
	}
	return max(least, min(least+perArrow*float64(blamed), together/float64(gaps)))
}

// topDown orders the nodes so that the first of p.Nodes tend to come out on top.
// Graphviz fills a connected part downwards, but stacks the parts upwards.
func topDown(p *Picture) []int {
	order := make([]int, len(p.Nodes))
	for i := range order {
		order[i] = i
	}
	// Spreading the least index along the arrows labels each connected part.
	part := slices.Clone(order)
	for range p.Nodes {
		for _, a := range p.Arrows {
			if least := min(part[a.From], part[a.To]); !a.TwoHeaded {
				part[a.From] = least
				part[a.To] = least
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return part[b] - part[a] })
	return order
}

// go-graphviz has global state, and cannot always make a context after closing
// one. So there is one context, used by one goroutine at a time.
var (
	graphvizBusy    sync.Mutex
	graphvizContext = sync.OnceValues(func() (*graphviz.Graphviz, error) { return graphviz.New(context.Background()) })
)

func runGraphviz(dot []byte) (string, error) {
	graphvizBusy.Lock()
	defer graphvizBusy.Unlock()
	gv, err := graphvizContext()
	if err != nil {
		return "", err
	}
	graph, err := graphviz.ParseBytes(dot)
	if err != nil {
		return "", err
	}
	defer graph.Close()
	var out strings.Builder
	err = gv.Render(context.Background(), graph, "plain", &out)
	return out.String(), err
}

// readLayout reads Graphviz's plain format, in inches from the bottom left:
//
//	graph scale width height
//	node name x y …
//	edge tail head n x₁ y₁ … xₙ yₙ [label x y] style colour
func readLayout(p *Picture, text string) (layout, error) {
	l := layout{centres: make([]point, len(p.Nodes)), routes: make([]route, len(p.Arrows))}
	var err error
	number := func(s string) float64 {
		x, bad := strconv.ParseFloat(strings.TrimPrefix(s, "#"), 64)
		if bad != nil {
			err = fmt.Errorf("cannot read the graph's layout: %w", bad)
		}
		return x
	}
	at := func(f []string) point {
		return point{number(f[0]) * pointsPerInch, l.size.y - number(f[1])*pointsPerInch}
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		switch f := strings.Fields(line); {
		case len(f) == 4 && f[0] == "graph":
			l.size = point{number(f[2]), number(f[3])}.times(pointsPerInch)
		case len(f) > 4 && f[0] == "node":
			l.centres[int(number(f[1]))] = at(f[2:])
		case len(f) > 4 && f[0] == "edge":
			var r route
			rest := f[4:]
			for range int(number(f[3])) {
				r.curve = append(r.curve, at(rest))
				rest = rest[2:]
			}
			if len(rest) == 5 {
				r.label = at(rest[1:])
			}
			l.routes[int(number(rest[len(rest)-1]))] = r
		}
	}
	// Graphviz may give an arrow's points from its head, or none at all.
	for i, a := range p.Arrows {
		l.routes[i].curve = oriented(l.routes[i].curve, l.centres[a.From], l.centres[a.To])
	}
	return l, err
}
