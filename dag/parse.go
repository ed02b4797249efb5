package dag

import (
	"io"

	"github.com/mtcause/mtcause/internal/base/graphfile"
)

// Parse reads one graph in DOT (digraph { … }) or in dagitty's text (dag { … }).
// Errors start with name and the line; that of a cycle wraps a [*CycleError].
//
// A variable is hidden if it has the attribute latent, hidden, unobserved, l or u, or
// observed=no. An edge means what a drawing shows, given dir, arrowhead, arrowtail and
// style=invis, and is two-headed if written <->. The numbered nodes of causal-learn are
// named by their labels. The mark adjusted is kept for the writers, and other attributes
// are ignored. Undirected edges, selection nodes and the types mag and pag are refused,
// as are files past 64 MiB or five million arrows.
func Parse(r io.Reader, name string) (*Graph, error) {
	g := New()
	if err := graphfile.ReadCausal(r, name, g.store(), g); err != nil {
		return nil, err
	}
	return g, nil
}
