package wording

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Line("détection 顔"), "détection 顔"},
		{Line("a\x1b[2J\r\n\u009b\u202e\xff"), `a\x1b[2J\r\n\u009b\u202e\xff`},
		{Pad("顔", 4) + "|", "顔  |"},
		{Shorten("org.example.Parser#readNumber", 19), "…readNumber"},
		{Shorten("org.example.Parser#read(java.lang.String)", 19), "…Parser#read(…)"},
		{Shorten("a_long_name_without_any_joint", 19), "a_long…t_any_joint"},
		{strings.Join(Wrap("org.example.Parser#read", 14), "|"), "org.example.|Parser#read"},
		{List([]string{strings.Repeat("x", 40), "b", "c"}, "and", 2), strings.Repeat("x", 40) + " and 2 more"},
		{Count(-123456), "-123,456"},
		{Counted(1000, "case"), "1,000 cases"},
		{Counted(1, "case"), "1 case"},
		{Percent(0.001, 0), "<1%"},
		{Percent(0.9999, 1), ">99.9%"},
		{Percent(-0.001, 0), "0%"},
		{Percent(1, 0), "100%"},
		{Points(-0.0001), "0.0"},
		{Points(0.125), "+12.5"},
		{List([]string{"a", "b", "c"}, "or", 3), "a, b or c"},
		{List([]string{"a", "b", "c", "d"}, "and", 2), "a, b and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Line(rapid.StringOf(rapid.SampledFrom([]rune("ab  顔é\t.()"))).Draw(t, "text"))
		width := rapid.IntRange(2, 12).Draw(t, "width")
		lines := Wrap(s, width)
		for _, line := range lines {
			if Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if short := Shorten(s, width+6); Width(short) > width+6 {
			t.Fatalf("%q is wider than %d", short, width+6)
		}
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(s, " ", "") {
			t.Fatalf("%q became %q", s, lines)
		}
	})
}
