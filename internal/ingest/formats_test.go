package ingest_test

import (
	"context"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

func loadText(text string, opts ingest.Options, limits reading.Limits) (*logs.Table, error) {
	opts.Stdin = strings.NewReader(text)
	return ingest.LoadWithin(context.Background(), []string{"-"}, opts, limits)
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

var examples = []ingesttest.Example{
	{Log: framed(zstdFrame, ingesttest.Batch(1, 2, 1, "db", true), ingesttest.Batch(1, 1, 0, "web", true)), Want: "db=failed root_status=violated web=failed db=>web"},
	{Log: framed(zstdFrame, ingesttest.Batch(1, 1, 0, "a", true), ingesttest.Batch(0, 1, 0, "a", true)), Want: `stdin:2: a span has no "traceId"; add it, or use --skip-bad-lines`},
	{Log: framed(zstdFrame, ingesttest.Batch(1, 1, 0, "a", true)) + "\x00\x00\x01\x00", Want: "stdin:2: the file ends early; copy it again, or read what is there with --skip-bad-lines"},
	{Log: framed(zstdFrame, "\n\x02\n\x00"), Want: "stdin: " + ingest.ErrProtobuf.Error()},
	{Log: framed(strings.Clone, "\n\x02\n\x00"), Want: "stdin: " + ingest.ErrProtobuf.Error()},
	{Log: "a.csv" + strings.Repeat("\x00", 252) + "ustar", Want: "stdin: this is a tar archive; unpack it, and name the folder"},
	{Log: "PK\x03\x04", Want: "stdin: this is a zip archive or a spreadsheet; give it as a file whose name ends in .zip, or save the sheet as CSV"},
}

func TestExamples(t *testing.T) { ingesttest.Check(t, examples) }
