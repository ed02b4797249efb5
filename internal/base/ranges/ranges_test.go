package ranges

import (
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestReleasedNames(t *testing.T) {
	for name, want := range map[string]Range{
		"at most 0.5":                {AtMost: new(0.5)},
		"above 256 and at most 512":  {Above: new(256.0), AtMost: new(512.0)},
		"above -3":                   {Above: new(-3.0)},
		"after 1970-01-02T00:00:00Z": {Above: new(86400.0), Time: true},
		"up to 1970-01-01T00:01:00Z": {AtMost: new(60.0), Time: true},
	} {
		if got, ok := Parse(name); !ok || !reflect.DeepEqual(got, want) || want.String() != name {
			t.Errorf("%q is read as %q, and written as %q", name, got, want)
		}
	}
	for _, name := range []string{"", "256", "not logged", "above all", "above 1 and dark", "Above 1"} {
		if got, ok := Parse(name); ok {
			t.Errorf("%q is read as %q", name, got)
		}
	}
}

func TestParseReadsWhatStringWrites(t *testing.T) {
	const lastSecond = 253402300799 // of the year 9999, where RFC 3339 ends
	seconds := rapid.Map(rapid.Int64Range(-1e10, lastSecond), func(s int64) float64 { return float64(s) })
	rapid.Check(t, func(t *rapid.T) {
		want := Range{Time: rapid.Bool().Draw(t, "time")}
		bound := rapid.Float64()
		if want.Time {
			bound = seconds
		}
		want.Above = rapid.Ptr(bound, true).Draw(t, "above")
		want.AtMost = rapid.Ptr(bound, want.Above != nil).Draw(t, "at most")
		if got, ok := Parse(want.String()); !ok || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q is read as %q", want, got)
		}
	})
}

func TestHoldsItsUpperBoundOnly(t *testing.T) {
	r := Range{Above: new(1.0), AtMost: new(2.0)}
	for x, want := range map[float64]bool{1: false, 1.5: true, 2: true, 3: false, math.NaN(): false} {
		if r.Holds(x) != want {
			t.Errorf("%v in %q: want %v", x, r, want)
		}
	}
	if open := (Range{}); !open.Holds(-1e300) || open.Holds(math.NaN()) {
		t.Error("an open range holds every number, and nothing else")
	}
}
