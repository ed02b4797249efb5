package game

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A set has one bit for each condition of a network, of whichever mechanism.
// It is a string so that it can be a map's key.
type set string

func has(s []byte, i int) bool { return s[i>>3]>>(i&7)&1 == 1 }
func drop(s []byte, i int)     { s[i>>3] &^= 1 << (i & 7) }

func intersect(s, with []byte) {
	for i := range s {
		s[i] &= with[i]
	}
}

// A compiler builds a diagram. A vertex stands for all that matters of a partly
// decided case: the conditions that can still be met, and what its context says
// about the nodes to come. Cases that agree on both share the vertex.
//
// As in a zero-suppressed decision diagram (Minato 1993), a case passes over the layers in
// which nothing can happen to it, so it costs what ran and not what might have.
type compiler struct {
	*Network
	plan   Plan
	layers []int // the nodes that are not fixed

	all        []coded.Condition // the verdict's first
	first      []int             // of each layer's in all: Needs, Rules, Causes
	undecided  [][]byte          // by depth, the conditions that the earlier layers leave undecided
	compatible map[int][][]byte  // by variable and state, the conditions that it leaves possible

	out     *diagram
	factors map[string]int32
	key     []byte
}

// A place is an item of a layer, by its number there. The layer after the last holds the ends.
type place struct{ depth, number int32 }

// A suffix is a context's entry for one layer, and its next suffix.
type suffix struct {
	entry
	next place
}

type vertex struct {
	possible set
	suffix   int32
	class    uint8 // of the leak's index
}

// A situation is all that a node's outcomes depend on.
type situation struct {
	possible set
	entry    entry
	until    int32 // the depth of the next layer
}

// A branch is one outcome of a node.
type branch struct {
	possible     set
	factor, side int32
}

// diagram returns nil if it would take more than limit edges.
func (n *Network) diagram(plan Plan, limit int) *diagram {
	c := &compiler{Network: n, plan: plan, out: &diagram{players: plan.Players}, factors: map[string]int32{}}
	c.index()
	if len(plan.Rows)*len(c.layers) > 8*limit {
		return nil
	}
	suffixes, heads := c.suffixes()
	layers := make([]layerBuilder, len(c.layers)+1)
	starts := c.begin(heads, layers)

	// bases holds the number of each layer's first vertex, and targets where each edge leads.
	bases := make([]int32, len(layers))
	var targets []place
	for depth := range c.layers {
		memo := map[situation][]branch{}
		for i, v := range layers[depth].vertices {
			s := suffixes[depth][v.suffix]
			key := situation{v.possible, s.entry, s.next.depth}
			branches, ok := memo[key]
			if !ok {
				branches = c.branches(depth, key)
				memo[key] = branches
			}
			next := &layers[s.next.depth]
			for _, b := range branches {
				targets = append(targets, place{s.next.depth, next.add(vertex{b.possible, s.next.number, v.class})})
				c.out.edges = append(c.out.edges, edge{from: bases[depth] + int32(i), factor: b.factor, side: b.side})
			}
			if len(c.out.edges) > limit || len(next.vertices) > limit/16 {
				return nil
			}
		}
		bases[depth+1] = bases[depth] + int32(len(layers[depth].vertices))
		layers[depth] = layerBuilder{}
	}
	for i, to := range targets {
		c.out.edges[i].to = bases[to.depth] + to.number
	}
	for context, at := range starts {
		c.out.starts[context].vertex = bases[at.depth] + at.number
	}

	for _, v := range layers[len(c.layers)].vertices {
		// The conditions of the leak that are still possible are those that are met.
		e := end{class: v.class}
		for k := 1; c.Leak.Holds(k); k++ {
			if has([]byte(v.possible), k) {
				e.met = append(e.met, k)
			}
		}
		c.out.ends = append(c.out.ends, e)
	}
	c.out.vertices = int(bases[len(c.layers)]) + len(c.out.ends)
	return c.out
}

type layerBuilder struct {
	vertices []vertex
	number   map[vertex]int32
}

func (l *layerBuilder) add(v vertex) int32 {
	if l.number == nil {
		l.number = map[vertex]int32{}
	}
	return intern(l.number, &l.vertices, v)
}

