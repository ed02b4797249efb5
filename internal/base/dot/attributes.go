package dot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Attribute is key=value, with the key in lower case. A key alone has the value
// true.
type Attribute struct {
	Key, Value string
	line       int
}

// Errorf returns an error that Parse reports at the attribute's line.
func (a Attribute) Errorf(format string, args ...any) error {
	return lineError{fmt.Errorf(format, args...), a.line}
}

type lineError struct {
	error
	line int
}

// Attributes holds the last value given to each key, in the order of the file.
type Attributes []Attribute

// Get returns the value of a key, or "".
func (list Attributes) Get(key string) string {
	for _, a := range list {
		if a.Key == key {
			return a.Value
		}
	}
	return ""
}

// Word returns the value of a key in lower case.
func (list Attributes) Word(key string) string { return strings.ToLower(list.Get(key)) }

// Invisible reports whether an edge serves only the layout of a drawing.
func (list Attributes) Invisible() bool { return strings.Contains(list.Word("style"), "invis") }

// with returns a list in which the given attributes replace those of the same keys.
func (list Attributes) with(given ...Attribute) Attributes {
	for _, a := range given {
		list = append(slices.DeleteFunc(slices.Clone(list), func(old Attribute) bool { return old.Key == a.Key }), a)
	}
	return list
}

// defaults is what node […] and edge […] have set in a block.
type defaults struct{ node, edge Attributes }

// attributes reads any number of [key=value, …] lists on top of inherited ones.
func (p *parser) attributes(inherited Attributes) Attributes {
	list := inherited
	for p.accept("[") {
		for p.err == nil && !p.accept("]") {
			if p.accept(",") || p.accept(";") {
				continue
			}
			if a := p.attribute(); slices.Contains(p.Keys, a.Key) {
				list = list.with(a)
			}
		}
	}
	return list
}

func (p *parser) attribute() Attribute {
	if !p.tok.isName() {
		p.failf("expected an attribute or ] but found %v", p.tok)
	}
	a := Attribute{line: p.tok.line, Value: "true"}
	a.Key = strings.ToLower(p.name())
	if p.accept("=") {
		a.Value = strings.TrimSpace(p.name())
	}
	return a
}

func (p *parser) node(line int, name string, attributes Attributes) {
	if p.err != nil {
		return
	}
	if err := p.Node(name, attributes); err != nil {
		if at, ok := errors.AsType[lineError](err); ok {
			line = at.line
		}
		p.fail(line, err)
	}
}

// join passes on an edge from each of left to each of right.
func (p *parser) join(left, right []string, arrow string, attributes Attributes) error {
	if p.err != nil {
		return nil
	}
	if p.arrows += len(left) * len(right); p.arrows > maxArrows {
		return fmt.Errorf("the graph has more than the limit of %d arrows", maxArrows)
	}
	for _, a := range left {
		for _, b := range right {
			if err := p.Edge(a, arrow, b, attributes); err != nil {
				return err
			}
		}
	}
	return nil
}
