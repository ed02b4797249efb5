package flow

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// What a design can cover.
const (
	Paths = "paths"
	Nodes = "nodes"
	Edges = "edges"
)

// Options says which paths count, and what to cover.
type Options struct {
	// Entries and Exits name where paths start and end. By default they are the
	// nodes that no edge enters, and those that none leaves.
	Entries, Exits []string
	// MaxLength is the most edges in a path. It may be 0 if the graph has no loop.
	MaxLength int
	// Forbidden holds routes that no path may contain, such as "a -> ... -> b".
	Forbidden []string
	Cover     string
	// Elements names the nodes or edges to cover. By default it is all of them.
	Elements []string
}

// Design is a way to draw paths: first an element by its weight, then a uniform
// path through it.
type Design struct {
	Entries, Exits []string
	Paths          *big.Int
	// PMin is the least chance that one draw covers an element, and PMinUniform
	// what it would be if the elements had equal weights.
	PMin, PMinUniform float64
	// Elements and Weights are empty if the design covers paths.
	Elements []string
	Weights  []float64
	// Unreachable holds the elements that lie on no path. PMin leaves them out.
	Unreachable []string

	graph    *Graph
	trellis  *trellis
	elements []element
}

// New counts the paths of a graph and weights its elements. If c[i][j] is the chance
// that a uniform path through element i covers element j, the weights w maximise
//
//	PMin = min over j of Σᵢ wᵢ·c[i][j].
func New(g *Graph, opts Options) (*Design, error) {
	d := &Design{graph: g}
	if err := d.countPaths(opts); err != nil {
		return nil, err
	}
	if opts.Cover == Paths {
		d.PMin = scale(big.NewInt(1)).over(scale(d.Paths))
		d.PMinUniform = d.PMin
		return d, nil
	}
	if err := d.chooseElements(opts); err != nil {
		return nil, err
	}
	matrix, err := d.trellis.overlaps(d.elements)
	if err != nil {
		return nil, err
	}
	equal := slices.Repeat([]float64{1 / float64(len(matrix))}, len(matrix))
	d.Weights = maximin(matrix)
	d.PMin = round9(least(matrix, d.Weights))
	d.PMinUniform = round9(least(matrix, equal))
	for i, w := range d.Weights {
		d.Weights[i] = round9(w)
	}
	return d, nil
}

// round9 rounds away the noise of the arithmetic, which differs between CPUs. It is
// coarser than stats.Denoise, since maximin perturbs its bounds by 10⁻⁹.
func round9(x float64) float64 { return math.Round(x*1e9) / 1e9 }

func (d *Design) countPaths(opts Options) error {
	g := d.graph
	entries, entryErr := g.ends(opts.Entries, func(e Edge) int { return e.To })
	exits, exitErr := g.ends(opts.Exits, func(e Edge) int { return e.From })
	routes, err := newAutomaton(g, opts.Forbidden)
	switch {
	case entryErr != nil:
		return fmt.Errorf("--entry: %w", entryErr)
	case exitErr != nil:
		return fmt.Errorf("--exit: %w", exitErr)
	case err != nil:
		return err
	case entries == nil:
		return errors.New("an edge enters every node; say where paths start with --entry")
	case exits == nil:
		return errors.New("an edge leaves every node; say where paths end with --exit")
	case opts.MaxLength == 0 && slices.Contains(g.longestWalks(), endless):
		return errors.New("the graph has a loop, so its paths have no end; bound their edges with --max-length")
	case opts.MaxLength == 0:
		opts.MaxLength = len(g.Nodes)
	}
	d.Entries, d.Exits = g.names(entries), g.names(exits)
	if d.trellis, err = unroll(g, routes, entries, exits, opts.MaxLength); err != nil {
		return err
	}
	d.Paths = &d.trellis.onward[0]
	if d.Paths.Sign() == 0 {
		return d.whyNoPath(entries, exits, opts.MaxLength)
	}
	return nil
}

// Span words where the paths start and end: "from a to b or c".
func (d *Design) Span() string {
	return "from " + wording.List(d.Entries, "or", 3) + " to " + wording.List(d.Exits, "or", 3)
}

// whyNoPath returns the error for a graph with no allowed path.
func (d *Design) whyNoPath(entries, exits []int, maxLength int) error {
	shortest := math.MaxInt
	distance := distancesTo(d.graph, exits)
	for _, v := range entries {
		shortest = min(shortest, distance[v])
	}
	switch {
	case shortest == math.MaxInt:
		return fmt.Errorf("no path leads %s; check the arrows, --entry and --exit", d.Span())
	case shortest > maxLength:
		return fmt.Errorf("the shortest path %s has %d edges; raise --max-length", d.Span(), shortest)
	}
	return fmt.Errorf("every path %s is forbidden or too long; drop a --forbid, or raise --max-length", d.Span())
}

