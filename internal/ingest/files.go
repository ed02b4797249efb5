package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/ingest/gotest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/suite"
)

// extensions are those of the files that are read from a folder.
var extensions = []string{".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xml"}

// outputExtensions are those of the files that are read from a folder if they hold the
// output of `go test -json`.
var outputExtensions = []string{".log", ".txt", ".out"}

// A file is one log: on disk, in an archive, or standard input.
type file struct {
	// path names it in messages, and below is the part of that below the folder which
	// holds all that the user named, with slashes.
	path, below string
	size        int64
	open        func() (fs.File, error)
	// gzoltar is set, in place of open, for the folder of such a report.
	gzoltar fs.FS
	// inFolder is set if only its folder names it, and leftOut if it then proves to be no log.
	inFolder, leftOut bool
	// hidden is set for a test report that the rules for a folder would miss, and isReport
	// once any report has been read.
	hidden, isReport bool
	// red names the failed tests of a report.
	red []string

	source suite.Source
	// fits is set if --path fits it.
	fits bool
}

// expand replaces patterns, folders and archives by their logs, and keeps one mention of each.
func (l *loader) expand(arguments []string) ([]*file, error) {
	paths, err := matchPatterns(arguments)
	if err != nil {
		return nil, err
	}
	paths = wholeGZoltar(paths)
	var files []*file
	var folders []string
	for _, path := range paths {
		if path == "-" {
			files = append(files, &file{path: path})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, explainOpen(path, err)
		}
		found := []*file{{path: path, size: info.Size(), open: func() (fs.File, error) { return os.Open(path) }}}
		folder := filepath.Clean(path)
		switch {
		case info.IsDir():
			found, err = l.logsIn(os.DirFS(path), path, 0)
		case isZip(path):
			found, err = l.logsInZip(found[0], 0)
		default:
			folder = filepath.Dir(path)
		}
		found = l.withoutStrayReports(found)
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("%s: the folder holds no log (%s); name the file itself if it has another extension",
				path, strings.Join(extensions, ", "))
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
		folders = append(folders, folder)
	}

	common := commonFolder(folders)
	for _, f := range files {
		f.below = strings.TrimPrefix(filepath.ToSlash(filepath.Clean(f.path)), common)
		f.inFolder = f.inFolder && !slices.Contains(paths, f.path)
	}
	return l.distinct(files), nil
}

// matchPatterns expands the wildcards that no shell did: on Windows, or within quotes.
func matchPatterns(arguments []string) (paths []string, err error) {
	for _, argument := range arguments {
		if _, err := os.Lstat(argument); err == nil || !strings.ContainsAny(argument, "*?") {
			paths = append(paths, argument)
			continue
		}
		matches, err := doublestar.FilepathGlob(argument)
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("%s: the pattern matches no file or folder; check the path", argument)
		}
		slices.Sort(matches)
		paths = append(paths, matches...)
	}
	return paths, nil
}

// commonFolder returns the longest path that starts all the folders, with slashes and one at its end.
func commonFolder(folders []string) (common string) {
	for i, folder := range folders {
		folder = filepath.ToSlash(folder) + "/"
		if i == 0 {
			common = folder
		}
		for !strings.HasPrefix(folder, common) {
			common = common[:strings.LastIndexByte(common[:len(common)-1], '/')+1]
		}
	}
	return common
}

// distinct keeps the first mention of each file, and warns of the others.
func (l *loader) distinct(files []*file) []*file {
	var kept []*file
	seen := map[string]bool{}
	for _, f := range files {
		absolute, err := filepath.Abs(f.path)
		if err != nil {
			absolute = f.path
		}
		if seen[absolute] {
			l.builder.Warn("repeated-file", f.path+" is named more than once, and was read once")
			continue
		}
		seen[absolute] = true
		kept = append(kept, f)
	}
	return kept
}

// logsIn lists the logs in a folder and below it. It lies in depth archives.
func (l *loader) logsIn(folder fs.FS, folderPath string, depth int) (files []*file, err error) {
	search := newSearch(folder, folderPath)
	err = fs.WalkDir(folder, ".", func(name string, d fs.DirEntry, err error) error {
		f := &file{path: filepath.Join(folderPath, name), inFolder: true, open: func() (fs.File, error) { return folder.Open(name) }}
		plain := plainName(name)
		hidden := name != "." && isHidden(plain)
		switch {
		case err != nil:
			return explainOpen(f.path, err)
		case plain == "_delta_log", strings.HasSuffix(plain, ".metadata.json") && filepath.Base(filepath.Dir(name)) == "metadata":
			return fmt.Errorf("%s: this is a Delta Lake or Iceberg table, whose files may hold rows that were replaced; "+
				"export it as plain Parquet", folderPath)
		case hidden:
			files = append(files, search.reportsAt(name)...)
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		case d.IsDir():
			if f.gzoltar = gzoltarIn(folder, name); f.gzoltar == nil {
				return nil
			}
			files = append(files, f)
			return fs.SkipDir
		}
		info, err := fs.Stat(folder, name)
		if err == nil {
			f.size = info.Size()
		}
		switch {
		case err == nil && info.IsDir(): // a link
			linked := search.reportsAt(name)
			files = append(files, linked...)
			if len(linked) == 0 {
				l.others = append(l.others, f.path)
			}
		case isZip(name):
			inside, err := l.logsInZip(f, depth)
			files = append(files, inside...)
			return err
		case slices.Contains(extensions, filepath.Ext(plain)) || strings.HasPrefix(plain, "part-") || holdsGoTest(f):
			files = append(files, f)
		case f.size > 0 && startsReport(f.head()):
			f.hidden = true
			files = append(files, f)
		default:
			l.others = append(l.others, f.path)
		}
		return nil
	})
	return files, err
}

// holdsGoTest reports whether a file is the saved output of `go test -json`.
func holdsGoTest(f *file) bool {
	return slices.Contains(outputExtensions, filepath.Ext(plainName(f.path))) && gotest.Detect(f.head())
}

// head returns a file's first bytes, or none if it cannot be read.
func (f *file) head() (head []byte) {
	f.peruse(func(text io.Reader) { head, _ = textio.Head(textio.NewReader(text)) })
	return head
}

// peruse passes on a file's content, if it can be read.
func (f *file) peruse(read func(io.Reader)) {
	opened, err := f.open()
	if err != nil {
		return
	}
	defer opened.Close()
	plain, err := decompress(opened, reading.DefaultLimits)
	if err != nil {
		return
	}
	defer plain.Close()
	read(plain)
}

// plainName returns a file's name in lower case, without the extension of its compression.
func plainName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	name = strings.TrimSuffix(name, ".gz")
	return strings.TrimSuffix(name, ".zst")
}

// isHidden reports whether a plain name is one of the bookkeeping of Spark and its kin.
func isHidden(name string) bool {
	return name == "" || name[0] == '.' || name[0] == '_'
}

func explainOpen(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // only for the hint
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if near, ok := suggest.Nearest(filepath.Base(path), names); ok {
			meant := filepath.Join(filepath.Dir(path), near)
			return fmt.Errorf("%s: no such file or folder; did you mean %q?", path, meant)
		}
		return fmt.Errorf("%s: no such file or folder; check the path", path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
