package traces

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// A tree is one trace while it is put in shape. Its memory is reused for the next.
type tree struct {
	sites []site
	found survey
	nodes []node
	// entries holds the spans by which the request came in, and strays the other spans
	// that have no parent. order has all spans, each before its children.
	entries, strays, order []int32
	// What was wrong with it.
	cyclic, gapped bool
	// free is the memory of gaps.
	free []interval
}

// A node is a span in a tree.
type node struct {
	*storedSpan
	*site
	children []int32
	// placed says that it hangs from an entry. walk is the last search for a cycle that met it.
	placed bool
	walk   int32

	// callees.go fills these in. owner is the component whose work the span is.
	client        bool
	owner, caller string
	whose         calltree.Whose
	// timing.go fills this in.
	wait interval
}

// grow makes the tree of a trace whose spans are linked.
func (t *tree) grow(spans []storedSpan) {
	t.nodes = slices.Grow(t.nodes[:0], len(spans))[:len(spans)]
	for i := range spans {
		t.nodes[i] = node{storedSpan: &spans[i], site: &t.sites[spans[i].site], children: t.nodes[i].children[:0]}
	}
	t.entries = t.entries[:0]
	t.strays = t.strays[:0]
	t.gapped = false
	broken := t.breakCycles()
	t.cyclic = len(broken) > 0

	var orphans []int32
	for i := range int32(len(t.nodes)) {
		_, isBroken := slices.BinarySearch(broken, i)
		switch n := &t.nodes[i]; {
		case n.parent != none:
			t.nodes[n.parent].children = append(t.nodes[n.parent].children, i)
		case n.parentID == 0:
			t.entries = append(t.entries, i)
		case !isBroken:
			orphans = append(orphans, i)
		}
	}
	t.placeOrphans(orphans)
	t.strays = append(t.strays, broken...)

	t.order = append(append(t.order[:0], t.entries...), t.strays...)
	for k := 0; k < len(t.order); k++ {
		t.nestUnderWrappers(t.order[k])
		t.order = append(t.order, t.nodes[t.order[k]].children...)
	}
}

// breakCycles takes the parent from one span of each cycle, and returns those spans in
// order. It walks up from each span until it meets one that it has seen, so its time is linear.
func (t *tree) breakCycles() (broken []int32) {
	for first := range int32(len(t.nodes)) {
		i := first
		for i != none && t.nodes[i].walk == 0 {
			t.nodes[i].walk = first + 1
			i = t.nodes[i].parent
		}
		if i != none && t.nodes[i].walk == first+1 {
			t.nodes[i].parent = none
			broken = append(broken, i)
		}
	}
	slices.Sort(broken)
	return broken
}

// placeOrphans decides what the spans are whose parent is missing, the longest first.
//
// In a trace with no root, an orphan is an entry if the spans of its site are mostly
// orphans: then its caller is not traced. Otherwise the trace has lost its real entry.
// An orphan that lies within another span has lost what came between, and becomes its child.
func (t *tree) placeOrphans(orphans []int32) {
	if len(orphans) == 0 {
		return
	}
	// Each search for a host takes a pass over the trace.
	const mostSearches = 200
	rooted := len(t.entries) > 0
	for _, i := range t.entries {
		t.markPlaced(i)
	}
	slices.SortStableFunc(orphans, func(a, b int32) int { return cmp.Compare(t.nodes[b].duration, t.nodes[a].duration) })
	for k, i := range orphans {
		n := &t.nodes[i]
		mayEnter := !rooted && t.found.orphans[n.storedSpan.site] > 0
		besideEntry := len(t.entries) > 0 && t.nodes[t.entries[0]].parentID == n.parentID
		if k < mostSearches && !besideEntry {
			n.parent = t.hostOf(n)
		}
		switch {
		case n.parent != none:
			t.nodes[n.parent].children = append(t.nodes[n.parent].children, i)
			t.markPlaced(i)
			t.gapped = true
		case mayEnter:
			t.entries = append(t.entries, i)
			t.markPlaced(i)
		default:
			t.strays = append(t.strays, i)
			t.gapped = t.gapped || len(t.entries) > 0
		}
	}
}

func (t *tree) markPlaced(top int32) {
	for queue := []int32{top}; len(queue) > 0; queue = queue[1:] {
		t.nodes[queue[0]].placed = true
		queue = append(queue, t.nodes[queue[0]].children...)
	}
}

// hostOf returns the shortest placed span whose time holds an orphan's, or none.
func (t *tree) hostOf(orphan *node) int32 {
	host := int32(none)
	for i := range t.nodes {
		n := &t.nodes[i]
		holds := n.placed && n.start <= orphan.start && n.end() >= orphan.end()
		if holds && (host == none || n.duration < t.nodes[host].duration) {
			host = int32(i)
		}
	}
	return host
}

// nestUnderWrappers sorts a span's children by their start, and hands some to a sibling.
//
// Middleware often starts a span without making it the parent of what follows. Such a
// wrapper is a leaf that ends when the calls made during it do. It waits for them, and
// would otherwise pass for slow work done beside them.
func (t *tree) nestUnderWrappers(parent int32) {
	p := &t.nodes[parent]
	slices.SortFunc(p.children, func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.nodes[a].start, t.nodes[b].start), cmp.Compare(t.nodes[b].duration, t.nodes[a].duration))
	})
	kept := p.children[:0]
	for rest := p.children; len(rest) > 0; {
		i := rest[0]
		wrapped := t.wrappedBy(&t.nodes[i], p, rest[1:])
		for _, j := range wrapped {
			t.nodes[j].parent = i
		}
		t.nodes[i].children = append(t.nodes[i].children, wrapped...)
		rest = rest[1+len(wrapped):]
		kept = append(kept, i)
	}
	p.children = kept
}

// wrappedBy returns those of the later siblings that a span wraps, if it is a wrapper.
func (t *tree) wrappedBy(w, parent *node, later []int32) []int32 {
	if len(w.children) > 0 || w.service != parent.service || w.kind > internal || w.peer.name != "" {
		return nil
	}
	// The bound keeps a wide fan of parallel leaves from costing quadratic time.
	const mostWrapped = 100
	var end int64
	n := 0
	calls := false
	for ; n < min(len(later), mostWrapped) && t.nodes[later[n]].start < w.end(); n++ {
		s := &t.nodes[later[n]]
		end = max(end, s.end())
		calls = calls || len(s.children) > 0 || s.kind == client || s.service != w.service
	}
	if !calls || !w.endsAbout(end) {
		return nil
	}
	return later[:n]
}
