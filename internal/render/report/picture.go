package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/draw"
	"github.com/mtcause/mtcause/rca"
)

// A graph of more than wholeUpTo variables is pruned to these limits.
const (
	wholeUpTo      = 16
	mostNodes      = 30
	mostInvariants = 8
	mostSuspects   = 12
	mostLeads      = 5
	mostArrows     = 45
	mostTwoHeaded  = 6
)

// Picture shows who is to blame, and by which path. A large graph is pruned, as
// are the arrows that the log rules out, and the caption says what is left out.
func (r Report) Picture() *draw.Picture { return r.picture(false) }

// Graph is Picture with the arrows that the log rules out, for those who will
// give it back as their graph.
func (r Report) Graph() *draw.Picture { return r.picture(true) }

func (r Report) picture(keepIdle bool) *draw.Picture {
	s := &sketch{res: r.Result, keepIdle: keepIdle, idle: map[[2]string]bool{}, graph: r.Result.Graph, place: map[string]int{}, blame: map[[2]string]float64{}}
	if s.graph == nil {
		s.graph = dag.New()
	}
	s.describe()
	s.choose()
	s.connect()
	a := overallAnswer(r.Result)
	s.Title = a.Lead
	if i := slices.IndexFunc(a.More, isCaution); i >= 0 {
		s.Title += " " + a.More[i]
	}
	s.Caption = s.leftOut()
	return &s.Picture
}

// sketch is a picture in the making.
type sketch struct {
	draw.Picture
	res   *rca.Result
	graph *dag.Graph
	// known describes the components and invariants.
	known map[string]draw.Node
	// place gives the index of each chosen node.
	place map[string]int
	// blame counts the violations along each arrow.
	blame       map[[2]string]float64
	arrowsFound int
	// idle marks the arrows into invariants that no condition bears out.
	idle      map[[2]string]bool
	keepIdle  bool
	idleFound int
}

func (s *sketch) describe() {
	s.known = map[string]draw.Node{}
	total := float64(max(1, totalViolations(s.res)))
	where := suspectIn(violated(s.res))
	for _, o := range s.res.Ranking {
		n := draw.Node{Name: o.Component, Kind: draw.Component, Detail: statusWords(o.Status)}
		if o.Status == rca.Suspect {
			n.Suspect, n.Share = true, value(o.Violations)/total
			n.Detail = wholePercent(n.Share) + " of the blame"
			if o.Protective {
				n.Detail = wholePercent(n.Share) + " for being off"
			}
		} else if list := where[o.Component]; len(list) > 0 {
			n.Suspect, n.Detail = true, "suspect for "+wording.Counted(len(list), "invariant")
		}
		s.known[n.Name] = n
	}
	for i := range s.res.Invariants {
		inv := &s.res.Invariants[i]
		detail := wording.Count(inv.Violations) + " of " + wording.Count(inv.Checked) + " violated"
		s.known[inv.Name] = draw.Node{Name: inv.Name, Kind: draw.Invariant, Detail: detail}
		s.markIdle(inv)
	}
}

func (s *sketch) markIdle(inv *rca.Invariant) {
	for _, c := range inv.Ranking {
		names := func(cond rca.Condition) bool { _, ok := cond.When[c.Component]; return ok }
		if (c.Status == rca.Cleared || c.Status == rca.Suspect) && !slices.ContainsFunc(inv.Conditions, names) {
			s.idle[[2]string{c.Component, inv.Name}] = true
		}
	}
}

func statusWords(status rca.Status) string {
	if status == rca.Unassessable {
		return "never varied"
	}
	return string(status)
}

func (s *sketch) node(name string) draw.Node {
	if n, ok := s.known[name]; ok {
		return n
	}
	if s.graph.Hidden(name) {
		return draw.Node{Name: name, Kind: draw.Hidden}
	}
	return draw.Node{Name: name, Kind: draw.Factor}
}

func (s *sketch) has(name string) bool {
	_, ok := s.place[name]
	return ok
}

// keep adds nodes while there is room.
func (s *sketch) keep(names ...string) {
	for _, name := range names {
		if !s.has(name) && len(s.Nodes) < mostNodes {
			s.place[name] = len(s.Nodes)
			s.Nodes = append(s.Nodes, s.node(name))
		}
	}
}

// choose keeps what matters most first: violated invariants, their suspects and
// the paths between, then other causes and confounders.
func (s *sketch) choose() {
	broken, _ := first(violated(s.res), mostInvariants)
	suspects := s.suspects(broken)
	// An invariant without any of its suspects would look as if it had none.
	broken = slices.DeleteFunc(broken, func(inv *rca.Invariant) bool {
		own := names(having(inv, rca.Suspect))
		return len(own) > 0 && !slices.ContainsFunc(own, func(name string) bool { return slices.Contains(suspects, name) })
	})
	for _, inv := range broken {
		s.keep(inv.Name)
	}
	s.keep(suspects...)
	for _, inv := range broken {
		s.traceBlame(inv)
	}
	core := slices.Clone(s.Nodes)
	for _, inv := range broken {
		for i := range inv.Ranking {
			if c := &inv.Ranking[i]; confounded(inv, c) && len(s.Nodes) < len(core)+4 {
				s.keep(*c.Difference.Confounder, c.Component)
			}
		}
	}
	for _, n := range core {
		for _, parent := range s.graph.Parents(n.Name) {
			if !s.known[parent].Suspect && !s.idle[[2]string{parent, n.Name}] {
				s.keep(parent)
			}
		}
	}
	if all := s.graph.Nodes(); len(all) <= wholeUpTo || len(s.Nodes) == 0 {
		all, _ = first(all, wholeUpTo)
		s.keep(all...)
	}
}

