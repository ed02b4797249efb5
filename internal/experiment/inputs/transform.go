package inputs

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

// Step is one transformation of an input.
type Step struct {
	Do string `yaml:"do"`
	// Field is the part of the input to change; empty means all of it.
	Field string `yaml:"field" json:",omitempty"`
	// By is one number, or a range from which one is drawn for the whole step.
	By         []float64      `yaml:"by" json:",omitempty"`
	Count      []int          `yaml:"count" json:",omitempty"`
	Of         *Generator     `yaml:"of" json:",omitempty"`
	To         *value.Literal `yaml:"to" json:",omitempty"`
	Expression string         `yaml:"expression" json:",omitempty"`
	Command    []string       `yaml:"command" json:",omitempty"`

	formula *formula.Formula
}

// settings lists the keys that each transformation takes besides `do`.
var settings = map[string][]string{
	"repeat":  {},
	"permute": {"field"},
	"add":     {"field", "count", "of"},
	"remove":  {"field", "count"},
	"scale":   {"field", "by"},
	"shift":   {"field", "by"},
	"noise":   {"field", "by"},
	"set":     {"field", "to", "of", "expression"},
	"command": {"field", "command"},
}

// ErrTooFew means that an input has too few elements to be transformed. Like a
// missed precondition, it is no fault of the system or the experiment.
var ErrTooFew = errors.New("too few elements to transform")

// Chain is steps that are applied one after another.
type Chain []Step

// Compile checks the chain, which is written at a place, and prepares it.
func (c Chain) Compile(at yamlfile.Place) error {
	for i := range c {
		if err := c[i].compile(at.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) compile(at yamlfile.Place) (err error) {
	allowed, known := settings[s.Do]
	if !known {
		hint := suggest.Hint(s.Do, slices.Sorted(maps.Keys(settings)))
		return at.Key("do").Errorf("unknown transformation `do: %s`%s", s.Do, hint)
	}
	sources := 0
	for _, key := range at.Keys() {
		if key != "do" && !slices.Contains(allowed, key) {
			return at.Key(key).Errorf("%s takes no %q: remove it", s.Do, key)
		}
		if key == "to" || key == "of" || key == "expression" {
			sources++
		}
	}
	fieldsEmpty := s.To == nil && s.Of == nil && s.Expression == ""
	noSource := sources == 0 && fieldsEmpty
	switch {
	case s.Do == "set" && (noSource || sources > 1):
		return at.Errorf("set needs exactly one of to, of and expression")
	case s.Do == "command" && len(s.Command) == 0:
		return at.Errorf("the transformation has no command: add `command: [program, argument]`")
	case s.Do == "noise":
		return checkRange(at, "by", s.By, 0)
	case s.Do == "scale", s.Do == "shift":
		return checkRange(at, "by", s.By, -1e300)
	case s.Expression != "":
		s.formula, err = formula.Compile(at.Key("expression"), s.Expression, formula.Following)
	case s.Of != nil:
		err = s.Of.Check(at.Key("of"))
	}
	if err != nil || s.Count == nil {
		return err
	}
	if err := checkRange(at, "count", s.Count, 1); err != nil || slices.Max(s.Count) <= maxLeaves {
		return err
	}
	return at.Key("count").Errorf("count is %v: it must be at most a million", s.Count)
}

// Static reports whether the chain can be applied before anything has run,
// and whatever the components and factors.
func (c Chain) Static() bool {
	return !slices.ContainsFunc(c, func(s Step) bool {
		return s.Do == "command" || s.formula != nil && s.formula.Uses("source", "follow_ups", "components", "factors")
	})
}

// MisspeltField returns the first field that the chain sets although it is in none of
// the sources, with the nearly equal key that they do have; or else "". Such a field
// is probably misspelt, and a program that ignores it would pass every check.
func (c Chain) MisspeltField(sources value.List) (field, near string) {
	for _, s := range c {
		if s.Do != "set" {
			continue
		}
		if s.Field == "" {
			break // what follows applies to another input
		}
		parent, key := "", s.Field
		if dot := strings.LastIndex(key, "."); dot >= 0 {
			parent = key[:dot]
			key = key[dot+1:]
		}
		known := map[string]bool{}
		for _, source := range sources {
			// Only the visit matters, and a source without the parent has no keys.
			value.Update(source, parent, false, func(v value.Value) (value.Value, error) {
				object, _ := v.(value.Object)
				for name := range object {
					known[name] = true
				}
				return v, nil
			})
		}
		if near, ok := suggest.Nearest(key, slices.Collect(maps.Keys(known))); ok && !known[key] {
			return s.Field, near
		}
	}
	return "", ""
}

// Pipe gives a value to an external command, and returns the value it prints.
type Pipe func(command []string, v value.Value) (value.Value, error)

// Apply transforms env.Input.
func (c Chain) Apply(env formula.Env, rng *rand.Rand, pipe Pipe) (_ value.Value, err error) {
	for _, s := range c {
		env.Input, err = value.Update(env.Input, s.Field, s.Do == "set", s.change(env, rng, pipe))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Do, err)
		}
	}
	return env.Input, nil
}

