package logs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// spellCode gives what a row says about code.
func spellCode(t *Table, row int) string {
	var units []string
	for unit, lines := range t.Covered(row) {
		units = append(units, fmt.Sprint(t.Units()[unit], lines))
	}
	slices.Sort(units)
	return fmt.Sprintf("%v %v %q", units, t.Stack(row), t.Message(row))
}

var codeReadings = []struct{ log, want, warning string }{
	{`{"invariants":{"t":0},"covered":{"b#g":[9,300,9,2],"a#f":[]},"stack":["b#g:9","a#f"],"message":"1 ≠\n2"}`,
		`[a#f[] b#g[2 9 300]] [b#g:9 a#f] "1 ≠\n2"`, ""},
	{`{"invariants":{"t":0},"covered":{"f":[3.0, "4", 0]}}`, `[f[0 3 4]] [] ""`, ""},
	{`{"invariants":{"t":0},"covered":["g","f","g"],"stack":null,"message":null}`, `[f[] g[]] [] ""`, ""},
	{`{"invariants":{"t":0},"covered":{"f":[1],"percent":80}}`, `[] [] ""`, `write "covered" like`},
	{`{"invariants":{"t":0},"covered":{"f":[-1]}}`, `[] [] ""`, `write "covered" like`},
	{`{"invariants":{"t":0},"stack":"lamp","message":"m"}`, `[] [] "m"`, `write "stack" like`},
	{`{"case":"a","invariant":"t","verdict":0,"message":"started"}`, `[] [] ""`, `"message"`},
}

func TestKeysAboutCode(t *testing.T) {
	for _, c := range codeReadings {
		table, err := Read(strings.NewReader(c.log), "log", Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := spellCode(table, 0); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.log, got, c.want)
		}
		if got := fmt.Sprint(table.Warnings()); !strings.Contains(got, c.warning) || c.warning == "" && got != "[]" {
			t.Errorf("%s: warnings %s, want %q", c.log, got, c.warning)
		}
	}
}

func TestAFlagKeepsAKeyAboutCodeAsAVariable(t *testing.T) {
	table, err := Read(strings.NewReader(`{"invariants":{"t":0},"message":"long"}`), "log", Options{Factors: []string{"message"}})
	if err != nil || table.Column("message") == nil || table.Message(0) != "" {
		t.Errorf("the factor was lost: %v", err)
	}
}

func TestCodeIsWrittenAndReadBack(t *testing.T) {
	var log bytes.Buffer
	c := Case{Invariants: map[string]Verdict{"t": Violated}, Covered: map[string][]int{"f": {7, 5}, "g": nil}, Stack: []string{"f:7"}, Message: "bad \xff"}
	if err := NewWriter(&log).Write(c); err != nil {
		t.Fatal(err)
	}
	table, err := Read(&log, "log", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := spellCode(table, 0), "[f[5 7] g[]] [f:7] \"bad \uFFFD\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestComponentsAreReadAsCoveredUnits(t *testing.T) {
	const log = "src/f,src/g,os,ok\n0,1,mac,1\n12,0,linux,0\n1,,mac,0\n"
	table, err := Read(strings.NewReader(log), "log.csv", Options{Invariants: []string{"ok"}, Covered: []string{"src/*"}})
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range []string{"[src/g[]]", "[src/f[]]", "[src/f[]]"} {
		if got := spellCode(table, row); !strings.HasPrefix(got, want) {
			t.Errorf("row %d: got %s, want %s", row, got, want)
		}
	}
	if got := table.Names(Component); !slices.Equal(got, []string{"os"}) {
		t.Errorf("components %v, want only os", got)
	}
	_, err = Read(strings.NewReader(log), "log.csv", Options{Invariants: []string{"ok"}, Covered: []string{"lib/*"}})
	if err == nil || !strings.Contains(err.Error(), `--covered "lib/*" matches no variable`) {
		t.Errorf("a pattern that matches nothing gave %v", err)
	}
}

// FuzzCode checks that the scanner and the decoder agree on the keys about code, and that
// the lines of a unit come back in order.
func FuzzCode(f *testing.F) {
	const start = `{"invariants":{"t":0},`
	for _, c := range codeReadings {
		f.Add(strings.TrimPrefix(c.log, start))
	}
	f.Fuzz(func(t *testing.T, rest string) {
		compareScanner(t, []byte(start+rest), &Options{})
		table, err := Read(strings.NewReader(start+rest), "log", Options{})
		if err != nil {
			return
		}
		for row := range table.Rows() {
			for unit, lines := range table.Covered(row) {
				if !slices.IsSorted(lines) {
					t.Errorf("%s has the lines %v", table.Units()[unit], lines)
				}
			}
		}
	})
}
