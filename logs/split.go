package logs

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// A splitter reads rows of CSV. Quotes are those of RFC 4180, with two additions for
// what programs really write: a quote inside an unquoted cell is text, and a row that
// fits better with Spark's \" for a quote is read that way.
type splitter struct {
	in    io.Reader
	comma byte
	// width is the number of cells that a row should have, or 0 if that is not known yet.
	width int

	buffer, ahead []byte // ahead is the part of buffer that is read but not yet split
	ended         bool
	row           []string
	lines         int // split so far
}

// newSplitter takes the first size of its buffer, which grows with the longest row.
func newSplitter(r io.Reader, comma rune, size int) *splitter {
	return &splitter{in: r, comma: byte(comma), buffer: make([]byte, max(size, 1))}
}

// A quoteError is a row whose quotes make no sense. The splitter goes on after its last line.
type quoteError struct{ firstLine, line, column int }

func (*quoteError) Error() string { return "a stray or unclosed quote" }

// next returns a row, which the next call overwrites, and its first line. It skips empty lines.
func (s *splitter) next() (row []string, line int, err error) {
	for {
		text, length, err := s.lineAt(0)
		switch {
		case err != nil:
			return nil, 0, err
		case length == 0:
			return nil, 0, io.EOF
		case bytes.IndexByte(text, '"') >= 0:
			return s.quoted()
		}
		s.ahead = s.ahead[length:]
		s.lines++
		if len(text) > 0 {
			return s.split(string(text)), s.lines, nil
		}
	}
}

// lineAt returns the line that starts at an offset in ahead, and its length with the line
// break, which is 0 at the end of the file. The text is valid until the next call.
func (s *splitter) lineAt(offset int) (text []byte, length int, err error) {
	for searched := offset; ; {
		if i := bytes.IndexByte(s.ahead[searched:], '\n'); i >= 0 {
			return bytes.TrimSuffix(s.ahead[offset:searched+i], []byte("\r")), searched + i + 1 - offset, nil
		}
		if searched = len(s.ahead); s.ended {
			return bytes.TrimSuffix(s.ahead[offset:], []byte("\r")), searched - offset, nil
		}
		if err := s.readMore(); err != nil {
			return nil, 0, err
		}
	}
}

func (s *splitter) readMore() error {
	if len(s.ahead) == cap(s.ahead) {
		if 2*len(s.ahead) > len(s.buffer) {
			s.buffer = make([]byte, 2*len(s.ahead))
		}
		s.ahead = s.buffer[:copy(s.buffer, s.ahead)]
	}
	n, err := s.in.Read(s.ahead[len(s.ahead):cap(s.ahead)])
	s.ahead = s.ahead[:len(s.ahead)+n]
	if s.ended = err == io.EOF; s.ended || n > 0 {
		return nil // any other error comes again
	}
	return err
}

func (s *splitter) split(text string) []string {
	row, start := s.row[:0], 0
	for i := range len(text) {
		if text[i] == s.comma {
			row, start = append(row, text[start:i]), i+1
		}
	}
	s.row = append(row, text[start:])
	return s.row
}

// quoted reads a row that holds a quote.
func (s *splitter) quoted() (row []string, line int, err error) {
	best := s.unquote(s.row[:0], false, 0)
	if bytes.Contains(s.ahead[:best.length], []byte(`\"`)) {
		longest := 0
		if best.err == nil {
			longest = best.lines
		}
		if other := s.unquote(nil, true, longest); other.err == nil && (best.err != nil || slices.Compare(s.flaws(other), s.flaws(best)) < 0) {
			best = other
		}
	}
	if _, isSyntax := errors.AsType[*quoteError](best.err); isSyntax && s.comma == '\t' {
		// Few who write tabs also quote.
		text, length, _ := s.lineAt(0) // it is read already
		best = unquoting{row: s.split(string(text)), length: length, lines: 1}
	}
	line = s.lines + 1
	s.row, s.ahead = best.row, s.ahead[best.length:]
	s.lines += best.lines
	return best.row, line, best.err
}

// flaws ranks the readings of a row: the right width first, then no bare quote, then fewer lines.
func (s *splitter) flaws(u unquoting) []int {
	wrongWidth := 0
	if s.width > 0 && len(u.row) != s.width {
		wrongWidth = 1
	}
	return []int{wrongWidth, u.bareQuotes, u.lines}
}

// An unquoting is one reading of the row at the start of ahead.
type unquoting struct {
	row                       []string
	length, lines, bareQuotes int
	err                       error

	// backslash says that \" is a quote, and "" is none.
	backslash bool
	mostLines int // or 0
	// rest is what is left of the present line, which is lineLength long.
	rest       string
	lineLength int
}

func (s *splitter) unquote(row []string, backslash bool, mostLines int) unquoting {
	u := unquoting{row: row, backslash: backslash, mostLines: mostLines}
	s.nextLine(&u)
	u.rest = strings.TrimPrefix(u.rest, "\ufeff") // of a file that was joined to another
	blanks := strings.ReplaceAll(" \t", string(rune(s.comma)), "")
	for more := true; more; {
		inside, isQuoted := strings.CutPrefix(strings.TrimLeft(u.rest, blanks), `"`)
		var cell string
		if !isQuoted {
			cell, u.rest, more = strings.Cut(u.rest, string(rune(s.comma)))
			u.bareQuotes += strings.Count(cell, `"`)
			u.row = append(u.row, cell)
			continue
		}
		u.rest = inside
		if cell = s.quotedCell(&u); u.err != nil {
			break
		}
		u.row = append(u.row, cell)
		after := strings.TrimLeft(u.rest, blanks)
		if after != "" && after[0] != s.comma {
			u.err = s.strayQuote(&u)
			break
		}
		u.rest, more = strings.CutPrefix(after, string(rune(s.comma)))
	}
	return u
}

// nextLine moves a reading on by a line, and reports false if there is none.
func (s *splitter) nextLine(u *unquoting) bool {
	text, length, err := s.lineAt(u.length)
	if u.err = err; length == 0 || u.lines == u.mostLines && u.lines > 0 {
		return false
	}
	u.rest, u.lineLength = string(text), len(text)
	u.length += length
	u.lines++
	return true
}

func (s *splitter) strayQuote(u *unquoting) error {
	return &quoteError{s.lines + 1, s.lines + u.lines, u.lineLength - len(u.rest)}
}

var unescapeSpark = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// quotedCell reads up to and including the closing quote.
func (s *splitter) quotedCell(u *unquoting) string {
	var earlier strings.Builder
	end := closingQuote(u.rest, u.backslash)
	for ; end < 0; end = closingQuote(u.rest, u.backslash) {
		earlier.WriteString(u.rest + "\n")
		if u.rest = ""; !s.nextLine(u) {
			if u.err == nil {
				u.err = s.strayQuote(u)
			}
			return ""
		}
	}
	cell := earlier.String() + u.rest[:end]
	u.rest = u.rest[end+1:]
	// A cell with no quote keeps its backslashes either way, so that a state has one spelling.
	if u.backslash && strings.Contains(cell, `"`) {
		return unescapeSpark.Replace(cell)
	}
	return strings.ReplaceAll(cell, `""`, `"`)
}

// closingQuote finds the first quote that is not escaped, or gives −1.
func closingQuote(text string, backslash bool) int {
	for i := 0; i < len(text); i++ {
		switch {
		case backslash && text[i] == '\\', !backslash && strings.HasPrefix(text[i:], `""`):
			i++
		case text[i] == '"':
			return i
		}
	}
	return -1
}
