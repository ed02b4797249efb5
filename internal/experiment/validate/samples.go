package validate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/experiment/stochastic"
)

// defaultLevel is low because a log has many cases, and each is a test.
const defaultLevel = 0.01

// Settings are the keys of a stochastic test.
type Settings struct {
	Scale string `yaml:"scale" json:",omitempty"`
	// Order lists the labels of an ordinal scale, lowest first.
	Order  []string `yaml:"order" json:",omitempty"`
	Paired bool     `yaml:"paired" json:",omitempty"`
	Level  *float64 `yaml:"level" json:",omitempty"`
	By     *float64 `yaml:"by" json:",omitempty"`
	Margin float64  `yaml:"margin" json:",omitempty"`
	Better string   `yaml:"better" json:",omitempty"`
}

func (c *Check) compileTest(at yamlfile.Place) error {
	scale := stochastic.Numeric
	if c.Order != nil {
		scale = stochastic.Ordinal
	}
	c.test = stochastic.Test{
		Kind: stochastic.Kind(c.Test), Scale: cmp.Or(stochastic.Scale(c.Scale), scale),
		Paired: c.Paired, Level: *cmp.Or(c.Level, new(defaultLevel)), By: *cmp.Or(c.By, new(0.0)),
		Margin: c.Margin, LowerIsBetter: c.Better == "lower",
	}
	if err := c.test.Check(); err != nil {
		return at.Key("test").Errorf("%w", err)
	}
	needsBy := c.test.Kind == stochastic.Scaled || c.test.Kind == stochastic.Shifted
	betterFits := c.test.Kind == stochastic.NotWorse && (c.Better == "lower" || c.Better == "higher")
	switch {
	case needsBy != (c.By != nil):
		return at.Key("by").Errorf("scaled and shifted need `by`, and no other test takes it")
	case c.Better != "" && !betterFits:
		return at.Key("better").Errorf("`better: %s`: only not_worse takes it, as higher or lower", c.Better)
	case c.Order != nil && c.test.Scale != stochastic.Ordinal:
		return at.Key("order").Errorf("only an ordinal scale has an order: remove `order` or `scale`")
	}
	return nil
}

func (c *Check) runTest(env formula.Env) (Outcome, error) {
	var pooled []value.List
	for _, side := range append([]formula.Side{env.Source}, env.FollowUps...) {
		sample, err := c.sample(env, side)
		if err != nil {
			return Outcome{}, err
		}
		pooled = append(pooled, sample)
	}
	if allNull(slices.Concat(pooled...)) {
		return Outcome{}, errAllNull
	}
	samples, err := c.coded(pooled)
	if err != nil {
		return Outcome{}, err
	}
	result, err := c.test.Run(samples)
	return Outcome{Held: result.Held, Test: &result}, err
}

// sample pools a side's values over its repeats. A list counts as many values.
func (c *Check) sample(env formula.Env, side formula.Side) (sample value.List, _ error) {
	for _, output := range side.Outputs {
		v, err := c.pick(env, side, output)
		if err != nil {
			return nil, err
		}
		list, ok := v.(value.List)
		if !ok {
			list = value.List{v}
		}
		sample = append(sample, list...)
	}
	return sample, nil
}

// coded turns values into numbers. A label becomes its place in Order or, if it
// is nominal, among all the sorted labels.
func (c *Check) coded(pooled []value.List) ([][]float64, error) {
	labels := c.Order
	if c.test.Scale == stochastic.Nominal {
		for _, v := range slices.Concat(pooled...) {
			labels = append(labels, value.Text(v))
		}
		slices.Sort(labels)
	}
	codes := map[string]float64{}
	for i, label := range labels {
		codes[label] = float64(i)
	}
	samples := make([][]float64, len(pooled))
	for i, sample := range pooled {
		for _, v := range sample {
			x, ok := value.Number(v)
			if labels != nil {
				x, ok = codes[value.Text(v)]
			}
			if !ok {
				return nil, fmt.Errorf("%s is not on the %s scale: pick a number with `value`, list it in `order`, or use `scale: nominal`",
					value.Brief(v), c.test.Scale)
			}
			samples[i] = append(samples[i], x)
		}
	}
	return samples, nil
}

// FalseAlarms is the level of a stochastic test, and 0 for any other check.
func (c *Check) FalseAlarms() float64 { return c.test.Level }
