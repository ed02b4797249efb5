package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/columnar"
	"github.com/mtcause/mtcause/internal/base/textio"
)

// Read reads one log: JSON lines (case lines, event lines or flat rows), a JSON
// array of such objects, or CSV with commas, semicolons or tabs. The name is for
// messages, which give the line, the value and the remedy.
func Read(r io.Reader, name string, opts Options) (*Table, error) {
	b := NewBuilder(opts)
	if err := b.Read(r, name); err != nil {
		return nil, err
	}
	return b.Table()
}

// Read adds a log in any format that the function [Read] takes. It streams, and
// parses JSON lines on all cores. To cancel it, make r return an error.
func (b *Builder) Read(r io.Reader, name string) error {
	if b.table == nil {
		return errSpent
	}
	b.enter(name)
	if b.opts.SeparateFiles {
		b.events.scope++
	}
	if file, ok := r.(columnar.File); ok {
		return b.readColumns(file, name)
	}
	if mark := b.opts.Decimal; mark != 0 && mark != '.' && mark != ',' {
		return fmt.Errorf("logs: Options.Decimal is %q; give '.', ',' or 0", mark)
	}
	in := textio.NewReader(r)
	head, err := textio.Head(in)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return b.at.wrap(err)
	}
	b.nested = slices.ContainsFunc([]string{`"components"`, `"invariants"`, `"invariant"`}, func(key string) bool {
		return bytes.Contains(head, []byte(key+":"))
	})
	return b.readerFor(head, name)(in)
}

// readerFor picks a format by the first bytes of a log.
func (b *Builder) readerFor(head []byte, name string) func(*bufio.Reader) error {
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")))
	inside, bracketed := bytes.CutPrefix(head, []byte("["))
	inside = bytes.TrimSpace(inside)
	switch {
	case bracketed && (len(inside) == 0 || inside[0] == '{' || inside[0] == ']'), isIndented(head),
		!bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("}\r{")):
		return b.readValues
	case bytes.HasPrefix(head, []byte("{")), slices.Contains([]string{".jsonl", ".ndjson", ".json"}, extension),
		extension != ".csv" && extension != ".tsv" && bytes.Contains(head, []byte("\n{\"")):
		return b.readLines
	case bytes.IndexByte(head, 0) >= 0:
		return func(*bufio.Reader) error {
			return b.at.wrap(errors.New("not a text file, since it holds a NUL byte; export the log as JSON lines or CSV, in UTF-8"))
		}
	}
	return b.readCSV
}

// isIndented reports whether a text starts with an object that is spread over lines.
func isIndented(head []byte) bool {
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	first = bytes.TrimSpace(first)
	return len(first) > 0 && first[0] == '{' && first[len(first)-1] != '}' &&
		bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

// readFailed deals with an error of the underlying reader. A compressed log that
// ends early is what a killed run leaves, but also what a broken copy does.
func (b *Builder) readFailed(err error) error {
	whole := position{file: b.at.file}
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		return whole.wrap(err)
	}
	if !b.opts.SkipBadLines {
		return whole.wrap(fmt.Errorf("the file ends early (%w); copy it again, or read what is there with --skip-bad-lines", err))
	}
	b.Warn("cut-off", whole.wrap(errors.New("the file ends early; the cases before that point were read")).Error())
	return nil
}
