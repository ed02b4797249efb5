// Package ingest reads the logs that people already have into one table: files,
// folders and standard input, compressed or not, in mtcause's own formats, JUnit
// XML or OpenTelemetry's OTLP JSON. It opens each file and tells its format; the packages
// junit, otlp and logs read it.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/junit"
	"github.com/mtcause/mtcause/internal/ingest/otlp"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// Options say how to read logs.
type Options struct {
	logs.Options
	Traces otlp.Options

	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told how many bytes were read of how many (0 if unknown).
	Progress func(done, total int64)
}

type loader struct {
	ctx     context.Context
	opts    Options
	limits  reading.Limits
	builder *logs.Builder
	junit   *junit.Reader
	otlp    *otlp.Reader

	inFolder    map[string]bool // the files that only their folder names
	otherXML    []string        // those of them that are XML, but no report
	done, total int64           // bytes, for Options.Progress
}

// Load reads the logs at the paths into one table. It returns at once when the
// context is cancelled, unless it is waiting for standard input.
func Load(ctx context.Context, paths []string, opts Options) (*logs.Table, error) {
	return load(ctx, paths, opts, reading.DefaultLimits)
}

func load(ctx context.Context, paths []string, opts Options, limits reading.Limits) (*logs.Table, error) {
	builder := logs.NewBuilder(opts.Options)
	l := &loader{
		ctx:      ctx,
		opts:     opts,
		limits:   limits,
		builder:  builder,
		junit:    junit.NewReader(builder, limits),
		otlp:     otlp.NewReader(builder, opts.Traces, limits),
		inFolder: map[string]bool{},
	}
	files, err := l.expand(paths)
	if err != nil {
		return nil, err
	}
	l.total = totalSize(files)
	for _, path := range files {
		if err := l.readFile(path); err != nil {
			return nil, err
		}
	}
	if len(l.otherXML) > 0 {
		if len(l.otherXML) == len(files) {
			return nil, fmt.Errorf("%s: %w; have the test runner write <testsuites>", files[0], junit.ErrOtherXML)
		}
		builder.Warn("other-files", "did not read "+suggest.List(l.otherXML)+", since their XML is no JUnit report")
	}
	if err := l.junit.AddCases(); err != nil {
		return nil, err
	}
	if err := l.otlp.AddCases(ctx); err != nil {
		return nil, err
	}
	return builder.Table()
}

func (l *loader) readFile(path string) error {
	if path == "-" {
		return l.read(l.opts.Stdin, "stdin")
	}
	file, err := os.Open(path)
	if err != nil {
		return explainOpen(path, err)
	}
	defer file.Close()
	return l.read(file, path)
}

// read picks a format by the first bytes of a log, whatever its name.
func (l *loader) read(r io.Reader, name string) error {
	plain, err := decompress(&watched{r, l}, l.limits)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer plain.Close()
	in := textio.NewReader(plain)
	head, _ := textio.Head(in) // the format's reader meets the error again
	switch {
	case junit.Detect(head):
		err = l.junit.Read(in, name)
	case otlp.Detect(head):
		err = l.otlp.Read(in, name)
	default:
		if err := refuseForeign(head); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return l.builder.Read(in, name)
	}
	if errors.Is(err, junit.ErrOtherXML) && l.inFolder[name] {
		// Such as the summary that Maven Failsafe puts beside its reports.
		l.otherXML = append(l.otherXML, name)
		return nil
	}
	if err != nil {
		return err
	}
	// An empty read tells the builder of the file, so that it can name it even if it has no case.
	return l.builder.Read(strings.NewReader(""), name)
}

// watched reports progress, and ends the reading when the context is cancelled.
type watched struct {
	r io.Reader
	l *loader
}

func (w *watched) Read(p []byte) (int, error) {
	if err := w.l.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.l.done += int64(n)
	if w.l.opts.Progress != nil && w.l.done <= w.l.total {
		w.l.opts.Progress(w.l.done, w.l.total)
	}
	return n, err
}
