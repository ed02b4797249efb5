package system

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
)

// Notes holds what was odd about the order that the user gave.
type Notes struct {
	// Absent names the nodes of the graph that the log lacks. They count as hidden.
	Absent []string
	// Cyclic names the components that `after` keys put in a cycle.
	Cyclic []string
}

// NewOrder joins the user's graph, which may be nil, with a table's `after` keys.
func NewOrder(t *logs.Table, declared *dag.Graph) (*Order, Notes, error) {
	var notes Notes
	o := &Order{Declared: dag.New(), calls: map[[2]string]bool{}}
	if declared != nil {
		o.Declared = declared.Clone()
	}
	for _, name := range o.Declared.Nodes() {
		if t.Column(name) != nil || o.Declared.Hidden(name) {
			continue
		}
		if near, ok := suggest.Nearest(name, slices.DeleteFunc(slices.Clone(t.Names()), o.Declares)); ok {
			return nil, notes, fmt.Errorf("the graph names %q, which the log lacks; did you mean %q? If it is not logged, mark it latent", name, near)
		}
		o.Declared.Hide(name)
		notes.Absent = append(notes.Absent, name)
	}
	o.Graph = o.Declared.Clone()
	for _, name := range o.Declared.Nodes() {
		for _, cause := range o.Causes(name) {
			if to, from := t.Column(name), t.Column(cause); to != nil && from.Role() > to.Role() {
				return nil, notes, fmt.Errorf("the graph leads from the %s %q to the %s %q, but factors come before components, and components before invariants; reverse the arrow, or change a role with --factor or --component",
					from.Role(), cause, to.Role(), name)
			}
		}
	}
	for _, a := range t.After() {
		o.calls[[2]string{a.To, a.From}] = a.Call
	}
	notes.Cyclic = o.addAfter(t.After())
	return o, notes, nil
}

// addAfter adds the arrows that the user's graph leaves open. Those on a cycle
// get two heads, and it returns their ends.
func (o *Order) addAfter(arrows []logs.Arrow) (cyclic []string) {
	arrows = slices.DeleteFunc(slices.Clone(arrows), func(a logs.Arrow) bool { return a.From == a.To || o.Declares(a.From) && o.Declares(a.To) })
	g, ids := simple.NewDirectedGraph(), map[string]simple.Node{}
	id := func(name string) simple.Node {
		if _, ok := ids[name]; !ok {
			ids[name] = simple.Node(len(ids))
		}
		return ids[name]
	}
	for _, a := range arrows {
		g.SetEdge(simple.Edge{F: id(a.From), T: id(a.To)})
	}
	part := make([]int, len(ids))
	for n, nodes := range topo.TarjanSCC(g) {
		for _, node := range nodes {
			part[node.ID()] = n
		}
	}
	for _, a := range arrows {
		if part[id(a.From)] == part[id(a.To)] || o.Graph.AddEdge(a.From, a.To) != nil {
			_ = o.Graph.AddBidirected(a.From, a.To) // fails only on equal ends
			cyclic = append(cyclic, a.From, a.To)
		}
	}
	slices.Sort(cyclic)
	return slices.Compact(cyclic)
}

// orderBudget bounds the steps of inferOrder; past it, only the components that
// fail most are looked at.
const orderBudget = 1e8

// inferOrder adds the arrows that failures give away: a component that runs
// only after another's failure is its fallback, and one that runs, or is
// skipped, exactly when any of some others failed comes after them.
func (s *System) inferOrder() {
	var failing []int
	for v := range s.Vars {
		if !s.Vars[v].Factor && s.Vars[v].Failed.Len() > 0 {
			failing = append(failing, v)
		}
	}
	failures := func(v int) float64 { return s.Total(v, s.Vars[v].Failed) }
	slices.SortStableFunc(failing, func(a, b int) int { return cmp.Compare(failures(b), failures(a)) })
	failing = failing[:min(len(failing), orderBudget/(20*len(s.Vars)+len(s.Rows)))]
	// A pattern counts if chance would show it once in e^needed tries.
	needed := math.Log(float64(len(failing)*len(s.Vars))) + frame.Enough/2

	stoppers, starters, tally := map[int][]int{}, map[int][]int{}, s.Data.NewTally()
	for _, x := range failing {
		s.Tally(tally, s.Data.Meeting(s.Rows, coded.Condition{{Var: x, States: s.Vars[x].Failed}}))
		for v := range s.Vars {
			if v == x || s.Vars[v].Factor || s.Vars[v].Skipped.Len() == 0 || s.Data.Vars[v].States < 2 || s.Fixed(x, v) {
				continue
			}
			ran, total := 0.0, s.Total(v, s.Ran(v))
			for state, sums := range tally.Of(v) {
				if s.Ran(v).Has(state) {
					ran += sums.Cases
				}
			}
			if ran == 0 {
				stoppers[v] = append(stoppers[v], x)
			} else if ran == total && -total*math.Log(failures(x)/s.Cases) >= needed {
				s.addArrow(x, v)
			} else if ran == failures(x) {
				starters[v] = append(starters[v], x)
			}
		}
	}
	for v := range s.Vars {
		follows := func(states coded.States, causes []int) {
			if cases := s.Total(v, states); len(causes) > 0 && -cases*math.Log(cases/s.Cases) >= needed && s.onlyAfter(v, states, causes) {
				for _, x := range causes {
					s.addArrow(x, v)
				}
			}
		}
		follows(s.Vars[v].Skipped, stoppers[v])
		follows(s.Ran(v), starters[v])
	}
}

// onlyAfter reports whether one of some components failed wherever v was in one
// of some states.
func (s *System) onlyAfter(v int, states coded.States, causes []int) bool {
	for _, row := range s.Rows {
		if states.Has(s.Code(v, row)) && !slices.ContainsFunc(causes, func(x int) bool { return s.Vars[x].Failed.Has(s.Code(x, row)) }) {
			return false
		}
	}
	return true
}

func (s *System) addArrow(from, to int) {
	for _, m := range s.Vars[to].Members {
		// An order that is already known wins over one that would reverse it.
		_ = s.Order.Graph.AddEdge(s.Vars[from].Name(), m.Name)
	}
}
