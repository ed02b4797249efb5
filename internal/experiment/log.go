package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/logs"
)

func factorValue(v value.Value) logs.Value {
	if x, ok := value.Number(v); ok {
		return logs.Number(x)
	}
	if v == nil {
		return logs.Value{}
	}
	return logs.Text(value.Text(v))
}

func componentState(v value.Value) string {
	switch v {
	case nil:
		return ""
	case true:
		return logs.OK
	case false:
		return logs.Skipped
	}
	return value.Text(v)
}

// asLogged returns the state that each value has in a log where one variable takes
// just these values, or "" for one that counts as not logged.
func asLogged(role logs.Role, values value.List) ([]string, error) {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = factorValue(v).String()
		if role == logs.Component {
			texts[i] = componentState(v)
		}
	}
	if role == logs.Component {
		return vocabulary.ComponentStates(texts)
	}
	return vocabulary.FactorStates(texts)
}

// observed holds the distinct states of each component over a case's executions.
type observed map[string][]string

// add notes one execution. A chosen state stands unless another is reported.
func (o observed) add(chosen, reported value.Object) {
	actual := maps.Clone(chosen)
	maps.Copy(actual, reported)
	for name, v := range actual {
		seen := o[name]
		if state := componentState(v); state != "" && !slices.Contains(seen, state) {
			seen = append(seen, state)
		}
		o[name] = seen
	}
}

// merged follows the rule for logs: a component has failed if it failed in any
// execution, and otherwise has the set of its states.
func (o observed) merged() map[string]string {
	states := map[string]string{}
	for name, seen := range o {
		if len(seen) > 1 {
			seen = distinct(seen)
		}
		states[name] = strings.Join(seen, "+")
	}
	return states
}

// distinct returns the sorted states that some spellings stand for, or only Failed.
func distinct(spellings []string) []string {
	states, err := vocabulary.ComponentStates(spellings)
	switch {
	case err != nil:
		return slices.Sorted(slices.Values(spellings)) // writing the case reports it
	case slices.Contains(states, logs.Failed):
		return []string{logs.Failed}
	}
	slices.Sort(states)
	return slices.DeleteFunc(slices.Compact(states), func(state string) bool { return state == "" })
}

// Case returns the record as a case of a log. A dropped record has none.
func (r Record) Case() logs.Case {
	c := logs.Case{
		ID: r.ID(), Input: r.InputName, Components: r.Components, After: r.After,
		Factors: map[string]logs.Value{}, Invariants: map[string]logs.Verdict{}, Degrees: map[string]float64{},
	}
	for name, v := range r.Factors {
		c.Factors[name] = factorValue(v.Value)
	}
	for name, f := range r.Invariants {
		switch {
		case f.Degree != nil:
			c.Degrees[name] = *f.Degree
		case f.Held != nil:
			c.Invariants[name] = logs.Check(*f.Held)
		default:
			c.Invariants[name] = logs.NotChecked
		}
	}
	return c
}

// Table returns the table of the records that the filter kept.
func Table(records []Record) (*logs.Table, error) {
	b := logs.NewBuilder(logs.Options{})
	for _, r := range records {
		if r.Dropped {
			continue
		}
		if err := b.Add(r.Case()); err != nil {
			return nil, err
		}
	}
	return b.Table()
}
