package ingest

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mtcause/mtcause/logs"
)

func loadText(text string, opts Options, limits limits) (*logs.Table, error) {
	opts.Stdin = strings.NewReader(text)
	return load(context.Background(), []string{"-"}, opts, limits)
}

// summary spells out a table: its columns, arrows (=> for a call) and warnings, or the error.
func summary(t *logs.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, c := range t.Columns() {
		var states []string
		for row := range t.Rows() {
			if i := c.State(row); i == logs.NotLogged {
				states = append(states, "-")
			} else {
				states = append(states, c.States()[i])
			}
		}
		parts = append(parts, c.Name()+"="+strings.Join(states, ","))
	}
	for _, a := range t.After() {
		parts = append(parts, a.From+map[bool]string{false: ">", true: "=>"}[a.Call]+a.To)
	}
	for _, w := range t.Warnings() {
		parts = append(parts, "!"+w.Code)
	}
	return strings.Join(parts, " ")
}

func suite(tests ...string) string {
	return "<testsuite>\n" + strings.Join(tests, "\n") + "\n</testsuite>"
}

// testcase takes a class, a name, a result element or "", and name=value properties.
func testcase(class, name, result string, properties ...string) string {
	text := fmt.Sprintf("<testcase classname=%q name=%q>%s<properties>", class, name, result)
	for _, p := range properties {
		key, value, _ := strings.Cut(p, "=")
		text += fmt.Sprintf("<property name=%q value=%q/>", key, value)
	}
	return text + "</properties></testcase>"
}

// batch is a line of OTLP with one span, named after its service, which lasts for id seconds.
func batch(trace, id, parent int, service string, failed bool, attributes ...string) string {
	parentID, status := "", 0
	if parent != 0 {
		parentID = fmt.Sprintf("%016x", parent)
	}
	if failed {
		status = 2
	}
	var pairs []string
	for _, a := range attributes {
		key, value, _ := strings.Cut(a, "=")
		pairs = append(pairs, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, value))
	}
	return fmt.Sprintf(`{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":%q}}]},"scopeSpans":[{"spans":[`+
		`{"traceId":"%032x","spanId":"%016x","parentSpanId":%q,"name":"%s.%d","endTimeUnixNano":"%d000000000","status":{"code":%d},"attributes":[%s]}]}]}]}`+"\n",
		service, trace, id, parentID, service, id, id, status, strings.Join(pairs, ","))
}

// framed writes batches as the collector's file exporter does unless they are plain JSON.
func framed(pack func(string) string, batches ...string) string {
	var file []byte
	for _, b := range batches {
		b = pack(strings.TrimSuffix(b, "\n"))
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(b))), b...)
	}
	return string(file)
}

func zstdFrame(text string) string { return zstdPacked(text) }

