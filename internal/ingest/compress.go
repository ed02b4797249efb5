package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// decompress undoes gzip or zstd, which it tells by their magic numbers.
func decompress(r io.Reader, limits reading.Limits) (io.ReadCloser, error) {
	packed := &counter{r: r}
	in := bufio.NewReader(packed)
	magic, err := in.Peek(sizeBytes + len(zstdMagic))
	if err != nil && err != io.EOF {
		return nil, err
	}
	plain := &expansion{packed: packed, limits: limits}
	switch {
	case bytes.HasPrefix(magic, []byte(textio.GzipMagic)):
		plain.ReadCloser, err = openGzip(in)
	case isFramed(magic, zstdMagic):
		plain.batches = &frames{r: in}
		plain.ReadCloser, err = openZstd(plain.batches, limits.Window)
	case bytes.HasPrefix(magic, []byte(zstdMagic)), isSkippableFrame(magic):
		plain.ReadCloser, err = openZstd(in, limits.Window)
	default:
		return io.NopCloser(in), nil
	}
	if err != nil {
		return nil, err
	}
	return plain, nil
}

// isSkippableFrame reports whether a file starts with a zstd frame of metadata, whose
// magic number is 0x184D2A5? in little-endian order.
func isSkippableFrame(magic []byte) bool {
	return len(magic) >= 4 && magic[0]>>4 == 5 && string(magic[1:4]) == "\x2a\x4d\x18"
}

func openGzip(r io.Reader) (io.ReadCloser, error) {
	plain, err := gzip.NewReader(r)
	if err != nil {
		return nil, damaged(err)
	}
	return plain, nil
}

func openZstd(r io.Reader, window uint64) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func damaged(err error) error {
	return fmt.Errorf("cannot decompress it (%w); copy it again, or decompress it yourself", err)
}

// A counter counts the bytes of a compressed file, and keeps the error of its last read.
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
	limits  reading.Limits
	n       int64
	batches *frames // nil unless the collector compressed it
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.n > max(e.limits.Expanded, e.limits.Ratio*e.packed.n) {
		return 0, fmt.Errorf("it expands past the limit of %d MiB and %d times its size; "+
			"if it is a real log, decompress it into a pipe and read that as -",
			e.limits.Expanded>>20, e.limits.Ratio)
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
	// An error that is neither an end nor the file's own is the decompressor's.
	ended := err == io.EOF || err == io.ErrUnexpectedEOF
	if err != nil && !ended && !errors.Is(err, e.packed.err) {
		err = damaged(err)
	}
	return n, err
}
