package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/logs"
)

func loadSaved(t *testing.T, text, encoding string) (*logs.Table, error) {
	return ingest.Load(t.Context(), []string{"-"}, ingest.Options{Stdin: strings.NewReader(text), Encoding: encoding})
}

func TestCodePages(t *testing.T) {
	for _, c := range []struct{ mark, encoding, saved, want string }{
		{"", "windows-1251", "\xf4\xee\xf2\xee", "фото"},
		{"", "CP850", "caf\x82", "café"},
		{"", "cp932", "\x95\x5c", "表"}, // its second byte is a backslash in ASCII
		{"\ufeff", "windows-1251", "фото", "фото"},
	} {
		text := c.mark + "components.a,invariants.R\n\"" + c.saved + "\",pass\n"
		if table, err := loadSaved(t, text, c.encoding); err != nil || !slices.Equal(table.Column("a").States(), []string{c.want}) {
			t.Errorf("%s: %v, or not %s", c.encoding, err, c.want)
		}
		if _, err := loadSaved(t, text, ""); c.mark == "" && (err == nil || !strings.Contains(err.Error(), "--encoding")) {
			t.Errorf("%s with no flag: %v", c.encoding, err)
		}
	}
	if _, err := loadSaved(t, "", "ansi"); err == nil || !strings.Contains(err.Error(), `--encoding "ansi" is unknown`) {
		t.Error(err)
	}
}

func TestWordsOfDatabasesAndJobs(t *testing.T) {
	table, err := loadSaved(t, "flag,job,grade,invariants.P,invariants.Q\nt,success,f,t,SUCCESS\nf,failure,a,f,failure\n\\N,success,t,t,success\n", "")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"flag": "ok skipped", "job": "ok failed", "grade": "f a", "P": "held violated", "Q": "held violated"} {
		if c := table.Column(name); c.States()[c.State(0)]+" "+c.States()[c.State(1)] != want {
			t.Errorf("%s has the states %v, want %s", name, c.States(), want)
		}
	}
	if table.Column("flag").State(2) != logs.NotLogged {
		t.Error(`\N is read as a state`)
	}
	if _, err := loadSaved(t, "a,invariants.failed\n1,t\n", ""); err == nil || !strings.Contains(err.Error(), "--violated t") {
		t.Errorf("a column named failed: %v", err)
	}
}

func TestFormulaErrorsLeaveNumbersNumbers(t *testing.T) {
	for cell, isError := range map[string]bool{"#DIV/0!": true, "#NAME?": true, "#ЗНАЧ!": true, "#¡VALOR!": true, "Err:502": true, "#####": true, "#FF0000": false} {
		table, err := loadSaved(t, "a,factors.w,invariants.R\n1,3,pass\n0,"+cell+",fail\n1,4.5,pass\n", "")
		if err != nil {
			t.Fatal(err)
		}
		warned := slices.ContainsFunc(table.Warnings(), func(w logs.Warning) bool { return strings.HasPrefix(w.Message, "stdin:3: ") })
		if table.Column("w").Numeric() != isError || warned != isError {
			t.Errorf("%s: numeric %v, warnings %v", cell, table.Column("w").Numeric(), table.Warnings())
		}
	}
}

func TestInfinityIsALevelOfASettingButNoMeasurement(t *testing.T) {
	for numbers, measured := range map[int]bool{2: false, 30: true} {
		log := "a,factors.w,invariants.R\n0,Inf,fail\n0,-inf,fail\n1,Infinity,fail\n"
		for i := range numbers {
			log += fmt.Sprintf("1,%d,pass\n", i)
		}
		table, err := loadSaved(t, log, "")
		if err != nil {
			t.Fatal(err)
		}
		warned := slices.ContainsFunc(table.Warnings(), func(w logs.Warning) bool { return w.Code == "infinite-factor" })
		if w := table.Column("w"); w.Numeric() != measured || warned != measured || !measured && len(w.States()) != numbers+3 {
			t.Errorf("beside %d numbers: numeric %v, states %v, warnings %v", numbers, w.Numeric(), w.States(), table.Warnings())
		}
	}
}
