package suite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/logs"
)

// spell gives each case's id, verdicts and message on a line, and then the warnings' codes.
func spell(table *logs.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var b strings.Builder
	for row := range table.Rows() {
		b.WriteString(table.CaseID(row) + ":")
		for _, name := range table.Names(logs.Invariant) {
			if c := table.Column(name); c.State(row) >= 0 && (name != logs.Completes || c.States()[c.State(row)] == logs.Violated) {
				fmt.Fprintf(&b, " %s %s", name, c.States()[c.State(row)])
			}
		}
		if table.Test(row).Flaky {
			b.WriteString(" flaky")
		}
		if message := table.Message(row); message != "" {
			b.WriteString(" | " + message)
		}
		b.WriteString("\n")
	}
	for _, w := range table.Warnings() {
		b.WriteString("!" + w.Code + "\n")
	}
	return b.String()
}

// The reports come from the writers that they are named for, less their stack traces.
// UPDATE_SCRIPTS=1 rewrites what is expected of them.
func TestReportsOfRealWriters(t *testing.T) {
	reports, err := filepath.Glob("testdata/reports/*.*[ln]")
	if err != nil || len(reports) == 0 {
		t.Fatal("no reports", err)
	}
	var got string
	for _, path := range reports {
		got += "# " + filepath.Base(path) + "\n" + spell(ingest.Load(t.Context(), []string{path}, ingest.Options{}))
	}
	const golden = "testdata/reports.txt"
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || strings.ReplaceAll(string(want), "\r", "") != got {
		t.Errorf("%s differs (%v) from\n%s", golden, err, got)
	}
}

