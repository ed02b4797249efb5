package page

import (
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/base/wording"
)

func tableOf(names ...string) *Page {
	t := Table{Columns: []Column{Left("name"), Left("unused"), Right("n")}}
	for _, name := range names {
		t.Add(name, "", "12")
	}
	p := &Page{}
	p.Table(t)
	return p
}

func text(t *testing.T, p *Page, term Terminal) string {
	var b strings.Builder
	if err := p.WriteText(&b, term); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestWideCharactersAlign(t *testing.T) {
	want := "  name     n\n  顔検出  12\n  a\\x1b   12\n"
	if got := text(t, tableOf("顔検出", "a\x1b"), Terminal{Width: 100}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongCellsWrap(t *testing.T) {
	got := text(t, tableOf(strings.Repeat("顔", 200)), Terminal{Width: 100})
	for line := range strings.Lines(got) {
		if wording.Width(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
	if n := strings.Count(got, "顔"); n != 200 {
		t.Errorf("%d of 200 characters are left", n)
	}
}

func TestColourOnlyWhenAsked(t *testing.T) {
	p := &Page{}
	p.Heading("mirror")
	if got := text(t, p, Terminal{100, true}); got != "\x1b[1mmirror\x1b[0m\n" {
		t.Errorf("in colour: %q", got)
	}
	if got := text(t, p, TerminalOf(&strings.Builder{})); got != "mirror\n" {
		t.Errorf("in a file: %q", got)
	}
}

func TestMarkdownKeepsTextText(t *testing.T) {
	for name, want := range map[string]string{
		"change_units <1% (a)":    "change_units <1% (a)",
		"<img src=x>":             "`<img` src=x>",
		"a|b":                     "`a\\|b`",
		"[x](y) *b* _i_ ~s~":      "`[x](y)` `*b*` `_i_` `~s~`",
		"@team #12 :tada: $x$":    "`@team` `#12` `:tada:` `$x$`",
		"https://example.com &lt": "`https://example.com` `&lt`",
		"`a`":                     "`` `a` ``",
		"t[1], t[2]":              "`t[1]`, `t[2]`",
		"- item":                  "`-` item",
		"a\nb":                    "`a\\nb`",
	} {
		var b strings.Builder
		if err := tableOf(name).WriteMarkdown(&b); err != nil {
			t.Fatal(err)
		}
		if got := b.String(); got != "| name | n |\n|---|--:|\n| "+want+" | 12 |\n" {
			t.Errorf("%q: got\n%s", name, got)
		}
	}
}

func TestATightTableKeepsNamesAndShortTitlesWhole(t *testing.T) {
	const name = "tests.test_decode.test_decode_roundtrip_31"
	tab := NewTable(Left("test"), Right("red there"), Right("elsewhere"), Left("message"))
	tab.Add(name, "3 of 3", "0 of 33", strings.Repeat("no such file ", 20))
	p := &Page{}
	p.Table(tab)
	got := text(t, p, Terminal{Width: 100})
	if !strings.Contains(got, name) || !strings.Contains(got, "red there") {
		t.Error(got)
	}
}

func TestLongWordsMayBreakInHTML(t *testing.T) {
	for word, want := range map[string]string{
		"a.short_name":                "a.short_name",
		"tests.test_roundtrip_31 <":   "tests.<wbr>test_<wbr>roundtrip_31 &lt;",
		"0.30000000000000000004":      "0.30000000000000000004",
		strings.Repeat("e\u0301", 34): strings.Repeat("e\u0301", 33) + "<wbr>e\u0301",
	} {
		if got := HTML(word); string(got) != want {
			t.Errorf("%q gives %q", word, got)
		}
	}
}