func intern[T comparable](number map[T]int32, list *[]T, item T) int32 {
	n, ok := number[item]
	if !ok {
		n = int32(len(*list))
		number[item] = n
		*list = append(*list, item)
	}
	return n
}

// index lists the layers and all conditions, and says for each state of a variable which
// conditions it leaves possible.
func (c *compiler) index() {
	c.all = slices.Clone(c.Conditions)
	c.first = []int{len(c.all)}
	depthOf := map[int]int{}
	for node, d := range c.Nodes {
		if !c.fixed(c.plan, node) {
			depthOf[d.Var] = len(c.layers)
			c.layers = append(c.layers, node)
			c.all = append(c.all, d.Conditions()...)
			c.first = append(c.first, len(c.all))
		}
	}

	for _, first := range c.first {
		open := c.everything()
		for k := len(c.Conditions); k < first; k++ {
			drop(open, k)
		}
		c.undecided = append(c.undecided, open)
	}
	for k, condition := range c.Conditions {
		if c.Leak.Holds(k) {
			continue // its effect depends on the others', so it waits for the last layer
		}
		layers := 0
		for _, l := range condition {
			if depth, ok := depthOf[l.Var]; ok {
				layers = max(layers, depth+1)
			}
		}
		for _, open := range c.undecided[layers:] {
			drop(open, k)
		}
	}

	c.compatible = map[int][][]byte{}
	states := func(v, n int) {
		for len(c.compatible[v]) < n {
			c.compatible[v] = append(c.compatible[v], c.everything())
		}
	}
	for _, d := range c.Nodes {
		states(d.Var, len(d.Mended))
	}
	for k, condition := range c.all {
		for _, l := range condition {
			states(l.Var, c.Data.Vars[l.Var].States)
			for state, possible := range c.compatible[l.Var] {
				if !l.States.Has(state) {
					drop(possible, k)
				}
			}
		}
	}
}

func (c *compiler) everything() []byte { return slices.Repeat([]byte{0xff}, (len(c.all)+7)/8) }

// suffixes builds the trie of the contexts' entries from the last layer back, and returns
// it with each context's first suffix. It leaves out a root whose repair changes nothing.
func (c *compiler) suffixes() (layers [][]suffix, heads []place) {
	layers = make([][]suffix, len(c.layers))
	heads = slices.Repeat([]place{{depth: int32(len(c.layers))}}, len(c.plan.Rows))
	for depth, node := range slices.Backward(c.layers) {
		number := map[suffix]int32{}
		d := &c.Nodes[node]
		for context := range heads {
			e := c.entry(c.plan, node, context)
			switch {
			case d.Root() && choose(d, e, -1, true) == int(e.state):
				continue
			case d.Rules != nil:
				e.state = 0 // rules are exhaustive, so the context's state is unused
			case d.Causes != nil:
				e.state = int16(d.Mended[e.state])
			}
			heads[context] = place{int32(depth), intern(number, &layers[depth], suffix{e, heads[context]})}
		}
	}
	return layers, heads
}

// begin gives each context its first vertex, and returns where those are.
func (c *compiler) begin(heads []place, layers []layerBuilder) (starts []place) {
	for context, possible := range c.possible() {
		head := heads[context]
		c.out.starts = append(c.out.starts, start{factor: c.factor(factor{rule: -1}, head.depth, possible)})
		first := vertex{set(possible), head.number, c.Leak.Class(c.plan.Rows[context])}
		starts = append(starts, place{head.depth, layers[head.depth].add(first)})
	}
	return starts
}

