package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// limits bound the time and memory that a file can claim. docs/formats.md states them.
type limits struct {
	// A compressed file may expand to free bytes, or else to ratio times its size.
	free, ratio int64
	window      uint64 // bytes in a zstd window
	element     int    // bytes in an XML token, or in a batch of spans
	depth       int    // levels of XML elements
	spans       int
}

var defaultLimits = limits{free: 1 << 30, ratio: 500, window: 512 << 20, element: 256 << 20, depth: 100, spans: 100_000_000}

// decompress undoes gzip or zstd, which it tells by their magic numbers.
func decompress(r io.Reader, limits limits) (io.ReadCloser, error) {
	packed := &counter{r: r}
	in := bufio.NewReader(packed)
	magic, err := in.Peek(sizeBytes + len(zstdMagic))
	if err != nil && err != io.EOF {
		return nil, err
	}
	var plain io.ReadCloser
	var batches *frames
	stream := io.Reader(in)
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		if plain, err = gzip.NewReader(in); err != nil {
			return nil, damaged(err)
		}
	case isFramed(magic, zstdMagic):
		batches = &frames{r: in}
		stream = batches
		fallthrough
	case bytes.HasPrefix(magic, []byte(zstdMagic)), len(magic) >= 4 && magic[0]>>4 == 5 && string(magic[1:4]) == "\x2a\x4d\x18":
		d, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(limits.window))
		if err != nil {
			return nil, err
		}
		plain = d.IOReadCloser()
	default:
		return io.NopCloser(in), nil
	}
	return &expansion{ReadCloser: plain, packed: packed, limits: limits, batches: batches}, nil
}

func damaged(err error) error {
	return fmt.Errorf("cannot decompress it (%w); copy it again, or decompress it yourself", err)
}

type counter struct {
	r   io.Reader
	n   int64
	err error
}

func (c *counter) Read(p []byte) (n int, _ error) {
	n, c.err = c.r.Read(p)
	c.n += int64(n)
	return n, c.err
}

// An expansion is the content of a compressed file, within the limits.
type expansion struct {
	io.ReadCloser
	packed  *counter
	limits  limits
	n       int64
	batches *frames // nil unless the collector compressed it
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.n > max(e.limits.free, e.limits.ratio*e.packed.n) {
		return 0, fmt.Errorf("it expands past the limit of %d MiB and %d times its size; if it is a real log, decompress it into a pipe and read that as -",
			e.limits.free>>20, e.limits.ratio)
	}
	n, err := e.ReadCloser.Read(p)
	switch {
	case e.batches == nil:
	case e.n == 0 && n > 0 && p[0] != '{':
		return 0, errProtobuf
	case err == io.EOF && e.batches.cut:
		err = io.ErrUnexpectedEOF
	}
	e.n += int64(n)
	if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF && !errors.Is(err, e.packed.err) {
		err = damaged(err)
	}
	return n, err
}

var errProtobuf = errors.New("this is OpenTelemetry data in protobuf; set the file exporter's format to json")

// refuseForeign names the formats that are often taken for a log.
func refuseForeign(head []byte) error {
	for _, format := range [...][2]string{
		{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
		{"\xd0\xcf\x11\xe0", "a spreadsheet; save the sheet as CSV"},
		{"PAR1\x15", "Parquet; export it as CSV or JSON lines, with DuckDB for instance"},
		{"BZh91AY", "compressed with bzip2; decompress it into a pipe and read that as -"},
		{"\xfd7zXZ\x00", "compressed with xz; decompress it into a pipe and read that as -"},
		{"digraph ", "a graph, not a log; pass it with --graph"},
		{"strict digraph ", "a graph, not a log; pass it with --graph"},
		{"dag {", "a graph, not a log; pass it with --graph"},
	} {
		if bytes.HasPrefix(head, []byte(format[0])) {
			return errors.New("this is " + format[1])
		}
	}
	if isFramed(head, "\n") {
		return errProtobuf
	}
	const tarMagicAt = 257
	if bytes.HasPrefix(head[min(len(head), tarMagicAt-1):], []byte("\x00ustar")) {
		return errors.New("this is a tar archive; unpack it, and name the folder")
	}
	return nil
}
