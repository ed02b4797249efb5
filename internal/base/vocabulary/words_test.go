package vocabulary

import (
	"slices"
	"testing"
)

func TestMeanings(t *testing.T) {
	for typed, want := range map[string][]string{
		" Off ": {Skipped}, "1.0": {OK, Held}, "error": {Failed}, "pass": {Held}, "fast": nil, "": nil,
	} {
		if got := Meanings(typed); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestFindPrefersAStateOfThatSpelling(t *testing.T) {
	states := []string{"0", "2", "Fast", Skipped}
	for typed, want := range map[string]int{"0": 0, "2.0": 1, "FAST": 2, "off": 3, "on": -1} {
		if got := Find(states, typed); got != want {
			t.Errorf("%q: got %d, want %d", typed, got, want)
		}
	}
	if got := FindSpelling(states, "off"); got != -1 {
		t.Errorf("a factor's off found state %d", got)
	}
}
