// Package validate gives the verdict on the outputs of a source and its
// follow-ups.
package validate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/experiment/inputs"
	"github.com/mtcause/mtcause/internal/experiment/stochastic"
)

// Check is the validator of a relation. Exactly one of Is, Expression, Command
// and Test is set.
type Check struct {
	Is         string   `yaml:"is" json:",omitempty"`
	Expression string   `yaml:"expression" json:",omitempty"`
	Command    []string `yaml:"command" json:",omitempty"`
	Test       string   `yaml:"test" json:",omitempty"`
	// Value picks what Is or Test compares from each output.
	Value    string  `yaml:"value" json:",omitempty"`
	Absolute float64 `yaml:"absolute" json:",omitempty"`
	Relative float64 `yaml:"relative" json:",omitempty"`
	Settings `yaml:",inline"`

	formula *formula.Formula
	test    stochastic.Test
}

// Outcome is a verdict. Held is nil if the relation was not checked.
type Outcome struct {
	Held   *bool              `json:"held"`
	Degree *float64           `json:"degree,omitempty"`
	Test   *stochastic.Result `json:"test,omitempty"`
}

// Graded is the outcome with a degree of violation, which holds at 0 or less.
func Graded(degree float64) Outcome {
	return Outcome{Held: new(degree <= 0), Degree: new(max(0, degree))}
}

// Violated reports whether the relation was checked and did not hold.
func (o Outcome) Violated() bool { return o.Held != nil && !*o.Held }

// keysOfKind lists the keys that go with each kind of check.
var keysOfKind = map[string][]string{
	"is":         {"value", "absolute", "relative"},
	"test":       {"value", "scale", "order", "paired", "level", "by", "margin", "better"},
	"expression": {},
	"command":    {},
}

// Compile checks the validator, which is written at a place, and prepares it for
// a relation with so many follow-ups and repeats.
func (c *Check) Compile(at yamlfile.Place, followUps, repeats int) (err error) {
	kind, err := c.kind(at)
	switch {
	case err != nil:
		return err
	case kind == "command":
		return nil
	case kind == "expression" && followUps == 0:
		c.formula, err = formula.Compile(at.Key(kind), c.Expression, formula.Executed)
		return err
	case kind == "expression":
		c.formula, err = formula.Compile(at.Key(kind), c.Expression, formula.Followed)
		return err
	case followUps == 0:
		return at.Key(kind).Errorf("`%s` compares the source with a follow-up: add `follow_up`", kind)
	case kind == "is" && repeats > 1:
		return at.Key(kind).Errorf("`is` looks at one execution: drop `repeats`, or use `test`")
	case kind == "is":
		err = c.checkIs(at)
	default:
		err = c.compileTest(at)
	}
	if err == nil {
		c.formula, err = formula.Compile(at.Key("value"), cmp.Or(c.Value, "output"), formula.Executed)
	}
	return err
}

// kind returns the one of the keys of keysOfKind that is set.
func (c *Check) kind(at yamlfile.Place) (string, error) {
	set := map[string]bool{
		"is": c.Is != "", "expression": c.Expression != "", "command": len(c.Command) > 0, "test": c.Test != "",
	}
	maps.DeleteFunc(set, func(_ string, given bool) bool { return !given })
	if len(set) != 1 {
		return "", at.Errorf("a check needs exactly one of is, expression, command and test")
	}
	kind := slices.Collect(maps.Keys(set))[0]
	for _, key := range at.Keys() {
		if key != kind && !slices.Contains(keysOfKind[kind], key) {
			return "", at.Key(key).Errorf("a check with `%s` takes no %q: remove it", kind, key)
		}
	}
	return kind, nil
}

// SharesSeeds reports whether a follow-up's executions get the source's seeds.
// Only a test of independent samples must not.
func (c *Check) SharesSeeds() bool { return c.Test == "" || c.Paired }

// Judge gives the verdict on a case.
func (c *Check) Judge(env formula.Env, pipe inputs.Pipe) (Outcome, error) {
	switch {
	case c.Test != "":
		return c.runTest(env)
	case c.Is != "":
		holds, err := c.compare(env)
		return Outcome{Held: &holds}, err
	case c.Expression != "":
		return verdict(c.formula.Eval(env))
	}
	return verdict(pipe(c.Command, env))
}

// verdict reads true, false, null, or a degree of violation.
func verdict(v value.Value, err error) (Outcome, error) {
	if degree, ok := value.Number(v); ok {
		return Graded(degree), err
	}
	if holds, ok := v.(bool); ok {
		return Outcome{Held: &holds}, err
	}
	if v != nil && err == nil {
		err = fmt.Errorf("the check gave %s, not true, false, null or a degree of violation", value.Brief(v))
	}
	return Outcome{}, err
}

// pick evaluates Value on one output of one side.
func (c *Check) pick(env formula.Env, side formula.Side, output value.Value) (value.Value, error) {
	env.Input = side.Input
	env.Output = output
	return c.formula.Eval(env)
}

var errAllNull = errors.New("every value to compare is null: does the program print its result under \"output\"?")

// allNull reports whether there are values, and all are null.
func allNull(values value.List) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v value.Value) bool { return v != nil })
}
