package parquet

import (
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// A shape is what a node of the schema becomes in JSON.
type shape uint8

const (
	scalar  shape = iota
	object        // of its children, by their names
	wrapper       // its only child, as the groups around a list's elements are
	entry         // "key":value, in a map
)

// A node is a column or a group of them. Parquet stores nesting as two levels on each
// value (Melnik et al. 2010): how many of the optional and repeated nodes above it are
// defined, and at which repeated node it starts a new element.
type node struct {
	name     string
	shape    shape
	repeated bool
	// The levels at which it is defined, and at which it repeats.
	definition, repetition byte
	// sparse says that a null child is one that the object lacks.
	sparse   bool
	children []*node
	leaves   []*leaf
}

var (
	// sections are the structs that get a column for each field.
	sections = []string{reading.Factors, reading.Components, reading.Invariants}
	// textKeys may hold their object or list as JSON in a plain string, which is all that Spark has.
	textKeys = append([]string{"after", "covered", "stack", "executions"}, sections...)
)

// membersOf lists the columns of a file's batches.
func membersOf(root *pq.Column, limits reading.Limits) (members []*member, _ error) {
	for _, column := range root.Columns() {
		if strings.HasPrefix(column.Name(), "__index_level_") {
			continue // the unnamed index of pandas
		}
		n, err := newNode(column, limits)
		switch {
		case err != nil:
			return nil, err
		case n.shape == object && !n.repeated && slices.Contains(sections, n.name):
			for _, child := range n.children {
				members = append(members, &member{node: child, within: n.name, present: n.definition})
			}
			continue
		case n.shape == scalar && slices.Contains(textKeys, n.name) && n.leaves[0].isText:
			n.leaves[0].write = appendEmbedded
		}
		n.sparse = n.name == "covered"
		members = append(members, &member{node: n})
	}
	if len(members) == 0 {
		return nil, refusef("the file has no columns; write the cases with theirs")
	}
	return members, nil
}

func newNode(column *pq.Column, limits reading.Limits) (*node, error) {
	n := &node{
		name: column.Name(), repeated: column.Repeated(),
		definition: byte(column.MaxDefinitionLevel()), repetition: byte(column.MaxRepetitionLevel()),
	}
	switch {
	case column.Depth() > limits.Depth:
		return nil, refusef("its columns are nested deeper than the limit of %d levels; flatten them", limits.Depth)
	case column.Leaf():
		n.leaves = []*leaf{newLeaf(column, limits)}
		return n, nil
	case len(column.Columns()) == 0:
		return nil, refusef("the struct %q has no fields; leave it out", n.name)
	case isVariant(column):
		return nil, refusef("the column %q is a VARIANT; write it as JSON text, with to_json", n.name)
	}
	n.shape = object
	for _, field := range column.Columns() {
		child, err := newNode(field, limits)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
		n.leaves = append(n.leaves, child.leaves...)
	}
	if len(n.children) == 1 && n.children[0].repeated {
		n.unwrap(logicalType(column))
	}
	return n, nil
}

// unwrap gives a list or a map its shape, by the rules of Parquet's LogicalTypes.md.
func (n *node) unwrap(kind format.LogicalTypeValue) {
	inner := n.children[0]
	switch kind.(type) {
	case *format.ListType:
		n.shape = wrapper
		// Older writers repeat the element itself.
		if len(inner.children) == 1 && !inner.children[0].repeated && inner.name != "array" && inner.name != n.name+"_tuple" {
			inner.shape = wrapper
		}
	case *format.MapType:
		if len(inner.children) == 2 && inner.children[0].shape == scalar {
			n.shape, inner.shape = wrapper, entry
		}
	}
}

// isVariant goes by the fields, since Spark 4.0 gives the type no annotation.
func isVariant(group *pq.Column) bool {
	isBinary := func(name string) bool {
		c := group.Column(name)
		return c != nil && c.Leaf() && c.Type().Kind() == pq.ByteArray && logicalType(c) == nil
	}
	return isBinary("metadata") && (isBinary("value") || group.Column("typed_value") != nil)
}

func logicalType(column *pq.Column) format.LogicalTypeValue {
	if t := column.Type().LogicalType(); t != nil {
		return t.Value
	}
	return nil
}
