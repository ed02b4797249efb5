package change

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs git in a folder.
type git struct {
	dir   string
	env   []string
	stdin string
}

// settings turn off what would have git write beyond the index that it is given, run
// the user's hooks, or vary the form of a patch.
var settings = []string{
	"--literal-pathspecs", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
	"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "submodule.recurse=false",
	"-c", "diff.suppressBlankEmpty=false", "-c", "core.quotePath=false",
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(settings, args)...)
	cmd.Dir = g.dir
	cmd.Env = append(cmd.Environ(), g.env...)
	cmd.Stdin = strings.NewReader(g.stdin)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(stdout), nil
}

// list runs a command that ends each of its entries with a NUL.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// forgetRepository clears the variables by which a hook's environment names the user's
// repository. With them, git would work on that from within a scratch copy, whether this
// package ran it or the user's command did.
func forgetRepository() {
	for _, name := range []string{"DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "DIFF_OPTS"} {
		os.Unsetenv("GIT_" + name)
	}
}
