package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findExtras lists what a copy takes from the working tree as it is: the submodules, and
// the ignored files that were asked for. Those are not taken unasked, since they may be
// huge, or hold a build whose paths lead back to the user's tree.
func (c *Change) findExtras(ctx context.Context, g git) error {
	entries, err := g.list(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if facts, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(facts, submoduleMode) {
			c.extras = append(c.extras, path+"/")
		}
	}
	ignored, err := g.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	ignored = outermost(ignored)
	for _, asked := range c.Copied {
		found := c.ignoredAt(asked, ignored)
		if found == nil {
			return fmt.Errorf("--copy %s: git ignores no such file in this working tree, and all others are copied anyway", asked)
		}
		c.extras = append(c.extras, found...)
	}
	for _, path := range ignored {
		if !slices.Contains(c.extras, path) {
			fromHere, _ := filepath.Rel(filepath.Join(c.top, c.Prefix), filepath.Join(c.top, path))
			c.LeftOut = append(c.LeftOut, fromHere)
		}
	}
	return nil
}

const submoduleMode = "160000"

// within reports whether a path lies in a folder, whose name ends in a slash.
func within(path, folder string) bool {
	return strings.HasSuffix(folder, "/") && strings.HasPrefix(path, folder)
}

// outermost drops from sorted paths those within another. Git lists a folder whose files
// are all ignored, and then those too.
func outermost(paths []string) (kept []string) {
	for _, path := range paths {
		if len(kept) == 0 || !within(path, kept[len(kept)-1]) {
			kept = append(kept, path)
		}
	}
	return kept
}

// ignoredAt returns those of the ignored paths that lie in the one that the user gave or,
// if one of them holds it, that path itself.
func (c *Change) ignoredAt(asked string, ignored []string) (found []string) {
	path, info := c.locate(asked)
	if info == nil {
		return nil
	}
	if info.IsDir() {
		path += "/"
	}
	for _, other := range ignored {
		if other == path || within(path, other) {
			return []string{path}
		}
		if path == "./" || within(other, path) {
			found = append(found, other)
		}
	}
	return found
}

// mirror makes a file or a folder the same as another, but for any .git in it. It writes
// only what differs in size, time or mode. Times are kept, so that make finds an old
// object file older than the sources of a mix.
func mirror(from, to string) error {
	want, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	} else if err != nil {
		return err
	}
	have, err := os.Lstat(to)
	switch exists := err == nil; {
	case exists && want.IsDir() && have.IsDir():
		return mirrorFolder(from, to)
	case exists && want.Mode() == have.Mode() && want.Size() == have.Size() && want.ModTime().Equal(have.ModTime()):
		return nil
	}
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	switch want.Mode().Type() {
	case fs.ModeDir:
		return errors.Join(os.Mkdir(to, 0o777), mirrorFolder(from, to))
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(target, to))
	case 0:
		return copyFile(from, to, want)
	}
	return nil // a socket or a pipe
}

func mirrorFolder(from, to string) error {
	names := map[string]bool{}
	for _, folder := range []string{from, to} {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			names[entry.Name()] = true
		}
	}
	delete(names, ".git") // a submodule's leads to the user's repository
	for name := range names {
		if err := mirror(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile keeps a file's mode and time.
func copyFile(from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
