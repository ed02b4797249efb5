package ingest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func zstdPacked(text string, opts ...zstd.EOption) string {
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, opts...)
	io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.jsonl.gz":        gzipped(`{"case":1,"component":"a"}`),
		"b/part-0.json.zst": zstdPacked(`{"case":1,"invariant":"r","verdict":0}`),
		"b/empty.json":      "",
		"c.CSV":             "components.b,invariants.r\n1,1\n",
		"_SUCCESS":          "", ".c.crc": "\x00", "_temporary/d.json": "{", "notes.md": "#", "failsafe-summary.xml": "<failsafe-summary/>",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	got := ingesttest.Summary(ingest.Load(t.Context(), []string{dir, filepath.Join(dir, "c.CSV")}, ingest.Options{}))
	if want := "a=ok,skipped b=skipped,ok r=violated,held !other-files !repeated-file"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for path, want := range map[string]string{t.TempDir(): "the folder holds no log", filepath.Join(dir, "a.jsonl.g"): `a.jsonl.gz"?`,
		filepath.Join(dir, "failsafe-summary.xml"): "the root element is <failsafe-summary>"} {
		if got := ingesttest.Summary(ingest.Load(t.Context(), []string{path}, ingest.Options{})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCompressedFilesThatEndEarly(t *testing.T) {
	for _, form := range []struct{ head, row string }{
		{"", `{"case":"%x","components":["a"]}` + "\n"}, {"[", `{"case":"%x","components":["a"]},`}, {"case,a\n", "%x,1\n"},
		{"", strings.Replace(ingesttest.Batch(1, 1, 0, "a", false), fmt.Sprintf("%032x", 1), "%032x", 1)},
	} {
		for _, rows := range []int{300, 8000} {
			var text strings.Builder
			text.WriteString(form.head)
			for i := range rows {
				fmt.Fprintf(&text, form.row, uint32(i+1)*2654435761)
			}
			packed := gzipped(text.String())
			packed = packed[:len(packed)*9/10]
			if _, err := loadText(packed, ingest.Options{}, reading.DefaultLimits); err == nil || !strings.Contains(err.Error(), "--skip-bad-lines") {
				t.Errorf("%s: %v", form.row, err)
			}
			table, err := loadText(packed, ingest.Options{Options: logs.Options{SkipBadLines: true}}, reading.DefaultLimits)
			if err != nil || table.Rows() < rows/2 || len(table.Warnings()) == 0 {
				t.Errorf("%s: %.200s", form.row, ingesttest.Summary(table, err))
			}
		}
	}
}

func TestLimits(t *testing.T) {
	small := reading.Limits{Expanded: 1 << 20, Ratio: 100, Window: 1 << 20, Element: 1 << 20, Depth: 100, Spans: 3}
	long := strings.Repeat("x", 2<<20)
	for _, test := range [][2]string{
		{gzipped(strings.Repeat("\n", 4<<20)), "expands past the limit of 1 MiB and 100 times its size"},
		{zstdPacked(`{"components":[]}`+strings.Repeat("\n", 4<<20), zstd.WithWindowSize(1<<20)), "expands past the limit"},
		{zstdPacked(long, zstd.WithWindowSize(8<<20)), "cannot decompress it"},
		{"<testsuite>\n" + long, "stdin:2: an XML tag or text is longer than the limit of 1 MiB"},
		{strings.Repeat("<testsuite>", 101), "nested deeper than the limit of 100 levels"},
		{`{"resourceSpans":"` + long, "stdin:1: a batch of spans is longer than the limit of 1 MiB"},
		{"{\n\"resourceSpans\":\"" + long, "a batch of spans is longer than the limit of 1 MiB"},
		{`{"resourceSpans":` + strings.Repeat("[", 10_000) + "\n", "exceeded max depth"},
		{strings.Repeat(ingesttest.Batch(1, 1, 0, "a", false), 4), "stdin:4: more than the limit of 3 spans"},
	} {
		if got := ingesttest.Summary(loadText(test[0], ingest.Options{}, small)); !strings.Contains(got, test[1]) {
			t.Errorf("got %.200s, want %s", got, test[1])
		}
	}
}

// cancelling is an endless log that cancels a context after some reads.
type cancelling struct {
	line   string
	reads  int
	cancel func()
}

func (c *cancelling) Read(p []byte) (int, error) {
	if c.reads++; c.reads == 50 {
		c.cancel()
	}
	return copy(p, strings.Repeat(c.line, max(1, min(len(p), 4096)/len(c.line)))), nil
}

func TestCancellingStopsTheReading(t *testing.T) {
	for _, line := range []string{`{"components":["a"]}` + "\n", "a,b\n", "<testsuite/>", ingesttest.Batch(1, 1, 0, "a", false)} {
		ctx, cancel := context.WithCancel(t.Context())
		log := &cancelling{line: line, cancel: cancel}
		if _, err := ingest.Load(ctx, []string{"-"}, ingest.Options{Stdin: log}); !errors.Is(err, context.Canceled) || log.reads != 50 {
			t.Errorf("%s: %v after %d reads", line, err, log.reads)
		}
	}
}

func TestSamplesInTheDocs(t *testing.T) {
	var got []string
	for _, page := range []string{"log-format.md", "formats.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```(?:jsonl?|csv|xml)\r?\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			var opts ingest.Options
			if strings.Contains(block[1], "result") {
				opts.Invariants = []string{"result"}
			}
			if strings.Contains(block[1], "gain") {
				opts.Factors = []string{"lighting", "gain"}
			}
			// Two rows are too few for a column not to equal the verdict.
			got = append(got, strings.TrimSuffix(ingesttest.Summary(loadText(block[1], opts, reading.DefaultLimits)), " !equals-verdict"))
		}
	}
	want := []string{
		"detect=ok,ok lighting=dark,- mirror=violated,held model=v2,skipped repeat=held,violated segment=failed,skipped style=skipped,ok width=512,-",
		"detect=ok lighting=dark mirror=violated segment=failed detect>segment",
		"lighting=dark,bright mirror=violated,held model=v2,v1 style=ok,skipped",
		"blur=skipped,ok gain=0.5,1.25 lighting=dark,bright result=violated,held style=ok,skipped",
		"os=linux,linux style=ok,skipped test_mirror=violated,held",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(gzipped("a,b\n1,0\n"), true)
	f.Add(zstdPacked(`{"components":["a"]}`), false)
	f.Add(ingesttest.Suite(ingesttest.Testcase("m", "a", "<failure/>", "components.c=1")), false)
	f.Add(ingesttest.Batch(1, 1, 0, "a", true), false)
	f.Add(framed(zstdFrame, ingesttest.Batch(1, 1, 0, "a", true)), true)
	for _, r := range examples {
		f.Add(r.Log, false)
	}
	small := reading.DefaultLimits
	small.Expanded = 1 << 20
	small.Window = 1 << 20
	f.Fuzz(func(t *testing.T, log string, lenient bool) {
		opts := ingest.Options{Options: logs.Options{SkipBadLines: lenient}}
		opts.Traces.BySpan = lenient
		ingesttest.Summary(loadText(log, opts, small)) // must not panic
	})
}