func TestDialects(t *testing.T) {
	const event = `{"Action":%q,"Package":"p","Test":%q}` + "\n"
	events := func(words string) (text string) {
		for word := range strings.FieldsSeq(words) {
			action, test, _ := strings.Cut(word, ":")
			text += fmt.Sprintf(event, action, test)
		}
		return text
	}
	for _, c := range []struct{ name, report, want string }{
		{"pytest-rerunfailures", `<testsuite name="pytest" tests="2"><testcase name="a"/><testcase name="b"/><testcase name="a"/></testsuite>`,
			"a: a violated flaky\nb: b held\n"},
		{"pytest --keep-duplicates", `<testsuite name="pytest" tests="2"><testcase name="a"/><testcase name="a"/></testsuite>`, "a: a held\na: a held\n"},
		{"Gradle's retries", `<testsuite><testcase name="a()"><failure/></testcase><testcase name="a()"/></testsuite>`, "a(): a violated flaky\n"},
		{"Gradle's display names", `<testsuite><testcase classname="C" name="[1] x"/><testcase classname="C" name="[1] x"><failure/></testcase></testsuite>`,
			"C.[1] x: C held\nC.[1] x (2): C violated\n"},
		{"Gradle's display names, red first", `<testsuite><testcase classname="C" name="[1] x"><failure/></testcase><testcase classname="C" name="[1] x"/></testsuite>`,
			"C.[1] x: C violated\nC.[1] x (2): C held\n"},
		{"titles and bare parameters", `<testsuite><testcase name="a()"/><testcase name="is ok"><failure/></testcase><testcase name="is ok"/>` +
			`<testcase name="dark"><failure/></testcase><testcase name="dark"/></testsuite>`,
			"a(): a held\nis ok: is ok violated\nis ok (2): is ok (2) held\ndark: dark violated\ndark (2): dark held\n"},
		{"Surefire with JUnit 5", `<testsuite><testcase name="a(int)[1]"/><testcase name="a{int}[2]"/><testcase name="a(int)[3] 7"/></testsuite>`,
			"a(int)[1]: a held\na{int}[2]: a held\na(int)[3] 7: a held\n"},
		{"Jest's numbered titles", `<testsuite><properties><property name="components.c" value="1"/></properties>` +
			`<testcase name="keeps 1"/><testcase name="keeps 2"/><testcase name="gives 404"/></testsuite>`,
			"keeps 1: keeps # held\nkeeps 2: keeps # held\ngives 404: gives 404 held\n"},
		{"an interrupted pytest", `<testsuite name="pytest" tests="1"><testcase name="a"/><testcase time="0.000"/></testsuite>`,
			"a: a held\n(report cut short): completes violated | stdin ends early\n!cut-off\n"},
		{"Jest's titles of one word", `<testsuites name="jest tests"><testsuite><testcase name=" a"><failure/></testcase><testcase name=" a"/></testsuite></testsuites>`,
			"a: a violated\na (2): a held\n"},
		{"one name in two suites", `<testsuites><testsuite><testcase name="a"><failure/></testcase></testsuite><testsuite><testcase name="a"/></testsuite></testsuites>`,
			"a: a violated\na: a held\n"},
		{"Go 1.23 with one package", "FAIL\tq [build failed]\n", "q: completes violated | FAIL q [build failed]\n"},
		{"CTest", `<testsuite><testcase name="a" status="fail"/></testsuite>`, "a: a violated\n"},
		{"a result in place of a status", `<testsuite><testcase name="a" result="Failed"/></testsuite>`, "a: a violated\n"},
		{"colour codes", "<testsuite><testcase name='a'><failure>\x1b[31mx&#27;[0m &#x1B;[1;4my [0] &#233;\x00</failure></testcase></testsuite>",
			"a: a violated | x y [0] é␀\n"},
		{"ISO-8859-1", "<?xml version='1.1' encoding='ISO-8859-1'?><testsuite><testcase name='d\xe9'/></testsuite>", "dé: dé held\n"},
		{"Shift JIS", "<?xml version='1.0' encoding='Shift_JIS'?><testsuite><testcase name='\x93\xfa'/></testsuite>", "日: 日 held\n"},
		{"an unknown encoding", "<?xml version='1.0' encoding='x'?><testsuite/>", `stdin:1: the encoding "x" is unknown; save the file as UTF-8`},
		{"only a declaration", "<?xml version='1.0'?>\n", "(report cut short): completes violated | stdin ends early\n!cut-off\n"},
		{"go test -count", events("run:TestA pass:TestA run:TestA fail:TestA fail"), "p.TestA: p.TestA held\np.TestA: p.TestA violated flaky\n"},
		{"events with their keys reordered", `{"Output":"x","Package":"p","Action":"output"}` + "\n" + events("fail"), "p: completes violated | x\n"},
		{"a benchmark", events("run:BenchmarkA pass"), "p.BenchmarkA: p.BenchmarkA held\n"},
		{"os.Exit in TestMain", events("run:TestA pass:TestA fail"), "p.TestA: p.TestA held\np: completes violated\n"},
		{"a killed go test", events("run:TestA pass:TestA run:TestB"),
			"p.TestA: p.TestA held\n(report cut short): completes violated | stdin ends early\n!cut-off\n"},
		{"Go 1.23", "# q\nq/a.go:1:2: undefined: x\nFAIL\tq [build failed]\n" + events("run:TestA pass:TestA pass"),
			"q: completes violated | q/a.go:1:2: undefined: x FAIL q [build failed]\np.TestA: p.TestA held\n"},
	} {
		got := spell(ingest.Load(t.Context(), []string{"-"}, ingest.Options{Stdin: strings.NewReader(c.report)}))
		if got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func FuzzGoTest(f *testing.F) {
	const start = `{"Action":"start","Package":"p"}` + "\n"
	for _, name := range []string{"go.json", "go-rerun.json"} {
		seed, err := os.ReadFile(filepath.Join("testdata", "reports", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(seed))
	}
	f.Fuzz(func(t *testing.T, rest string) {
		spell(ingest.Load(t.Context(), []string{"-"}, ingest.Options{Stdin: strings.NewReader(start + rest)})) // must not panic
	})
}
