package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mtcause/mtcause/internal/ingest/coveragepy"
	"github.com/mtcause/mtcause/internal/ingest/gzoltar"
)

// readCoverage reads a report of coverage.py. Among a job's artifacts, one that does not
// tell the tests apart is just another file.
func (l *loader) readCoverage(in io.Reader, f *file) error {
	report, err := coveragepy.Parse(in)
	switch {
	case err == nil:
		l.suite.AddCoverage(report, f.source)
	case f.inFolder && errors.Is(err, coveragepy.ErrNoContexts):
		l.leaveOut(f)
	default:
		return fmt.Errorf("%s: %w", f.source.File, err)
	}
	return nil
}

// gzoltarIn returns a folder within another if it is GZoltar's report, and otherwise nil.
func gzoltarIn(outer fs.FS, name string) fs.FS {
	if folder, err := fs.Sub(outer, name); err == nil && gzoltar.Detect(folder) {
		return folder
	}
	return nil
}

// wholeGZoltar replaces the files of a GZoltar report, which mean nothing apart, by their folder.
func wholeGZoltar(paths []string) (whole []string) {
	for _, path := range paths {
		folder := filepath.Dir(path)
		if !gzoltar.Owns(filepath.Base(path)) || !gzoltar.Detect(os.DirFS(folder)) {
			whole = append(whole, path)
		} else if !slices.Contains(whole, folder) {
			whole = append(whole, folder)
		}
	}
	return whole
}
