package ingest_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/logs"
)

type tree map[string]string

func (files tree) zipped(t *testing.T) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := w.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(files[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// enter writes the files to a new working folder.
func (files tree) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

const green, red = `<testsuite><testcase name="t"/></testsuite>`, `<testsuite><testcase name="t"><failure/></testcase></testsuite>`

func TestReportsBehindLinksAreReadOnce(t *testing.T) {
	tree{"all/a/r.xml": green, "away/r.xml": red, "away/t.csv": "invariants.u\n0\n", "unasked.xml": red}.enter(t)
	for link, target := range map[string]string{"all/b": "../away", "all/c": "../away", "all/latest": "a", "all/up": "..", "away/back": "../all", "away/self": "."} {
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	got := ingesttest.Summary(ingest.Load(t.Context(), []string{"all"}, ingest.Options{Path: "all/{job}"}))
	if want := "job=a,b t=held,violated !other-files"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStatesFromPaths(t *testing.T) {
	const csv = "invariants.t\n1\n"
	withPath := func(pattern string) ingest.Options { return ingest.Options{Path: pattern} }
	matrix := tree{"test-mac-1.20/r.xml": green, "test-win-1.21/a/r.xml": red}
	const unread = "completes=held,violated t=held,- !cut-off"
	const want = "go=1.20,1.21 os=mac,win t=held,violated"
	for _, c := range []struct {
		files          tree
		opts           ingest.Options
		argument, want string
	}{
		{matrix, withPath("test-{os}-{go}"), "", want},
		{matrix, withPath("test-{os}-{go}"), "**/*.xml", want},
		{tree{"all.zip": matrix.zipped(t)}, withPath("test-{os}-{go}"), "all.zip", want},
		{tree{"test-mac-1.20.zip": tree{"r.xml": green}.zipped(t), "test-win-1.21.xml.gz": gzipped(red)}, withPath("test-{os}-{go}"), "", want},
		{tree{"a.zip": tree{"mac.zip": tree{"1.20.xml": green}.zipped(t), "win/1.21.xml": red}.zipped(t)}, withPath("{os}/{go}"), "a.zip", want},
		{tree{"all.zip": tree{`test-mac-1.20\r.xml`: green, `test-win-1.21\a\r.xml`: red}.zipped(t)}, withPath("test-{os}-{go}"), "all.zip", want},
		{tree{"os=mac/go=1.20/r.xml": green, "os=win/go=1.21/r.xml": red}, ingest.Options{}, "", want},
		{tree{"1.20-mac-latest.xml": green, "1.20-win-latest.xml": red}, withPath("{go}-{os}"), "", "go=1.20,1.20 os=mac-latest,win-latest t=held,violated"},
		{tree{"os=a%2Fb/part-0.csv": csv, "os=c/part-0.csv": csv}, ingest.Options{}, "", "os=a/b,c t=held,held"},
		{tree{"os=mac/r.csv": csv}, ingest.Options{}, "os=mac", "t=held"},
		{tree{"lint/r.xml": red, "test-mac/r.xml": green}, withPath("test-{os}"), "", "os=-,mac t=violated,held !path-unfit"},
		{tree{"r.xml": green, "timings.json": `{"t":3}`, "coverage.xml": "<coverage/>"}, ingest.Options{}, "", "t=held !other-files"},
		{tree{"a.xml": green, "b.xml": ""}, ingest.Options{}, "", "completes=held,violated t=held,- !cut-off"},
		{tree{"mac/r.xml": green, "win/r.xml": red}, ingest.Options{}, "", "t=held,violated !no-path"},
		{tree{"run1/r.xml": green, "run2/r.xml": red}, ingest.Options{}, "", "t=held,violated"},
		{tree{"r.xml": ingesttest.Suite(`<properties><property name="java.version" value="v17"/><property name="x" value="y"/></properties><testcase name="t"/>`)},
			ingest.Options{Options: logs.Options{Factors: []string{"java.*"}}}, "", "java.version=v17 t=held"},
		{tree{"results-18/r.xml": green, "results-20/r.xml": red}, ingest.Options{}, "", "t=held,violated !no-path"},
		{tree{"report-1.xml": green, "report-2.xml": red}, ingest.Options{}, "", "t=held,violated"},
		{tree{"test-mac/3.11.xml": green, "test-mac/3.12.xml": red}, withPath("test-{os}"), "", "os=mac,mac t=held,violated !no-path"},
		{tree{"a-new-3.9.xml": green, "a-new-pypy-3.8.xml": red, "b-13-xl-3.9.xml": green, "b-13-xl-pypy-3.8.xml": red}, withPath("{os}-{py}"), "",
			"os=a-new,a-new,b-13-xl,b-13-xl py=3.9,pypy-3.8,3.9,pypy-3.8 t=held,violated,held,violated"},
		{tree{"a/_build/r.xml": red, "b/r.xml": green, ".tox/x.xml": "<x/>"}, ingest.Options{}, "", "t=violated,held !no-path"},
		{tree{".reports/r.xml": red}, ingest.Options{}, "", "t=violated"},
		{tree{".venv/r.xml": red, "r.csv": csv}, ingest.Options{}, "", "t=held !other-files"},
		{tree{"a/r.xml": green, "b/r.xml": "npm warn\n" + red}, ingest.Options{}, "", "completes=held,violated t=held,- !cut-off"},
		{tree{"test-a.xml": green, "test-b.xml": "\x00\x00"}, withPath("test-{os}"), "", "completes=held,violated os=a,b t=held,- !cut-off"},
		{tree{"unit/r.xml": green, "jacoco/r.xml": "<report/>"}, ingest.Options{}, "", "t=held !other-files"},
		{tree{"a.xml": green, "b.log.gz": gzipped(`{"Action":"fail","Package":"p"}`)}, ingest.Options{}, "", "completes=held,violated t=held,-"},
		{tree{"a/r.json": `{"Action":"fail","Package":"p"}`, "b/r.json": `{"Time":"20`}, ingest.Options{}, "", "completes=violated,violated !cut-off"},
		{tree{"a.xml": green, "b.json": `{"Time":"2026-01-02T03:04:05Z","Act`}, ingest.Options{}, "", "completes=held,violated t=held,- !cut-off"},
		{tree{"a.xml": green, "b.junit": "<?xml version='1.0'?>\n<!-- b -->\n" + red, "c.html": "<p><testsuite>"}, ingest.Options{}, "", "t=held,violated !no-path !other-files"},
		{tree{"a.xml": green, "b.xml": "<testsuites/>"}, ingest.Options{}, "", "completes=held,violated t=held,- !no-tests"},
		{tree{"a.xml": green, "b.json": `{"Action":"skip","Package":"p"}`}, ingest.Options{}, "", "t=held"},
		{tree{"a.xml": green, "b.xml": "npm warn\n" + red}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.xml.gz": gzipped(red)[:10]}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.xml": "<all>" + red + "</all>"}, ingest.Options{}, "", unread},
		{tree{"TEST-a.xml": green, "TEST-b.xml": "<testsuite/>"}, ingest.Options{}, "", "t=held"},
		{tree{"a/TEST-a.xml": green, "b/TEST-a.xml": "<testsuite/>"}, ingest.Options{}, "", "completes=held,violated t=held,- !no-tests"},
		{tree{"a.xml": green, "b.xml": `<test-run><test-case name="u" result="Passed"/></test-run>`}, ingest.Options{}, "", "t=held !other-files"},
		{tree{"a.xml": green, "b.xml": `<test-run><test-case name="u" result="Failed"/></test-run>`}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.trx": `<TestRun xmlns="x"><UnitTestResult testName="u" outcome="Failed"/></TestRun>`}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.xml": `<assemblies><test name="u" result="Fail"/></assemblies>`}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.xml": `<robot><test name="u"><status status="FAIL"/></test></robot>`}, ingest.Options{}, "", unread},
		{tree{"a.xml": green, "b.xml": `<robot><kw name="u"><status status="FAIL"/></kw></robot>`}, ingest.Options{}, "", "t=held !other-files"},
		{tree{"a.xml": red, "b.xml": `<testng-results><test-method name="t" status="FAIL"/></testng-results>`}, ingest.Options{}, "", "t=violated !other-files"},
		{matrix, withPath("job-{os}"), "", `--path "job-{os}" fits no file; it tried test-mac-1.20/r.xml`},
		{matrix, withPath("test-{os}{go}"), "", "nothing shows where {go} starts"},
		{matrix, withPath("test-{os"), "", "put each name in braces"},
		{matrix, ingest.Options{}, "*/*.json", "*/*.json: the pattern matches no file"},
		{tree{"a.zip": matrix.zipped(t)[:100]}, ingest.Options{}, "", "a.zip: cannot read it as a zip archive"},
	} {
		c.files.enter(t)
		table, err := ingest.Load(t.Context(), []string{filepath.Join(".", c.argument)}, c.opts)
		if got := filepath.ToSlash(ingesttest.Summary(table, err)); got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%v with %q:\ngot  %s\nwant %s", slices.Collect(maps.Keys(c.files)), c.opts.Path, got, c.want)
		}
	}
}
