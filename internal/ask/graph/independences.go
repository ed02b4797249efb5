package graph

import (
	"io"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/graphfile"
)

// Independences is a graph that is read only for what it separates. Unlike a causal one,
// it may have selection nodes, and edges whose direction is unknown.
type Independences struct {
	// Graph has the same independences, and a direction for each edge.
	Graph *dag.Graph
	open  []graphfile.OpenEdge
}

// ParseIndependences reads any graph in DOT or dagitty's text.
func ParseIndependences(r io.Reader, name string) (*Independences, error) {
	g := dag.New()
	open, err := graphfile.ReadIndependences(r, name, (*admg.Graph)(g), g)
	return &Independences{g, open}, err
}

func (m *Independences) store() *admg.Graph { return (*admg.Graph)(m.Graph) }

// asWritten gives a path the ends that its edges have in the file.
func (m *Independences) asWritten(path dsep.Path) {
	place := map[string]int{}
	for i, name := range path.Nodes {
		place[name] = i
	}
	for _, e := range m.open {
		a, hasA := place[m.store().Name(e.A)]
		b, hasB := place[m.store().Name(e.B)]
		switch {
		case !hasA || !hasB:
		case b == a+1:
			path.Arrows[a] = e.Arrow(e.A)
		case a == b+1:
			path.Arrows[b] = e.Arrow(e.B)
		}
	}
}
