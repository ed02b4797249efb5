package flow

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

const (
	// maxElements bounds the side of the matrix. It was chosen by hand.
	maxElements = 2000
	// maxSteps bounds the arcs visited for one matrix: about a minute's work.
	maxSteps = 1.5e10
)

// An element is a node or an edge to cover, or with neither, any path.
type element struct {
	name       string
	node, edge int32
	// paths counts the paths through it, and repeats says that one of them takes
	// it twice.
	paths   *big.Int
	repeats bool
}

// neither is no node and no edge, not even the -1 of an arc at the entry.
const neither = -2

var anyPath = element{node: neither, edge: neither}

// has reports whether an arc enters the node, or takes the edge. For anyPath, all do.
func (e element) has(a arc) bool {
	return a.node == e.node || a.edge == e.edge || e.node == e.edge
}

// overlaps returns the chance that a uniform path through element i covers
// element j, as matrix[i][j]. It fills in the elements' paths and repeats.
//
// Such a path is a Markov chain on the trellis, whose chances are ratios of exact
// counts. One pass along it gives the expected visits to every element, which is
// the answer for those that cannot repeat; each other one takes a pass of its own
// in which it absorbs. For m elements, r of which repeat, the cost is
// O((m + r²) · arcs).
func (t *trellis) overlaps(elements []element) ([][]float64, error) {
	m := float64(len(elements))
	arcs := float64(len(t.arcs))
	tooMuch := fmt.Errorf("%s are too many to weigh on paths this long; lower --max-length, name fewer with --element, or use --cover paths",
		wording.Counted(len(elements), "element"))
	// A step on exact counts costs far more than one on chances, and more with each word.
	if len(elements) > maxElements || m*arcs*float64(60+2*len(t.onward[0].Bits())) > maxSteps {
		return nil, tooMuch
	}
	if r := t.measure(elements); r*r*arcs > maxSteps {
		return nil, tooMuch
	}
	matrix := make([][]float64, len(elements))
	c := newChain(t)
	// Of two elements that repeat, only the rarer is conditioned on.
	rarer := func(i, j int) bool {
		order := elements[i].paths.Cmp(elements[j].paths)
		return order < 0 || order == 0 && i <= j
	}
	direct := func(i, j int) bool { return !elements[j].repeats || elements[i].repeats && rarer(i, j) }
	for i, e := range elements {
		c.condition(e)
		matrix[i] = make([]float64, len(elements))
		visits := c.visits()
		for j, other := range elements {
			switch {
			case !other.repeats:
				matrix[i][j] = min(1, visits.to(other))
			case direct(i, j):
				matrix[i][j] = min(1, c.reaches(other))
			}
		}
	}
	// The rest follow by Bayes' rule: P(j | i) = P(i | j) · paths(j) / paths(i).
	for i, e := range elements {
		for j, other := range elements {
			if !direct(i, j) && matrix[j][i] > 0 {
				matrix[i][j] = min(1, matrix[j][i]*scale(other.paths).over(scale(e.paths)))
			}
		}
	}
	return matrix, nil
}

// measure fills in paths and repeats, and returns how many elements repeat. One
// does if its visits, summed over all paths, outnumber the paths through it.
func (t *trellis) measure(elements []element) (repeating float64) {
	var counts []big.Int
	for i := range elements {
		e := &elements[i]
		counts = t.through(*e, counts)
		var visits, product big.Int
		for _, a := range t.arcs {
			if e.has(a) {
				visits.Add(&visits, product.Mul(&t.before[a.from], &t.onward[a.to]))
			}
		}
		e.paths = new(big.Int).Set(&counts[0])
		e.repeats = visits.Cmp(e.paths) > 0
		if e.repeats {
			repeating++
		}
	}
	return repeating
}

// scaled is fraction · 2^exponent, for counts beyond the range of a float64.
type scaled struct {
	fraction float64
	exponent int
}

// scale keeps the three highest words of a count, which hold more digits than a float64.
func scale(n *big.Int) (s scaled) {
	words := n.Bits()
	s.exponent = max(0, len(words)-3)
	for _, w := range slices.Backward(words[s.exponent:]) {
		s.fraction = s.fraction*(1<<bits.UintSize) + float64(w)
	}
	s.exponent *= bits.UintSize
	return s
}

// over returns s / d, or 0 if d is 0.
func (s scaled) over(d scaled) float64 {
	if d.fraction == 0 {
		return 0
	}
	return math.Ldexp(s.fraction/d.fraction, s.exponent-d.exponent)
}

// chain walks a uniform path through one element. At each vertex the walk is
// either still seeking the element, or has met it.
type chain struct {
	*trellis
	// chances holds, for each arc, the chance that a walk at its start takes it
	// and is seeking before and after, meets the element by it, or had met it.
	chances []struct{ seeking, meeting, met float64 }
	mass    []struct{ seeking, met float64 }
	counts  []big.Int
	// rest and sought are onward and counts, scaled.
	rest, sought []scaled
}

func newChain(t *trellis) *chain {
	c := &chain{trellis: t, rest: make([]scaled, len(t.final)), sought: make([]scaled, len(t.final))}
	c.chances = slices.Grow(c.chances, len(t.arcs))[:len(t.arcs)]
	c.mass = slices.Grow(c.mass, len(t.final))[:len(t.final)]
	for v := range c.rest {
		c.rest[v] = scale(&t.onward[v])
	}
	for i, a := range t.arcs {
		c.chances[i].met = c.rest[a.to].over(c.rest[a.from])
	}
	return c
}

// condition makes the chain that of the paths through an element.
func (c *chain) condition(e element) {
	c.counts = c.through(e, c.counts)
	for v := range c.counts {
		c.sought[v] = scale(&c.counts[v])
	}
	for i, a := range c.arcs {
		if p := &c.chances[i]; e.has(a) {
			p.seeking = 0
			p.meeting = c.rest[a.to].over(c.sought[a.from])
		} else {
			p.seeking = c.sought[a.to].over(c.sought[a.from])
			p.meeting = 0
		}
	}
}

// reaches returns the chance that the walk takes an arc of an element, and leaves
// in mass the chance of each vertex before that.
func (c *chain) reaches(e element) (chance float64) {
	clear(c.mass)
	c.mass[0].seeking = 1
	for i, a := range c.arcs {
		from := c.mass[a.from]
		p := &c.chances[i]
		seeking := from.seeking * p.seeking
		met := from.seeking*p.meeting + from.met*p.met
		if a.node == e.node || a.edge == e.edge {
			chance += seeking + met
			continue
		}
		c.mass[a.to].seeking += seeking
		c.mass[a.to].met += met
	}
	return chance
}

// visits holds the expected number of visits to each node and edge, by its number less neither.
type visits struct{ byNode, byEdge []float64 }

func (v visits) to(e element) float64 { return v.byNode[e.node-neither] + v.byEdge[e.edge-neither] }

func (c *chain) visits() visits {
	c.reaches(anyPath) // no arc absorbs, so mass is the chance of each vertex
	v := visits{make([]float64, c.nodes-neither), make([]float64, c.edges-neither)}
	for i, a := range c.arcs {
		from := c.mass[a.from]
		p := c.chances[i]
		flow := from.seeking*(p.seeking+p.meeting) + from.met*p.met
		v.byNode[a.node-neither] += flow
		v.byEdge[a.edge-neither] += flow
	}
	return v
}
