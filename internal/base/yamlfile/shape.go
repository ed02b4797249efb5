package yamlfile

import (
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// shapes compares nodes with the Go types that they will fill, for errors in
// the user's terms. Each pair is visited once, so aliases cannot blow it up.
type shapes map[visit]bool

type visit struct {
	node *yaml.Node
	t    reflect.Type
}

func checkShape[T any](root Place) error {
	return shapes{}.check(root, "the file", reflect.TypeFor[T]())
}

func (seen shapes) check(p Place, name string, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	node := resolved(p.node)
	ownReader := reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	if node.Tag == nullTag || ownReader || t == reflect.TypeFor[yaml.Node]() || seen[visit{p.node, t}] {
		return nil
	}
	seen[visit{p.node, t}] = true
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return seen.mapping(p, name, t)
	case reflect.Slice:
		return seen.list(p, name, t.Elem())
	}
	return scalar(p, name, t)
}

func (seen shapes) list(p Place, name string, item reflect.Type) error {
	if resolved(p.node).Kind != yaml.SequenceNode {
		only := *p.node
		if only.Anchor != "" { // its aliases must go on meaning the item
			return p.Errorf("%s must be a list: put it in [brackets]", name)
		}
		*p.node = yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: only.Line, Content: []*yaml.Node{&only}}
	}
	for _, node := range resolved(p.node).Content {
		// A list of pointers can hold null, if it is spelt out.
		if n := resolved(node); n.Tag == nullTag && (item.Kind() != reflect.Pointer || n.Value == "") {
			return p.at(node).Errorf("%s has an empty item: remove it, or quote it", name)
		}
		if err := seen.check(p.at(node), "an item of "+name, item); err != nil {
			return err
		}
	}
	return nil
}

func (seen shapes) mapping(p Place, name string, t reflect.Type) error {
	node, fields := resolved(p.node), fieldsOf(t)
	if node.Kind != yaml.MappingNode {
		return p.Errorf("%s must hold `key: value` pairs, not %s", name, describe(node))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], p.at(pair[1])
		var err error
		switch field, known := fields[key.Value]; {
		case key.Tag == mergeTag:
			err = seen.list(value, name, t)
		case t.Kind() == reflect.Map:
			err = seen.check(value, strconv.Quote(key.Value), t.Elem())
		case known:
			err = seen.check(value, key.Value, field)
		default:
			err = p.at(key).Errorf("unknown key %q%s", key.Value, hint(key.Value, slices.Sorted(maps.Keys(fields))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hint differs from suggest.Hint in listing every key.
func hint(key string, known []string) string {
	if _, ok := suggest.Nearest(key, known); ok {
		return suggest.Hint(key, known)
	}
	return "; the keys here are " + strings.Join(known, ", ")
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for f := range t.Fields() {
		switch name, option, _ := strings.Cut(f.Tag.Get("yaml"), ","); {
		case option == "inline":
			maps.Copy(fields, fieldsOf(f.Type))
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
	return fields
}

func scalar(p Place, name string, t reflect.Type) error {
	node, into := resolved(p.node), reflect.New(t)
	fits := node.Decode(into.Interface()) == nil
	want := "one value (quote it if it begins with a bracket)"
	switch v := into.Elem(); {
	case t == reflect.TypeFor[time.Duration]():
		want = "a time with a unit, such as 30s"
	case v.CanInt(), v.CanUint():
		want, fits = "a whole number", fits && node.Tag == "!!int"
		if v.CanUint() {
			want += ", 0 or more"
		}
	case v.CanFloat():
		want, fits = "a number, such as 0.5", fits && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case t.Kind() == reflect.Bool:
		want = "true or false"
	}
	if fits && t.Kind() != reflect.String && octal.MatchString(node.Value) {
		return p.Errorf("YAML takes %s for an octal number: drop the leading zero from %s", node.Value, name)
	}
	if !fits && (&yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}).Decode(into.Interface()) == nil &&
		node.Value != "" && node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return p.Errorf("%s must be %s, and quotes make %s text: remove them", name, want, describe(node))
	}
	if !fits {
		return p.Errorf("%s must be %s, not %s", name, want, describe(node))
	}
	return nil
}

var octal = regexp.MustCompile(`^[-+]?0+[1-7][0-7]+$`)

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "`key: value` pairs"
	case yaml.SequenceNode:
		return "a list"
	}
	const most = 40
	if text := []rune(node.Value); len(text) > most {
		return strconv.Quote(string(text[:most]) + "…")
	}
	return strconv.Quote(node.Value)
}
