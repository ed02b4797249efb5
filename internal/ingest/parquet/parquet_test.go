package parquet_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/parquet"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// spell gives all that a table says of each case, or the error.
func spell(t *logs.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for row := range t.Rows() {
		fmt.Fprintf(&text, "%s×%d", t.CaseID(row), t.Count(row))
		for _, c := range t.Columns() {
			if low, high := c.Range(row); c.Numeric() {
				fmt.Fprintf(&text, " %s=%.11g…%.11g", c.Name(), low, high)
			} else if state := c.State(row); state != logs.NotLogged {
				fmt.Fprintf(&text, " %s=%s", c.Name(), c.States()[state])
			}
		}
		text.WriteString("\n")
	}
	return fmt.Sprint(text.String(), t.After())
}

func load(t *testing.T, content []byte) (*logs.Table, error) {
	return ingest.Load(t.Context(), []string{"-"}, ingest.Options{Stdin: bytes.NewReader(content)})
}

// TestRealWriters compares each file or folder with the lines of the same name.
func TestRealWriters(t *testing.T) {
	for _, name := range []string{"duckdb-nested", "duckdb-events", "duckdb-text", "pandas-flat", "pandas-halves", "pandas-partitioned", "spark-map"} {
		path := filepath.Join("testdata", name)
		want, err := ingest.Load(t.Context(), []string{path + ".jsonl"}, ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got, err := ingest.Load(t.Context(), []string{path + ".parquet"}, ingest.Options{})
		if spell(got, err) != spell(want, nil) {
			t.Fatalf("%s: got\n%s\nwant\n%s", name, spell(got, err), spell(want, nil))
		}
		if warned := strings.Contains(fmt.Sprint(got.Warnings()), "null in the struct"); warned != (name == "duckdb-nested") {
			t.Errorf("%s: the warnings are %v", name, got.Warnings())
		}
	}
}

type factors struct {
	Width *float64 `parquet:"width" json:"width"`
	OS    string   `parquet:"os,dict" json:"os"`
}

type components struct {
	A     *string  `parquet:"a,dict" json:"a"`
	B     bool     `parquet:"b" json:"b"`
	Calls []string `parquet:"calls,list" json:"calls"`
}

type degree struct {
	Degree *float32 `parquet:"degree" json:"degree"`
}

type nestedCase struct {
	Case       string              `parquet:"case" json:"case"`
	Count      int32               `parquet:"count,dict" json:"count"`
	Factors    *factors            `parquet:"factors" json:"factors"`
	Components *components         `parquet:"components" json:"components"`
	After      map[string][]string `parquet:"after" json:"after"`
	Invariants map[string]*degree  `parquet:"invariants" json:"invariants"`
}

type flatCase struct {
	Case    *string  `parquet:"case" json:"case"`
	Time    int64    `parquet:"time,dict" json:"time"`
	Style   *string  `parquet:"components.style,dict" json:"components.style"`
	Env     *factors `parquet:"env" json:"env"`
	Verdict *bool    `parquet:"invariants.R" json:"invariants.R"`
}

func maybe[T any](rng *rand.Rand, v T) *T {
	if rng.IntN(4) == 0 {
		return nil
	}
	return &v
}

func word(rng *rand.Rand) string {
	return []string{"ok", "skipped", "failed", "v\"2\n", "é", ""}[rng.IntN(6)]
}

func drawFactors(rng *rand.Rand) *factors {
	return maybe(rng, factors{maybe(rng, float64(rng.IntN(9))/4), word(rng)})
}

func drawNested(rng *rand.Rand) nestedCase {
	c := nestedCase{
		Case: fmt.Sprint("t", rng.IntN(1000)), Count: 1 + rng.Int32N(3), Factors: drawFactors(rng),
		Components: maybe(rng, components{maybe(rng, word(rng)), rng.IntN(2) == 0, []string{"ok", "x", "failed"}[:rng.IntN(4)]}),
		After:      map[string][]string{}, Invariants: map[string]*degree{},
	}
	for i := range rng.IntN(3) {
		c.After[[]string{"a", "b"}[i]] = []string{"calls", "a"}[:rng.IntN(2+i)]
		c.Invariants[fmt.Sprint("R", rng.IntN(3))] = maybe(rng, degree{maybe(rng, float32(rng.IntN(3))/10)})
	}
	return c
}

func drawFlat(rng *rand.Rand) flatCase {
	return flatCase{maybe(rng, word(rng)), rng.Int64N(5), maybe(rng, word(rng)), drawFactors(rng), maybe(rng, rng.IntN(2) == 0)}
}

var codecs = []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Zstd, &pq.Lz4Raw, &pq.Brotli}

