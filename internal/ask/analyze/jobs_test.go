package analyze

import (
	"slices"
	"testing"
)

func TestTheJobsAddUpToTheSuite(t *testing.T) {
	res := analyzedMatrix(t, usual(3))
	m := MatrixOf(res.Table)
	if !slices.Equal(slices.Sorted(slices.Values(m.Settings)), []string{"cgo", "go", "os"}) || len(m.Configurations) != res.Suite.Configurations {
		t.Fatalf("%v in %d configurations", m.Settings, len(m.Configurations))
	}
	red := map[string]int64{}
	for _, c := range m.Configurations {
		if c.Jobs != 3 || c.Tests != res.Suite.Tests {
			t.Errorf("%v: %d jobs of %d tests", c.States, c.Jobs, c.Tests)
		}
		for _, test := range c.Red {
			red[test.Case] += test.Red
		}
	}
	for _, g := range res.Suite.Groups {
		for _, test := range g.Tests {
			if red[test.Case] != test.Red {
				t.Errorf("%s is red %d times in the jobs, and %d in the suite", test.Case, red[test.Case], test.Red)
			}
		}
	}
}
