package rca_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

func TestARangeWithOneValueIsNamedByIt(t *testing.T) {
	for _, test := range []struct {
		opts      logs.Options
		from, to  int
		blamedFor string
	}{
		{logs.Options{Components: []string{"threads"}}, 64, 64, "running when threads is 64"},
		{logs.Options{Factors: []string{"threads"}}, 64, 64, "running when threads is 64"},
		{logs.Options{Components: []string{"threads"}}, 64, 65, "running when threads is above 63 and at most 65"},
	} {
		var log strings.Builder
		log.WriteString("threads,cache,passed\n")
		for i := range 1200 {
			threads, cache := 59+i%12, i/12%2 == 0
			fmt.Fprintf(&log, "%d,%v,%v\n", threads, cache, !cache || threads < test.from || threads > test.to)
		}
		test.opts.Invariants = []string{"passed"}
		builder := logs.NewBuilder(test.opts)
		if err := builder.Read(strings.NewReader(log.String()), "log.csv"); err != nil {
			t.Fatal(err)
		}
		table, err := builder.Table()
		if err != nil {
			t.Fatal(err)
		}
		res, err := rca.Analyze(t.Context(), table, rca.Options{})
		if err != nil {
			t.Fatal(err)
		}
		blamedFor := map[string]string{}
		for _, c := range res.Invariants[0].Ranking {
			blamedFor[c.Component] = c.BlamedFor
		}
		if blamedFor["cache"] != test.blamedFor {
			t.Errorf("cache is blamed for %q, want %q", blamedFor["cache"], test.blamedFor)
		}
	}
}
