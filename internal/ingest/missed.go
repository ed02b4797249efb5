package ingest

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/gotest"
	"github.com/mtcause/mtcause/internal/ingest/junit"
)

// A job whose report is passed over looks green, so this file finds the reports that the
// rules for a folder would miss.

// hiddenReports lists the test reports at or below a hidden name, such as _build or .tox.
func hiddenReports(folder fs.FS, folderPath, root string) (files []*file) {
	// What cannot be read there is no error, since nobody asked for it.
	_ = fs.WalkDir(folder, root, func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return nil
		}
		f := &file{path: filepath.Join(folderPath, name), inFolder: true, hidden: true, open: func() (fs.File, error) { return folder.Open(name) }}
		if holdsReport(f) {
			files = append(files, f)
		}
		return nil
	})
	return files
}

// holdsReport reports whether a file's name and first bytes are those of a test report.
func holdsReport(f *file) bool {
	switch filepath.Ext(plainName(f.path)) {
	case ".xml":
		head := f.head()
		return junit.Detect(head) && bytes.Contains(head, []byte("<testsuite"))
	case ".json", ".jsonl", ".ndjson":
		return gotest.Detect(f.head())
	}
	return holdsGoTest(f)
}

// withoutStrayReports drops the hidden reports from a folder whose other logs are no reports.
func withoutStrayReports(files []*file) []*file {
	isHidden := func(f *file) bool { return f.hidden }
	if !slices.ContainsFunc(files, isHidden) {
		return files
	}
	visible := slices.DeleteFunc(slices.Clone(files), isHidden)
	if len(visible) == 0 || slices.ContainsFunc(visible, holdsReport) {
		return files
	}
	return visible
}

// otherDocument matches the start of XML, or of JSON that gets as far as an object's end or a
// second line. Other tools write report.xml too.
var otherDocument = regexp.MustCompile(`\A(?:<|\[|\{.*[}\n])`)

// addSpoiled takes a file that was left out for a spoiled report, if other jobs' reports have
// its name and its job has none. A job that ends before its first test leaves such a file.
func (l *loader) addSpoiled(files []*file) {
	names, places := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		if f.isReport {
			name, place := f.nameInJob()
			names[name], places[place] = true, true
		}
	}
	for _, f := range files {
		if name, place := f.nameInJob(); f.leftOut && names[name] && !places[place] && !otherDocument.Match(f.head()) {
			f.leftOut = false
			l.others = slices.DeleteFunc(l.others, func(path string) bool { return path == f.path })
			l.suite.AddSpoiled(f.source)
		}
	}
}

// nameInJob returns a file's name without its job's states, and its job or else its folder.
func (f *file) nameInJob() (name, place string) {
	name, place = filepath.Base(f.path), f.source.Job
	if place == "" {
		return name, filepath.Dir(f.path)
	}
	for _, key := range slices.Sorted(maps.Keys(f.source.States)) {
		if state := f.source.States[key]; state != "" && !strings.HasSuffix(place, "/") {
			name = strings.Replace(name, state, "*", 1)
		}
	}
	// The mark keeps the files of jobs apart from any others.
	return "job/" + name, place
}
