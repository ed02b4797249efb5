package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

// extensions are those of the files that are read from a folder.
var extensions = []string{".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xml"}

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
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := l.logsIn(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			l.inFolder[file] = !slices.Contains(paths, file)
		}
		files = append(files, found...)
	}
	return l.distinct(files), nil
}

// distinct keeps the first mention of each file, and warns of the others.
func (l *loader) distinct(files []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, path := range files {
		absolute, err := filepath.Abs(path)
		if err != nil {
			absolute = path
		}
		if seen[absolute] {
			l.builder.Warn("repeated-file", path+" is named more than once, and was read once")
			continue
		}
		seen[absolute] = true
		kept = append(kept, path)
	}
	return kept
}

// totalSize counts the bytes of those files that have a size.
func totalSize(files []string) int64 {
	var total int64
	for _, path := range files {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// logsIn lists the logs in a folder and below it.
func (l *loader) logsIn(folder string) ([]string, error) {
	var files, others []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		plain := plainName(name)
		hidden := name != "." && isHidden(plain)
		switch {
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
		err = fmt.Errorf("%s: the folder holds no log (%s); name the file itself if it has another extension",
			folder, kinds)
	}
	if len(others) > 0 {
		l.builder.Warn("other-files", fmt.Sprintf(
			"did not read %s, since only %s count as logs in a folder; name a file itself to have it read",
			suggest.List(others), kinds))
	}
	return files, err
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
