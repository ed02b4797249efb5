package picture

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// A graph of more than wholeUpTo variables is pruned to these limits, which are
// chosen by hand to keep the picture legible.
const (
	wholeUpTo      = 16
	mostNodes      = 30
	mostInvariants = 8
	mostSuspects   = 12
	mostLeads      = 5
	mostArrows     = 45
	mostTwoHeaded  = 6
	// mostConfounded bounds the nodes that are added only to show confounding.
	mostConfounded = 4
)

// New shows who is to blame, and by which path. A large graph is pruned, and the
// caption says what is left out. So are the arrows along which the log shows no
// effect, unless keepNoEffect is set.
func New(res *analyze.Result, title string, keepNoEffect bool) *Picture {
	b := &builder{
		res:      res,
		known:    map[string]Node{},
		place:    map[string]int{},
		blame:    map[edge]float64{},
		noEffect: map[edge]bool{},
	}
	b.describeNodes()
	b.chooseNodes()
	arrowsLeftOut := b.chooseArrows(keepNoEffect)
	b.Title = title
	if parts := append(b.nodesLeftOut(), arrowsLeftOut...); len(parts) > 0 {
		b.Caption = "Left out: " + wording.List(parts, "and", len(parts)) + "."
	}
	return &b.Picture
}

type edge struct{ from, to string }

// builder chooses what a picture shows.
type builder struct {
	Picture
	res *analyze.Result
	// known describes the components and invariants.
	known map[string]Node
	// place gives the index of each chosen node.
	place map[string]int
	// blame counts the violations along each arrow.
	blame map[edge]float64
	// noEffect marks the arrows into invariants that no condition bears out.
	noEffect map[edge]bool
}

// StatusLabel words a status, for the picture and the report around it.
func StatusLabel(status rca.Status) string {
	if status == rca.Unassessable {
		return "never varied"
	}
	return string(status)
}

// describeNodes gives the components and invariants their text, and the suspects
// the share by which colour.go shades them.
func (b *builder) describeNodes() {
	total := float64(max(1, b.res.Violations()))
	where := analyze.SuspectIn(b.res.Violated())
	for _, o := range b.res.Ranking {
		n := Node{Name: o.Component, Kind: Component, Detail: StatusLabel(o.Status)}
		if o.Status == rca.Suspect {
			n.Suspect = true
			n.Share = *o.Violations / total
			n.Detail = wording.Percent(n.Share, 0) + " of the blame"
			if o.Protective {
				n.Detail = wording.Percent(n.Share, 0) + " for being off"
			}
		} else if list := where[o.Component]; len(list) > 0 {
			n.Suspect = true
			n.Detail = "suspect for " + wording.Counted(len(list), "invariant")
		}
		b.known[n.Name] = n
	}
	for i := range b.res.Invariants {
		inv := &b.res.Invariants[i]
		detail := wording.Count(inv.Violations) + " of " + wording.Count(inv.Checked) + " violated"
		b.known[inv.Name] = Node{Name: inv.Name, Kind: Invariant, Detail: detail}
		// An unclear component may yet have an effect, so its arrow stays.
		for _, c := range analyze.Having(inv, rca.Cleared, rca.Suspect) {
			names := func(cond rca.Condition) bool {
				_, ok := cond.When[c.Component]
				return ok
			}
			b.noEffect[edge{c.Component, inv.Name}] = !slices.ContainsFunc(inv.Conditions, names)
		}
	}
}

func (b *builder) node(name string) Node {
	if n, ok := b.known[name]; ok {
		return n
	}
	if b.res.Graph.Hidden(name) {
		return Node{Name: name, Kind: Hidden}
	}
	return Node{Name: name, Kind: Factor}
}

func (b *builder) has(name string) bool {
	_, ok := b.place[name]
	return ok
}

// keep adds nodes while there is room.
func (b *builder) keep(names ...string) {
	for _, name := range names {
		if !b.has(name) && len(b.Nodes) < mostNodes {
			b.place[name] = len(b.Nodes)
			b.Nodes = append(b.Nodes, b.node(name))
		}
	}
}

func atMost[T any](n int, items []T) []T { return items[:min(n, len(items))] }

// chooseNodes keeps what matters most first: violated invariants, their suspects
// and the paths between, then confounders and other causes.
func (b *builder) chooseNodes() {
	violated := atMost(mostInvariants, b.res.Violated())
	suspects := b.suspects(violated)
	// An invariant without any of its suspects would look as if it had none.
	violated = slices.DeleteFunc(violated, func(inv *rca.Invariant) bool {
		own := analyze.Having(inv, rca.Suspect)
		shown := func(c *rca.Component) bool { return slices.Contains(suspects, c.Component) }
		return len(own) > 0 && !slices.ContainsFunc(own, shown)
	})
	for _, inv := range violated {
		b.keep(inv.Name)
	}
	b.keep(suspects...)
	for _, inv := range violated {
		b.traceBlame(inv)
	}

	core := slices.Clone(b.Nodes)
	for _, inv := range violated {
		for i := range inv.Ranking {
			if c := &inv.Ranking[i]; analyze.Confounded(inv, c) && len(b.Nodes) < len(core)+mostConfounded {
				b.keep(*c.Difference.Confounder, c.Component)
			}
		}
	}
	for _, n := range core {
		for _, parent := range b.res.Graph.Parents(n.Name) {
			if !b.known[parent].Suspect && !b.noEffect[edge{parent, n.Name}] {
				b.keep(parent)
			}
		}
	}
	if all := b.res.Graph.Nodes(); len(all) <= wholeUpTo || len(b.Nodes) == 0 {
		b.keep(atMost(wholeUpTo, all)...)
	}
}

