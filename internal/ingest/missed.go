package ingest

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/gotest"
	"github.com/mtcause/mtcause/internal/ingest/junit"
)

// A job whose report is passed over looks green, so this file finds the reports that the
// rules for a folder would miss.

// A search finds the test reports in those parts of a folder that hold no other logs: below
// a hidden name such as _build or .tox, and behind a link such as bazel-testlogs.
type search struct {
	folder fs.FS
	path   string
	// walked holds the real paths of the folder and of the links that were followed.
	walked []string
}

func newSearch(folder fs.FS, path string) *search {
	return &search{folder, path, []string{realPath(path)}}
}

// realPath returns a path without links, and with a separator at its end.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
}

// enters reports whether a link leads neither into a folder that is searched anyway, nor above one.
func (s *search) enters(link string) bool {
	target := realPath(link)
	if slices.ContainsFunc(s.walked, func(old string) bool { return strings.HasPrefix(target, old) }) || strings.HasPrefix(s.walked[0], target) {
		return false
	}
	s.walked = append(s.walked, target)
	return true
}

// reportsAt lists the reports at or below a name. What cannot be read there is no error,
// since nobody asked for it.
func (s *search) reportsAt(name string) (files []*file) {
	info, err := fs.Stat(s.folder, name)
	if err != nil {
		return nil
	}
	f := &file{path: filepath.Join(s.path, name), inFolder: true, hidden: true, open: func() (fs.File, error) { return s.folder.Open(name) }}
	if !info.IsDir() {
		if info.Mode().IsRegular() && holdsReport(f) {
			return []*file{f}
		}
		return nil
	}
	if own, err := fs.Lstat(s.folder, name); err == nil && own.Mode()&fs.ModeSymlink != 0 && !s.enters(f.path) {
		return nil
	}
	entries, _ := fs.ReadDir(s.folder, name)
	for _, entry := range entries {
		files = append(files, s.reportsAt(path.Join(name, entry.Name()))...)
	}
	return files
}

// holdsReport reports whether a file's name and first bytes are those of a test report.
func holdsReport(f *file) bool {
	extension := filepath.Ext(plainName(f.path))
	return (slices.Contains([]string{".xml", ".trx", ".json", ".jsonl", ".ndjson"}, extension) ||
		slices.Contains(outputExtensions, extension)) && startsReport(f.head())
}

// reportRoot matches the root of JUnit XML, and those of the formats of [junit.OtherFailures].
var reportRoot = regexp.MustCompile(`(?s)\A(?:\s*(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>))*\s*` +
	`<(?:\w+:)?(?:testsuite|test-run|test-results|assemblies|TestRun|testng-results|robot\s+generator)`)

func startsReport(head []byte) bool { return reportRoot.Match(head) || gotest.Detect(head) }

// withoutStrayReports drops the hidden reports from a folder whose other logs are no reports.
func (l *loader) withoutStrayReports(files []*file) []*file {
	isHidden := func(f *file) bool { return f.hidden }
	if !slices.ContainsFunc(files, isHidden) {
		return files
	}
	visible := slices.DeleteFunc(slices.Clone(files), isHidden)
	if len(visible) == 0 || slices.ContainsFunc(visible, holdsReport) {
		return files
	}
	for _, f := range files {
		if f.hidden {
			l.others = append(l.others, f.path)
		}
	}
	return visible
}

// addUnread takes each report of another format that holds a failure for a failure of its job.
// It passes over one whose failures were all read from its folder, or one below: TestNG and
// Robot Framework write both formats.
func (l *loader) addUnread(files []*file) {
	for _, f := range files {
		if !f.leftOut || !junit.Detect(f.head()) {
			continue
		}
		var red, known []string
		f.peruse(func(text io.Reader) { red = junit.OtherFailures(text, l.limits) })
		if len(red) == 0 {
			continue
		}
		folder := filepath.Dir(f.path)
		for _, other := range files {
			if other.source.Job == f.source.Job && (folder == "." || strings.HasPrefix(other.path, folder+string(filepath.Separator))) {
				known = append(known, other.red...)
			}
		}
		isNew := func(name string) bool {
			return !slices.ContainsFunc(known, func(read string) bool { return isSameTest(read, name) })
		}
		if slices.ContainsFunc(red, isNew) {
			l.takeBack(f)
			l.suite.AddUnread(f.source)
		}
	}
}

// isSameTest reports whether two names are equal, but for their classes and parameters.
func isSameTest(a, b string) bool {
	function := func(name string) string {
		if at := strings.IndexAny(name, "[("); at > 0 {
			name = name[:at]
		}
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	return function(a) == function(b)
}

func (l *loader) takeBack(f *file) {
	f.leftOut = false
	l.others = slices.DeleteFunc(l.others, func(path string) bool { return path == f.path })
}

// otherDocument matches the start of XML or JSON, which for an object must get as far as its
// end or a second line. Other tools write report.xml too.
var otherDocument = regexp.MustCompile(`\A(?:[<\["]|null|\d+\s*\z|\{.*[}\n])`)

// addSpoiled takes a file that was left out for a spoiled report, if it is no document and
// reports are XML or JSON as it claims to be, or if other jobs' reports have its name and its
// job has none. A job that ends before its first test leaves such a file.
func (l *loader) addSpoiled(files []*file) {
	names, places, formats := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range files {
		if f.isReport {
			name, place := f.nameInJob()
			names[name], places[place] = true, true
			formats[filepath.Ext(plainName(f.path))] = true
		}
	}
	for _, f := range files {
		if !f.leftOut {
			continue
		}
		name, place := f.nameInJob()
		format := filepath.Ext(plainName(f.path))
		alike := formats[format] && (format == ".xml" || format == ".json") || names[name] && !places[place]
		if alike && !otherDocument.Match(f.head()) {
			l.takeBack(f)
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
