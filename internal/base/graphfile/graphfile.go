// Package graphfile gives the nodes and edges of a DOT or dagitty file their causal meaning.
package graphfile

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/dot"
)

// A Linker adds arrows to a graph, and says why it cannot. It is a *dag.Graph.
type Linker interface {
	AddEdge(from, to string) error
	AddBidirected(a, b string) error
}

// ReadCausal reads a file that must be one causal graph. The linker adds to g.
func ReadCausal(in io.Reader, name string, g *admg.Graph, linker Linker) error {
	return (&reader{g: g, linker: linker, causal: true}).read(in, name)
}

// ReadIndependences also reads the files that only say what is independent: those with
// selection nodes, which become g's given ones, and MAGs, PAGs and PDAGs, of which g is
// one member. It returns the edges whose direction it chose.
func ReadIndependences(in io.Reader, name string, g *admg.Graph, linker Linker) ([]OpenEdge, error) {
	r := &reader{g: g, linker: linker}
	if err := r.read(in, name); err != nil {
		return nil, err
	}
	if err := orient(g, r.open); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r.open, nil
}

type reader struct {
	g      *admg.Graph
	linker Linker
	// causal is set if the caller takes each arrow for a cause.
	causal bool
	open   []OpenEdge
}

// onlySeparation ends the refusal of a file that is no single causal graph.
const onlySeparation = "; as it stands, only `mtcause dsep` can use this graph"

func (r *reader) read(in io.Reader, name string) error {
	numbers := numbering{labels: map[string]string{}, squares: map[string]bool{}}
	err := dot.Parse(in, name, dot.Handler{
		Keys: slices.Concat(slices.Collect(maps.Keys(marks)), dot.EdgeKeys, []string{"label", "shape"}),
		Type: r.checkType,
		Node: func(name string, attributes dot.Attributes) error {
			numbers.noteNode(name, attributes)
			return r.node(name, attributes)
		},
		Edge: func(a, arrow, b string, attributes dot.Attributes) error {
			numbers.noteEdge(attributes)
			return r.edge(a, arrow, b, attributes)
		},
	})
	if err == nil {
		numbers.resolve(r.g)
	}
	return err
}

func (r *reader) checkType(kind string) error {
	if r.causal && (kind == "mag" || kind == "pag") {
		return fmt.Errorf("an arrow of a %s may hide a common cause; write a dag, with <-> for each such cause%s", kind, onlySeparation)
	}
	return nil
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

func (r *reader) node(name string, attributes dot.Attributes) error {
	v := r.g.Add(name)
	for _, a := range attributes {
		switch yes, err := truth(a); {
		case marks[a.Key] == 0, err != nil && len(a.Key) == 1: // such as a=0.3, which is the user's own
		case err != nil:
			return err
		case marks[a.Key] == latent:
			r.g.SetHidden(v, yes)
		case marks[a.Key] == observed:
			r.g.SetHidden(v, !yes)
		case marks[a.Key] == adjusted:
			r.g.SetAdjusted(v, yes)
		case yes && r.causal:
			return a.Errorf("selection nodes are not supported here, since selected cases can bias any effect; remove [%s]%s", a.Key, onlySeparation)
		case yes:
			r.g.Give(v)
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

func (r *reader) edge(a, arrow, b string, attributes dot.Attributes) error {
	left, right, err := dot.Ends(arrow, attributes)
	switch {
	case attributes.Invisible():
		return nil
	case err != nil:
		return err
	case left == dot.Head && right == dot.Head:
		return r.linker.AddBidirected(a, b)
	case left == dot.Tail && right == dot.Head:
		return r.arrow(a, b)
	case left == dot.Head && right == dot.Tail:
		return r.arrow(b, a)
	case r.causal:
		const remedy = "write -> for a cause, or <-> for a hidden common cause" + onlySeparation
		if left == dot.Circle || right == dot.Circle {
			return fmt.Errorf("partly directed edges are not supported (%s %s %s has a circle at one end); %s", a, arrow, b, remedy)
		}
		if arrow != "--" {
			b += " is drawn with no head"
		}
		return fmt.Errorf("undirected edges are not supported (%s %s %s); %s", a, arrow, b, remedy)
	case a == b:
		return fmt.Errorf("an edge joins %q to itself; remove it", a)
	}
	r.open = append(r.open, OpenEdge{r.g.Add(a), r.g.Add(b), left, right})

	// A PAG has a member in which a circle is the opposite of the edge's other end (Zhang,
	// "On the completeness of orientation rules for causal discovery", 2008, theorem 2).
	switch {
	case left == right:
		return nil
	case right == dot.Head || left == dot.Tail:
		return r.arrow(a, b)
	}
	return r.arrow(b, a)
}

func (r *reader) arrow(from, to string) error {
	if err := r.linker.AddEdge(from, to); err != nil {
		return fmt.Errorf("%w; remove or reverse one of them", err)
	}
	return nil
}
