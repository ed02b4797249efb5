// Package gotest parses the output of `go test -json`, which `go doc test2json` and
// `go help buildjson` describe.
package gotest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// firstEvent matches a line that starts with a key of an event, and has an action.
var firstEvent = regexp.MustCompile(`\A(?:[^{\n].*\n|\n)*\{(?:\s*"(?:Time|ImportPath|Package|Test|Elapsed|Output|FailedBuild)"[^\n]*)?\s*` +
	`"Action":\s*"(?:start|run|output|pass|fail|skip|build-output|build-fail)"`)

// onlyFailedBuild matches all that Go before 1.24 writes if no package can be built.
var onlyFailedBuild = regexp.MustCompile(`\A(?:(?:# |go: ).*\n(?:[^{\n].*\n|\n)*)?FAIL\t\S+ \[(?:build|setup) failed\]`)

// cutEvent matches a text that ends within the first event, before its action is whole.
var cutEvent = regexp.MustCompile(`\A\{"(?:Time":"[-+:.\dTZ]*(?:",?(?:"[A-Za-z]*(?:":?(?:"[a-z-]*)?)?)?)?|ImportPath":"[^\n}]*)\z`)

// Detect reports whether a text's first JSON line is an event, or a build fails before any.
// What the go command wrote to stderr may come first.
func Detect(head []byte) bool {
	return bytes.Contains(head, []byte(`"Action":`)) && firstEvent.Match(head) || onlyFailedBuild.Match(head) || cutEvent.Match(head)
}

// An event is one line. Its texts are valid until the next is read.
type event struct {
	time, action, pkg, test, output []byte
	// importPath names a build, and failedBuild the one that kept a package from running.
	importPath, failedBuild []byte
	// key and value are those of a call of t.Attr.
	key, value []byte
}

// field returns the place for a key's text, or nil.
func (e *event) field(quotedKey []byte) *[]byte {
	switch string(quotedKey) {
	case `"Time"`:
		return &e.time
	case `"Action"`:
		return &e.action
	case `"Package"`:
		return &e.pkg
	case `"Test"`:
		return &e.test
	case `"Output"`:
		return &e.output
	case `"ImportPath"`:
		return &e.importPath
	case `"FailedBuild"`:
		return &e.failedBuild
	case `"Key"`:
		return &e.key
	case `"Value"`:
		return &e.value
	}
	return nil
}

// decode reads one object. It reuses the event's buffers, since a matrix has millions.
func (e *event) decode(d *jsontext.Decoder) error {
	for _, text := range [...]*[]byte{&e.time, &e.action, &e.pkg, &e.test, &e.output, &e.importPath, &e.failedBuild, &e.key, &e.value} {
		*text = (*text)[:0]
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != '}' {
		key, err := d.ReadValue()
		if err != nil {
			return err
		}
		text := e.field(key)
		value, err := d.ReadValue()
		if err != nil {
			return err
		}
		if text != nil && value.Kind() == '"' {
			// The only error left is invalid UTF-8, which is replaced.
			*text, _ = jsontext.AppendUnquote(*text, value)
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(d.UnreadBuffer())) > 0 {
		return errors.New("there is more after its end")
	}
	return nil
}

// Parse reads one report, whose text is UTF-8. Errors start with the file and the line.
func Parse(in io.Reader, file string, limits reading.Limits) (*testreport.Report, error) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, limits.Element)
	r := newRun()
	var e event
	var decoder jsontext.Decoder
	var buffer bytes.Buffer
	var broken error // of a line that ends early, which is only cut off if it is the last
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if broken != nil && len(line) > 0 {
			return nil, broken
		}
		r.line++
		if !bytes.HasPrefix(line, []byte("{")) {
			r.plainLine(string(line))
			continue
		}
		buffer.Reset()
		buffer.Write(line)
		decoder.Reset(&buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if err := e.decode(&decoder); err != nil {
			broken = fmt.Errorf("%s:%d: this is no event of go test -json (%w); write each run to a file of its own", file, r.line, err)
			if !errors.Is(err, io.ErrUnexpectedEOF) {
				return nil, broken
			}
		} else {
			r.take(&e)
		}
	}

	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", file, r.line+1, limits.Element>>20)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s:%d: %w", file, r.line+1, err)
	}
	r.endBuilds()
	report := &testreport.Report{Started: r.started}
	if broken != nil || lines.Err() != nil || len(r.open) > 0 {
		report.CutAt = max(r.line, 1)
	}
	testreport.NestSubtests(r.tests, limits.Depth)
	report.Tests = testreport.MergeReruns(r.tests)
	return report, nil
}