// suspects lists those of the given invariants, and labels and lists the best leads:
// those that rank above every suspect.
func (b *builder) suspects(violated []*rca.Invariant) []string {
	var list []string
	where := analyze.SuspectIn(violated)
	for _, o := range b.res.Ranking {
		if len(where[o.Component]) > 0 {
			list = append(list, o.Component)
		}
	}
	var leads []rca.Overall
	if len(list) > 0 {
		leads = b.aboveSuspects()
	} else if analyze.AnyVaried(violated) {
		leads = b.res.Candidates()
	}
	return atMost(mostSuspects, append(b.labelLeads(atMost(mostLeads, leads)), list...))
}

// aboveSuspects lists the components that are not cleared and outrank every suspect,
// given that there is one.
func (b *builder) aboveSuspects() []rca.Overall {
	ranking := b.res.Ranking
	top := slices.IndexFunc(ranking, func(o rca.Overall) bool { return b.known[o.Component].Suspect })
	return slices.DeleteFunc(slices.Clone(ranking[:top]), func(o rca.Overall) bool {
		return o.Status == rca.Cleared || o.Rank == ranking[top].Rank
	})
}

// labelLeads writes each lead's place on its node, and returns their names.
func (b *builder) labelLeads(leads []rca.Overall) (names []string) {
	for _, o := range leads {
		names = append(names, o.Component)
		// Leads that tie share a place.
		place := 1 + slices.IndexFunc(leads, func(other rca.Overall) bool { return other.Rank == o.Rank })
		n := b.known[o.Component]
		n.Detail = "lead " + wording.Count(place) + ", " + n.Detail
		b.known[o.Component] = n
	}
	return names
}

// traceBlame sends each suspect's violations along its shortest path to inv, found
// by breadth-first search from inv against the arrows. A second search, which may
// take an arrow without effect, serves the parents of inv that the first missed.
func (b *builder) traceBlame(inv *rca.Invariant) {
	next := map[string]string{inv.Name: inv.Name}
	for _, anyArrow := range []bool{false, true} {
		for queue := []string{inv.Name}; len(queue) > 0; queue = queue[1:] {
			for _, parent := range b.res.Graph.Parents(queue[0]) {
				if _, seen := next[parent]; !seen && (anyArrow || !b.noEffect[edge{parent, queue[0]}]) {
					next[parent] = queue[0]
					queue = append(queue, parent)
				}
			}
		}
	}
	for _, c := range analyze.Having(inv, rca.Suspect) {
		if _, reaches := next[c.Component]; !reaches || !b.has(c.Component) {
			continue
		}
		for at := c.Component; at != inv.Name; at = next[at] {
			b.keep(next[at])
			b.blame[edge{at, next[at]}] += max(0, analyze.InViolations(inv, *c.Influence))
		}
	}
}

// chooseArrows adds the arrows among the chosen nodes, those with the most blame
// first, and words what it leaves out.
func (b *builder) chooseArrows(keepNoEffect bool) (leftOut []string) {
	var directed, twoHeaded []Arrow
	noEffect := 0
	for i, from := range b.Nodes {
		for j, to := range b.Nodes {
			switch e := (edge{from.Name, to.Name}); {
			case !b.res.Graph.HasEdge(e.from, e.to):
			case b.noEffect[e] && b.blame[e] == 0 && !keepNoEffect:
				noEffect++
			default:
				directed = append(directed, Arrow{From: i, To: j, Blame: b.blame[e]})
			}
		}
		for _, spouse := range b.res.Graph.Spouses(from.Name) {
			if j, ok := b.place[spouse]; ok && i < j {
				twoHeaded = append(twoHeaded, Arrow{From: i, To: j, TwoHeaded: true})
			}
		}
	}
	slices.SortStableFunc(directed, func(x, y Arrow) int {
		return cmp.Or(cmp.Compare(y.Blame, x.Blame), cmp.Compare(x.To, y.To))
	})
	b.Arrows = atMost(mostArrows, directed)
	if len(twoHeaded) <= mostTwoHeaded {
		b.Arrows = append(b.Arrows, twoHeaded...)
	}

	if n := len(directed) + len(twoHeaded) - len(b.Arrows); n > 0 {
		leftOut = append(leftOut, wording.Counted(n, "lesser arrow")+" among the nodes shown")
	}
	if noEffect > 0 {
		leftOut = append(leftOut, wording.Counted(noEffect, "arrow")+" along which the log shows no effect")
	}
	return leftOut
}

// nodesLeftOut counts the nodes that were not chosen, by their kind and status.
func (b *builder) nodesLeftOut() (parts []string) {
	status := map[string]rca.Status{}
	for _, o := range b.res.Ranking {
		status[o.Component] = o.Status
	}
	byStatus := map[rca.Status]int{}
	var factors, invariants int
	for _, name := range b.res.Graph.Nodes() {
		switch n := b.node(name); {
		case b.has(name):
		case n.Suspect:
			byStatus[rca.Suspect]++
		case n.Kind == Component:
			byStatus[status[name]]++
		case n.Kind == Invariant:
			invariants++
		default:
			factors++
		}
	}
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, wording.Counted(n, noun))
		}
	}
	add(byStatus[rca.Suspect], "lesser suspect")
	add(byStatus[rca.Unclear], "unclear component")
	add(byStatus[rca.Cleared], "cleared component")
	add(byStatus[rca.Unassessable], "never-varied component")
	add(factors, "factor")
	add(invariants, "invariant")
	return parts
}
