package ingest

import (
	"bytes"
	"encoding/binary"
	"io"
)

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdNewline is a zstd frame of one raw block that holds "\n" (RFC 8878, 3.1.1).
	zstdNewline = zstdMagic + "\x20\x01" + "\x09\x00\x00" + "\n"
	sizeBytes   = 4
)

// isFramed reports whether a file is as the collector's file exporter writes it
// in any form but plain JSON: each batch follows its size, in four big-endian
// bytes. No text starts with a byte below the tab.
func isFramed(head []byte, batchStart string) bool {
	return len(head) > sizeBytes && head[0] < '\t' && bytes.HasPrefix(head[sizeBytes:], []byte(batchStart))
}

// frames turns the exporter's compressed batches into an ordinary zstd stream
// with one batch on each line.
type frames struct {
	r     io.Reader
	batch io.LimitedReader
	tail  string // what is left to give of the line break after the batch
	cut   bool   // the file ended early, which zstd overlooks at the start of a frame
}

func (f *frames) Read(p []byte) (int, error) {
	n, err := f.read(p)
	f.cut = f.cut || err == io.ErrUnexpectedEOF
	return n, err
}

func (f *frames) read(p []byte) (int, error) {
	if f.batch.N == 0 && f.tail == "" {
		var size [sizeBytes]byte
		if _, err := io.ReadFull(f.r, size[:]); err != nil {
			return 0, err
		}
		f.batch = io.LimitedReader{R: f.r, N: int64(binary.BigEndian.Uint32(size[:]))}
		f.tail = zstdNewline
	}
	if f.batch.N == 0 {
		n := copy(p, f.tail)
		f.tail = f.tail[n:]
		return n, nil
	}
	n, err := f.batch.Read(p)
	if err == io.EOF && f.batch.N > 0 {
		return n, io.ErrUnexpectedEOF
	}
	if err == io.EOF {
		return n, nil
	}
	return n, err
}
