package dag

import (
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/dot"
)

// Parse reads one graph in DOT (digraph { … }) or in dagitty's text (dag { … }).
// Errors start with name and the line; that of a cycle wraps a [*CycleError].
//
// A variable is hidden if it has the attribute latent, hidden or unobserved, or
// observed=no. An arrow is two-headed if it is written <-> or has dir=both;
// dir=back turns it round and style=invis drops it. Other attributes are
// ignored. Undirected edges and selection nodes are refused, as are files past
// 64 MiB or five million arrows.
func Parse(r io.Reader, name string) (*Graph, error) {
	g := New()
	keys := []string{"latent", "hidden", "unobserved", "observed", "selected", "selection", "dir", "style"}
	if err := dot.Parse(r, name, dot.Handler{Keys: keys, Node: g.readNode, Edge: g.readEdge}); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) readNode(name string, attributes dot.Attributes) error {
	v := g.store().Add(name)
	for _, a := range attributes {
		if a.Key == "dir" || a.Key == "style" {
			continue
		}
		switch yes, err := truth(a); {
		case err != nil:
			return err
		case a.Key == "observed":
			g.store().SetHidden(v, !yes)
		case a.Key != "selected" && a.Key != "selection":
			g.store().SetHidden(v, yes)
		case yes:
			return a.Errorf("selection nodes are not supported; remove [%s] and condition on the variable instead", a.Key)
		}
	}
	return nil
}

func truth(a dot.Attribute) (bool, error) {
	switch strings.ToLower(a.Value) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	}
	return false, a.Errorf("%s=%q is neither true nor false", a.Key, a.Value)
}

func (g *Graph) readEdge(a, arrow, b string, attributes dot.Attributes) error {
	const remedy = "write -> for a cause, or <-> for a hidden common cause"
	switch dir := attributes.Word("dir"); {
	case attributes.Invisible():
		return nil
	case strings.Contains(arrow, "@"):
		return fmt.Errorf("partly directed edges are not supported (%s %s %s); %s", a, arrow, b, remedy)
	case arrow == "--":
		return fmt.Errorf("undirected edges are not supported (%s -- %s); %s", a, b, remedy)
	case dir == "none":
		return fmt.Errorf("undirected edges are not supported (%s %s %s with dir=none); %s", a, arrow, b, remedy)
	case arrow == "<->" || dir == "both":
		return g.AddBidirected(a, b)
	case dir != "" && dir != "forward" && dir != "back":
		return fmt.Errorf("unknown dir=%q; use forward, back or both", dir)
	case (arrow == "<-") != (dir == "back"):
		a, b = b, a
	}
	if err := g.AddEdge(a, b); err != nil {
		return fmt.Errorf("%w; remove or reverse one of them", err)
	}
	return nil
}
