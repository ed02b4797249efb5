// Package system learns how the parts of a system under test hang together,
// whatever its verdicts: which comes after which, what decides that a part runs
// or fails, and which combinations cannot exist.
package system

import (
	"context"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/logs"
)

// System is a log's frame with the known order of its components. It learns
// about a variable when first asked, and is safe for concurrent use.
type System struct {
	*frame.Frame
	// Order holds the arrows that are known, among the log's columns.
	Order *Order

	ctx               context.Context
	parents, children [][]int // among components
	known             []knowledge
	mixes             lazy[mixes]
}

type knowledge struct {
	cross     lazy[*frame.Cross]
	mechanism lazy[*Mechanism]
	barred    lazy[map[int][]bool]
	factors   lazy[[]int]
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// New reads a table's system. A component in broken counts as failed wherever
// one of its listed invariants is violated.
func New(ctx context.Context, t *logs.Table, order *Order, broken map[string][]*logs.Column) *System {
	f := frame.New(t, frame.Options{Broken: broken, Downstream: func(name string) bool {
		return slices.ContainsFunc(order.Causes(name), func(cause string) bool { return t.Column(cause).Role() == logs.Component })
	}})
	s := &System{Frame: f, Order: &Order{order.Graph.Clone(), order.Declared, order.calls}, ctx: ctx, known: make([]knowledge, len(f.Vars))}
	s.inferOrder()
	s.link()
	return s
}

// link carries the order over from columns to variables. Components that the
// log cannot tell apart take the parents of the earliest.
func (s *System) link() {
	s.parents, s.children = make([][]int, len(s.Vars)), make([][]int, len(s.Vars))
	linked := make([]bool, len(s.Vars))
	for _, name := range s.Order.Graph.Order() {
		v, ok := s.Find(name)
		if !ok || linked[v] || s.Vars[v].Factor || s.Vars[v].Owner != nil {
			continue
		}
		linked[v] = true
		for _, cause := range s.Order.Causes(name) {
			if u, ok := s.Find(cause); ok && u != v && !s.Vars[u].Factor && !slices.Contains(s.parents[v], u) {
				s.parents[v], s.children[u] = append(s.parents[v], u), append(s.children[u], v)
			}
		}
		slices.Sort(s.parents[v])
	}
}

// Parents returns the components whose output v is known to use.
func (s *System) Parents(v int) []int { return s.parents[v] }

// Callees returns the parents that v calls. Their failures reach it, but it
// decides whether they run.
func (s *System) Callees(v int) []int {
	return slices.DeleteFunc(slices.Clone(s.parents[v]), func(u int) bool {
		for _, caller := range s.Vars[v].Members {
			if slices.ContainsFunc(s.Vars[u].Members, func(callee frame.Member) bool { return s.Order.calls[[2]string{caller.Name, callee.Name}] }) {
				return false
			}
		}
		return true
	})
}

// Assigned reports whether something else settles that a component runs: it is
// part of a call graph, or an option of a choice.
func (s *System) Assigned(v int) bool {
	return s.Vars[v].Exclusive || len(s.Callees(v)) > 0 ||
		slices.ContainsFunc(s.children[v], func(caller int) bool { return slices.Contains(s.Callees(caller), v) })
}

// Ancestors returns the components known to come before v.
func (s *System) Ancestors(v int) []int { return Reach(v, s.Parents) }

// Descendants returns the components known to come after v.
func (s *System) Descendants(v int) []int {
	return Reach(v, func(u int) []int { return s.children[u] })
}

// Reach returns what one or more steps from v lead to, in rising order.
func Reach(v int, step func(int) []int) []int {
	var found []int
	seen := map[int]bool{}
	for queue := slices.Clone(step(v)); len(queue) > 0; queue = queue[1:] {
		if u := queue[0]; !seen[u] {
			seen[u], found, queue = true, append(found, u), append(queue, step(u)...)
		}
	}
	slices.Sort(found)
	return found
}

// Related returns the components known to come before or after v.
func (s *System) Related(v int) map[int]bool {
	related := map[int]bool{}
	for _, u := range slices.Concat(s.Ancestors(v), s.Descendants(v)) {
		related[u] = true
	}
	return related
}

// Fixed reports whether the user's graph names both variables, and so settles
// what lies between them.
func (s *System) Fixed(u, v int) bool {
	return s.Order.Declares(s.Vars[u].Members[0].Column) && s.Order.Declares(s.Vars[v].Members[0].Column)
}

// MayCause reports whether the user's graph allows an arrow from u to a column.
func (s *System) MayCause(u int, column string) bool {
	return !s.Order.Declares(column) || slices.ContainsFunc(s.Vars[u].Members, func(m frame.Member) bool {
		return !s.Order.Declares(m.Column) || slices.Contains(s.Order.Causes(column), m.Column)
	})
}

// Crossed returns the counts of v against all other variables.
func (s *System) Crossed(v int) *frame.Cross {
	return s.known[v].cross.get(func() *frame.Cross { return s.Cross(v) })
}

// Ran returns the states in which a component ran.
func (s *System) Ran(v int) coded.States { return s.Vars[v].Running.Or(s.Vars[v].Failed) }

// Order is what is known of the order of a log's columns before any verdict.
type Order struct {
	// Graph holds the arrows of the user's graph and of the log's `after` keys.
	Graph *dag.Graph
	// Declared is the user's graph, and empty if there is none.
	Declared *dag.Graph

	// calls holds the pairs of a caller and a component that it calls.
	calls map[[2]string]bool
}

// Declares reports whether the user's graph names a column.
func (o *Order) Declares(column string) bool { return o.Declared.Has(column) }

// shareHidden reports whether the user's graph gives two columns a hidden common cause.
func (o *Order) shareHidden(a, b string) bool {
	g := o.Declared
	return g.Has(a) && g.Has(b) && (slices.Contains(g.Spouses(a), b) ||
		slices.ContainsFunc(g.Parents(a), func(parent string) bool { return g.Hidden(parent) && g.HasEdge(parent, b) }))
}

// Causes returns a column's parents, looking through hidden nodes.
func (o *Order) Causes(column string) []string {
	if !o.Graph.Has(column) {
		return nil
	}
	var causes []string
	seen := map[string]bool{}
	for queue := slices.Clone(o.Graph.Parents(column)); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; seen[name] {
			continue
		} else if seen[name] = true; o.Graph.Hidden(name) {
			queue = append(queue, o.Graph.Parents(name)...)
		} else {
			causes = append(causes, name)
		}
	}
	return causes
}
