package logs

import (
	"fmt"
	"unicode/utf8"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// limits bound the memory that a log can claim. docs/formats.md states them.
type limits struct {
	line      int   // bytes in a line, or in an element of a JSON array
	text      int   // bytes in a name, a state or an id
	depth     int   // levels of JSON nesting
	variables int   // factors, components and invariants together
	states    int   // distinct values of one variable, numbers of a factor aside
	rows      int   // rows of the table
	cells     int64 // rows × variables
	arrows    int   // distinct `after` pairs
}

var defaultLimits = limits{
	line:      64 << 20,
	text:      vocabulary.MaxText,
	depth:     100,
	variables: 500_000,
	states:    100_000,
	rows:      1_000_000_000,
	cells:     20_000_000_000,
	arrows:    5_000_000,
}

// maxCases is the largest sum of counts; a float64 holds it exactly.
const maxCases = 1_000_000_000_000_000

// A fatal error is about the log as a whole, so SkipBadLines does not skip it.
type fatal struct{ error }

func fatalf(format string, args ...any) error {
	return fatal{fmt.Errorf(format, args...)}
}

func (l *limits) lineTooLong() error {
	return fatalf("the line is longer than the limit of %d MiB; write one case on each line", l.line>>20)
}

// admitsID reports, without copying it, whether checkText would pass an id.
func (l *limits) admitsID(id []byte) bool { return len(id) <= l.text && utf8.Valid(id) }

// checkText vets a name, a state or an id.
func (l *limits) checkText(text string) error { return vocabulary.CheckText(text, l.text) }

func quote(text string) string { return vocabulary.Quote(text) }

// A position is where something was read.
type position struct {
	file string
	line int
}

// wrap prefixes an error with the position, as far as it is known.
func (p position) wrap(err error) error {
	switch {
	case p.file == "":
		return err
	case p.line == 0:
		return fmt.Errorf("%s: %w", p.file, err)
	}
	return fmt.Errorf("%s:%d: %w", p.file, p.line, err)
}
