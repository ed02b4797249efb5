package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// summary reads a config and describes it, or the error, with its folder as DIR.
func summary(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "c.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	c, err := Read(path)
	s := fmt.Sprint(err)
	if err == nil {
		s = fmt.Sprint(c.Tolerances, " ", c.Baselines["cache"].State)
		for _, f := range c.Flags {
			s += fmt.Sprint(" ", f.Name, f.Values)
		}
	}
	return filepath.ToSlash(strings.ReplaceAll(s, filepath.Dir(path), "DIR"))
}

func TestSpellingsOfOneConfig(t *testing.T) {
	const clean = "violated: [0]\ngraph: g/a.dot\nskip_bad_lines: true\ntolerances:\n  drift: 0.5\nbaselines:\n  cache: off\n"
	const want = "map[drift:0.5] off violated[0] separate-files[false] skip-bad-lines[true] graph[DIR/g/a.dot]"
	for _, text := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n# note\nversion: 1\nignore:\n" + clean + "---\n",
		strings.NewReplacer("[0]", "0", "true", "yes", "0.5", "5e-1").Replace(clean),
		`{"violated": ["0"], "graph": "g/a.dot", "skip_bad_lines": true, "tolerances": {"drift": 0.5}, "baselines": {"cache": "off"}}`,
	} {
		if got := summary(t, text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAllStandsForItsFlag(t *testing.T) {
	if got := summary(t, "all: true"); !strings.HasSuffix(got, " all[true]") {
		t.Error(got)
	}
}

func TestBadConfigs(t *testing.T) {
	for text, want := range map[string]string{
		"\ninvariants: a":                       `DIR/c.yaml:2: unknown key "invariants"; did you mean "invariant"?`,
		"fail-on: suspect":                      `did you mean "fail_on"?`,
		"parts:\n  a:\n    invariant: x":        `:3: unknown key "invariant"; did you mean "invariants"?`,
		"version: 2\nnew_key: 1":                `version "2" is not known`,
		"- graph":                               "must hold `key: value` pairs, not a list",
		"graph: a\ngraph: b":                    "keep one of the two",
		"graph: a\n---\nheld: b":                "a second YAML document",
		"tolerances:\n\tdrift: 1":               "indent with spaces",
		"tolerances: {drift: '0,5'}":            `"drift" must be a number, such as 0.5, not "0,5"`,
		"tolerances: {drift: -1}":               "use 0 or more",
		"derived:\n  a: !b or c":                "in quotes",
		"derived:\n  a: ! b":                    "in quotes",
		"derived:\n  a: b ? c : nil":            "quote a value",
		"derived:\n  a:":                        "has no expression",
		"ignore: *_id":                          "quote",
		"composite: a and b":                    "use `derived`",
		"parts: {a: {may_fail: true}}":          "has no invariant",
		"parts: {a: &p {invariants: x}, b: *p}": `"x" already belongs to "a"`,
		"parts: &p {a: *p}":                     "unknown key",
	} {
		if got := summary(t, text); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}
