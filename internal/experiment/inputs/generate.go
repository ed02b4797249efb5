// Package inputs makes the inputs of metamorphic tests: sources from generators
// or a file, and follow-ups from transformations.
package inputs

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

// maxLeaves bounds the numbers and texts in one generated input. Chosen by hand.
const maxLeaves = 1_000_000

// Generator draws random values. Exactly one of its fields is set, or none for
// `value: null`.
type Generator struct {
	Number  []float64            `yaml:"number" json:",omitempty"`
	Integer []int                `yaml:"integer" json:",omitempty"`
	Normal  []float64            `yaml:"normal" json:",omitempty"`
	Choice  []*value.Literal     `yaml:"choice" json:",omitempty"`
	Value   *value.Literal       `yaml:"value" json:",omitempty"`
	List    *Collection          `yaml:"list" json:",omitempty"`
	Set     *Collection          `yaml:"set" json:",omitempty"`
	Series  *Series              `yaml:"series" json:",omitempty"`
	Fields  map[string]Generator `yaml:"fields" json:",omitempty"`
}

// Collection describes a list or a set. Size is one number, or the lowest and
// the highest.
type Collection struct {
	Of   Generator `yaml:"of"`
	Size []int     `yaml:"size"`
}

// Series describes a time series:
//
//	x(t) = start + trend·t + season·sin(2πt/period) + walk(t) + noise(t)
//
// Walk and Noise are the standard deviations of a random walk's steps and of
// white noise. Each setting is one number, or a range to draw from per series.
type Series struct {
	Size   []int     `yaml:"size"`
	Start  []float64 `yaml:"start"`
	Trend  []float64 `yaml:"trend"`
	Season []float64 `yaml:"season"`
	Period []float64 `yaml:"period"`
	Walk   []float64 `yaml:"walk"`
	Noise  []float64 `yaml:"noise"`
}

// Check reports what is wrong with the generator, which is written at a place.
func (g Generator) Check(at yamlfile.Place) error {
	kinds := 0
	hasValue := g.Value != nil || slices.Contains(at.Keys(), "value") // `value: null` leaves the field nil
	for _, set := range []bool{
		g.Number != nil, g.Integer != nil, g.Normal != nil, g.Choice != nil, hasValue,
		g.List != nil, g.Set != nil, g.Series != nil, g.Fields != nil,
	} {
		if set {
			kinds++
		}
	}
	if kinds != 1 {
		return at.Errorf("a generator needs exactly one of number, integer, normal, choice, value, list, set, series and fields")
	}
	if err := g.checkKind(at); err != nil {
		return err
	}
	if g.leaves() > maxLeaves {
		return at.Errorf("one input could hold more than a million values: lower the sizes")
	}
	return nil
}

func (g Generator) checkKind(at yamlfile.Place) error {
	switch {
	case g.Number != nil:
		return checkRange(at, "number", g.Number, -1e300)
	case g.Integer != nil:
		return checkRange(at, "integer", g.Integer, math.MinInt)
	case g.Normal != nil && (len(g.Normal) != 2 || g.Normal[1] < 0):
		return at.Key("normal").Errorf("normal is %v: write [mean, standard deviation]", g.Normal)
	case g.Choice != nil && len(g.Choice) == 0:
		return at.Key("choice").Errorf("choice is empty: list the values to choose from")
	case g.List != nil:
		return g.List.check(at.Key("list"))
	case g.Set != nil:
		return g.Set.check(at.Key("set"))
	case g.Series != nil:
		return g.Series.check(at.Key("series"))
	}
	for _, name := range slices.Sorted(maps.Keys(g.Fields)) {
		if err := g.Fields[name].Check(at.Key("fields").Key(name)); err != nil {
			return err
		}
	}
	return nil
}

// checkRange accepts one number or [lowest, highest], from least up.
func checkRange[N int | float64](at yamlfile.Place, key string, r []N, least N) error {
	switch {
	case len(r) < 1 || len(r) > 2 || r[0] > r[len(r)-1]:
		return at.Key(key).Errorf("%s is %v: write one number, or [lowest, highest]", key, r)
	case r[0] < least:
		return at.Key(key).Errorf("%s is %v: it must be at least %v", key, r, least)
	}
	return nil
}

