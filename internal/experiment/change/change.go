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
	// Copied holds the paths whose ignored files are in every mix, as the user gave them.
	Copied []string `json:",omitempty"`
	// LeftOut holds the other ignored paths, from the current folder.
	LeftOut []string `json:"-"`
	// Moved holds the submodules that have changed. Every mix has them as they are now.
	Moved []string `json:"-"`

	top, objects, objectFormat string
	// extras holds the paths, from the top, that a copy takes as they are. A folder's ends in a slash.
	extras []string
}

// Options says which change to read.
type Options struct {
	// Revision names the commit, in any way that git knows.
	Revision string
	// Command is the check. A new file that it names, such as its script, is no switch.
	Command []string
	// Skip holds the paths of files that are no part of the change, such as the run's log.
	Skip []string
	// IsOutput, if set, says which untracked files are no part of it either, such as the logs of other runs.
	IsOutput func(path string) bool
	// Copy holds the paths whose ignored files the check needs.
	Copy []string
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
	index := lines[2]
	c := &Change{Copied: opts.Copy, top: lines[0], objects: lines[1], objectFormat: lines[3], Prefix: lines[4]}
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
	named := c.filesWithin(opts.Command)
	g, err := c.stage(ctx, index, supervisor.Scratch, named)
	if err != nil {
		return nil, err
	}
	if err := c.findExtras(ctx, g); err != nil {
		return nil, err
	}
	hunks, err := c.diff(ctx, g)
	if err != nil {
		return nil, err
	}
	skipped, err := c.skipped(ctx, opts, named)
	if err != nil {
		return nil, err
	}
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

// skipped returns the paths, from the top, that are no part of the change. Those that the
// command names are not taken for output.
func (c *Change) skipped(ctx context.Context, opts Options, named []string) ([]string, error) {
	paths := c.filesWithin(opts.Skip)
	if opts.IsOutput == nil {
		return paths, nil
	}
	untracked, err := git{dir: c.top}.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range untracked {
		if !slices.Contains(named, path) && opts.IsOutput(filepath.Join(c.top, path)) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Files returns, for each hunk, the index of the first one in its file.
func (c *Change) Files() (first []int) {
	for i, h := range c.Hunks {
		if i > 0 && h.path == c.Hunks[i-1].path {
			i = first[i-1]
		}
		first = append(first, i)
	}
	return first
}

// filesWithin returns, from the top of the tree, those of some words that name a file in it.
func (c *Change) filesWithin(words []string) (paths []string) {
	for _, word := range words {
		if path, info := c.locate(word); info != nil && !info.IsDir() {
			paths = append(paths, path)
		}
	}
	return paths
}

// locate returns a path as seen from the top of the tree, and what is there. That is nil
// if nothing is, or if it lies outside the tree.
func (c *Change) locate(word string) (string, fs.FileInfo) {
	if !filepath.IsAbs(word) {
		word = filepath.Join(c.top, c.Prefix, word)
	}
	word = filepath.Clean(word)
	folder, _ := filepath.EvalSymlinks(filepath.Dir(word))
	path, err := filepath.Rel(c.top, filepath.Join(folder, filepath.Base(word)))
	info, missing := os.Lstat(word)
	if err != nil || missing != nil || !filepath.IsLocal(path) {
		return "", nil
	}
	return filepath.ToSlash(path), info
}

// stage adds the whole working tree, and some files even if they are ignored, to a copy
// of the index. It returns the git that sees that copy.
func (c *Change) stage(ctx context.Context, index, scratch string, forced []string) (git, error) {
	ownIndex, ownObjects := filepath.Join(scratch, "index"), filepath.Join(scratch, "objects")
	g := git{dir: c.top, env: []string{"GIT_INDEX_FILE=" + ownIndex, "GIT_OBJECT_DIRECTORY=" + ownObjects}}
	// The index keeps its time, by which git tells the entries that it cannot trust.
	if err := errors.Join(c.lendObjects(ownObjects), mirror(index, ownIndex)); err != nil {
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
	changed, err := g.list(ctx, "diff-index", "--cached", "--name-only", "-z", "--ignore-submodules=none", c.Base, "--")
	if err != nil {
		return nil, err
	}
	c.Moved = slices.DeleteFunc(changed, func(path string) bool { return !slices.Contains(c.extras, path+"/") })
	return split(names, patch)
}
