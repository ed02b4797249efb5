package vocabulary

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"0.1", "123456789.012345", "9007199254740993", "-0", "1e400", ".", "1.", "1..2", "+.5e1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseFloat(text, 64)
		decimal := err == nil && !math.IsNaN(want) && !math.IsInf(want, 0) && !strings.ContainsAny(text, "xX_")
		if got, ok := ParseNumber(text); ok != decimal || ok && got != want {
			t.Fatalf("%q: got %v, %v; want %v, %v", text, got, ok, want, decimal)
		}
	})
}
