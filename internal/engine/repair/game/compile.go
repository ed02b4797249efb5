package game

import (
	"encoding/binary"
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
type compiler struct {
	*Network
	plan   Plan
	layers []int // the nodes that are not fixed

	all        []coded.Condition // the verdict's first
	first      []int             // of each node's in all: Needs, Rules, Causes
	completes  [][]int           // the verdict's that each layer completes; the last entry is for none
	compatible map[int][][]byte  // by variable and state, the conditions that it leaves possible

	out     *diagram
	factors map[string]int32
	key     []byte
}

// A suffix is a context's entry for one layer, and its suffix in the next.
type suffix struct {
	entry
	next int32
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
	layer := c.begin(heads)
	for depth := range c.layers {
		var next layerBuilder
		base := int32(c.out.vertices)
		memo := map[situation][]branch{}
		for i, v := range layer {
			s := suffixes[depth][v.suffix]
			key := situation{v.possible, s.entry}
			branches, ok := memo[key]
			if !ok {
				branches = c.branches(depth, []byte(v.possible), s.entry)
				memo[key] = branches
			}
			for _, b := range branches {
				to := base + int32(len(layer)) + next.add(vertex{b.possible, s.next, v.class})
				c.out.edges = append(c.out.edges, edge{base + int32(i), to, b.factor, b.side})
			}
			if len(c.out.edges) > limit || len(next.vertices) > limit/16 {
				return nil
			}
		}
		c.out.vertices += len(layer)
		layer = next.vertices
	}
	for _, v := range layer {
		// The conditions of the leak that are still possible are those that are met.
		e := end{class: v.class}
		for k := 1; c.Leak.Holds(k); k++ {
			if has([]byte(v.possible), k) {
				e.met = append(e.met, k)
			}
		}
		c.out.ends = append(c.out.ends, e)
	}
	c.out.vertices += len(layer)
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
	c.first = make([]int, len(c.Nodes)+1)
	depthOf := map[int]int{}
	for node, d := range c.Nodes {
		if !c.fixed(c.plan, node) {
			depthOf[d.Var] = len(c.layers)
			c.layers = append(c.layers, node)
			c.all = append(c.all, d.Conditions()...)
		}
		c.first[node+1] = len(c.all)
	}
	c.first[0] = len(c.Conditions)

	c.completes = make([][]int, len(c.layers)+1)
	for k, condition := range c.Conditions {
		if c.Leak.Holds(k) {
			continue // its effect depends on the others', so it waits for the last layer
		}
		last := -1
		for _, l := range condition {
			if depth, ok := depthOf[l.Var]; ok {
				last = max(last, depth)
			}
		}
		if last < 0 {
			last = len(c.layers)
		}
		c.completes[last] = append(c.completes[last], k)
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

// suffixes builds the trie of the contexts' entries from the last layer back,
// and returns it with each context's suffix in the first layer.
func (c *compiler) suffixes() (layers [][]suffix, heads []int32) {
	layers = make([][]suffix, len(c.layers))
	heads = make([]int32, len(c.plan.Rows))
	for depth, node := range slices.Backward(c.layers) {
		number := map[suffix]int32{}
		d := &c.Nodes[node]
		for context := range heads {
			e := c.entry(c.plan, node, context)
			if d.Rules != nil {
				e.state = 0 // rules are exhaustive, so the context's state is unused
			} else if d.Causes != nil {
				e.state = int16(d.Mended[e.state])
			}
			heads[context] = intern(number, &layers[depth], suffix{e, heads[context]})
		}
	}
	return layers, heads
}

// begin makes the first layer. It rules out, for each context, the conditions
// that no repair could bring it to meet.
func (c *compiler) begin(heads []int32) []vertex {
	type fixedVar struct {
		codes      []uint8
		compatible [][]byte
	}
	var fixed []fixedVar
	for _, v := range coded.Variables(c.all) {
		if !slices.ContainsFunc(c.layers, func(node int) bool { return c.Nodes[node].Var == v }) {
			fixed = append(fixed, fixedVar{c.Data.Vars[v].Codes, c.compatible[v]})
		}
	}
	var layer layerBuilder
	everything := c.everything()
	possible := c.everything()
	reachable := c.everything()
	for context, row := range c.plan.Rows {
		copy(possible, everything)
		for _, v := range fixed {
			intersect(possible, v.compatible[v.codes[row]])
		}
		for _, node := range c.layers {
			if d := &c.Nodes[node]; d.Root() {
				e := c.entry(c.plan, node, context)
				compatible := c.compatible[d.Var]
				repaired := compatible[choose(d, e, -1, true)]
				for i := range reachable {
					reachable[i] = compatible[e.state][i] | repaired[i]
				}
				intersect(possible, reachable)
			}
		}
		f := c.factor(factor{rule: -1}, len(c.layers), possible)
		at := layer.add(vertex{set(possible), heads[context], c.Leak.Class(row)})
		c.out.starts = append(c.out.starts, start{at, f})
	}
	return layer.vertices
}

// factor completes f with the verdict's conditions that end at a layer, takes
// those out of possible, and returns f's number.
func (c *compiler) factor(f factor, depth int, possible []byte) int32 {
	for _, k := range c.completes[depth] {
		if has(possible, k) {
			f.completed = append(f.completed, k)
			drop(possible, k)
		}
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
func (c *compiler) branches(depth int, possible []byte, e entry) []branch {
	logged := c.outcomes(depth, possible, e, false)
	if e.player < 0 {
		return logged
	}
	repaired := c.outcomes(depth, possible, e, true)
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
func (c *compiler) outcomes(depth int, possible []byte, e entry, repaired bool) []branch {
	node := c.layers[depth]
	d := &c.Nodes[node]
	needs := c.first[node]
	var out []branch
	// end adds the outcome of ending in a state, and run those of trying to run in it.
	end := func(f factor, state int) {
		next := slices.Clone(possible)
		intersect(next, c.compatible[d.Var][state])
		for k := needs; k < c.first[node+1]; k++ {
			drop(next, k)
		}
		number := c.factor(f, depth, next)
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
