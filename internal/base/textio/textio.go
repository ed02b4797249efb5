// Package textio turns a file's bytes into text for a parser.
package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a log Head shows.
const headSize = 64 << 10

// NewReader returns the text of r as UTF-8 with no byte-order mark. Only a mark
// selects UTF-16; anything else is passed on as it is.
func NewReader(r io.Reader) *bufio.Reader {
	in := bufio.NewReaderSize(&sticky{r: r}, headSize)
	if first, _ := in.Peek(1); len(first) == 0 || first[0] < 0x80 {
		return in // no mark: spare a large log the copying
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), headSize)
}

// sticky repeats a reader's error, which bufio's Peek would report only once.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// Head returns the first bytes of a reader from NewReader, less leading space,
// without consuming them. They are valid until the next read.
func Head(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(headSize)
	if err == io.EOF {
		err = nil
	}
	return bytes.TrimLeft(head, " \t\r\n"), err
}

// ErrTooLong is the error of a Meter whose budget ran out.
var ErrTooLong = errors.New("record too long")

// A Meter sits under a streaming parser. It counts lines, and bounds what the
// parser may read for one record.
type Meter struct {
	r        io.Reader
	budget   int
	left     int
	newlines int
	last     byte
	err      error
}

// NewMeter returns a Meter that lets budget bytes through between calls of Next.
func NewMeter(r io.Reader, budget int) *Meter {
	return &Meter{r: r, budget: budget, left: budget}
}

// Next starts a new record.
func (m *Meter) Next() { m.left = m.budget }

// Line returns the number of the line that the parser is on, given the bytes
// that it has read but not yet parsed.
func (m *Meter) Line(unparsed []byte) int {
	return 1 + m.newlines - bytes.Count(unparsed, []byte("\n"))
}

// MidLine reports whether what was read so far ends without a line break.
func (m *Meter) MidLine() bool { return m.last != '\n' }

// Err returns the error that ended the reading, unless that was io.EOF. Parsers
// tend to report it as an error of syntax.
func (m *Meter) Err() error { return m.err }

func (m *Meter) Read(p []byte) (int, error) {
	if m.left <= 0 {
		m.err = ErrTooLong
		return 0, m.err
	}
	n, err := m.r.Read(p[:min(len(p), m.left, headSize)])
	if err != io.EOF {
		m.err = err
	}
	if n > 0 {
		m.left -= n
		m.newlines += bytes.Count(p[:n], []byte("\n"))
		m.last = p[n-1]
	}
	return n, err
}
