package derive

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

func table(t *testing.T, lines ...string) *logs.Table {
	t.Helper()
	table, err := logs.Read(strings.NewReader(strings.Join(lines, "\n")), "log", logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// verdicts spells a column with h for held, v for violated and - for not checked.
func verdicts(t *logs.Table, name string) (s string) {
	for row, holds := 0, heldIn(t.Column(name)); row < t.Rows(); row++ {
		s += string("v-h"[holds(row)-no])
	}
	return s
}

func evaluate(t *logs.Table, text string) string {
	r, err := Apply(t, Rules{Derived: map[string]Expression{"it": {Text: text}}}, nil)
	if err != nil {
		return err.Error()
	}
	return verdicts(r.Table, "it") + strings.Join(r.Notes, "")
}

func TestThreeValuedLogic(t *testing.T) {
	var lines []string
	for _, a := range []string{"true", "null", "false"} {
		for _, b := range []string{"true", "null", "false"} {
			lines = append(lines, fmt.Sprintf(`{"components":{},"invariants":{"a":%s,"b":%s}}`, a, b))
		}
	}
	for text, want := range map[string]string{
		"a and b":               "h-v--vvvv",
		"a || b":                "hhhh--h-v",
		"not a":                 "vvv---hhh",
		"!(a && b)":             "v-h--hhhh",
		"implies(a, b)":         "h-vh--hhh",
		"a == b":                "h-v---v-h",
		"a ?? b":                "hhhh-vvvv",
		"(a ?? true) == b":      "h-vh-vv-h",
		"(a and b) ?? false":    "hvvvvvvvv",
		"a ?? b ?? true":        "hhhhhvvvv",
		"a ?? nil":              "hhh---vvv",
		"a ? b : nil":           "h-v------",
		"a ? b : b":             "h-vh-vh-v",
		"checked(a)":            "hhhvvvhhh",
		"checked(a or b)":       "hhhhvvhvh",
		"not checked(b) or b":   "hhvhhvhhv",
		"count([a, b], #) >= 1": "h-h---h-v",
	} {
		if got := evaluate(table(t, lines...), text); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestStatesAndFactors(t *testing.T) {
	log := table(t,
		`{"factors":{"width":100,"gpu":true,"light":"Dark"},"components":{"gpu-cache":"on","db":"MariaDB"},"invariants":{"max":true}}`,
		`{"factors":{"width":300,"gpu":false,"light":"dim"},"components":{"gpu-cache":"error","db":"H2"},"invariants":{"max":false}}`,
		`{"components":{"gpu-cache":"off","db":null},"invariants":{"max":true}}`)
	for text, want := range map[string]string{
		`width > 256 or max`:                       "hhh",
		`factors.width * 2 < 300`:                  "hv-",
		`gpu`:                                      "hv-",
		`light in ["dark", "x"]`:                   `hv-:1: "light" is never "x" in this log`,
		`"mariadb" == db`:                          "hv-",
		`components["gpu-cache"] == "off"`:         "vvh",
		`ran(components["gpu-cache"])`:             "hhv",
		`failed(components["gpu-cache"])`:          "vhv",
		`(width ?? 0) < 256`:                       "hvh",
		`(width ?? -1.5) > 0`:                      "hhv",
		`(db ?? "h2") == "H2"`:                     "vhh",
		`(width ?? "wide") > 0`:                    "expected float64",
		`components["gpu-cache"] == false`:         "vvh",
		`components["gpu-cache"] in [1, "failed"]`: "hhv",
		`checked(db)`:                              "hhv",
		`wdth > 1`:                                 `did you mean "width"?`,
		`factors.db == "H2"`:                       `"db" is not among the factors`,
		`db and max`:                               "expected bool",
		`width == "wide"`:                          "mismatched types",
		`ran(width)`:                               "takes the name of a component",
		`faild(db)`:                                `did you mean "failed"?`,
		`db == nil`:                                "use checked(name)",
		`max and`:                                  "ends too soon",
		`1 % int(width - 100) == 0`:                "divide by zero",
		`not it`:                                   "it → it",
	} {
		if got := evaluate(log, text); !strings.Contains(got, want) || len(want) == 3 && got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestComposite(t *testing.T) {
	line := func(a, b, c, x, y, z string) string {
		return fmt.Sprintf(`{"count":10,"components":{"a":%q,"b":%q,"c":%q},"after":{"b":["a"],"c":["b"]},"invariants":{"x":%s,"y":%s,"z":%s,"other":true}}`, a, b, c, x, y, z)
	}
	log := table(t,
		line("ok", "ok", "ok", "true", "true", "true"),
		line("ok", "ok", "ok", "false", "false", "false"),
		line("ok", "skipped", "ok", "false", "null", "false"), // a masks c through a skipped b
		line("ok", "skipped", "ok", "true", "false", "true"),
		line("ok", "failed", "ok", "true", "false", "true"), // allowed
		line("ok", "ok", "failed", "true", "true", "null"),  // not allowed
		line("ok", "ok", "ok", "true", "null", "true"),
		line("skipped", "skipped", "skipped", "null", "null", "null"))
	r, err := Apply(log, Rules{
		Composite: "whole",
		Derived:   map[string]Expression{"both": {Text: "x and other"}, "good": {Text: "whole"}},
		Parts: map[string]PartRule{
			"a": {Invariants: []string{"x"}}, "c": {Invariants: []string{"z"}},
			"b": {Invariants: []string{"y"}, MayFail: Expression{Text: "true"}},
		},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	c := r.Composite
	if got := verdicts(r.Table, "good"); got != "hvvhhv--" || c.Checked != 60 || c.Held != 30 {
		t.Errorf("%s, %+v", got, c)
	}
	if want := (Part{"b", []string{"y"}, 20, 20, 0, 10, 30, 10, 10}); !reflect.DeepEqual(c.Parts[1], want) {
		t.Errorf("%+v, want %+v", c.Parts[1], want)
	}
	if got := fmt.Sprint(c.FirstBroken(0), c.FirstBroken(1), c.FirstBroken(2), c.FirstBroken(5)); got != "[] [a] [a] [c]" {
		t.Error(got)
	}
	if want := (rca.Ownership{Component: "a", Invariant: "x", Derived: []string{"both", "good", "whole"}}); !reflect.DeepEqual(r.Owned[0], want) {
		t.Errorf("%+v", r.Owned)
	}
}

func TestFirstBreaksOnRandomGraphs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		g, rules := dag.New(), Rules{Composite: "whole", Parts: map[string]PartRule{}}
		c := logs.Case{Components: map[string]string{}, Invariants: map[string]logs.Verdict{}}
		var names, broken []string
		for _, i := range rng.Perm(7) {
			name := fmt.Sprint("p", i)
			g.AddNode(name)
			for _, earlier := range names {
				if rng.IntN(4) == 0 {
					g.AddEdge(earlier, name)
				}
			}
			if names = append(names, name); i == 0 {
				continue // a node that is no part
			}
			holds := rng.IntN(2) == 0
			c.Components[name], c.Invariants[name+" ok"] = logs.OK, logs.Check(holds)
			rules.Parts[name] = PartRule{Invariants: []string{name + " ok"}}
			if !holds {
				broken = append(broken, name)
			}
		}
		want := slices.DeleteFunc(slices.Clone(broken), func(name string) bool {
			return slices.ContainsFunc(g.Ancestors(name), func(a string) bool { return a != name && slices.Contains(broken, a) })
		})
		b := logs.NewBuilder(logs.Options{})
		b.Add(c)
		log, _ := b.Table()
		r, err := Apply(log, rules, g)
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Composite.FirstBroken(0); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("first to break: %v, want %v", got, want)
		}
	}
}

func TestAPartDoesNotExplainWhatWasSettledUpstream(t *testing.T) {
	r, err := Apply(table(t, `{"components":["a","b"],"after":{"b":["a"]},"invariants":{"x":true,"y":true,"end":true}}`), Rules{
		Composite: "whole",
		Parts:     map[string]PartRule{"a": {Invariants: []string{"x"}}, "b": {Invariants: []string{"y"}}},
		Derived:   map[string]Expression{"early": {Text: "not x"}, "mixed": {Text: "early and end"}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(r.Owned), "[{a x [early mixed whole]} {b y [early whole x]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
