// Package reading holds what the readers of other tools' formats share: their limits,
// the keys by which a test or a span logs states, and the report of a file that ends early.
package reading

import (
	"errors"

	"github.com/mtcause/mtcause/logs"
)

// Limits bound the time and memory that a file can claim. docs/formats.md states them.
type Limits struct {
	// A compressed file may expand to Expanded bytes, or else to Ratio times its size.
	Expanded, Ratio int64
	Window          uint64 // bytes in a zstd window
	Element         int    // bytes in an XML token, or in a batch of spans
	Depth           int    // levels of XML elements, or of subtests
	Spans           int    // in all files together
}

// DefaultLimits are those of every command. Tests use smaller ones.
var DefaultLimits = Limits{
	Expanded: 1 << 30,
	Ratio:    500,
	Window:   512 << 20,
	Element:  256 << 20,
	Depth:    100,
	Spans:    100_000_000,
}

// RejectTruncated reports a read that failed with io.ErrUnexpectedEOF, as that of half
// a compressed file does. It returns nil if bad lines are to be skipped.
func RejectTruncated(builder *logs.Builder, file string, line int) error {
	err := errors.New("the file ends early; copy it again, or read what is there with --skip-bad-lines")
	return builder.Reject(file, line, err)
}
