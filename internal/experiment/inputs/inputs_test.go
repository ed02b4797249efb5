package inputs

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/stat"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

// results returns how often a chain gives each result, errors included.
func results(t *testing.T, steps, input string) map[string]int {
	t.Helper()
	chain, source := decode[Chain](t, steps), decode[value.Literal](t, input).Value
	if err := chain.Compile(yamlfile.Place{}); err != nil {
		t.Fatal(err)
	}
	before, counts, rng := value.Key(source), map[string]int{}, rand.New(rand.NewPCG(1, 1))
	for range 600 {
		v, err := chain.Apply(formula.Env{Input: source}, rng, nil)
		if errors.Is(err, ErrTooFew) {
			v = "too few"
		} else if err != nil {
			v = err.Error()
		}
		counts[value.Text(v)]++
	}
	if value.Key(source) != before {
		t.Errorf("%s changed its source", steps)
	}
	return counts
}

func TestTransformations(t *testing.T) {
	for _, c := range []struct{ steps, input, want string }{
		{"[{do: repeat}]", "{a: 2026-01-02}", `{"a":"2026-01-02"}`},
		{"[{do: permute}]", "[1, 2, 3]", "[1,3,2]|[2,1,3]|[2,3,1]|[3,1,2]|[3,2,1]"},
		{"[{do: permute}]", "[1, 1]", "too few"},
		{"[{do: permute}]", "[]", "too few"},
		{"[{do: remove, count: [2]}]", "[1, 2, 3]", "[1]|[2]|[3]"},
		{"[{do: remove}]", "[1, 2, 3]", "[1,2]|[1,3]|[2,3]"},
		{"[{do: remove}]", "[1]", "too few"},
		{"[{do: add}]", "[1, 2]", "[1,2,1]|[1,2,2]"},
		{"[{do: add, count: [1, 2], of: {value: x}}]", "[]", `["x"]|["x","x"]`},
		{"[{do: scale, field: legs.*.km, by: [2]}, {do: shift, field: legs.1, by: [0.5]}]", "{legs: [{km: 1, n: 1}, {km: 3, to: a}]}", `{"legs":[{"km":2,"n":1},{"km":6.5,"to":"a"}]}`},
		{"[{do: set, field: b, expression: input.a + 1}]", "{a: 9007199254740992}", `{"a":9007199254740992,"b":9007199254740993}`},
		{"[{do: shift, by: [1000]}]", "[1710368862237799753, 0.5]", "[1710368862237800753,1000.5]"},
		{"[{do: scale, by: [-10]}]", "[1710368862237799753, 1e300]", "[-17103688622377997530,-1e+301]"},
		{"[{do: scale, by: [1e300]}]", "[10000000000]", "scale: 10000000000 becomes too large"},
		{"[{do: set, field: a, of: {choice: [null, 1]}}]", "{a: 0}", `{"a":null}|{"a":1}`},
		{"[{do: set, field: a, of: {integer: [1, 2]}}]", "{a: 0}", `{"a":1}|{"a":2}`},
		{"[{do: scale, field: wdth, by: [2]}]", "{width: 1}", `scale: no field is called "wdth"; did you mean "width"?`},
		{"[{do: shift, by: [2]}]", "a", "shift: \"a\" holds no number: name a numeric `field`"},
	} {
		counts, want := results(t, c.steps, c.input), strings.Split(c.want, "|")
		for _, result := range want {
			if len(counts) != len(want) || math.Abs(float64(counts[result])-600/float64(len(want))) > 45 {
				t.Errorf("%s on %s gave %v, want %s equally often", c.steps, c.input, counts, c.want)
			}
		}
	}
}

func numbers(v value.Value) (all []float64) {
	for _, item := range v.(value.List) {
		x, _ := value.Number(item)
		all = append(all, x)
	}
	return all
}

func TestGenerators(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for text, want := range map[string][2]float64{
		"list: {size: [4000], of: {number: [2, 8]}}":                  {5, math.Sqrt(3)},
		"list: {size: [4000], of: {integer: [-1, 1]}}":                {0, math.Sqrt(2. / 3)},
		"list: {size: [4000], of: {normal: [3, 2]}}":                  {3, 2},
		"list: {size: [4000], of: {choice: [0, 0, 0, 4]}}":            {1, math.Sqrt(3)},
		"set: {size: [9], of: {integer: [1, 3]}}":                     {2, 1},
		"series: {size: [3], start: [10], trend: [2]}":                {12, 2},
		"series: {size: [4000], season: [2], period: [20]}":           {0, math.Sqrt2},
		"series: {size: [4000], start: [1], noise: [0.5], walk: [0]}": {1, 0.5},
	} {
		g := decode[Generator](t, text)
		if err := g.Check(yamlfile.Place{}); err != nil {
			t.Fatal(err)
		}
		if mean, sd := stat.MeanStdDev(numbers(g.Draw(rng)), nil); math.Abs(mean-want[0]) > 0.1 || math.Abs(sd-want[1]) > 0.1 {
			t.Errorf("%s: mean %v, deviation %v; want %v", text, mean, sd, want)
		}
	}
}

func TestNoiseIsDrawnForEachNumber(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	flat := decode[Generator](t, "series: {size: [4000], start: [7]}").Draw(rng)
	noisy, err := decode[Chain](t, "[{do: noise, by: [2]}]").Apply(formula.Env{Input: flat}, rng, nil)
	if mean, sd := stat.MeanStdDev(numbers(noisy), nil); err != nil || math.Abs(mean-7) > 0.1 || math.Abs(sd-2) > 0.1 {
		t.Errorf("mean %v, deviation %v, %v", mean, sd, err)
	}
}

func TestDistance(t *testing.T) {
	literal := func(text string) value.Value { return decode[value.Literal](t, text).Value }
	space := value.NewSpace(value.List{literal("{x: [0, 10], s: a}")})
	for pair, want := range map[[2]string]float64{
		{"{x: [1, 2], s: a}", "{x: [1, 2], s: a}"}: 0,
		{"{x: [1, 2], s: a}", "{x: [2, 1], s: b}"}: (0.1 + 0.1 + 1) / 3,
		{"{x: [1]}", "{x: [99, 1]}"}:               1,
		{"{x: [5]}", "{x: [5, 1]}"}:                0.5,
		{"[]", "[]"}:                               0,
	} {
		if got := value.Distance(space.Point(literal(pair[0])), space.Point(literal(pair[1]))); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%v: %v, want %v", pair, got, want)
		}
	}
}

func TestSpreaderWantsFollowUpsFarFromTheirSource(t *testing.T) {
	space := value.NewSpace(value.List{0, 10})
	group := func(a, b int) []value.Point { return []value.Point{space.Point(a), space.Point(b)} }
	var s Spreader
	groups := [][]value.Point{group(4, 5), group(0, 10), group(1, 8)}
	first := s.Farthest(groups)
	s.Remember(groups[first])
	if second := s.Farthest([][]value.Point{group(0, 8), group(1, 9), group(3, 10)}); first != 1 || second == 2 {
		t.Errorf("picked %d, then %d", first, second)
	}
}
