package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	known := []string{"style", "segment", "Detect", "x", "tests.test_mirror"}
	for name, want := range map[string]string{
		"stlye":   `; did you mean "style"?`,
		"detect ": `; did you mean "Detect"?`,
		"mirror":  `; did you mean "tests.test_mirror"?`,
		"X":       `; did you mean "x"?`,
		"y":       `; choose from "Detect", "segment", "style", "tests.test_mirror", "x"`,
	} {
		if got := Hint(name, known); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
	if got := Hint("zebra", strings.Split("abcdefghij", "")); !strings.HasSuffix(got, `"h" and 2 more`) {
		t.Errorf("a long list gave %s", got)
	}
	if got, _ := Nearest("widht", []string{"light", "width"}); got != "width" {
		t.Errorf("a swap gave %s", got)
	}
	if got := Hint("e\u0301te\u0301", []string{"été"}); !strings.Contains(got, `differs from "été" only in how its accents`) {
		t.Errorf("decomposed accents gave %s", got)
	}
	if got := Hint("a", nil); got != "" {
		t.Errorf("no names gave %s", got)
	}
}
