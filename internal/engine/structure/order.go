package structure

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
)

// Order is what is known of the order of a log's columns before any verdict.
type Order struct {
	// Graph holds the arrows of the user's graph and of the log's `after` keys.
	Graph *dag.Graph
	// Declared is the user's graph, and empty if there is none.
	Declared *dag.Graph

	// calls holds the pairs of a caller and a component that it calls.
	calls map[[2]string]bool
}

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
		if t.Column(name) != nil || o.Declared.Hidden(name) || standsForInputs(t, name) {
			continue
		}
		if near, ok := suggest.Nearest(name, slices.DeleteFunc(slices.Clone(t.Names()), o.Declares)); ok {
			return nil, notes, fmt.Errorf("the graph names %q, which the log lacks; did you mean %q? "+
				"If it is not logged, mark it latent", name, near)
		}
		o.Declared.Hide(name)
		notes.Absent = append(notes.Absent, name)
	}

	o.Graph = o.Declared.Clone()
	for _, name := range o.Declared.Nodes() {
		for _, cause := range o.Causes(name) {
			if to, from := t.Column(name), t.Column(cause); to != nil && from != nil && from.Role() > to.Role() {
				return nil, notes, fmt.Errorf("the graph leads from the %s %q to the %s %q, "+
					"but factors come before components, and components before invariants; "+
					"reverse the arrow, or change a role with --factor or --component", from.Role(), cause, to.Role(), name)
			}
		}
	}

	for _, a := range t.After() {
		o.calls[[2]string{a.To, a.From}] = a.Call
	}
	notes.Cyclic = o.addAfter(t.After())
	return o, notes, nil
}

// standsForInputs reports whether a node is one that an analysis of the log may add.
func standsForInputs(t *logs.Table, node string) bool {
	return slices.ContainsFunc(t.Names(logs.Component), func(name string) bool { return cases.InputsName(name) == node })
}

// Confounded names the components that share a hidden cause with one of a table's
// invariants, and reach it only through other components.
func (o *Order) Confounded(t *logs.Table) []string {
	return slices.DeleteFunc(slices.Clone(t.Names(logs.Component)), func(component string) bool {
		return !o.Declares(component) || !slices.ContainsFunc(t.Names(logs.Invariant), func(invariant string) bool {
			return o.mediated(component, invariant)
		})
	})
}

func (o *Order) mediated(component, invariant string) bool {
	return o.ShareHidden(component, invariant) && !slices.Contains(o.Causes(invariant), component)
}

// addAfter adds the arrows that the user's graph leaves open. Those on a cycle, which
// lie within a strongly connected component, get two heads, and it returns their ends.
func (o *Order) addAfter(arrows []logs.Arrow) (cyclic []string) {
	arrows = slices.DeleteFunc(slices.Clone(arrows), func(a logs.Arrow) bool {
		return a.From == a.To || o.Declares(a.From) && o.Declares(a.To)
	})
	ids := map[string]simple.Node{}
	id := func(name string) simple.Node {
		if _, ok := ids[name]; !ok {
			ids[name] = simple.Node(len(ids))
		}
		return ids[name]
	}
	g := simple.NewDirectedGraph()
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

// Declares reports whether the user's graph names a column.
func (o *Order) Declares(column string) bool { return o.Declared.Has(column) }

// ShareHidden reports whether the user's graph gives two columns a hidden common cause.
func (o *Order) ShareHidden(a, b string) bool {
	g := o.Declared
	if !g.Has(a) || !g.Has(b) {
		return false
	}
	return slices.Contains(g.Spouses(a), b) ||
		slices.ContainsFunc(g.Parents(a), func(parent string) bool { return g.Hidden(parent) && g.HasEdge(parent, b) })
}

// Causes returns a column's parents, looking through hidden nodes.
func (o *Order) Causes(column string) []string {
	if !o.Graph.Has(column) {
		return nil
	}
	var causes []string
	seen := map[string]bool{}
	for queue := slices.Clone(o.Graph.Parents(column)); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		switch {
		case seen[name]:
		case o.Graph.Hidden(name):
			queue = append(queue, o.Graph.Parents(name)...)
		default:
			causes = append(causes, name)
		}
		seen[name] = true
	}
	return causes
}

// Follows reports whether a column is known to come after one of some others.
func (o *Order) Follows(column string, others []string) bool {
	return o.Graph.Has(column) && slices.ContainsFunc(o.Graph.Ancestors(column), func(earlier string) bool {
		return earlier != column && slices.Contains(others, earlier)
	})
}