type change = func(value.Value) (value.Value, error)

// change draws the step's amounts, and returns what it does to each field.
func (s Step) change(env formula.Env, rng *rand.Rand, pipe Pipe) change {
	by := drawNumber(rng, s.By)
	count := 1
	if s.Count != nil {
		count = drawInteger(rng, s.Count)
	}
	switch s.Do {
	case "permute":
		return onList(func(list value.List) (value.List, error) { return permute(list, rng) })
	case "add":
		return onList(func(list value.List) (value.List, error) { return s.add(list, count, rng) })
	case "remove":
		return onList(func(list value.List) (value.List, error) { return remove(list, count, rng) })
	case "scale":
		return onNumbers(func(x value.Value) value.Value { return exactly(x, by, (*big.Int).Mul, number(x)*by) })
	case "shift":
		return onNumbers(func(x value.Value) value.Value { return exactly(x, by, (*big.Int).Add, number(x)+by) })
	case "noise":
		return onNumbers(func(x value.Value) value.Value {
			return value.FromFloat(number(x) + float64(by*rng.NormFloat64()))
		})
	case "set":
		return func(value.Value) (value.Value, error) { return s.replacement(env, rng) }
	case "command":
		return func(v value.Value) (value.Value, error) { return pipe(s.Command, v) }
	}
	return func(v value.Value) (value.Value, error) { return v, nil }
}

func (s Step) replacement(env formula.Env, rng *rand.Rand) (value.Value, error) {
	switch {
	case s.formula != nil:
		return s.formula.Eval(env)
	case s.Of != nil:
		return s.Of.Draw(rng), nil
	}
	return s.To.Get(), nil
}

// onList hands f a copy of a list.
func onList(f func(value.List) (value.List, error)) change {
	return func(v value.Value) (value.Value, error) {
		list, ok := v.(value.List)
		if !ok {
			return nil, fmt.Errorf("%s is no list: name one with `field`", value.Brief(v))
		}
		return f(slices.Clone(list))
	}
}

// permute draws uniformly from the orders that differ from the list's own.
func permute(list value.List, rng *rand.Rand) (value.List, error) {
	if !slices.ContainsFunc(list, func(v value.Value) bool { return !value.Close(v, list[0], 0, 0) }) {
		return nil, ErrTooFew
	}
	for original := slices.Clone(list); value.Close(list, original, 0, 0); {
		rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return list, nil
}

// add appends new elements, or else copies of some that are there.
func (s Step) add(list value.List, count int, rng *rand.Rand) (value.List, error) {
	size := len(list)
	for range count {
		switch {
		case s.Of != nil:
			list = append(list, s.Of.Draw(rng))
		case size == 0:
			return nil, ErrTooFew
		default:
			list = append(list, list[rng.IntN(size)])
		}
	}
	return list, nil
}

// remove keeps the order, and leaves at least one element. Each is dropped with chance
// (still to drop) / (still to see), which makes every subset equally likely: selection
// sampling (Knuth, TAOCP vol. 2, 3.4.2, Algorithm S).
func remove(list value.List, count int, rng *rand.Rand) (value.List, error) {
	if count >= len(list) {
		return nil, ErrTooFew
	}
	var kept value.List
	for i, v := range list {
		if rng.IntN(len(list)-i) < count {
			count--
		} else {
			kept = append(kept, v)
		}
	}
	return kept, nil
}