// possible rules out, for each context, the conditions that no repair could bring it to meet.
func (c *compiler) possible() [][]byte {
	everything := c.everything()
	sets := slices.Collect(slices.Chunk(slices.Repeat(everything, len(c.plan.Rows)), len(everything)))
	for _, v := range coded.Variables(c.all) {
		depth := slices.IndexFunc(c.layers, func(node int) bool { return c.Nodes[node].Var == v })
		if depth >= 0 && !c.Nodes[c.layers[depth]].Root() {
			continue
		}
		compatible := c.compatible[v]
		// Only a few bytes of a set hold conditions that name v.
		var naming []int
		for i := range everything {
			if slices.ContainsFunc(compatible, func(left []byte) bool { return left[i] != everything[i] }) {
				naming = append(naming, i)
			}
		}
		for context, row := range c.plan.Rows {
			logged := int(c.Data.Vars[v].Codes[row])
			repaired := logged
			if depth >= 0 {
				node := c.layers[depth]
				repaired = choose(&c.Nodes[node], c.entry(c.plan, node, context), -1, true)
			}
			for _, i := range naming {
				sets[context][i] &= compatible[logged][i] | compatible[repaired][i]
			}
		}
	}
	return sets
}

// factor completes f with the verdict's conditions that the layers before until decide.
// It takes those and the layers' own out of possible, and returns f's number.
func (c *compiler) factor(f factor, until int32, possible []byte) int32 {
	for i, open := range c.undecided[until] {
		for decided := possible[i] &^ open; decided != 0; decided &= decided - 1 {
			if k := 8*i + bits.TrailingZeros8(decided); k < len(c.Conditions) {
				f.completed = append(f.completed, k)
			}
		}
		possible[i] &= open
	}
	if f.rule < 0 {
		f.state = 0
	}
	// Equal factors share a number, so that each is evaluated once.
	c.key = c.key[:0]
	head := []int{f.node, f.rule, f.state, int(f.anchor.causes), len(f.causes)}
	for _, n := range slices.Concat(head, f.causes, f.completed) {
		c.key = binary.AppendVarint(c.key, int64(n))
	}
	if f.fails {
		c.key = binary.AppendVarint(c.key, -1)
	}
	if f.anchor.failed {
		c.key = binary.AppendVarint(c.key, -2)
	}
	number, ok := c.factors[string(c.key)]
	if !ok {
		number = int32(len(c.out.factors))
		c.factors[string(c.key)] = number
		c.out.factors = append(c.out.factors, f)
	}
	return number
}

// branches lists a node's outcomes, with and without its repair.
func (c *compiler) branches(depth int, s situation) []branch {
	e := s.entry
	logged := c.outcomes(depth, s, false)
	if e.player < 0 {
		return logged
	}
	repaired := c.outcomes(depth, s, true)
	if slices.Equal(logged, repaired) {
		return logged
	}
	for i := range logged {
		logged[i].side = 2*e.player + 1
	}
	for i := range repaired {
		repaired[i].side = 2*e.player + 2
	}
	return append(logged, repaired...)
}

// outcomes lists the states that a node can end in, given the conditions that are still
// possible. As its parents are decided, those of its own conditions are the ones met.
func (c *compiler) outcomes(depth int, s situation, repaired bool) []branch {
	possible := []byte(s.possible)
	e := s.entry
	node := c.layers[depth]
	d := &c.Nodes[node]
	needs := c.first[depth]
	var out []branch
	// end adds the outcome of ending in a state, and run those of trying to run in it.
	end := func(f factor, state int) {
		next := slices.Clone(possible)
		intersect(next, c.compatible[d.Var][state])
		number := c.factor(f, s.until, next)
		out = append(out, branch{possible: set(next), factor: number})
	}
	run := func(f factor, state int) {
		for k, cause := range d.Causes {
			acts := cause.Inherited || !repaired
			if acts && d.Runs.Has(state) && has(possible, needs+1+len(d.Rules)+k) {
				f.causes = append(f.causes, k)
				f.anchor = e.anchor
			}
		}
		end(f, state)
		if f.causes != nil {
			f.fails = true
			end(f, d.Failed)
		}
	}
	if !has(possible, needs) {
		end(factor{node: node, rule: -1}, d.Skipped)
		return out
	}
	rule := -1
	for r := range slices.Backward(d.Rules) {
		if has(possible, needs+1+r) {
			rule = r
		}
	}
	if state := choose(d, e, rule, repaired); state != drawn {
		run(factor{node: node, rule: -1}, state)
		return out
	}
	for state := range d.Rules[rule].Drawn.All() {
		run(factor{node: node, rule: rule, state: state}, state)
	}
	return out
}
