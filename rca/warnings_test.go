package rca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/rca"
)

func TestSubjectsHoldTheNamesThatAMessageLeavesOut(t *testing.T) {
	var names []string
	var constant string
	for i := range 8 {
		names = append(names, fmt.Sprint("fixed", i))
		constant += fmt.Sprintf(`,"fixed%d":true`, i)
	}
	o := analyzeLines(t, states(`"a":true`+constant, 40, 100), states(`"a":false`+constant, 40, 100))

	type about struct {
		invariant string
		names     []string
	}
	want := map[string]about{"never-varied": {"", names}, "mostly-background": {"v", nil}}
	if len(o.Warnings) != len(want) {
		t.Fatalf("the warnings are %v", o.Warnings)
	}
	for _, w := range o.Warnings {
		if invariant, names := o.Subjects(w); invariant != want[w.Code].invariant || !slices.Equal(names, want[w.Code].names) {
			t.Errorf("%s is about %q and %q, want %q", w.Code, invariant, names, want[w.Code])
		}
		if strings.Contains(w.Message, "fixed7") {
			t.Errorf("%s spells out every name", w.Code)
		}
	}
}

func TestGraphsThatCannotBeTheLogs(t *testing.T) {
	table := read(t, group(`"factors":{"lighting":"dark"},"components":{"detect":true}`, 1, 2))
	for text, want := range map[string]string{
		`digraph { detcet -> v }`:                                 `the graph names "detcet", which the log lacks; did you mean "detect"?`,
		`digraph { detect -> lighting }`:                          `from the component "detect" to the factor "lighting"`,
		`digraph { hidden [latent=true]; v -> hidden -> detect }`: `from the invariant "v" to the component "detect"`,
	} {
		_, err := rca.Analyze(t.Context(), table, rca.Options{Graph: graph(t, text)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
