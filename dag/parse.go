package dag

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/dot"
)

// Parse reads one graph in DOT (digraph { … }) or in dagitty's text (dag { … }).
// Errors start with name and the line; that of a cycle wraps a [*CycleError].
//
// A variable is hidden if it has the attribute latent, hidden, unobserved, l or u, or
// observed=no; adjusted or a puts it in [Graph.Adjusted]. An edge means what a drawing
// shows, given dir, arrowhead, arrowtail and style=invis, and is two-headed if written <->.
// The numbered nodes of causal-learn are named by their labels. Other attributes are
// ignored. Undirected edges and selection nodes are refused, as are files past
// 64 MiB or five million arrows.
func Parse(r io.Reader, name string) (*Graph, error) {
	g := New()
	numbers := numbering{labels: map[string]string{}, squares: map[string]bool{}}
	err := dot.Parse(r, name, dot.Handler{
		Keys: slices.Concat(slices.Collect(maps.Keys(marks)), dot.EdgeKeys, []string{"label", "shape"}),
		Node: func(name string, attributes dot.Attributes) error {
			numbers.noteNode(name, attributes)
			return g.readNode(name, attributes)
		},
		Edge: func(a, arrow, b string, attributes dot.Attributes) error {
			numbers.noteEdge(attributes)
			return g.readEdge(a, arrow, b, attributes)
		},
	})
	if err != nil {
		return nil, err
	}
	return numbers.resolve(g), nil
}

// A mark is what an attribute says of a variable.
type mark uint8

const (
	latent mark = iota + 1
	observed
	adjusted
	selected
)

// marks holds the attributes of dagitty, with their short forms, and those of DoWhy.
var marks = map[string]mark{
	"latent": latent, "l": latent, "unobserved": latent, "u": latent, "hidden": latent,
	"observed": observed,
	"adjusted": adjusted, "a": adjusted,
	"selected": selected, "s": selected, "selection": selected,
}

func (g *Graph) readNode(name string, attributes dot.Attributes) error {
	v := g.store().Add(name)
	for _, a := range attributes {
		switch yes, err := truth(a); {
		case marks[a.Key] == 0, err != nil && len(a.Key) == 1: // such as a=0.3, which is the user's own
		case err != nil:
			return err
		case marks[a.Key] == latent:
			g.store().SetHidden(v, yes)
		case marks[a.Key] == observed:
			g.store().SetHidden(v, !yes)
		case marks[a.Key] == adjusted:
			g.store().SetAdjusted(v, yes)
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
	switch left, right, err := dot.Ends(arrow, attributes); {
	case attributes.Invisible():
		return nil
	case err != nil:
		return err
	case left == dot.Circle || right == dot.Circle:
		return fmt.Errorf("partly directed edges are not supported (%s %s %s has a circle at one end); %s", a, arrow, b, remedy)
	case arrow == "--":
		return fmt.Errorf("undirected edges are not supported (%s -- %s); %s", a, b, remedy)
	case left == dot.Tail && right == dot.Tail:
		return fmt.Errorf("undirected edges are not supported (%s %s %s is drawn with no head); %s", a, arrow, b, remedy)
	case left == right:
		return g.AddBidirected(a, b)
	case left == dot.Head:
		a, b = b, a
	}
	if err := g.AddEdge(a, b); err != nil {
		return fmt.Errorf("%w; remove or reverse one of them", err)
	}
	return nil
}
