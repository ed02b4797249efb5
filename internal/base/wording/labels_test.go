package wording

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLabelsShowWhereNamesDiffer(t *testing.T) {
	const middle = ".image.pipeline.preprocessing."
	want := map[string]string{
		"short":                                 "short",
		"org.example.parsing.Parser#readNumber": "…Parser#readNumber",
		"eu" + middle + "v1" + middle + "run":   "eu…v1…preprocessing.run",
		"eu" + middle + "v2" + middle + "run":   "eu…v2…preprocessing.run",
		"us" + middle + "v1" + middle + "run":   "us…ne.preprocessing.run",
	}
	var names []string
	for name := range want {
		names = append(names, name)
	}
	for name, got := range Labels(names, 23) {
		if got != want[name] {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
}

func TestLabelsAreDistinctAndShort(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "b", ".", "顔", "\n", `\n`, "(x)", strings.Repeat("long_", 5)})
	name := rapid.Map(rapid.SliceOfN(part, 1, 8), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]bool{}
		for _, label := range Labels(rapid.SliceOfNDistinct(name, 1, 30, rapid.ID).Draw(t, "names"), 16) {
			if seen[label] || Width(label) > 16+len(" (30)") {
				t.Fatalf("%q is given twice, or too wide", label)
			}
			seen[label] = true
		}
	})
}

func TestIsolate(t *testing.T) {
	for _, want := range []string{
		"plain 顔: 67%",
		"<מסנן>: 67% of the blame",
		"Fix <מסנן צבע> first",
		"<אחד>, <שניים> and <تصحيح_2>.",
		"(<אחד>, <שניים>) and <test_אחד(1)>",
	} {
		if got := Isolate(strings.NewReplacer("<", "", ">", "").Replace(want), "<", ">"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