// write gives the same cases as Parquet, cut into pages and row groups at random, and as JSON lines.
func write[T any](t testing.TB, rng *rand.Rand, draw func(*rand.Rand) T, cases int, codec compress.Codec) (file, lines []byte) {
	var stored, spelled bytes.Buffer
	w := pq.NewGenericWriter[T](&stored, pq.Compression(codec), pq.DataPageVersion(1+rng.IntN(2)),
		pq.PageBufferSize(16+rng.IntN(20*cases)), pq.MaxRowsPerRowGroup(int64(1+cases/(1+rng.IntN(3)))), pq.DictionaryMaxBytes(int64(rng.IntN(60))))
	for range cases {
		c := draw(rng)
		_, err := w.Write([]T{c})
		if err = errors.Join(err, json.NewEncoder(&spelled).Encode(c)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return stored.Bytes(), spelled.Bytes()
}

func TestRowsMeanWhatTheirJSONLinesDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	compare := func(file, lines []byte) {
		t.Helper()
		want, err := load(t, lines)
		if got := spell(load(t, file)); err != nil || got != spell(want, nil) {
			t.Fatalf("%.2000s\ngot\n%.2000s\nwant\n%.2000s", lines, got, spell(want, err))
		}
	}
	for i := range 36 {
		compare(write(t, rng, drawNested, 1+rng.IntN(60), codecs[i%len(codecs)]))
		compare(write(t, rng, drawFlat, 1+rng.IntN(60), codecs[i%len(codecs)]))
	}
	compare(write(t, rng, drawNested, 15_000, &pq.Snappy)) // more than a batch
}

func read(ctx context.Context, content []byte, limits reading.Limits) (*logs.Table, error) {
	builder := logs.NewBuilder(logs.Options{})
	file := parquet.File{SectionReader: io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), Name: "f"}
	if err := parquet.Read(ctx, builder, file, limits); err != nil {
		return nil, err
	}
	return builder.Table()
}

func TestRefusals(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	sound, _ := write(t, rng, drawNested, 200, &pq.Snappy)
	negative, _ := write(t, rng, func(*rand.Rand) nestedCase { return nestedCase{Count: -1} }, 1, &pq.Snappy)
	variant, err := os.ReadFile("testdata/spark-variant.parquet")
	if err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	usual := reading.DefaultLimits
	for want, got := range map[string]string{
		"f: cannot read it as Parquet": spell(read(t.Context(), sound[:len(sound)-9], usual)),
		`f:1: the count "-1"`:          spell(read(t.Context(), negative, usual)),
		`"components" is a VARIANT`:    spell(read(t.Context(), variant, usual)),
		"context canceled":             spell(read(cancelled, sound, usual)),
		"a page of the column":         spell(read(t.Context(), sound, reading.Limits{Depth: 9, Element: 8, Expanded: 1 << 20})),
		"expand past the limit":        spell(read(t.Context(), sound, reading.Limits{Depth: 9, Element: 1 << 20, Expanded: 8})),
		"nested deeper":                spell(read(t.Context(), sound, reading.Limits{Depth: 1})),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}

func TestDeltaTableIsRefused(t *testing.T) {
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "_delta_log"), 0o700); err != nil {
		t.Fatal(err)
	}
	if got := ingesttest.Summary(ingest.Load(t.Context(), []string{folder}, ingest.Options{})); !strings.Contains(got, "Delta Lake") {
		t.Error(got)
	}
}

// FuzzRead changes bytes in place, since a file whose length changes is refused at its footer.
func FuzzRead(f *testing.F) {
	rng := rand.New(rand.NewPCG(7, 8))
	var files [][]byte
	for _, codec := range codecs {
		file, _ := write(f, rng, drawNested, 8, codec)
		files = append(files, file)
	}
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		if file, err := os.ReadFile(path); err == nil {
			files = append(files, file)
		}
	}
	for i := range 20 * len(files) {
		f.Add(uint8(i), []byte{byte(rng.Uint()), byte(rng.Uint()), byte(rng.Uint())})
	}
	limits := reading.Limits{Depth: 100, Element: 1 << 20, Expanded: 1 << 20}
	f.Fuzz(func(t *testing.T, which uint8, changes []byte) {
		file := bytes.Clone(files[int(which)%len(files)])
		for ; len(changes) >= 3; changes = changes[3:] {
			file[(int(changes[0])<<8|int(changes[1]))%len(file)] = changes[2]
		}
		if _, err := read(t.Context(), file, limits); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
