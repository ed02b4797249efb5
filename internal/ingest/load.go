// Package ingest reads the logs that people already have into one table: files,
// folders and standard input, compressed or not, in mtcause's own formats, JUnit
// XML or OpenTelemetry's OTLP JSON.
package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/logs"
)

// Options say how to read logs.
type Options struct {
	logs.Options
	// BySpan makes the span names of a trace its components, in place of its services.
	BySpan bool
	// MaxLatency, if not 0, is the duration above which a trace violates "latency".
	MaxLatency time.Duration

	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told how many bytes were read of how many (0 if unknown).
	Progress func(done, total int64)
}

// extensions are those of the files that are read from a folder.
var extensions = []string{".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xml"}

type loader struct {
	ctx         context.Context
	opts        Options
	limits      limits
	builder     *logs.Builder
	inFolder    map[string]bool // the files that only their folder names
	others      []string        // those of them that are XML, but no report
	tests       []*junitTest
	traces      traceSet
	done, total int64
}

// Load reads the logs at the paths into one table. It returns at once when the
// context is cancelled, unless it is waiting for standard input.
func Load(ctx context.Context, paths []string, opts Options) (*logs.Table, error) {
	return load(ctx, paths, opts, defaultLimits)
}

func load(ctx context.Context, paths []string, opts Options, limits limits) (*logs.Table, error) {
	l := &loader{ctx: ctx, opts: opts, limits: limits, builder: logs.NewBuilder(opts.Options), inFolder: map[string]bool{}}
	files, err := l.expand(paths)
	if err != nil {
		return nil, err
	}
	for _, path := range files {
		if err := l.readFile(path); err != nil {
			return nil, err
		}
	}
	if len(l.others) == len(files) && len(files) > 0 {
		return nil, fmt.Errorf("%s: %w; have the test runner write <testsuites>", files[0], errOtherXML)
	} else if len(l.others) > 0 {
		l.builder.Warn("other-files", "did not read "+suggest.List(l.others)+", since their XML is no JUnit report")
	}
	if err := l.addTests(); err != nil {
		return nil, err
	}
	if err := l.addTraces(); err != nil {
		return nil, err
	}
	return l.builder.Table()
}

// expand replaces folders by their logs, and keeps one mention of each file.
func (l *loader) expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if path == "-" {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, explainOpen(path, err)
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = l.logsIn(path); err != nil {
				return nil, err
			}
			for _, file := range found {
				l.inFolder[file] = !slices.Contains(paths, file)
			}
		}
		files = append(files, found...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(path string) bool {
		real, err := filepath.Abs(path)
		if err != nil {
			real = path
		}
		if seen[real] {
			l.builder.Warn("repeated-file", path+" is named more than once, and was read once")
			return true
		}
		seen[real] = true
		if info, err := os.Stat(path); err == nil {
			l.total += info.Size()
		}
		return false
	}), nil
}

// logsIn lists the logs in a folder and below it. Names that start with . or _
// are the bookkeeping of Spark and its kin.
func (l *loader) logsIn(folder string) ([]string, error) {
	var files, others []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		plain := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(filepath.Base(name)), ".gz"), ".zst")
		switch hidden := name != "." && (plain == "" || plain[0] == '.' || plain[0] == '_'); {
		case err != nil:
			return explainOpen(path, err)
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden || d.IsDir():
		case slices.Contains(extensions, filepath.Ext(plain)) || strings.HasPrefix(plain, "part-"):
			files = append(files, path)
		default:
			others = append(others, path)
		}
		return nil
	})
	kinds := strings.Join(extensions, ", ")
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder holds no log (%s); name the file itself if it has another extension", folder, kinds)
	}
	if len(others) > 0 {
		l.builder.Warn("other-files", fmt.Sprintf("did not read %s, since only %s count as logs in a folder; name a file itself to have it read", suggest.List(others), kinds))
	}
	return files, err
}

func explainOpen(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // only for the hint
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if near, ok := suggest.Nearest(filepath.Base(path), names); ok {
			return fmt.Errorf("%s: no such file or folder; did you mean %q?", path, filepath.Join(filepath.Dir(path), near))
		}
		return fmt.Errorf("%s: no such file or folder; check the path", path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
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
	case bytes.HasPrefix(head, []byte("<")):
		return l.readJUnit(in, name)
	case isOTLP(head):
		return l.readOTLP(in, name)
	}
	if err := refuseForeign(head); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return l.builder.Read(in, name)
}

// note tells the builder of a file, so that it can name it even if it has no case.
func (l *loader) note(name string) error {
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
	if w.l.done += int64(n); w.l.opts.Progress != nil && w.l.done <= w.l.total {
		w.l.opts.Progress(w.l.done, w.l.total)
	}
	return n, err
}
