package runs

import (
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/render/page"
)

func TestSummaryTellsOfOwnInvariantsAndWarnings(t *testing.T) {
	s := &experiment.Summary{Own: map[string]int{"mine": 1, "sound": 0}, Warnings: []string{"relation typo"}}
	var text strings.Builder
	if err := Summary(s).WriteText(&text, page.TerminalOf(&text)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"1 case violated the program's own `mine`.", "warning: relation typo"} {
		if !strings.Contains(text.String(), want) || strings.Contains(text.String(), "sound") {
			t.Errorf("want %q, and nothing of `sound`, in:\n%s", want, &text)
		}
	}
}
