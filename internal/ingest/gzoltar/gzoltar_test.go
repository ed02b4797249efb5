package gzoltar

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

const (
	lines   = "name\na$B#f(int,int):3\na$B$C#g():9\n"
	methods = "name\na$B#f(int,int)\na$B$C#g()\n"
	failing = "name,outcome,runtime,stacktrace\nT#t[1, 2],FAIL,5,E: x, y at a.B.f(B.java:3) at T.t(T.java:1) Caused by: F\n\tat app//a.B$C.g(B.java:9)\n"
)

// read spells out the first case of a report, or the error.
func read(t *testing.T, spectra, tests, matrix string) string {
	folder := fstest.MapFS{spectraFile: {Data: []byte(spectra)}, testsFile: {Data: []byte(tests)}, matrixFile: {Data: []byte(matrix)}}
	builder := logs.NewBuilder(logs.Options{})
	if err := Read(t.Context(), builder, folder, "sfl", reading.DefaultLimits); err != nil {
		return err.Error()
	}
	table, err := builder.Table()
	if err != nil {
		return err.Error()
	}
	covered := map[string]string{}
	for unit, lines := range table.Covered(0) {
		covered[table.Units()[unit]] = fmt.Sprint(lines)
	}
	return fmt.Sprintln(table.CaseID(0), covered, table.Stack(0), table.Message(0))
}

func TestRead(t *testing.T) {
	const byLine = "T#t[1, 2] map[a$B#f(int,int):[3]] [a$B$C#g():9 a$B#f(int,int):3] E: x, y\n"
	for _, c := range []struct{ spectra, tests, matrix, want string }{
		{lines, failing, "1 0 -", byLine},
		{"\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n"), failing + "\n", "1 0 -\r\n\r\n", byLine},
		{methods, failing, "0 1 -", "T#t[1, 2] map[a$B$C#g():[]] [a$B$C#g() a$B#f(int,int)] E: x, y\n"},
		// The tests' own classes may have been measured too.
		{lines + "$T#t():1\n$T$1#run():2\n", failing, "1 0 1 1 -", byLine},
		{lines + "a$T#setUp():1\n", "a.T$Nested#t,FAIL,5,E at a.T.setUp(T.java:1)", "1 0 1 -", "map[a$B#f(int,int):[3]] [] E\n"},
		{lines, failing, "1 -", "matrix.txt:1: the row has 1 cells before its last, but spectra.csv names 2"},
		{lines, failing, "1 0 +", `the row ends with "+", which is not what tests.csv says`},
		{lines, failing, "1 x -", `the cell "x" is neither 0 nor 1`},
		{lines, failing, "", "matrix.txt has 0 rows, but tests.csv has 1"},
		{lines, failing, "1 0 -\n1 0 -", "matrix.txt:2: there are more rows"},
		{"name\n\"a$B#f(int,int):3\"", failing, "1 -", "spectra.csv:2:"},
		{lines, "T#t;PASS", "1 0 +", "tests.csv:1:"},
	} {
		if got := read(t, c.spectra, c.tests, c.matrix); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(lines, failing, "1 0 -")
	f.Add(methods, "T#t,PASS", "1 1 +")
	f.Fuzz(func(t *testing.T, spectra, tests, matrix string) {
		if got := read(t, spectra, tests, matrix); strings.Contains(got, "%!") && !strings.Contains(spectra+tests+matrix, "%") {
			t.Errorf("a malformed message: %s", got)
		}
	})
}
