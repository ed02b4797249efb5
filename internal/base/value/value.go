// Package value handles the JSON values that a system under test reads and
// writes: their fields, their equality and the distance between them.
package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is nil, a bool, an int, a float64, a string, a List or an Object. A whole
// number too large for an int is a json.Number, so that it keeps every digit.
// Values are shared, and never changed in place.
type Value = any

// List and Object are the values that hold others.
type (
	List   = []Value
	Object = map[string]Value
)

// Parse reads exactly one JSON value.
func Parse(data []byte) (Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v Value
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the JSON value")
	}
	return Map(v, settle)
}

func settle(v Value) (Value, error) {
	n, ok := v.(json.Number)
	if !ok {
		return v, nil
	}
	if i, err := strconv.Atoi(string(n)); err == nil {
		return i, nil
	}
	f, err := n.Float64()
	if err != nil || !strings.ContainsAny(string(n), ".eE") {
		return n, nil
	}
	return FromFloat(f), nil
}

// From turns any Go value that JSON can express into a Value.
func From(v any) (Value, error) {
	switch v.(type) {
	case nil, bool, int, string:
		return v, nil
	}
	data, err := json.Marshal(v)
	if err != nil {
		return nil, fmt.Errorf("not a JSON value: %w", err)
	}
	return Parse(data)
}

// FromFloat returns f, as an int if it is whole.
func FromFloat(f float64) Value {
	if i := int(f); float64(i) == f && math.Abs(f) <= 1<<53 {
		return i
	}
	return f
}

// Number returns v as a float64, if it is a number.
func Number(v Value) (float64, bool) {
	switch n := v.(type) {
	case int:
		return float64(n), true
	case float64:
		return n, true
	case json.Number:
		f, err := n.Float64()
		return f, err == nil
	}
	return 0, false
}

// Map returns a copy of v in which f has replaced all but lists and objects. It
// visits them in a fixed order.
func Map(v Value, f func(Value) (Value, error)) (_ Value, err error) {
	switch v := v.(type) {
	case List:
		list := make(List, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			list[i], err = Map(v[i], f)
		}
		return list, err
	case Object:
		object := make(Object, len(v))
		for _, key := range keys(v) {
			if object[key], err = Map(v[key], f); err != nil {
				break
			}
		}
		return object, err
	}
	return f(v)
}

// Key returns text that is equal for equal values, and only for them.
func Key(v Value) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// Text returns a string as it is, and any other value as JSON.
func Text(v Value) string {
	if s, ok := v.(string); ok {
		return s
	}
	return Key(v)
}

// Brief returns the start of v's JSON, for a message.
func Brief(v Value) string { return shorten(Key(v)) }

func shorten(s string) string {
	const most = 60
	if start := fmt.Sprintf("%.*s", most, s); start != s {
		return start + "…"
	}
	return s
}

// Close reports whether a and b have one shape, equal text and numbers with
// |a − b| ≤ max(absolute, relative · max(|a|, |b|)).
func Close(a, b Value, absolute, relative float64) bool {
	switch a := a.(type) {
	case List:
		b, ok := b.(List)
		ok = ok && len(a) == len(b)
		for i := 0; ok && i < len(a); i++ {
			ok = Close(a[i], b[i], absolute, relative)
		}
		return ok
	case Object:
		b, ok := b.(Object)
		ok = ok && len(a) == len(b)
		for key, item := range a {
			other, found := b[key]
			ok = ok && found && Close(item, other, absolute, relative)
		}
		return ok
	}
	x, isNumber := Number(a)
	y, alsoNumber := Number(b)
	if isNumber && alsoNumber && absolute+relative > 0 {
		return math.Abs(x-y) <= max(absolute, relative*max(math.Abs(x), math.Abs(y)))
	}
	return reflect.DeepEqual(a, b)
}

// Literal is a Value in a YAML or JSON file.
type Literal struct{ Value Value }

// UnmarshalYAML reads any YAML that JSON can express. A date stays text.
func (l *Literal) UnmarshalYAML(node *yaml.Node) error {
	if err := asTyped(node); err != nil {
		return err
	}
	var raw any
	err := node.Decode(&raw)
	if err != nil {
		return err
	}
	if l.Value, err = From(raw); err != nil {
		return fmt.Errorf("line %d: JSON cannot hold this value: quote its keys, and keep its numbers finite", node.Line)
	}
	return nil
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// asTyped keeps YAML from changing what was typed: it would make a date a time,
// and the postcode 01234 the octal number 668.
func asTyped(node *yaml.Node) error {
	switch {
	case node.Tag == "!!timestamp":
		node.Tag = "!!str"
	case node.Tag != "!!str" && leadingZero.MatchString(node.Value):
		return fmt.Errorf("line %d: %s would not reach the program as it is written: put it in quotes if it is text, or drop the leading zero", node.Line, node.Value)
	}
	for _, child := range node.Content {
		if err := asTyped(child); err != nil {
			return err
		}
	}
	return nil
}

// Get returns the value. The YAML library reads null as a nil *Literal.
func (l *Literal) Get() Value {
	if l == nil {
		return nil
	}
	return l.Value
}

// MarshalJSON writes the value itself.
func (l Literal) MarshalJSON() ([]byte, error) { return json.Marshal(l.Value) }

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Literal) UnmarshalJSON(data []byte) (err error) {
	l.Value, err = Parse(data)
	return err
}