func (d *Design) chooseElements(opts Options) error {
	var all []element
	if opts.Cover == Nodes {
		for v, name := range d.graph.Nodes {
			all = append(all, element{name: name, node: int32(v), edge: neither})
		}
	} else {
		for i, e := range d.graph.Edges {
			all = append(all, element{name: d.graph.edgeName(e), node: neither, edge: int32(i)})
		}
	}
	all, err := named(all, opts)
	if err != nil {
		return err
	}
	reached := onArcs(d.trellis.arcs)
	for _, e := range all {
		if reached(e) {
			d.elements = append(d.elements, e)
			d.Elements = append(d.Elements, e.name)
		} else {
			d.Unreachable = append(d.Unreachable, e.name)
		}
	}
	if d.elements == nil {
		return fmt.Errorf("no path covers %s; raise --max-length, or drop a --forbid", wording.List(d.Unreachable, "or", 3))
	}
	return nil
}

// onArcs returns a test of whether an element lies on some arcs.
func onArcs(lists ...[]arc) func(element) bool {
	nodes := map[int32]bool{}
	edges := map[int32]bool{}
	for _, arcs := range lists {
		for _, a := range arcs {
			nodes[a.node] = true
			edges[a.edge] = true
		}
	}
	return func(e element) bool { return nodes[e.node] || edges[e.edge] }
}

// named keeps the elements that the options name, if they name any.
func named(all []element, opts Options) ([]element, error) {
	if len(opts.Elements) == 0 {
		return all, nil
	}
	// Spaces around an arrow do not count.
	bare := strings.NewReplacer(" -> ", "->", " ->", "->", "-> ", "->").Replace
	var names []string
	wanted := map[string]bool{}
	for _, e := range all {
		names = append(names, e.name)
		wanted[bare(e.name)] = false
	}
	for _, name := range opts.Elements {
		if _, known := wanted[bare(name)]; !known {
			return nil, fmt.Errorf("--element %q is none of the graph's %s%s", name, opts.Cover, suggest.Hint(name, names))
		}
		wanted[bare(name)] = true
	}
	return slices.DeleteFunc(all, func(e element) bool { return !wanted[bare(e.name)] }), nil
}

// Quality returns 1 − (1 − PMin)ⁿ: the least chance that n draws cover an element.
func (d *Design) Quality(n int) float64 {
	return -math.Expm1(float64(n) * math.Log1p(-d.PMin))
}

// Needed returns the fewest draws that reach a quality between 0 and 1. Beyond
// 10¹⁵, only its leading digits are exact.
func (d *Design) Needed(quality float64) *big.Int {
	if d.PMin < 1e-18 { // covering paths; here ln(1 − p) is −p, which may underflow
		n := new(big.Float).SetInt(d.Paths)
		whole, _ := n.Mul(n, big.NewFloat(-math.Log1p(-quality))).Int(nil)
		return whole.Add(whole, big.NewInt(1))
	}
	n := math.Log1p(-quality) / math.Log1p(-d.PMin)
	whole, _ := big.NewFloat(max(1, math.Ceil(n-1e-9))).Int(nil) // rounding error must not cost a draw
	return whole
}

// Path is a path that was drawn.
type Path struct {
	// Nodes runs from entry to exit, and Labels holds those of the edges between.
	Nodes, Labels []string
	// Through names the element that it was drawn for, if any.
	Through string

	arcs []arc
}

// Draw returns n independent paths.
func (d *Design) Draw(n int, rng *rand.Rand) []Path {
	elements, weights := d.elements, d.Weights
	if elements == nil {
		elements = []element{anyPath}
		weights = []float64{1}
	}
	// Each path first draws its element. Then the paths through an element are counted
	// once for all of its turns, and each is a uniform rank among them.
	turns := make([][]int, len(elements))
	pick := distuv.NewCategorical(weights, rng)
	for turn := range n {
		i := int(pick.Rand())
		turns[i] = append(turns[i], turn)
	}
	paths := make([]Path, n)
	var counts []big.Int
	for i, e := range elements {
		if turns[i] != nil {
			counts = d.trellis.through(e, counts)
		}
		for _, turn := range turns[i] {
			paths[turn] = d.spell(d.trellis.path(below(&counts[0], rng), e, counts), e)
		}
	}
	return paths
}

// Missed names the elements that lie on none of some paths.
func (d *Design) Missed(paths []Path) (names []string) {
	var arcs [][]arc
	for _, p := range paths {
		arcs = append(arcs, p.arcs)
	}
	covered := onArcs(arcs...)
	for _, e := range d.elements {
		if !covered(e) {
			names = append(names, e.name)
		}
	}
	return names
}

func (d *Design) spell(arcs []arc, e element) Path {
	p := Path{Through: e.name, arcs: arcs}
	for _, a := range arcs {
		p.Nodes = append(p.Nodes, d.graph.Nodes[a.node])
		if a.edge >= 0 {
			p.Labels = append(p.Labels, d.graph.Edges[a.edge].Label)
		}
	}
	return p
}
