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

// New shows who is to blame, and by which path. A large graph is pruned, but keeps the
// components that the title names, and the caption says what is left out. So are the
// arrows along which the log shows no effect, unless keepNoEffect is set.
func New(res *analyze.Result, title string, named []string, keepNoEffect bool) *Picture {
	b := newBuilder(res, named, wording.Labels(res.Graph.Nodes(), nameColumns))
	b.chooseNodes()
	if all := res.Graph.Nodes(); len(all) <= wholeUpTo || len(b.Nodes) == 0 {
		b.keep(atMost(wholeUpTo, all)...)
	}
	arrowsLeftOut := b.chooseArrows(keepNoEffect)
	b.Title = title
	b.leaveOut(append(b.nodesLeftOut(), arrowsLeftOut...))
	// With all its arrows, the picture may be given back as a graph, and so has only variables.
	if !keepNoEffect {
		b.sumUpTheRest()
	}
	return &b.Picture
}

// Paths returns a function that shows the paths into one invariant, with the shares of
// that invariant's violations. It too keeps the components that are named.
func Paths(res *analyze.Result) func(inv *rca.Invariant, named []string) *Picture {
	labels := wording.Labels(res.Graph.Nodes(), nameColumns)
	return func(inv *rca.Invariant, named []string) *Picture {
		b := newBuilder(alone(res, inv), named, labels)
		b.chooseNodes()
		arrowsLeftOut := b.chooseArrows(false)
		b.leaveOut(append(b.componentsLeftOut(), arrowsLeftOut...))
		return &b.Picture
	}
}

// alone is a result as if inv were its only invariant.
func alone(res *analyze.Result, inv *rca.Invariant) *analyze.Result {
	own := &rca.Result{Invariants: []rca.Invariant{*inv}, Graph: res.Graph}
	for _, c := range inv.Ranking {
		o := rca.Overall{Rank: c.Rank, Component: c.Component, Status: c.Status, Protective: c.Protective}
		if c.Influence != nil {
			o.Violations = new(analyze.InViolations(inv, *c.Influence))
		}
		own.Ranking = append(own.Ranking, o)
	}
	return &analyze.Result{Result: own}
}

func newBuilder(res *analyze.Result, named []string, labels map[string]string) *builder {
	b := &builder{
		res:      res,
		labels:   labels,
		known:    map[string]Node{},
		place:    map[string]int{},
		blame:    map[edge]float64{},
		noEffect: map[edge]bool{},
	}
	b.describeNodes()
	for _, name := range named {
		if !slices.Contains(b.named, name) && len(b.named) < mostSuspects {
			b.named = append(b.named, name)
		}
	}
	return b
}

// leaveOut writes the caption.
func (b *builder) leaveOut(parts []string) {
	if len(parts) > 0 {
		b.Caption = "Left out: " + wording.List(parts, "and", len(parts)) + "."
	}
}

type edge struct{ from, to string }

// builder chooses what a picture shows.
type builder struct {
	Picture
	res *analyze.Result
	// named holds the variables that must be shown.
	named  []string
	labels map[string]string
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
			n := b.node(name)
			n.label = b.labels[name]
			b.Nodes = append(b.Nodes, n)
		}
	}
}

func atMost[T any](n int, items []T) []T { return items[:min(n, len(items))] }

// chooseNodes keeps what matters most first: violated invariants, their suspects
// and the paths between, then confounders and other causes.
func (b *builder) chooseNodes() {
	violated := b.invariants()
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
}

// invariants chooses, for each named component and then each suspect by its rank, the
// invariant in which it has the most blame. The most violated others fill the rest.
func (b *builder) invariants() []*rca.Invariant {
	violated := b.res.Violated()
	worst := map[string]*rca.Invariant{}
	most := map[string]float64{}
	for _, inv := range violated {
		for _, c := range analyze.Having(inv, rca.Suspect) {
			if blame := analyze.InViolations(inv, *c.Influence); worst[c.Component] == nil || blame > most[c.Component] {
				worst[c.Component], most[c.Component] = inv, blame
			}
		}
	}
	chosen := map[*rca.Invariant]bool{}
	choose := func(inv *rca.Invariant) {
		if inv != nil && len(chosen) < mostInvariants {
			chosen[inv] = true
		}
	}
	for _, name := range b.named {
		choose(worst[name])
	}
	for _, o := range b.res.Ranking {
		choose(worst[o.Component])
	}
	for _, inv := range violated {
		choose(inv)
	}
	violated = slices.DeleteFunc(violated, func(inv *rca.Invariant) bool { return !chosen[inv] })
	// That of the first named component goes first, and so comes out on top.
	if len(b.named) > 0 && worst[b.named[0]] != nil {
		top := worst[b.named[0]]
		violated = slices.Insert(slices.DeleteFunc(violated, func(inv *rca.Invariant) bool { return inv == top }), 0, top)
	}
	return violated
}

// suspects lists the named variables, the best leads, which it labels, and the suspects
// of the given invariants. The best leads are those that rank above every suspect.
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
	list = slices.DeleteFunc(append(b.labelLeads(atMost(mostLeads, leads)), list...), func(name string) bool {
		return slices.Contains(b.named, name)
	})
	return atMost(mostSuspects, slices.Concat(b.named, list))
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

// sumUpTheRest draws as one node the invariants that are left out and blame a named
// component, whose arrows would otherwise belie its share.
func (b *builder) sumUpTheRest() {
	invariants := map[string]bool{}
	blame := map[string]float64{}
	for _, inv := range b.res.Violated() {
		for _, c := range analyze.Having(inv, rca.Suspect) {
			if slices.Contains(b.named, c.Component) && !b.has(inv.Name) {
				invariants[inv.Name] = true
				blame[c.Component] += analyze.InViolations(inv, *c.Influence)
			}
		}
	}
	if len(invariants) == 0 {
		return
	}
	for _, name := range b.named {
		if blame[name] > 0 {
			b.Arrows = append(b.Arrows, Arrow{From: b.place[name], To: len(b.Nodes), Blame: blame[name]})
		}
	}
	b.Nodes = append(b.Nodes, Node{Name: wording.Counted(len(invariants), "more invariant"), Kind: Invariant})
}

// componentsLeftOut counts the components that were not chosen, by their status.
func (b *builder) componentsLeftOut() []string {
	left := map[rca.Status]int{}
	for _, o := range b.res.Ranking {
		switch {
		case b.has(o.Component):
		case b.known[o.Component].Suspect:
			left[rca.Suspect]++
		default:
			left[o.Status]++
		}
	}
	return slices.Concat(
		ifAny(left[rca.Suspect], "lesser suspect"), ifAny(left[rca.Unclear], "unclear component"),
		ifAny(left[rca.Cleared], "cleared component"), ifAny(left[rca.Unassessable], "never-varied component"))
}

// nodesLeftOut counts the factors and invariants too.
func (b *builder) nodesLeftOut() []string {
	left := map[Kind]int{}
	for _, name := range b.res.Graph.Nodes() {
		if !b.has(name) {
			left[b.node(name).Kind]++
		}
	}
	return slices.Concat(b.componentsLeftOut(), ifAny(left[Factor]+left[Hidden], "factor"), ifAny(left[Invariant], "invariant"))
}

func ifAny(n int, noun string) []string {
	if n == 0 {
		return nil
	}
	return []string{wording.Counted(n, noun)}
}
