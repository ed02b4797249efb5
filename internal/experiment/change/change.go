// Package change splits the difference between a commit and the working tree into
// hunks, and makes scratch copies with any mix of them. Git makes and applies the
// patches. The user's repository is only read: git gets an index and an object folder
// of its own, and each copy is a repository apart.
package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

// MaxHunks is the most that a change may have. Each case logs them all. Chosen by hand.
const MaxHunks = 2000

// Change is what the working tree has that a commit lacks. Its JSON form changes
// whenever the content of some mix would.
type Change struct {
	// Base is the commit's id, and Prefix the path from the top of the tree to where we are.
	Base, Prefix string
	Hunks        []Hunk
	// Kept holds the new files that the command names. They are in every mix.
	Kept []Hunk
	// Submodules says that the tree has some, which a copy leaves empty.
	Submodules bool `json:"-"`

	objects, objectFormat string
}

// Options says which change to read.
type Options struct {
	// Revision names the commit, in any way that git knows.
	Revision string
	// Command is the check. A new file that it names, such as its script, is no switch.
	Command []string
	// Skip holds the paths of files that are no part of the change, such as the run's log.
	Skip []string
}

// Read reads the change of the repository that holds the current folder. Files that git
// does not track count as new, unless it ignores them.
func Read(ctx context.Context, opts Options) (_ *Change, err error) {
	forgetRepository()
	facts, err := git{}.run(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-path", "objects", "--git-path", "index", "--show-object-format", "--show-prefix")
	lines := strings.Split(facts, "\n")
	if err != nil {
		return nil, fmt.Errorf("--changes needs git, and a working tree: %w", err)
	} else if len(lines) != 6 { // an older one prints the flag that it does not know
		return nil, errors.New("--changes needs git 2.31 or later")
	}
	top, index := lines[0], lines[2]
	c := &Change{objects: lines[1], objectFormat: lines[3], Prefix: lines[4]}
	base, err := git{}.run(ctx, "rev-parse", "--verify", "--end-of-options", opts.Revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("--changes %s: git knows no such commit; name one at which the command passes, such as HEAD or main", opts.Revision)
	}
	c.Base = strings.TrimSpace(base)

	supervisor, err := process.NewSupervisor("") // for a folder that goes even after a kill
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, supervisor.Close()) }()
	named := c.filesWithin(top, opts.Command)
	g, err := c.stage(ctx, top, index, supervisor.Scratch, named)
	if err != nil {
		return nil, err
	}
	hunks, err := c.diff(ctx, g)
	if err != nil {
		return nil, err
	}
	skipped := c.filesWithin(top, opts.Skip)
	for _, h := range hunks {
		switch {
		case slices.Contains(skipped, h.path):
		case h.added && slices.Contains(named, h.path):
			c.Kept = append(c.Kept, h)
		default:
			c.Hunks = append(c.Hunks, h)
		}
	}
	switch n := len(c.Hunks); {
	case n == 0:
		return nil, fmt.Errorf("--changes %s: the working tree has no hunk to switch; name an earlier commit, such as %[1]s~1", opts.Revision)
	case n > MaxHunks:
		return nil, fmt.Errorf("--changes %s: %s are more than the limit of %s; find a nearer commit with `git bisect`, or have git ignore what was built",
			opts.Revision, wording.Counted(n, "hunk"), wording.Count(MaxHunks))
	}
	return c, nil
}

// filesWithin returns, from the top of the tree, those of some words that name a file in it.
func (c *Change) filesWithin(top string, words []string) (paths []string) {
	for _, word := range words {
		if !filepath.IsAbs(word) {
			word = filepath.Join(top, c.Prefix, word)
		}
		folder, _ := filepath.EvalSymlinks(filepath.Dir(word))
		path, err := filepath.Rel(top, filepath.Join(folder, filepath.Base(word)))
		if info, missing := os.Stat(word); err == nil && missing == nil && !info.IsDir() && filepath.IsLocal(path) {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return paths
}

// stage adds the whole working tree, and some files even if they are ignored, to a copy
// of the index. It returns the git that sees that copy.
func (c *Change) stage(ctx context.Context, top, index, scratch string, forced []string) (git, error) {
	ownIndex, ownObjects := filepath.Join(scratch, "index"), filepath.Join(scratch, "objects")
	g := git{dir: top, env: []string{"GIT_INDEX_FILE=" + ownIndex, "GIT_OBJECT_DIRECTORY=" + ownObjects}}
	if err := errors.Join(c.lendObjects(ownObjects), copyIndex(index, ownIndex)); err != nil {
		return g, err
	}
	_, err := g.run(ctx, "add", "--all")
	if err == nil && forced != nil {
		_, err = g.run(ctx, append([]string{"add", "--force", "--"}, forced...)...)
	}
	return g, err
}

// lendObjects lets an object folder read the user's objects.
func (c *Change) lendObjects(folder string) error {
	if err := os.MkdirAll(filepath.Join(folder, "info"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "info", "alternates"), []byte(c.objects+"\n"), 0o600)
}

// copyIndex keeps the file's time, by which git tells the entries that it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (c *Change) diff(ctx context.Context, g git) ([]Hunk, error) {
	diff := func(format ...string) (string, error) {
		return g.run(ctx, slices.Concat([]string{"diff-index", "--cached", "--find-renames", "--ignore-submodules"}, format, []string{c.Base, "--"})...)
	}
	names, err := diff("--name-status", "-z")
	if err != nil {
		return nil, err
	}
	patch, err := diff("--patch", "--binary", "--unified=3")
	if err != nil {
		return nil, err
	}
	modes, err := g.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	c.Submodules = strings.Contains("\x00"+modes, "\x00160000 ")
	return split(names, patch)
}
