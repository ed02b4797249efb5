package ingest

import (
	"io"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/gotest"
	"github.com/mtcause/mtcause/internal/ingest/junit"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// parserFor returns the parser of a test report that starts so, or nil.
func parserFor(head []byte) func(io.Reader, string, reading.Limits) (*testreport.Report, error) {
	switch {
	case junit.Detect(head):
		return junit.Parse
	case gotest.Detect(head):
		return gotest.Parse
	}
	return nil
}

// filesAtOnce keeps the cores busy, and few parsed reports in memory.
const filesAtOnce = 16

// readBatch reads some files in order, but first parses the test reports among them on all cores.
func (l *loader) readBatch(files []*file) error {
	reports := make([]*testreport.Report, len(files))
	parallel.For(len(files), func(i int) {
		// A pipe has no size, and can be read only once.
		if len(files) > 1 && files[i].size > 0 && files[i].open != nil {
			reports[i] = l.tryReport(files[i])
		}
	})
	for i, f := range files {
		if reports[i] == nil {
			if err := l.readFile(f); err != nil {
				return err
			}
			continue
		}
		l.advance(f.size)
		l.addReport(reports[i], f)
	}
	return nil
}

func (l *loader) addReport(report *testreport.Report, f *file) {
	f.isReport = true
	for _, t := range report.Tests {
		if t.Worst().Outcome.Red() {
			f.red = append(f.red, t.Name)
		}
	}
	l.suite.Add(report, f.source)
}

// tryReport returns nil for a file that is anything but a sound report with tests. readFile
// then deals with it, errors included.
func (l *loader) tryReport(f *file) *testreport.Report {
	opened, err := f.open()
	if err != nil {
		return nil
	}
	defer opened.Close()
	plain, err := decompress(&watched{r: opened, ctx: l.ctx, advance: func(int64) {}}, l.limits)
	if err != nil {
		return nil
	}
	defer plain.Close()
	in := textio.NewReader(plain)
	head, _ := textio.Head(in)
	if parse := parserFor(head); parse != nil {
		if report, err := parse(in, f.path, l.limits); err == nil && len(report.Tests) > 0 {
			return report
		}
	}
	return nil
}
