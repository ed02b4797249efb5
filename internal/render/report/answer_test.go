package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
)

func TestAdviceThatFitsTheLog(t *testing.T) {
	// x wants model m2, and y wants m0. It has the most blame, but a's repair removes more than that.
	var variants strings.Builder
	for i := range 1200 {
		model, a, b, easy := i%3, i/3%2 == 0, i/6%2 == 0, i/12%2 == 0
		fmt.Fprintf(&variants, `{"components":{"model":"m%d","a":%t,"b":%t},"invariants":{"x":%t,"y":%t,"z":%t}}`+"\n",
			model, a, b, easy || model == 2, easy || model == 0, !a || !b)
	}
	crashes := strings.Repeat(`{"components":["a"],"invariants":{"completes":"violated"}}`+"\n", 5)
	matrix, ofMatrix := matrixReports(t, 1)
	for _, c := range []struct {
		report         Report
		want, unwanted string
	}{
		{analysisOf(t, saved(t, "log.jsonl", variants.String()), ingest.Options{}), "Fixing model may do as much", "would remove fewer"},
		{analysisOf(t, saved(t, "log.jsonl", crashes), ingest.Options{}), "No case ran to its end", "Verdicts"},
		{analysisOf(t, matrix, ofMatrix), "a few more runs", "Repeating"},
	} {
		c.report.All = true
		if text := textOf(t, c.report.Page()); !strings.Contains(text, c.want) || strings.Contains(text, c.unwanted) {
			t.Errorf("want %q and not %q in\n%s", c.want, c.unwanted, text)
		}
	}
}
