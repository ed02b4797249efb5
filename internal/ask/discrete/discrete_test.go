package discrete

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/logs"
)

func TestFind(t *testing.T) {
	ranges := []string{"at most 256", "above 256 and at most 512", "above 512", "not logged"}
	times := []string{"up to 2024-03-01T00:00:00Z", "after 2024-03-01T00:00:00Z"}
	component := []string{"failed", "ok", "skipped"}
	for _, c := range []struct {
		states      []string
		typed, want string
	}{
		{ranges, "256", "at most 256"},
		{ranges, "300", "above 256 and at most 512"},
		{ranges, " 1e4", "above 512"},
		{ranges, "Above 512", "above 512"},
		{ranges, "NaN", ""},
		{times, "2024-03-01", times[0]},
		{times, "2024-03-01T03:00:00+02:00", times[1]},
		{component, "OFF", "skipped"},
		{component, "0", "skipped"},
		{component, "true", "ok"},
		{component, "timeout", "failed"},
		{component, "v2", ""},
		{[]string{"held", "violated"}, "false", "violated"},
		{[]string{"0", "0.5"}, "0.50", "0.5"},
		{[]string{"3.1", "3.10"}, "3.10", "3.10"},
		{[]string{"3.1", "3.10"}, "3.100", ""},
		{[]string{"Ab", "AB"}, "ab", ""},
	} {
		if got, ok := Find(c.states, c.typed); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q in %q: got %q, %v, want %q", c.typed, c.states, got, ok, c.want)
		}
	}
}

func TestEveryValueIsCodedAsTheRangeThatHoldsIt(t *testing.T) {
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, `{"components":{},"invariants":{},"time":"2024-03-01T00:00:%05.2fZ","factors":{"width":%d,"retries":%d}}`+"\n", float64(i)*0.3, i, max(0, i-90))
	}
	table, err := logs.Read(strings.NewReader(log.String()), "log", logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	d := Data(table, table.Names(), 4)
	for _, c := range d.Columns {
		for row, code := range c.Codes {
			low, _ := table.Column(c.Name).Range(row)
			if !rangeHolds(c.States[code], low) || len(c.States) != 4 {
				t.Fatalf("%s: %v is coded as %q of %q", c.Name, low, c.States[code], c.States)
			}
		}
	}
	if got := strings.Join(d.Columns[2].States, "; "); got != "at most 24; above 24 and at most 49; above 49 and at most 74; above 74" {
		t.Error(got)
	}
}