func (c *Collection) check(at yamlfile.Place) error {
	if err := checkRange(at, "size", c.Size, 0); err != nil {
		return err
	}
	return c.Of.Check(at.Key("of"))
}

func (s *Series) check(at yamlfile.Place) error {
	if s.Season != nil && s.Period == nil {
		return at.Key("season").Errorf("a season needs a period, in steps")
	}
	for _, setting := range []struct {
		key    string
		bounds []float64
		least  float64
	}{
		{"start", s.Start, -1e300}, {"trend", s.Trend, -1e300}, {"season", s.Season, 0},
		{"period", s.Period, 2}, {"walk", s.Walk, 0}, {"noise", s.Noise, 0},
	} {
		if err := checkRange(at, setting.key, setting.bounds, setting.least); setting.bounds != nil && err != nil {
			return err
		}
	}
	return checkRange(at, "size", s.Size, 0)
}

// leaves is the most numbers and texts that one draw can hold.
func (g Generator) leaves() (n float64) {
	switch {
	case g.List != nil:
		return float64(slices.Max(g.List.Size)) * g.List.Of.leaves()
	case g.Set != nil:
		return float64(slices.Max(g.Set.Size)) * g.Set.Of.leaves()
	case g.Series != nil:
		return float64(slices.Max(g.Series.Size))
	}
	for _, field := range g.Fields {
		n += field.leaves()
	}
	return max(1, n)
}

// Draw returns a random value. The generator must have passed Check.
func (g Generator) Draw(rng *rand.Rand) value.Value {
	switch {
	case g.Number != nil:
		return value.FromFloat(drawNumber(rng, g.Number))
	case g.Integer != nil:
		return drawInteger(rng, g.Integer)
	case g.Normal != nil:
		return value.FromFloat(g.Normal[0] + float64(g.Normal[1]*rng.NormFloat64()))
	case g.Choice != nil:
		return g.Choice[rng.IntN(len(g.Choice))].Get()
	case g.List != nil:
		return g.List.drawList(rng)
	case g.Set != nil:
		return g.Set.drawSet(rng)
	case g.Series != nil:
		return g.Series.draw(rng)
	case g.Fields == nil:
		return g.Value.Get()
	}
	object := value.Object{}
	for _, name := range slices.Sorted(maps.Keys(g.Fields)) {
		object[name] = g.Fields[name].Draw(rng)
	}
	return object
}

// drawNumber returns 0 for no range. Here and elsewhere, float64 around a
// product forbids the fused multiply-add by which CPUs would differ.
func drawNumber(rng *rand.Rand, r []float64) float64 {
	if r == nil {
		return 0
	}
	return r[0] + float64((r[len(r)-1]-r[0])*rng.Float64())
}

func drawInteger(rng *rand.Rand, r []int) int {
	if count := uint(r[len(r)-1]-r[0]) + 1; count > 0 {
		return r[0] + int(rng.UintN(count))
	}
	return int(rng.Uint()) // the range is that of all ints
}

func (c *Collection) drawList(rng *rand.Rand) value.List {
	list := make(value.List, drawInteger(rng, c.Size))
	for i := range list {
		list[i] = c.Of.Draw(rng)
	}
	return list
}

// drawSet returns a smaller set if new values stop turning up.
func (c *Collection) drawSet(rng *rand.Rand) value.List {
	size := drawInteger(rng, c.Size)
	set := value.List{}
	seen := map[string]bool{}
	for tries := 100 + 30*size; len(set) < size && tries > 0; tries-- {
		v := c.Of.Draw(rng)
		if key := value.Key(v); !seen[key] {
			set = append(set, v)
			seen[key] = true
		}
	}
	return set
}

func (s *Series) draw(rng *rand.Rand) value.List {
	series := make(value.List, drawInteger(rng, s.Size))
	level := drawNumber(rng, s.Start)
	trend := drawNumber(rng, s.Trend)
	season := drawNumber(rng, s.Season)
	period := max(2, drawNumber(rng, s.Period))
	walk := drawNumber(rng, s.Walk)
	noise := drawNumber(rng, s.Noise)
	for t := range series {
		wave := float64(season * math.Sin(2*math.Pi*float64(t)/period))
		series[t] = value.FromFloat(level + wave + float64(noise*rng.NormFloat64()))
		level += trend + float64(walk*rng.NormFloat64())
	}
	return series
}
