package value

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

func keys(o Object) []string { return slices.Sorted(maps.Keys(o)) }

// Update returns a copy of v in which change has replaced one field. A field is
// keys and list positions joined by dots, with * for every item: "legs.*.km".
// The empty field is v itself. With create, the last key may be a new one.
func Update(v Value, field string, create bool, change func(Value) (Value, error)) (Value, error) {
	if field == "" {
		return change(v)
	}
	step, rest, _ := strings.Cut(field, ".")
	inner := func(item Value) (Value, error) { return Update(item, rest, create, change) }
	switch v := v.(type) {
	case Object:
		return updateObject(v, step, create && rest == "", inner)
	case List:
		return updateList(v, step, inner)
	}
	return nil, fmt.Errorf("%s has no field %q", Brief(v), step)
}

func updateObject(o Object, key string, create bool, change func(Value) (Value, error)) (_ Value, err error) {
	chosen := []string{key}
	if _, found := o[key]; key == "*" {
		chosen = keys(o)
	} else if !found && !create {
		return nil, fmt.Errorf("no field is called %q%s", key, suggest.Hint(key, keys(o)))
	}
	o = maps.Clone(o)
	for _, key := range chosen {
		if o[key], err = change(o[key]); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func updateList(list List, position string, change func(Value) (Value, error)) (_ Value, err error) {
	from, to := 0, len(list)
	if position != "*" {
		from, err = strconv.Atoi(position)
		if err != nil || from < 0 || from >= len(list) {
			return nil, fmt.Errorf("a list of %d has no item %q: use * or a position from 0", len(list), position)
		}
		to = from + 1
	}
	list = slices.Clone(list)
	for i := from; i < to && err == nil; i++ {
		list[i], err = change(list[i])
	}
	return list, err
}
