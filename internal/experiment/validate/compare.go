package validate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

// comparers says whether a later value stands as it should to an earlier one.
var comparers = map[string]func(c *Check, earlier, later value.Value) (bool, error){
	"equal":      (*Check).near,
	"close":      (*Check).near,
	"increasing": (*Check).atMost,
	"decreasing": func(c *Check, earlier, later value.Value) (bool, error) { return c.atMost(later, earlier) },
	"superset":   func(_ *Check, earlier, later value.Value) (bool, error) { return isSubset(earlier, later) },
	"subset":     func(_ *Check, earlier, later value.Value) (bool, error) { return isSubset(later, earlier) },
}

func (c *Check) checkIs(at yamlfile.Place) error {
	tolerant := c.Absolute != 0 || c.Relative != 0
	switch {
	case comparers[c.Is] == nil:
		hint := suggest.Hint(c.Is, slices.Sorted(maps.Keys(comparers)))
		return at.Key("is").Errorf("unknown check `is: %s`%s", c.Is, hint)
	case c.Absolute < 0 || c.Relative < 0:
		return at.Errorf("a tolerance cannot be negative")
	case c.Is == "close" && !tolerant:
		return at.Key("is").Errorf("close needs a tolerance: add `absolute: 1e-9` or `relative: 1e-9`")
	case tolerant && c.Is != "close" && !c.ordered():
		return at.Key("is").Errorf("%s takes no tolerance: remove it, or use close", c.Is)
	}
	return nil
}

func (c *Check) ordered() bool { return c.Is == "increasing" || c.Is == "decreasing" }

// compare holds each follow-up against the source or, for an order, against the
// follow-up before it.
func (c *Check) compare(env formula.Env) (bool, error) {
	var values value.List
	for _, side := range append([]formula.Side{env.Source}, env.FollowUps...) {
		v, err := c.pick(env, side, side.Output)
		if err != nil {
			return false, err
		}
		values = append(values, v)
	}
	if allNull(values) {
		return false, errAllNull
	}
	for i, later := range values[1:] {
		earlier := values[0]
		if c.ordered() {
			earlier = values[i]
		}
		if holds, err := comparers[c.Is](c, earlier, later); !holds {
			return false, err
		}
	}
	return true, nil
}

func (c *Check) near(a, b value.Value) (bool, error) {
	return value.Close(a, b, c.Absolute, c.Relative), nil
}

func (c *Check) atMost(a, b value.Value) (bool, error) {
	x, isNumber := value.Number(a)
	y, alsoNumber := value.Number(b)
	if !isNumber || !alsoNumber {
		return false, fmt.Errorf("%s and %s have no order: pick a number with `value`", value.Brief(a), value.Brief(b))
	}
	return x < y || value.Close(a, b, c.Absolute, c.Relative), nil
}

func isSubset(part, whole value.Value) (bool, error) {
	items, isList := part.(value.List)
	all, alsoList := whole.(value.List)
	if !isList || !alsoList {
		return false, fmt.Errorf("%s and %s are not both lists: pick one with `value`",
			value.Brief(part), value.Brief(whole))
	}
	has := map[string]bool{}
	for _, v := range all {
		has[value.Key(v)] = true
	}
	return !slices.ContainsFunc(items, func(v value.Value) bool { return !has[value.Key(v)] }), nil
}
