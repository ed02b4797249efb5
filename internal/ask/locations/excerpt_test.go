package locations

import (
	"fmt"
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	file := strings.Split("top\r\n\r\n\tif a {\r\n\t\tb()\r\n\r\n\t}\r\n"+strings.Repeat("x\n", 20), "\n")
	for want, numbers := range map[string][]int{
		"[{1 top}]":                           {1},
		"[{3 if a {} {4     b()} {5 } {6 }}]": {5},
		"[{23 x} {24 x} {25 x} {26 x}]":       {26, 90},
		"[{7 x} {8 x} {9 x} {10 x} {11 x} {12 x} {13 x} {14 x} {15 x} {16 x}]": {10, 25},
	} {
		if got := fmt.Sprint(excerpt(file, numbers)); got != want {
			t.Errorf("%v: got %s, want %s", numbers, got, want)
		}
	}
}
