package validate

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

// judge gives the verdict on a JSON list of outputs, the source's first.
func judge(t *testing.T, check, outputs string) string {
	t.Helper()
	var c Check
	parsed, err := value.Parse([]byte(outputs))
	if err != nil || yaml.Unmarshal([]byte(check), &c) != nil {
		t.Fatal(check, outputs, err)
	}
	var sides []formula.Side
	for _, output := range parsed.(value.List) {
		sides = append(sides, formula.Side{Output: output, Outputs: value.List{output}})
	}
	if err := c.Compile(yamlfile.Place{}, len(sides)-1, 1); err != nil {
		t.Fatal(err)
	}
	switch o, err := c.Judge(formula.Env{Source: sides[0], FollowUp: sides[1], FollowUps: sides[1:]}, nil); {
	case err != nil:
		return err.Error()
	case o.Held == nil:
		return "not checked"
	case o.Violated():
		return "violated"
	}
	return "held"
}

func TestVerdicts(t *testing.T) {
	ten := func(item string) string { return "[" + strings.Repeat(item+",", 9) + item + "]" }
	low, high := ten(`"low"`), ten(`"high"`)
	for _, c := range []struct{ check, outputs, want string }{
		{"is: equal", `[{"a":[1,2.0],"b":"x"}, {"b":"x","a":[1.0,2]}]`, "held"},
		{"is: equal", `[1, 1, 2]`, "violated"},
		{"is: equal", `[1, "1"]`, "violated"},
		{"is: equal", `[1, null]`, "violated"},
		{"is: equal", `[{"a":null}, {"b":null}]`, "violated"},
		{"is: equal", `[12345678901234567890, 12345678901234567891]`, "violated"},
		{"{is: close, absolute: 0.1}", `[[1,"a"], [1.05,"a"]]`, "held"},
		{"{is: close, absolute: 0.1}", `[[1], [1,1]]`, "violated"},
		{"{is: close, relative: 0.01}", `[1000, 1009, 1011]`, "violated"},
		{"is: increasing", `[1, 1, 3]`, "held"},
		{"is: increasing", `[1, 3, 2]`, "violated"},
		{"{is: decreasing, absolute: 0.5}", `[3, 3.4, 1]`, "held"},
		{"is: decreasing", `["b", "a"]`, "have no order"},
		{"is: subset", `[[1,2,3], [3,1]]`, "held"},
		{"is: superset", `[[1,2,3], [3,1]]`, "violated"},
		{"expression: 'close(map(source.output, # * 3), follow_up.output, 1e-9)'", `[[0.1], [0.3]]`, "held"},
		{"expression: follow_up.output - source.output", `[1, 1.5]`, "violated"},
		{"expression: follow_up.output - source.output", `[1, 0.5]`, "held"},
		{"expression: follow_up.output / source.output", `[0, 0]`, "NaN"},
		{"expression: 'source.output?.a?.b ?? nil'", `[{}, {}]`, "not checked"},
		{"expression: 'all(source.output, .a == .b)'", `[[{"c":1}], 0]`, `no field is called "a"`},
		{"expression: source.output", `["yes", 0]`, "not true, false"},
		{"{test: same, scale: nominal}", "[" + low + "," + low + "]", "held"},
		{"{test: same, scale: nominal}", "[" + low + "," + high + "]", "violated"},
		{"{test: not_worse, order: [low, high]}", "[" + low + "," + high + "]", "held"},
		{"{test: not_worse, order: [low, high], better: lower}", "[" + low + "," + high + "]", "violated"},
		{"test: same", "[" + low + "," + high + "]", "not on the numeric scale"},
		{"test: same", "[[1,2],[1,2]]", "not checked"},
	} {
		if got := judge(t, c.check, c.outputs); !strings.Contains(got, c.want) {
			t.Errorf("%s on %s: %s, want %s", c.check, c.outputs, got, c.want)
		}
	}
}
