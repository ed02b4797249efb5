package dot

import (
	"fmt"
	"strings"
)

// EdgeKeys are the attributes that decide what a drawing shows of an edge.
var EdgeKeys = []string{"dir", "arrowhead", "arrowtail", "style"}

// An End is what an edge shows where it meets a node.
type End uint8

// The ends of an edge. A Circle leaves open whether there is a head.
const (
	Tail End = iota
	Head
	Circle
)

// Ends returns the ends that a drawing shows of an edge. As in Graphviz, dir says which
// ends have a shape, and arrowtail and arrowhead which shape that is. So causal-learn's
// [dir=both, arrowtail=none] is a plain arrow.
func Ends(arrow string, attributes Attributes) (left, right End, err error) {
	if arrow != "->" && arrow != "<-" {
		return endOf(arrow[0]), endOf(arrow[len(arrow)-1]), nil
	}
	tail, head := attributes.Word("arrowtail"), attributes.Word("arrowhead")
	switch dir := attributes.Word("dir"); dir {
	case "", "forward":
		right = min(shape(head), Head) // by itself, a circle is only a style of head
	case "back":
		left = min(shape(tail), Head)
	case "both":
		left, right = shape(tail), shape(head)
	case "none":
	default:
		return Tail, Tail, fmt.Errorf("unknown dir=%q; use forward, back or both", dir)
	}
	if arrow == "<-" {
		return right, left, nil
	}
	return left, right, nil
}

// endOf reads the first or last character of one of dagitty's arrows.
func endOf(c byte) End {
	switch c {
	case '<', '>':
		return Head
	case '@':
		return Circle
	}
	return Tail
}

// shape reads one of Graphviz's arrow shapes, which may join several, as in nonenormal.
func shape(name string) End {
	switch drawn := strings.ReplaceAll(name, "none", ""); {
	case name != "" && drawn == "":
		return Tail
	case drawn == "odot":
		return Circle
	}
	return Head
}
