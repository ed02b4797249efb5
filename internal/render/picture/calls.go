package picture

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// CallGraph shows services, given with the most important first, and who calls whom. Of a
// large graph it keeps those named and those to blame, their callers, the nearest first,
// and then what they call.
func CallGraph(services []Node, calls []calltree.Call, title string, named []string) *Picture {
	b := &builder{known: map[string]Node{}, place: map[string]int{}}
	b.Title = title
	b.subject = calling
	var all, blamed []string
	for _, n := range services {
		n.Kind = Component
		b.known[n.Name] = n
		all = append(all, n.Name)
		if n.Suspect {
			blamed = append(blamed, n.Name)
		}
	}
	callers := map[string][]string{}
	for _, c := range calls {
		if _, listed := b.known[c.Caller]; listed {
			callers[c.Callee] = append(callers[c.Callee], c.Caller)
		}
	}
	b.labels = wording.Labels(all, nameColumns)
	named = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !slices.Contains(all, name) })
	b.keep(atMost(mostSuspects, named)...)
	b.keep(atMost(mostSuspects, blamed)...)
	core := len(b.Nodes)
	for i := 0; i < len(b.Nodes); i++ {
		b.keep(callers[b.Nodes[i].Name]...)
	}
	isCore := func(name string) bool { return b.has(name) && b.place[name] < core }
	for _, name := range all {
		if len(all) <= wholeUpTo || len(b.Nodes) < wholeUpTo && (core == 0 || slices.ContainsFunc(callers[name], isCore)) {
			b.keep(name)
		}
	}

	var arrows []Arrow
	for to, n := range b.Nodes {
		for _, caller := range callers[n.Name] {
			if a := (Arrow{From: b.place[caller], To: to}); b.has(caller) && !slices.Contains(arrows, a) {
				arrows = append(arrows, a)
			}
		}
	}
	b.Arrows = atMost(2*mostArrows, arrows)

	leftOut := ifAny(len(services)-len(b.Nodes), "lesser service")
	if n := len(arrows) - len(b.Arrows); n > 0 {
		leftOut = append(leftOut, wording.Counted(n, "call")+" among those shown")
	}
	b.leaveOut(leftOut)
	return &b.Picture
}
