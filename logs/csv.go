package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A sheet is a CSV file whose header has been read.
type sheet struct {
	b       *Builder
	layout  layout
	header  []string
	columns []sheetColumn
	width   int // the cells that a row must have
	// omit holds, by column, a text whose cells need not be stored; see omission.
	omit     []string
	verdicts []int    // the columns that hold them
	keys     []string // those of the columns, if the rows are event lines
	firstRow int
	unjudged []int // the lines of the rows with no verdict
}

// A sheetColumn remembers its last two values, which are all that most have.
type sheetColumn struct {
	texts [2]string
	cells [2]cell
	heading
	// Numbers like 3.9 and 3.10, if the column has such.
	short, padded string
	erred         bool // it has held a formula's error
}

func (b *Builder) readCSV(in *bufio.Reader) error {
	b.nested = false
	head, err := readHead(in, b.limits.line)
	if errors.Is(err, textio.ErrTooLong) {
		return position{b.at.file, 1 + bytes.Count(head, []byte("\n"))}.wrap(b.limits.lineTooLong())
	}
	if !bytes.Contains(head, []byte("\n")) {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")) // Excel's "CSV (Macintosh)"; the one line is the whole file
	}
	s := &sheet{b: b, layout: b.lexicon.findLayout(head), firstRow: b.table.rows}
	if err := s.read(textio.NewMeter(io.MultiReader(bytes.NewReader(head), in), max(b.limits.line, len(head))), in); err != nil {
		return err
	}
	s.finish()
	return nil
}

func (s *sheet) read(meter *textio.Meter, in *bufio.Reader) error {
	b, r := s.b, &s.b.scratch
	rows := newSplitter(meter, s.layout.comma, chunkSize)
	for {
		meter.Next()
		rows.width = len(s.columns)
		row, line, err := rows.next()
		switch syntax, isSyntax := errors.AsType[*quoteError](err); {
		case err == io.EOF:
			return nil
		case errors.Is(err, textio.ErrTooLong):
			return position{b.at.file, meter.Line(nil)}.wrap(b.limits.lineTooLong())
		case isSyntax:
			if r.reset(line); line < s.layout.headerLine {
				continue
			}
			r.err = s.explainQuote(syntax)
		case err != nil:
			return b.readFailed(err)
		default:
			if r.reset(line); line < s.layout.headerLine || !s.parse(row, r) {
				continue
			}
		}
		if meter.MidLine() && r.line == meter.Line(nil) && s.looksCutOff(r) && atEnd(in) {
			r.err = errCutOff
		}
		r.flat = true
		if err := b.take(r); err != nil {
			return err
		}
	}
}

func (s *sheet) finish() {
	for i, text := range s.omit {
		if text != "" && s.b.table.rows > s.firstRow {
			t := s.columns[i].field.word(text).token
			t.variable.omitted = append(t.variable.omitted, omission{s.firstRow, s.b.table.rows, t.code})
		}
	}
	for i := range s.columns {
		if c := &s.columns[i]; c.short != "" && c.padded != "" {
			s.b.Warn("version-as-number", fmt.Sprintf("%s: the factor %s holds both %s and %s, which is read as the number %s; if they are versions, write them like v%[4]s",
				s.b.at.file, quote(c.field.name), c.short, c.padded, strings.TrimSuffix(c.padded, "0")))
		}
	}
	if len(s.unjudged) > 0 && !s.b.verdicts.explicit {
		s.b.Warn("no-verdict", fmt.Sprintf("%s:%d: the row has no verdict (%d such in the file), and counts as a case that was not checked; delete it if it holds units or notes",
			s.b.at.file, s.unjudged[0], len(s.unjudged)))
	}
}

func atEnd(in *bufio.Reader) bool {
	_, err := in.Peek(1)
	return err == io.EOF
}

// looksCutOff reports whether a row lacks its end: cells, a closing quote, or
// the rest of a verdict.
func (s *sheet) looksCutOff(r *record) bool {
	if r.err != nil {
		_, short := errors.AsType[unfinished](r.err)
		return short
	}
	if len(r.cells) == 0 || !s.columns[s.width-1].holdsVerdicts() {
		return false
	}
	last := vocabulary.Fold(r.cells[len(r.cells)-1].token.text)
	if _, known := s.b.verdicts.meaning[last]; known || last == "" {
		return false
	}
	return slices.ContainsFunc(sortedKeys(s.b.verdicts.meaning), func(word string) bool { return strings.HasPrefix(word, last) })
}

func (s *sheet) explainQuote(syntax *quoteError) error {
	err := fmt.Errorf(`a stray or unclosed quote (line %d, column %d); put the cell in quotes and write its own quotes as ""`, syntax.line, syntax.column)
	if s.header == nil || syntax.line > syntax.firstLine {
		return fatal{err} // skipping it would lose other lines too
	}
	return unfinished{err}
}
