package change

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ErrClash is the error of hunks that cannot be applied together, as when a file
// takes the place of a folder that is still there.
var ErrClash = errors.New("these hunks do not apply together")

// Copy is a scratch repository whose files can be set to any mix of a change.
type Copy struct {
	change *Change
	git    git
}

// NewCopy makes a copy in a new folder within parent. The caller removes parent.
func (c *Change) NewCopy(ctx context.Context, parent string) (*Copy, error) {
	dir, err := os.MkdirTemp(parent, "tree")
	if err != nil {
		return nil, err
	}
	g := git{dir: dir}
	if _, err := g.run(ctx, "init", "--quiet", "--template=", "--object-format="+c.objectFormat); err != nil {
		return nil, err
	}
	if err := c.lendObjects(filepath.Join(dir, ".git", "objects")); err != nil {
		return nil, err
	}
	// Named outright, so that git cannot find another repository if a command removes this one.
	g.env = []string{"GIT_DIR=" + filepath.Join(dir, ".git"), "GIT_WORK_TREE=" + dir}
	_, err = g.run(ctx, "update-ref", "--no-deref", "HEAD", c.Base)
	return &Copy{c, g}, err
}

// Set makes the files those of the base with some hunks applied, and removes whatever
// else is there, so that no case sees what an earlier one built. It returns the folder
// that stands for the current one.
func (c *Copy) Set(ctx context.Context, applied func(Hunk) bool) (dir string, err error) {
	// The mix is made in an index apart. The copy's own then tells which files to rewrite.
	mixing := c.git
	mixing.env = append(slices.Clip(mixing.env), "GIT_INDEX_FILE="+filepath.Join(c.git.dir, ".git", "mix"))
	if _, err := mixing.run(ctx, "read-tree", c.change.Base); err != nil {
		return "", err
	}
	hunks := slices.DeleteFunc(slices.Clone(c.change.Hunks), func(h Hunk) bool { return !applied(h) })
	if mixing.stdin = patchOf(append(hunks, c.change.Kept...)); mixing.stdin != "" {
		if _, err := mixing.run(ctx, "apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace"); ctx.Err() != nil {
			return "", ctx.Err()
		} else if err != nil {
			return "", fmt.Errorf("%w: %w", ErrClash, err)
		}
	}
	tree, err := mixing.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if _, err := c.git.run(ctx, "read-tree", "--reset", "-u", strings.TrimSpace(tree)); err != nil {
		return "", err
	}
	if err := c.tidy(ctx); err != nil {
		return "", err
	}
	dir = filepath.Join(c.git.dir, c.change.Prefix)
	return dir, os.MkdirAll(dir, 0o777)
}

// special matches what has a meaning in a pattern of git's.
var special = regexp.MustCompile(`[\\*?\[ ]`)

// tidy removes the files that the mix does not have, and brings the extras back to what
// they are in the working tree. Their folders are spared, since they may be slow to copy.
func (c *Copy) tidy(ctx context.Context) error {
	clean := []string{"clean", "-ffdxq"}
	for _, path := range c.change.extras {
		if strings.HasSuffix(path, "/") {
			clean = append(clean, "--exclude=/"+special.ReplaceAllString(path, `\$0`))
		}
	}
	if _, err := c.git.run(ctx, clean...); err != nil {
		return err
	}
	for _, path := range c.change.extras {
		if err := mirror(filepath.Join(c.change.top, path), filepath.Join(c.git.dir, path)); err != nil {
			return err
		}
	}
	return nil
}
