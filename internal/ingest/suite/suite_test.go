package suite_test

import (
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/logs"
)

var (
	suite    = ingesttest.Suite
	testcase = ingesttest.Testcase
)

var examples = []ingesttest.Example{
	{Log: suite(
		testcase("m", "test_a[x-[1]]", "<failure/>", "components.c=True", "factors.w=0.5"),
		testcase("m", "test_a[y]", "", "components.c=v1", "components.c=v2", "factors.os=mac"),
		testcase("m", "test_a[z]", "<error/>", "components.c=None"),
		testcase("m", "test_a[s]", "<skipped/>"),
		`<properties><property name="factors.os">linux</property><property name="java.home" value="/"/></properties>`),
		Want: "c=ok,v1+v2,skipped,skipped completes=held,held,violated,- os=linux,mac,linux,linux test_a=violated,held,-,- w=0.5,-,-,-"},
	{Log: suite(testcase("p", "TestA/x", "", "components.c=1"), testcase("q", "TestA(1, 2)", "", "components.c=1"), testcase("q", "other", "")),
		Want: "c=ok,ok,- other=-,-,held p.TestA=held,-,- q.TestA=-,held,-"},
	{Log: suite(testcase("m", "a", "<error/>", "components.c=1", "invariant=suite"), testcase("m", "b", "<failure/>", "invariants.r=pass")),
		Opts: ingest.Options{Options: logs.Options{Violated: []string{"error"}}}, Want: "c=ok,- completes=violated,violated r=-,held suite=violated,-"},
	{Log: "<testsuite>" + testcase("m", "a", "", "components.c=1") + `<testcase name="b"><fai`, Want: "a=held,- c=ok,- completes=held,violated !cut-off"},
	{Log: suite(testcase("m", "a", "", "invariants.r=so-so")), Want: `stdin:2: unknown verdict "so-so" on "r"; write pass or fail, or say what it means with --violated or --held`},
	// gotestsum lists the tests around the subtests too, in any order, and once for each -count.
	{Log: suite(testcase("p", "TestA/on/1", "<failure/>", "components.d=1"), testcase("p", "TestA/on", "<failure/>", "components.c=1"),
		testcase("p", "TestA", "<failure/>", "factors.os=mac"), testcase("p", "TestA/on/a/b", ""), testcase("p", "TestA/off", "", "factors.os=bsd"),
		testcase("p", "TestA", "", "factors.os=mac"), testcase("q", "TestB", "", "components.c=1")),
		Want: "TestA=violated,held,held,- TestB=-,-,-,held c=ok,ok,skipped,ok d=ok,skipped,skipped,skipped os=mac,mac,bsd,-"},
	{Log: suite(testcase("p", "TestA/x", "", "components.c=1"), testcase("p", "TestA", "<failure/>")), Want: "TestA=held,- c=ok,- completes=held,violated"},
	{Log: suite(testcase("p", "TestA/x", ""), testcase("p", "TestA", "", "components.c=1", "components.d=1"), testcase("p", "TestA", "", "components.c=1", "components.d=0")),
		Want: "TestA=held c=ok d=-"},
	// Surefire, with rerunFailingTestsCount and reportNameSuffix.
	{Log: suite(testcase("p.T(on)", "a[0]", "<flakyFailure/><flakyError/>", "components.c=1"), testcase("p.T(on)", "a[1]", "<flakyError/>", "components.c=1"),
		testcase("p.T(off)", "a[0]", "<failure/><rerunError/>"), testcase("p.T(off)", "a[1]", "<system-out/>")),
		Want: "a=violated,violated,-,held c=ok,-,ok,skipped completes=violated,violated,violated,held"},
	// pytest reports a failed test twice if its teardown fails too.
	{Log: suite(testcase("m", "a[0]", "<failure/>", "components.c=1"), testcase("m", "a[0]", `<error message="failed on teardown with x"/>`, "components.c=1"),
		testcase("m", "a[1]", `<error message="failed on teardown with x"/>`)),
		Opts: ingest.Options{Options: logs.Options{Violated: []string{"error"}}}, Want: "a=violated,violated c=ok,- completes=violated,violated"},
	{Log: "<html></html>", Want: "stdin:1: the root element is <html>, so this is not JUnit XML; have the test runner write <testsuites>"},
	{Log: "<testsuite>\n<a></b>", Want: "stdin:2: not well-formed XML (element <a> closed by </b>); have the test runner write it again"},
	{Log: "<testsuites/>", Want: "stdin: no cases; check that the tests ran and wrote their log here"},
}

func TestExamples(t *testing.T) { ingesttest.Check(t, examples) }

func FuzzJUnit(f *testing.F) { ingesttest.Fuzz(f, "<", examples) }
