package logs

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// columnsOf spells out a table: a line for each variable, a word for each row.
func columnsOf(t *Table) string {
	var lines []string
	for _, c := range t.Columns() {
		line := c.Role().String()[:1] + " " + c.Name()
		if c.Numeric() {
			line += "#"
		}
		line += ":"
		for row := range t.Rows() {
			if state := c.State(row); state == NotLogged {
				line += " -"
			} else {
				line += " " + c.States()[state]
			}
			if degree := c.Degree(row); !math.IsNaN(degree) {
				line += fmt.Sprintf("(%v)", degree)
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func codesOf(t *Table) string {
	var codes []string
	for _, w := range t.Warnings() {
		codes = append(codes, w.Code)
	}
	return strings.Join(codes, " ")
}

// everything spells out all that a table holds.
func everything(t *Table) string {
	all := fmt.Sprintln(columnsOf(t), t.After(), t.Warnings(), t.Verdicts(), t.Inputs(), t.Cases())
	for row := range t.Rows() {
		all += fmt.Sprintln(t.CaseID(row), t.Count(row), t.Input(row), t.Executions(row), t.Uneven(row))
	}
	return all
}

func mustRead(t *testing.T, log string, opts Options) *Table {
	t.Helper()
	table, err := Read(strings.NewReader(log), "log", opts)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func lines(each ...string) string { return strings.Join(each, "\n") + "\n" }

type reading struct {
	name, log      string
	opts           Options
	want, warnings string
}

func (r reading) check(t *testing.T) {
	t.Run(r.name, func(t *testing.T) {
		table := mustRead(t, r.log, r.opts)
		if got := columnsOf(table); got != strings.TrimSpace(r.want) {
			t.Errorf("got\n%s\nwant\n%s", got, r.want)
		}
		if got := codesOf(table); got != r.warnings {
			t.Errorf("warnings %v, want %q", table.Warnings(), r.warnings)
		}
	})
}

var jsonReadings = []reading{
	{name: "small numbers as Python and Java write them", log: lines(`{"factors":{"w":"1e-05","x":"1.0E-5"},"components":[]}`), want: "f w#: 0.00001\nf x#: 0.00001"},
	{name: "spellings", log: lines(
		`{"components":{"a":true,"b":" Crashed ","m":"V2","n":0},"invariants":{"r":"PASS"}}`,
		`{"components":{"a":"Off","b":1.0,"m":"v2","n":1},"invariants":{"r":0}}`,
		`{"components":{"a":null,"m":"none","n":2.0},"invariants":{"r":"error"}}`,
		`{"components":["b","b"],"invariants":{}}`),
		want: "c a: ok skipped - skipped\nc b: failed ok skipped ok\nc m: V2 V2 skipped skipped\nc n: 0 1 2 skipped\ni r: held violated - -"},
	{name: "factors", log: lines(
		`{"factors":{"w":512,"py":"3.10","on":true,"at":"e\u0301"},"components":[]}`,
		`{"factors":{"w":"64","py":"3.1","on":"TRUE","at":"é"},"components":[]}`,
		`{"factors":{"w":[1e3,2,7],"py":null},"components":[]}`),
		want: "f at: é é -\nf on: TRUE TRUE -\nf py: 3.10 3.1 -\nf w#: 512 64 2+1000"},
	{name: "no-break spaces", log: lines(`{"components":{"m":"v2\u00a0beta"}}`, `{"components":{"m":"v2 beta"}}`), want: "c m: v2 beta v2 beta"},
	{name: "nulls, lists and nested keys", log: lines(
		`{"case":null,"count":null,"factors":null,"components":{"a":["v1",2],"b":1},"after":{"b":["a"],"a":[]},"meta":{"x":[1,{"y":null}],"z":{}}}`,
		`{"components":null,"after":{},"executions":null}`),
		want: "c a: 2+v1 skipped\nc b: ok skipped", warnings: "unknown-keys"},
	{name: "degrees", opts: Options{Tolerances: map[string]float64{"r": 0.1}}, log: lines(
		`{"invariants":{"r":{"degree":0.1},"s":{"degree":0.1}}}`,
		`{"invariants":{"r":{"degree":0.37},"s":{"degree":0}}}`,
		`{"invariants":{"r":"fail","s":{"degree":null}}}`),
		want: "i r: held(0.1) violated(0.37) violated\ni s: violated(0.1) held(0) -"},
	{name: "events", log: lines(
		`{"case":"x","component":"m","status":"v2","execution":"follow-up","factors":{"w":9,"l":"dark"}}`,
		`{"case":"y","component":"m","status":"v1"}`,
		`{"case":"x","component":"m","status":"v1","execution":"source","factors":{"w":3,"l":"dark"}}`,
		`{"case":"x","component":"d"}`,
		`{"case":"y","component":"d","status":"timeout"}`,
		`{"case":"y","component":"d","status":"ok"}`,
		`{"case":"x","component":"d","status":"off"}`,
		`{"case":"x","component":"d","status":null}`,
		`{"case":"y","input":"photo"}`,
		`{"case":"x","run":2,"invariant":"r","degree":2}`,
		`{"case":"x","invariant":"r","verdict":"pass"}`),
		want: "c d: ok+skipped failed skipped\nf l: dark - -\nc m: v1+v2 v1 skipped\ni r: held - violated(2)\nf w#: 3+9 - -"},
	{name: "flat", opts: Options{Invariants: []string{"passed"}, Factors: []string{"env.*"}}, log: lines(
		`{"case":1,"component":"a","env":{"os":"linux"},"cache":true,"passed":true}`,
		`{"case":2,"component":"b","env":{"os":"mac"},"cache":"NA","passed":false}`,
		`{"case":3,"component":"b","passed":true,"tags":["x"]}`),
		want: "c cache: ok - skipped\nc component: a b b\nf env.os: linux mac -\ni passed: held violated held", warnings: "equals-verdict unknown-keys"},
	{name: "array", log: "[\n {\"components\":[\"a\"],\n  \"invariants\":{\"r\":1}},\n {\"invariants\":{\"r\":0}}\n]", want: "c a: ok skipped\ni r: held violated"},
	{name: "indented", log: "{\n \"components\":[\"a\"]\n}\n{\n \"components\":[]\n}\n", want: "c a: ok skipped"},
	{name: "byte-order marks, CRLF and blank lines", log: "\ufeff{\"components\":[\"a\"]}\r\n\r\n\ufeff{\"components\":[]}\r\n", want: "c a: ok skipped"},
	{name: "CR", log: "{\"components\":[\"a\"]}\r{\"components\":[]}\r", want: "c a: ok skipped"},
	{name: "UTF-16", log: "\xff\xfe" + strings.Join(strings.Split(`{"components":["a"]}`, ""), "\x00") + "\x00", want: "c a: ok"},
	{name: "count 0", log: lines(`{"components":["a"],"count":0}`, `{"components":["b"],"count":2.0}`), want: "c b: ok"},
	{name: "cut off", log: `{"components":["a"]}` + "\n" + `{"components":["b"],"invari`, want: "c a: ok", warnings: "cut-off"},
	{name: "array cut off", log: `[{"components":["a"]},{"compo`, want: "c a: ok", warnings: "cut-off"},
	{name: "bad lines leave no trace", opts: Options{SkipBadLines: true}, log: lines(
		`starting`, `{"level":"info"}`, `{"components":{"b":"v1"},"invariants":{"r":"maybe"}}`, `{"components":["a"],"invariants":{"r":1}}`),
		want: "c a: ok\ni r: held", warnings: "bad-lines"},
	{name: "unknown keys", log: lines(`{"components":["a"],"factor":1}`, `{"components":[],"took":{}}`), want: "c a: ok skipped", warnings: "unknown-keys"},
	{name: "similar names", log: lines(`{"components":["blur","Blur "]}`), want: "c Blur : ok\nc blur: ok", warnings: "similar-names"},
	{name: "similar states", log: lines(`{"components":{"a":"failed."}}`), want: "c a: failed.", warnings: "similar-states"},
	{name: "split case", log: lines(`{"case":"x","components":["a"]}`, `{"case":"x","invariant":"r","verdict":0}`),
		want: "c a: ok skipped\ni r: - violated", warnings: "split-case"},
	{name: "flags on a nested log", opts: Options{Invariants: []string{"r"}, Factors: []string{"os"}, Ignore: []string{"tmp*", "time"}},
		log:  lines(`{"time":"noon","components":{"os":"mac","a":1,"tmp/1":{}},"invariants":{"r":1,"s":0}}`),
		want: "c a: ok\nf os: mac\ni r: held"},
	{name: "flags on further keys", opts: Options{Invariants: []string{"passed"}, Factors: []string{"gain"}, Ignore: []string{"b"}},
		log: lines(`{"components":["c"],"gain":2,"b":"hi","passed":false}`, `{"components":[],"gain":3,"b":"ho"}`), want: "c c: ok skipped\nf gain#: 2 3\ni passed: violated -"},
	{name: "turned round", opts: Options{Violated: []string{"TRUE"}}, log: lines(
		`{"invariants":{"failed":1,"r":"pass"}}`, `{"invariants":{"failed":false,"r":"fail"}}`),
		want: "i failed: violated held\ni r: held violated"},
	{name: "own verdict words", opts: Options{Violated: []string{"bug"}}, log: lines(`{"invariants":{"r":"Bug"}}`, `{"invariants":{"r":"clean"}}`),
		want: "i r: violated held"},
	{name: "names that are good news", log: lines(`{"invariants":{"no_error":true,"rounding error":true}}`), want: "i no_error: held\ni rounding error: held"},
	{name: "time", log: lines(`{"time":"1970-01-01T01:01:00.5+01:00","components":[]}`, `{"time":"1970-01-02","components":[]}`), want: "f time#: 60.5 86400"},
}

func TestReadJSON(t *testing.T) {
	for _, r := range jsonReadings {
		r.check(t)
	}
}

func TestVerdictsInDoubt(t *testing.T) {
	for _, test := range []struct {
		column, verdicts string
		violated         []string
		want             bool
	}{
		{column: "result", verdicts: "held Violated"},
		{column: "result", verdicts: "pass KO skipped"},
		{column: "passed", verdicts: "true false"},
		{column: "is_ok", verdicts: "1 0"},
		{column: "invariants.mirror", verdicts: "true false"},
		{column: "result", verdicts: "1 0", violated: []string{"1"}},
		{column: "result", verdicts: "1 0", want: true},
		{column: "timeout", verdicts: "true false", want: true},
		{column: "not_ok", verdicts: "true false", want: true},
		{column: "result", verdicts: "pass error", want: true},
		{column: "result", verdicts: "red amber", violated: []string{"red"}, want: true},
	} {
		log := []string{"cache," + test.column}
		for verdict := range strings.FieldsSeq(test.verdicts) {
			log = append(log, "on,"+verdict)
		}
		opts := Options{Violated: test.violated}
		if !strings.HasPrefix(test.column, "invariants.") {
			opts.Invariants = []string{test.column}
		}
		table := mustRead(t, lines(log...), opts)
		if got := table.VerdictsInDoubt(); got != test.want {
			t.Errorf("%s with %q: got %v, with %s", test.column, test.verdicts, got, table.Verdicts())
		}
	}
}

func TestCaseDetails(t *testing.T) {
	table := mustRead(t, lines(
		`{"case":"a","input":"z.png","count":5000000000,"executions":["e2","e1","e2"],"components":["x","y"],"after":{"y":["x","y","xx"]},"invariants":{"r":"KO"}}`,
		`{"case":7,"components":[],"invariants":{"r":"ok"}}`,
		`{"case":"c","input":"b.png","execution":"e1","component":"x","after":"y"}`), Options{})
	got := fmt.Sprint(table.Cases(), table.Inputs(), table.After(), codesOf(table), " ", table.Verdicts())
	if want := `5000000002 [b.png z.png] [{x y false} {y x false}]unknown-after Verdicts: read "ko" as violated, "ok" as held.`; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	for row, want := range []string{"a 5000000000 1 [e1 e2]\n", "7 1 -1 []\n", "c 1 0 [e1]\n"} {
		if got := fmt.Sprintln(table.CaseID(row), table.Count(row), table.Input(row), table.Executions(row)); got != want {
			t.Errorf("row %d is %q, want %q", row, got, want)
		}
	}
}

func TestUneven(t *testing.T) {
	event := func(id, execution, component, status string) string {
		return fmt.Sprintf(`{"case":%q,"execution":%q,"component":%q,"status":%q}`, id, execution, component, status)
	}
	log := []string{
		event("x", "source", "both", "ok"), event("x", "source", "first", "ok"), event("x", "source", "off", "skipped"),
		event("x", "follow-up", "second", "failed"), event("x", "follow-up", "both", "v2"), event("x", "source", "first", "ok"),
		event("y", "only", "both", "ok"), `{"case":"y","execution":"oracle","invariant":"r","verdict":"pass"}`,
		`{"case":"z","executions":["a","b"],"components":["first"]}`,
	}
	for i := range comparedExecutions + 1 {
		log = append(log, event("many", fmt.Sprint(i), fmt.Sprint("c", i), "ok"))
	}
	table := mustRead(t, lines(log...), Options{})
	for row, want := range []int{2, 0, 0, 0} {
		if got := table.Uneven(row); got != want {
			t.Errorf("case %s: got %d, want %d", table.CaseID(row), got, want)
		}
	}
}

func TestUnmatchedNames(t *testing.T) {
	var got []string
	opts := Options{Ignore: []string{"a", "x*"}, Invariants: []string{"new", "r"}, Factors: []string{"y"}, Tolerances: map[string]float64{"z": 1}}
	opts.Unmatched = func(name string, _ error) error {
		got = append(got, name)
		return nil
	}
	table := mustRead(t, lines("a,b,r", "1,1,pass"), opts)
	if got := fmt.Sprint(got, table.Names()); got != "[x* new y z] [b r]" {
		t.Error(got)
	}
}

func TestSeparateFiles(t *testing.T) {
	for _, separate := range []bool{false, true} {
		b := NewBuilder(Options{SeparateFiles: separate})
		for i, log := range []string{`{"case":1,"component":"a"}`, `{"case":1,"invariant":"r","verdict":0}`} {
			if err := b.Read(strings.NewReader(log), fmt.Sprint(i)); err != nil {
				t.Fatal(err)
			}
		}
		table, err := b.Table()
		if err != nil || (table.Rows() == 2) != separate {
			t.Errorf("separate %v: %v, %v", separate, table.Rows(), err)
		}
	}
}

var refusals = []struct {
	log  string
	opts Options
	want string
}{
	{log: "", want: "log: no cases"},
	{log: "a,b\n", want: "log: no cases"},
	{log: `{"compo`, want: "log:1: the last line is cut off"},
	{log: lines(`{"components":[]}`, ``, `{"components":`), want: "log:3: the JSON stops short"},
	{log: lines(`{"components":[]}`, `{'a':1}`), want: `log:2: not JSON at "'a':1}"`},
	{log: lines(`{"components":[]},`), want: `log:1: "," follows the JSON value`},
	{log: lines(`{"components":[]}`, `7`), want: `log:2: found "7" where a case should be`},
	{log: lines(`{"components":[]}`, `{"msg":"hi"}`), want: `log:2: the line has none of the keys`},
	{log: "[\n{\"components\":[]},\n\n{\"a\" 1}]", want: `log:4: not JSON at "1}]"`},
	{log: "[\n{\"components\":[]},\n{\"invariants\":\n{\"r\":2}}]", want: `log:3: unknown verdict "2"`},
	{log: lines(`{"factors":{"w":NaN}}`), want: "log:1: JSON has no NaN"},
	{log: lines(`{"components":{"a":1,"a":0}}`), want: `log:1: "a" is given twice`},
	{log: lines(`{"components":{"":1}}`), want: "log:1: a component has an empty name"},
	{log: lines(`{"components":{"a":{"status":"ok"}}}`), want: `log:1: the component "a" is an object`},
	{log: lines(`{"components":"a"}`), want: `log:1: "components" is "a"`},
	{log: lines(`{"components":["a"]}`, `{"factors":{"a":1},"invariants":{}}`), want: `log:2: "a" is a factor here but a component at log:1`},
	{log: lines(`{"invariants":{"r":"flaky"}}`), want: `log:1: unknown verdict "flaky" on "r"; write pass or fail`},
	{log: lines(`{"invariants":{"r":0.3}}`), want: `{"degree":0.3}`},
	{log: lines(`{"invariants":{"r":0}}`, `{"invariants":{"r":1}}`, `{"invariants":{"r":2}}`), opts: Options{Violated: []string{"1"}}, want: `log:3: unknown verdict "2"`},
	{log: lines(`{"invariants":{"r":"bug"}}`), opts: Options{Violated: []string{"bgu"}}, want: `log:1: unknown verdict "bug"`},
	{log: lines(`{"invariants":{"error":false}}`), want: "--violated true or --violated false"},
	{log: lines("a,hasFailed", "1,0"), opts: Options{Invariants: []string{"hasFailed"}}, want: "--violated 1 or --violated 0"},
	{log: lines("a,failed", "1,0"), opts: Options{Invariants: []string{"failed"}, Violated: []string{"error"}}, want: "--violated 1 or --violated 0"},
	{log: lines("a,exit_code", "1,0"), opts: Options{Invariants: []string{"exit_code"}}, want: "--violated 1 or --violated 0"},
	{log: lines("a,returnCode", "1,0"), opts: Options{Invariants: []string{"returnCode"}}, want: "--violated 1 or --violated 0"},
	{log: lines("invariants.r,a", "1,0", "2,0"), opts: Options{Violated: []string{"1"}}, want: `log:3: unknown verdict "2"`},
	{log: lines("a,b", "1,0"), opts: Options{Decimal: ';'}, want: "Options.Decimal is ';'"},
	{log: lines(`{"components":[],"count":-1}`), want: `log:1: the count "-1"`},
	{log: lines(`{"components":[],"count":1.5}`), want: `log:1: the count "1.5"`},
	{log: lines(`{"components":[],"version":2}`), opts: Options{SkipBadLines: true}, want: `log:1: the log has "version" "2"`},
	{log: lines(`{"components":[],"time":"01/02/2026"}`), want: `log:1: the time "01/02/2026"`},
	{log: lines(`{"components":[],"time":"2026-01-02"}`, `{"components":[],"time":7}`), want: "log:2: the time is not a date here"},
	{log: lines(`{"component":"a"}`), want: `log:1: an event line needs "case"`},
	{log: lines(`{"case":1,"invariant":"r"}`), want: `gives no "verdict"`},
	{log: lines(`{"case":1,"invariant":"r","verdict":1}`, `{"case":1,"invariant":"r","verdict":1}`), want: `log:2: a second verdict on "r" in case "1"; if these are different runs, add a "run" key or use --separate-files`},
	{log: lines(`{"case":1,"input":"a"}`, `{"case":1,"input":"b"}`), want: `log:2: case "1" has the inputs "a" and "b"`},
	{log: lines("style,result", "1,ok"), opts: Options{Invariants: []string{"reslt"}}, want: `--invariant "reslt" matches no variable; did you mean "result"?`},
	{log: lines(`{"invariants":{"mirror":1}}`), opts: Options{Tolerances: map[string]float64{"miror": 1}}, want: `did you mean "mirror"?`},
	{log: lines("a,a,invariants.r", "1,0,1"), want: `log:1: the header names "a" twice`},
	{log: lines("a,b,invariants.r", "1,0,1", "1,1", "0,0,0"), want: `log:3: the row "1,1" has 2 cells, but the header has 3`},
	{log: lines("a,invariants.r", "1,0", "1,1,1"), want: `log:3: the row "1,1,1" has 3 cells`},
	{log: lines("a,invariants.r", "1,0", `"1,1`, "0,0"), opts: Options{SkipBadLines: true}, want: "log:3: a stray or unclosed quote"},
	{log: lines("a,invariants.r", "caf\xe9,0"), want: `log:2: "caf\xe9" is not UTF-8`},
	{log: lines("factors.w;invariants.r", "1.024;0"), want: `log:2: the number "1.024" could have decimals or thousands`},
	{log: `{"components":[],"meta":{"a":1,"a":2}}`, want: `log:1: "a" is given twice`},
	{log: `{"components":[],"after":{"b":["a"],"b":["c"]}}`, want: `log:1: "b" is given twice`},
	{log: `{"env":{"os":"mac"},"env.os":"linux"}`, want: `log:1: "env.os" is given twice`},
	{log: `{"tool":"x","cases":[{"components":["a"]}]}`, want: `log:1: the cases stand in a list under the key "cases"`},
	{log: `{"components.a":{"0":1},"invariants.r":{"0":"pass"}}`, want: `log:1: "r" holds a whole column`},
	{log: "style|result\n1|pass\n", want: `log:1: the header "style|result" is one column`},
	{log: "\x00\x01\x02", want: "log: not a text file"},
}

func TestRefusals(t *testing.T) {
	for _, r := range refusals {
		_, err := Read(strings.NewReader(r.log), "log", r.opts)
		if err == nil || !strings.Contains(err.Error(), r.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q:\ngot  %v\nwant %s", r.log, err, r.want)
		}
	}
}

func TestReady(t *testing.T) {
	for log, want := range map[string]string{
		"a,b,Test\n1,0,OK\n0,1,KO\n":                       `name one with --invariant (likely: "Test")`,
		"a,passed\n1,0\n0,1\n":                             `(likely: "passed")`,
		`{"components":["a"]}`:                             "no verdicts; log them as",
		`{"invariants":{"r":1}}`:                           "verdicts but no components",
		`{"components":["a"],"invariants":{"r":"error"}}`:  "--violated error",
		`{"components":["a"],"invariants":{"r":"failed"}}`: "<nil>",
	} {
		if got := fmt.Sprint(mustRead(t, log, Options{}).Ready()); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", log, got, want)
		}
	}
}