var readings = []struct {
	log  string
	opts Options
	want string
}{
	{log: suite(
		testcase("m", "test_a[x-[1]]", "<failure/>", "components.c=True", "factors.w=0.5"),
		testcase("m", "test_a[y]", "", "components.c=v1", "components.c=v2", "factors.os=mac"),
		testcase("m", "test_a[z]", "<error/>", "components.c=None"),
		testcase("m", "test_a[s]", "<skipped/>"),
		`<properties><property name="factors.os">linux</property><property name="java.home" value="/"/></properties>`),
		want: "c=ok,v1+v2,skipped,skipped os=linux,mac,linux,linux test_a=violated,held,-,- w=0.5,-,-,-"},
	{log: suite(testcase("p", "TestA/x", "", "components.c=1"), testcase("q", "TestA(1, 2)", "", "components.c=1"), testcase("q", "other", "")),
		want: "c=ok,ok p.TestA=held,- q.TestA=-,held !no-components"},
	{log: suite(testcase("m", "a", "<error/>", "components.c=1", "invariant=suite"), testcase("m", "b", "<failure/>", "invariants.r=pass")),
		opts: Options{Options: logs.Options{Violated: []string{"error"}}}, want: "c=ok,skipped r=-,held suite=violated,-"},
	{log: "<testsuite>" + testcase("m", "a", "", "components.c=1") + `<testcase name="b"><fai`, want: "a=held c=ok !cut-off"},
	{log: suite(testcase("m", "a", "", "invariants.r=so-so")), want: `stdin:2: unknown verdict "so-so" on "r"; write pass or fail, or say what it means with --violated or --held`},
	// gotestsum lists the tests around the subtests too, in any order, and once for each -count.
	{log: suite(testcase("p", "TestA/on/1", "<failure/>", "components.d=1"), testcase("p", "TestA/on", "<failure/>", "components.c=1"),
		testcase("p", "TestA", "<failure/>", "factors.os=mac"), testcase("p", "TestA/on/a/b", ""), testcase("p", "TestA/off", "", "factors.os=bsd"),
		testcase("p", "TestA", "", "factors.os=mac"), testcase("q", "TestB", "", "components.c=1")),
		want: "TestA=violated,held,held,- TestB=-,-,-,held c=ok,ok,skipped,ok d=ok,skipped,skipped,skipped os=mac,mac,bsd,-"},
	{log: suite(testcase("p", "TestA/x", "", "components.c=1"), testcase("p", "TestA", "<failure/>")), want: "TestA=held c=ok !failed-outside-subtests"},
	{log: suite(testcase("p", "TestA/x", ""), testcase("p", "TestA", "", "components.c=1", "components.d=1"), testcase("p", "TestA", "", "components.c=1", "components.d=0")),
		want: "TestA=held c=ok d=-"},
	// Surefire, with rerunFailingTestsCount and reportNameSuffix.
	{log: suite(testcase("p.T(on)", "a[0]", "<flakyFailure/><flakyError/>", "components.c=1"), testcase("p.T(on)", "a[1]", "<flakyError/>", "components.c=1"),
		testcase("p.T(off)", "a[0]", "<failure/><rerunError/>"), testcase("p.T(off)", "a[1]", "<system-out/>")),
		want: "a=violated,-,violated,held c=ok,ok,skipped,skipped"},
	// pytest reports a failed test twice if its teardown fails too.
	{log: suite(testcase("m", "a[0]", "<failure/>", "components.c=1"), testcase("m", "a[0]", `<error message="failed on teardown with x"/>`, "components.c=1"),
		testcase("m", "a[1]", `<error message="failed on teardown with x"/>`)),
		opts: Options{Options: logs.Options{Violated: []string{"error"}}}, want: "a=violated,violated c=ok,skipped"},
	{log: "<html></html>", want: "stdin:1: the root element is <html>, so this is not JUnit XML; have the test runner write <testsuites>"},
	{log: "<testsuite>\n<a></b>", want: "stdin:2: not well-formed XML (element <a> closed by </b>); have the test runner write it again"},
	{log: "<testsuites/>", want: "stdin: no cases; check that the tests ran and wrote their log here"},

	{log: batch(1, 2, 1, "db", true) + batch(2, 3, 0, "web", false) + batch(1, 1, 0, "web", true) + batch(1, 3, 2, "db", false) + batch(3, 2, 1, "db", false),
		opts: Options{MaxLatency: 2 * time.Second},
		want: "db=failed,skipped,ok latency=held,violated,- root_status=violated,held,- web=failed,ok,skipped db=>web !no-root-span"},
	{log: batch(1, 1, 0, "web", false) + batch(1, 2, 1, "web", true), opts: Options{BySpan: true}, want: "root_status=held web.1=ok web.2=failed web.2=>web.1"},
	{log: batch(1, 1, 0, "web", true, "invariants.r=true", "components.web=v2") + batch(1, 2, 1, "web", false, "invariants.r=false", "factors.n=3") +
		batch(2, 1, 0, "web", false, "components.web=v2", "invariants.r.degree=0"),
		want: "n=3,- r=violated,held web=failed,v2"},
	{log: batch(1, 1, 0, "a", false) + batch(1, 2, 1, "b", false) + batch(1, 3, 2, "c", false) + batch(1, 4, 3, "a", false) + batch(1, 5, 3, "d", false),
		want: "a=ok b=ok c=ok d=ok root_status=held a>b a=>c b=>a b>c c>a c=>b d=>c !call-cycle"},
	{log: batch(1, 1, 0, "a", false, "invariants.r=so-so") + batch(2, 1, 0, "a", false, "invariants.r=pass") + batch(2, 2, 1, "b", false),
		opts: Options{Options: logs.Options{SkipBadLines: true}}, want: "a=ok b=ok r=held b=>a !bad-lines"},
	{log: "components.a\n1\n", opts: Options{MaxLatency: time.Second}, want: "a=ok !no-traces"},
	{log: batch(1, 1, 0, "a", false) + `{"resourceSpans":[{"res`, want: "a=ok root_status=held !cut-off"},
	{log: batch(1, 1, 0, "a", false) + "oops\n" + batch(0, 1, 0, "b", false), opts: Options{Options: logs.Options{SkipBadLines: true}}, want: "a=ok root_status=held !bad-lines"},
	{log: batch(1, 1, 0, "a", false) + batch(0, 1, 0, "b", false), want: `stdin:2: a span has no "traceId"; add it, or use --skip-bad-lines`},
	{log: "{\n" + batch(1, 1, 0, "a", true)[1:], want: "a=failed root_status=violated"},
	{log: framed(zstdFrame, batch(1, 2, 1, "db", true), batch(1, 1, 0, "web", true)), want: "db=failed root_status=violated web=failed db=>web"},
	{log: framed(zstdFrame, batch(1, 1, 0, "a", true), batch(0, 1, 0, "a", true)), want: `stdin:2: a span has no "traceId"; add it, or use --skip-bad-lines`},
	{log: framed(zstdFrame, batch(1, 1, 0, "a", true)) + "\x00\x00\x01\x00", want: "stdin:2: the file ends early; copy it again, or read what is there with --skip-bad-lines"},
	{log: framed(zstdFrame, "\n\x02\n\x00"), want: "stdin: " + errProtobuf.Error()},
	{log: framed(strings.Clone, "\n\x02\n\x00"), want: "stdin: " + errProtobuf.Error()},
	{log: "a.csv" + strings.Repeat("\x00", 252) + "ustar", want: "stdin: this is a tar archive; unpack it, and name the folder"},
	{log: "PK\x03\x04", want: "stdin: this is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
}

func TestReadings(t *testing.T) {
	for _, r := range readings {
		if got := summary(loadText(r.log, r.opts, defaultLimits)); got != r.want {
			t.Errorf("%s\ngot  %s\nwant %s", r.log, got, r.want)
		}
	}
}
