// Package picture shows a causal graph, and the blame that flows along it.
//
// choose.go picks the nodes and arrows from an analysis, and colour.go gives them
// their colours. Graphviz places them (graphviz.go), scene.go turns them into shapes
// and labels, and svg.go and png.go draw those, so that both formats show the same
// and Graphviz never sees a name. dot.go leaves the drawing to the user's Graphviz.
// figure.go gives a web page the graph, and beside it one for narrow screens (column.go).
package picture

// Picture is a graph small enough to be read: some tens of nodes.
type Picture struct {
	// Title stands above the graph, and Caption below its legend.
	Title, Caption string
	Nodes          []Node
	Arrows         []Arrow
	subject        subject
}

// subject says what the arrows mean.
type subject uint8

const (
	// causes run from cause to effect.
	causes subject = iota
	// calling runs from caller to callee.
	calling
	// code runs from a function to the failures that a fault in it would explain.
	code
)

// Kind is a node's role, which its shape shows.
type Kind uint8

// The kinds of node.
const (
	Factor Kind = iota
	Component
	Invariant
	Hidden
)

// Node is a variable.
type Node struct {
	Name string
	Kind Kind
	// Detail is printed under the name.
	Detail string
	// Suspect nodes are shaded by Share, their part of all violations.
	Suspect bool
	Share   float64
	// label is the name as it is drawn, if that has been told apart from others.
	label string
}

// Arrow joins two nodes, given by their places in Picture.Nodes.
type Arrow struct {
	From, To  int
	TwoHeaded bool
	// Blame is the number of violations whose blame takes this arrow.
	Blame float64
}

// blamed reports whether the blame rounds to one violation or more.
func (a Arrow) blamed() bool { return a.Blame >= 0.5 }