// suspects lists those of the given invariants, or else the best leads.
func (s *sketch) suspects(broken []*rca.Invariant) []string {
	var list []string
	where := suspectIn(broken)
	for _, o := range s.res.Ranking {
		if len(where[o.Component]) > 0 {
			list = append(list, o.Component)
		}
	}
	if len(list) == 0 && contrasts(broken) {
		open, _ := first(overallRows(s.res), mostLeads)
		for _, o := range open {
			list = append(list, o.Component)
			n := s.known[o.Component]
			n.Detail = "lead " + wording.Count(1+slices.IndexFunc(open, func(p rca.Overall) bool { return p.Rank == o.Rank })) + ", " + n.Detail
			s.known[o.Component] = n
		}
	}
	list, _ = first(list, mostSuspects)
	return list
}

// traceBlame sends each suspect's violations along its shortest path to inv. It
// takes an idle arrow only where there is no other way.
func (s *sketch) traceBlame(inv *rca.Invariant) {
	next := map[string]string{inv.Name: inv.Name}
	for _, takeIdle := range []bool{false, true} {
		for queue := []string{inv.Name}; len(queue) > 0; queue = queue[1:] {
			for _, parent := range s.graph.Parents(queue[0]) {
				if _, seen := next[parent]; !seen && (takeIdle || !s.idle[[2]string{parent, queue[0]}]) {
					next[parent] = queue[0]
					queue = append(queue, parent)
				}
			}
		}
	}
	for _, c := range having(inv, rca.Suspect) {
		if _, reaches := next[c.Component]; !reaches || !s.has(c.Component) {
			continue
		}
		for at := c.Component; at != inv.Name; at = next[at] {
			s.keep(next[at])
			s.blame[[2]string{at, next[at]}] += max(0, cases(inv, value(c.Influence)))
		}
	}
}

// connect adds the arrows among the chosen nodes, the most telling first.
func (s *sketch) connect() {
	var twoHeaded []draw.Arrow
	for i, from := range s.Nodes {
		for j, to := range s.Nodes {
			switch ends := [2]string{from.Name, to.Name}; {
			case !s.graph.HasEdge(from.Name, to.Name):
			case s.idle[ends] && s.blame[ends] == 0 && !s.keepIdle:
				s.idleFound++
			default:
				s.Arrows = append(s.Arrows, draw.Arrow{From: i, To: j, Blame: s.blame[ends]})
			}
		}
		for _, spouse := range s.graph.Spouses(from.Name) {
			if j, ok := s.place[spouse]; ok && i < j {
				twoHeaded = append(twoHeaded, draw.Arrow{From: i, To: j, TwoHeaded: true})
			}
		}
	}
	s.arrowsFound = len(s.Arrows) + len(twoHeaded)
	slices.SortStableFunc(s.Arrows, func(a, b draw.Arrow) int {
		return cmp.Or(cmp.Compare(b.Blame, a.Blame), cmp.Compare(a.To, b.To))
	})
	s.Arrows, _ = first(s.Arrows, mostArrows)
	if len(twoHeaded) <= mostTwoHeaded {
		s.Arrows = append(s.Arrows, twoHeaded...)
	}
}

func (s *sketch) leftOut() string {
	status := map[string]rca.Status{}
	for _, o := range s.res.Ranking {
		status[o.Component] = o.Status
	}
	counts := map[string]int{}
	for _, name := range s.graph.Nodes() {
		switch n := s.node(name); {
		case s.has(name):
		case n.Suspect:
			counts["lesser suspect"]++
		case n.Kind == draw.Component:
			counts[strings.ReplaceAll(statusWords(status[name]), " ", "-")+" component"]++
		case n.Kind == draw.Invariant:
			counts["invariant"]++
		default:
			counts["factor"]++
		}
	}
	var parts []string
	for _, noun := range []string{"lesser suspect", "unclear component", "cleared component", "never-varied component", "factor", "invariant"} {
		if counts[noun] > 0 {
			parts = append(parts, wording.Counted(counts[noun], noun))
		}
	}
	if n := s.arrowsFound - len(s.Arrows); n > 0 {
		parts = append(parts, wording.Counted(n, "lesser arrow")+" among the nodes shown")
	}
	if s.idleFound > 0 {
		parts = append(parts, wording.Counted(s.idleFound, "arrow")+" along which the log shows no effect")
	}
	if len(parts) == 0 {
		return ""
	}
	return "Left out: " + wording.List(parts, "and", len(parts)) + "."
}
