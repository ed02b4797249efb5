// Package ingest reads the logs that people already have into one table: files,
// folders, archives and standard input, compressed or not, in mtcause's own formats, as test
// reports or as traces. It opens each file and tells its format; the
// packages junit, gotest, coveragepy, gzoltar, traces and logs read it.
package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/coveragepy"
	"github.com/mtcause/mtcause/internal/ingest/gzoltar"
	"github.com/mtcause/mtcause/internal/ingest/junit"
	"github.com/mtcause/mtcause/internal/ingest/parquet"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/suite"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
	"github.com/mtcause/mtcause/internal/ingest/traces"
	"github.com/mtcause/mtcause/logs"
)

// Options say how to read logs.
type Options struct {
	logs.Options
	Traces traces.Options
	// KeepTraces, if not nil, is given the call trees of the log's traces, or nil.
	KeepTraces func(*calltree.Window)
	// Path takes components from each file's path, by a pattern such as test-{os}-{go}.
	Path string
	// Encoding names the code page of the tables that have no byte-order mark, if not UTF-8.
	Encoding string

	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told how many bytes were read of how many (0 if unknown).
	Progress func(done, total int64)
}

type loader struct {
	ctx     context.Context
	opts    Options
	limits  reading.Limits
	page    encoding.Encoding
	builder *logs.Builder
	suite   *suite.Reader
	traces  *traces.Reader

	archives    []fs.File // those that are open
	tables      []*file   // those in folders that wait until all reports are read
	others      []string  // the files in folders that are no logs
	done, total int64     // bytes, for Options.Progress
}

// Load reads the logs at the paths into one table. It returns at once when the
// context is cancelled, unless it is waiting for standard input.
func Load(ctx context.Context, paths []string, opts Options) (*logs.Table, error) {
	return load(ctx, paths, opts, reading.DefaultLimits)
}

func load(ctx context.Context, paths []string, opts Options, limits reading.Limits) (*logs.Table, error) {
	pattern, err := parsePathPattern(opts.Path)
	if err != nil {
		return nil, err
	}
	page, known := textio.CodePage(cmp.Or(opts.Encoding, "utf-8"))
	if !known {
		return nil, fmt.Errorf("--encoding %q is unknown; give a name such as windows-1252, cp850, shift_jis or gbk", opts.Encoding)
	}
	builder := logs.NewBuilder(opts.Options)
	l := &loader{
		ctx:     ctx,
		opts:    opts,
		limits:  limits,
		page:    page,
		builder: builder,
		suite:   suite.NewReader(builder, opts.Options),
		traces:  traces.NewReader(builder, opts.Traces, limits),
	}
	defer func() { closeAll(l.archives) }()
	files, err := l.expand(paths)
	if err != nil {
		return nil, err
	}
	if err := locate(files, pattern); err != nil {
		return nil, err
	}
	if err := l.readAll(files); err != nil {
		return nil, err
	}
	builder.Label(nil)
	if err := l.suite.AddCases(ctx); err != nil {
		return nil, err
	}
	window, err := l.traces.AddCases(ctx)
	if err != nil {
		return nil, err
	}
	if opts.KeepTraces != nil {
		opts.KeepTraces(window)
	}
	return builder.Table()
}

// readAll reads the files. A job's artifacts hold other JSON and CSV than reports, such as
// coverage and timings, so a folder's plain tables are read only if it has no report.
func (l *loader) readAll(files []*file) error {
	for _, f := range files {
		l.total += f.size
	}
	for batch := range slices.Chunk(files, filesAtOnce) {
		if err := l.readBatch(batch); err != nil {
			return err
		}
	}
	for _, f := range l.tables {
		if l.suite.Any() {
			l.leaveOut(f)
			continue
		}
		f.inFolder = false
		if err := l.readFile(f); err != nil {
			return err
		}
	}

	l.addSpoiled(files)
	if !slices.ContainsFunc(files, func(f *file) bool { return !f.leftOut }) && len(files) > 0 {
		return fmt.Errorf("%s: %w; have the test runner write <testsuites>", files[0].path, junit.ErrOtherXML)
	}
	if l.suite.Any() {
		l.addUnread(files)
	}
	if len(l.others) > 0 {
		l.builder.Warn("other-files", fmt.Sprintf("did not read %s; in a folder, only %s count as logs, and beside test reports "+
			"only those with verdicts. Name a file itself to have it read", suggest.List(l.others), strings.Join(extensions, ", ")))
	}
	l.warnOfUnfit(files)
	return nil
}

func (l *loader) leaveOut(f *file) {
	f.leftOut = true
	l.others = append(l.others, f.path)
}

func (l *loader) readFile(f *file) error {
	if f.path == "-" {
		f.source.File = "stdin"
		return l.read(l.opts.Stdin, f)
	}
	if f.gzoltar != nil {
		l.builder.Label(f.source.States)
		return gzoltar.Read(l.ctx, l.builder, f.gzoltar, f.path, l.limits)
	}
	opened, err := f.open()
	if err != nil {
		return explainOpen(f.path, err)
	}
	defer opened.Close()
	return l.read(opened, f)
}

// read picks a format by the first bytes of a log, whatever its name.
func (l *loader) read(r io.Reader, f *file) error {
	name := f.source.File
	doneBefore := l.done
	plain, err := decompress(&watched{r, l.ctx, l.advance}, l.limits)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer plain.Close()
	content, marked := textio.Marked(plain)
	in := textio.NewReader(content)
	head, headErr := textio.Head(in) // the format's reader meets the error again
	var report *testreport.Report
	switch {
	case len(head) == 0 && headErr == nil && in.Buffered() < in.Size():
		l.suite.AddEmpty(f.source)
	case parquet.Detect(head) && (!f.inFolder || len(l.opts.Invariants) > 0):
		return l.readParquet(r, in, f, doneBefore)
	case parserFor(head) != nil:
		report, err = parserFor(head)(in, name, l.limits)
	case coveragepy.Detect(head):
		return l.readCoverage(in, f)
	case traces.Detect(head):
		if f.fits {
			return fmt.Errorf("%s: --path does not apply to traces; give their resources attributes such as components.NAME", name)
		}
		err = l.traces.Read(in, name)
	case parquet.Detect(head), f.inFolder && len(l.opts.Invariants) == 0 && !bytes.Contains(head, []byte("invariant")):
		l.tables = append(l.tables, f)
		l.done = doneBefore
		return nil
	default:
		if err := refuseForeign(head); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		l.builder.Label(f.source.States)
		if l.page != unicode.UTF8 && !marked {
			return l.builder.Read(l.page.NewDecoder().Reader(in), name)
		}
		return l.builder.Read(in, name)
	}
	if errors.Is(err, junit.ErrOtherXML) && f.inFolder {
		// Such as the summary that Maven Failsafe puts beside its reports.
		l.leaveOut(f)
		return nil
	}
	if err != nil {
		return err
	}
	if report != nil {
		l.addReport(report, f)
	}
	// An empty read tells the builder of the file, so that it can name it even if it has no case.
	return l.builder.Read(strings.NewReader(""), name)
}

// watched reports progress, and ends the reading when the context is cancelled.
type watched struct {
	r       io.Reader
	ctx     context.Context
	advance func(bytes int64)
}

func (w *watched) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.advance(int64(n))
	return n, err
}

func (l *loader) advance(bytes int64) {
	l.done += bytes
	if l.opts.Progress != nil && l.done <= l.total {
		l.opts.Progress(l.done, l.total)
	}
}
