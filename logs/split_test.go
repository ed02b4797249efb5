package logs

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// agreesWithEncodingCSV compares the rows up to the first that RFC 4180 refuses, and reads on to the end.
func agreesWithEncodingCSV(t *testing.T, text string, comma rune) {
	ours := newSplitter(iotest.HalfReader(strings.NewReader(text)), comma, 16)
	theirs := csv.NewReader(strings.NewReader(text))
	theirs.Comma, theirs.FieldsPerRecord = comma, -1
	for comparable := !strings.Contains(text, `\"`) && !strings.Contains(text, "\ufeff"); ; {
		row, line, err := ours.next()
		want, theirErr := theirs.Read()
		if _, refused := errors.AsType[*csv.ParseError](theirErr); refused {
			comparable = false
		}
		wantLine := 0
		if theirErr == nil {
			wantLine, _ = theirs.FieldPos(0)
		}
		if comparable && (!slices.Equal(row, want) || line != wantLine || err != theirErr) {
			t.Fatalf("%q: got %q on line %d (%v), want %q on line %d (%v)", text, row, line, err, want, wantLine, theirErr)
		}
		if err == io.EOF {
			return
		}
	}
}

func TestSplitterAgainstEncodingCSV(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	pieces := []string{"a", "b", " ", ",", ",", "\t", "\n", "\n", "\r\n", "\r", `"`, `,"x,` + "\n" + `y",`, "é", `\`}
	for range 5000 {
		var text strings.Builder
		for range rng.IntN(30) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		agreesWithEncodingCSV(t, text.String(), []rune{',', '\t'}[rng.IntN(2)])
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add("a,\"b\"\"\n\",c\r\n1,15\" x,\"\\\"\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		agreesWithEncodingCSV(t, text, ',')
		agreesWithEncodingCSV(t, text, '\t')
	})
}

func TestQuotesAsProgramsWriteThem(t *testing.T) {
	for _, c := range []struct {
		comma rune
		row   string
		want  []string
	}{
		{',', `15" screen,5' 2",x`, []string{`15" screen`, `5' 2"`, "x"}},
		{',', `a, "b,c" ,x`, []string{"a", "b,c", "x"}},
		{',', `"C:\dir\",15",x`, []string{`C:\dir\`, `15"`, "x"}},
		{',', `"{""a"":""\""""}",b,x`, []string{`{"a":"\""}`, "b", "x"}},
		{',', `"say \"hi\"","",x`, []string{`say "hi"`, "", "x"}},
		{',', `"15\"",b,x`, []string{`15"`, "b", "x"}},
		{',', `"a\",b",c,x`, []string{`a",b`, "c", "x"}},
		{',', "\"\\\"one\\\"\ntwo\\\\\",b,x", []string{"\"one\"\ntwo\\", "b", "x"}},
		{'\t', "\"big\" screen\t\"b\tx", []string{`"big" screen`, `"b`, "x"}},
	} {
		rows := newSplitter(strings.NewReader(strings.Repeat(c.row+"\n", 3)), c.comma, 4)
		rows.width = 3
		for range 3 {
			if row, _, err := rows.next(); fmt.Sprintf("%q", row) != fmt.Sprintf("%q", c.want) || err != nil {
				t.Errorf("%s: got %q (%v), want %q", c.row, row, err, c.want)
			}
		}
	}
}
