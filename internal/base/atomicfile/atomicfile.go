// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// drafts holds the temporary files that are being written.
var drafts = struct {
	sync.Mutex
	files   map[*os.File]bool
	aborted bool
}{files: map[*os.File]bool{}}

// Write replaces the file at path with what fill writes, or leaves it as it was
// if anything fails. The writer is buffered. An existing file keeps its
// permissions, a symbolic link is followed, and a device or pipe is written in
// place. An error of fill is returned as it is.
func Write(path string, fill func(io.Writer) error) error {
	f, target, err := begin(path)
	if err != nil {
		return describe(path, err)
	}
	defer discard(f)
	w := bufio.NewWriterSize(f, 64<<10)
	if err := fill(w); err != nil {
		if failed := w.Flush(); failed != nil {
			return describe(path, failed)
		}
		return err
	}
	if err := w.Flush(); err != nil {
		return describe(path, err)
	}
	return describe(path, commit(f, target))
}

// Check reports whether Write could create path, so that a mistyped folder is
// found before long work rather than after it.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	f, _, err := begin(path)
	if err != nil {
		return describe(path, err)
	}
	discard(f)
	return nil
}

// Abort removes every unfinished file and makes later writes fail. A program
// calls it when it exits on a signal.
func Abort() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.aborted = true
	for f := range drafts.files {
		f.Close()
		os.Remove(f.Name())
	}
}

// begin opens a draft, and gives the name that it will take.
func begin(path string) (f *os.File, target string, err error) {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		f, err = os.OpenFile(path, os.O_WRONLY, 0)
		return f, path, err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.aborted {
		return nil, "", errors.New("interrupted")
	}
	name := filepath.Join(filepath.Dir(path), ".mtcause-"+rand.Text()+".tmp")
	if f, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, "", err
	}
	drafts.files[f] = true
	if exists {
		// Some file systems have no permissions to keep.
		_ = f.Chmod(old.Mode().Perm())
	}
	return f, path, nil
}

func commit(f *os.File, target string) error {
	if f.Name() == target {
		return f.Close()
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), target)
}

// discard removes f if it is still a draft.
func discard(f *os.File) {
	f.Close()
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.files[f] {
		delete(drafts.files, f)
		os.Remove(f.Name())
	}
}

// describe names path, and not the draft, in err.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s; create it first", path, filepath.Dir(path))
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
