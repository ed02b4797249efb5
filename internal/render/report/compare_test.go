package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
)

func TestComponentsThatShareAChangeAreNotEachBlamed(t *testing.T) {
	logWhere := func(violated func(a, b, c bool) bool) string {
		var lines strings.Builder
		for i := range 400 {
			a, b, c := i&1 > 0, i&2 > 0, i&4 > 0
			fmt.Fprintf(&lines, `{"components":{"a":%t,"b":%t,"c":%t},"invariants":{"x":%t}}`+"\n", a, b, c, !violated(a, b, c))
		}
		return saved(t, "log.jsonl", lines.String())
	}
	sound := logWhere(func(_, _, _ bool) bool { return false })
	faulty := logWhere(func(a, b, c bool) bool { return a && b || c })
	text := textOf(t, Comparison(comparisonOf(t, sound, faulty, ingest.Options{})))
	for _, want := range []string{"Regression in c (x) and a or b (x).", "regression, here or in b"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}
