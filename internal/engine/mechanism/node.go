package mechanism

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Node is the form of one variable's mechanism, without its numbers. First its state
// is chosen; then, if it runs, it may fail.
type Node struct {
	Var int
	// Needs must hold, or the component is in the state Skipped, come what may.
	Needs   coded.Condition
	Skipped int
	// Exactly one of Rules holds, and chooses the state.
	// If Rules is nil, the logged state stands.
	Rules []Rule
	// Causes is a noisy-OR for failing in one of the states Runs. If it is nil,
	// the logged failures stand.
	Causes []Cause
	// Anchored ties the failures to the logged ones. A run fails if a noise, drawn
	// from Exp(1), is below the hazard of its causes; anchored, that noise is drawn
	// given what the case shows. This keeps ties between failures that the causes
	// miss. It needs Rules to be nil, and at most MaxAnchored causes.
	Anchored bool
	Runs     coded.States
	Failed   int
	// Mended gives the state that each becomes when own failures stop.
	Mended []int
}

// MaxAnchored is the most causes that an anchored node can have, so that those
// that a case meets fit in a word.
const MaxAnchored = 32

// Rule draws a state from chances of its own.
type Rule struct {
	When coded.Condition
	// Drawn holds the states that have a chance. None of them is a failure.
	Drawn coded.States
	// Barred holds the states that a repair cannot impose under this rule.
	Barred coded.States
}

// Cause is a condition of failure.
type Cause struct {
	When coded.Condition
	// Inherited marks a cause that goes on when the component is repaired.
	Inherited bool
}

// RootNode returns a node that keeps each case's logged state.
func RootNode(frame *cases.Frame, v int) Node {
	variable := &frame.Vars[v]
	n := Node{
		Var: v, Runs: variable.Running, Mended: variable.Mended,
		Skipped: variable.Skipped.First(), Failed: variable.Failed.First(),
	}
	for state := len(n.Mended); state < frame.Data.Vars[v].States; state++ {
		n.Mended = append(n.Mended, state) // a factor's
	}
	return n
}

// Root reports whether no other variable has a say in the node's state.
func (n *Node) Root() bool { return n.Needs == nil && n.Rules == nil && n.Causes == nil }

// Conditions returns all that the node looks at: its needs, its rules and its causes.
func (n *Node) Conditions() []coded.Condition {
	all := []coded.Condition{n.Needs}
	for _, r := range n.Rules {
		all = append(all, r.When)
	}
	for _, c := range n.Causes {
		all = append(all, c.When)
	}
	return all
}

// Rule returns the index of the rule that holds where each variable v is in the
// state state(v), or −1 if the node has no rules.
func (n *Node) Rule(state func(v int) int) int {
	return slices.IndexFunc(n.Rules, func(r Rule) bool { return r.When.Holds(state) })
}

// Find returns the node of a variable, or nil.
func Find(nodes []Node, v int) *Node {
	for i := range nodes {
		if nodes[i].Var == v {
			return &nodes[i]
		}
	}
	return nil
}
