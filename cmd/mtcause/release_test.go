package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// These tests keep the promises of each release that has a folder in
// testdata/release. The README there says what a folder holds, and how to add one.

// TestReleaseScripts runs each release's scripts on a copy of its files. Beside
// `exits`, a script has the commands `keys` (scriptKeys) and `has` (scriptHas).
func TestReleaseScripts(t *testing.T) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	forEachRelease(t, func(t *testing.T, dir string) {
		bin := t.TempDir() + string(filepath.Separator)
		if out, err := exec.Command("go", "build", "-o", bin, filepath.Join(dir, "shop.go")).CombinedOutput(); err != nil {
			t.Fatalf("building the program under test: %v\n%s", err, out)
		}
		scripts, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
		if err != nil {
			t.Fatal(err)
		}
		testscript.Run(t, testscript.Params{
			Files: scripts,
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"exits":  scriptExits,
				"keys":   scriptKeys,
				"has":    scriptHas,
				"begins": scriptBegins,
			},
			Setup: func(env *testscript.Env) error {
				env.Setenv("RELEASE", dir)
				env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
				env.Setenv("XDG_CACHE_HOME", cache)
				return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(dir, "files")))
			},
		})
	})
}

func TestReleaseCommandsAndFlags(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		root := newRootCommand()
		root.InitDefaultHelpCmd()
		root.InitDefaultCompletionCmd()
		root.InitDefaultVersionFlag()
		current := commandLineFacts(root)
		released, err := recorded(filepath.Join(dir, "flags.txt"), current)
		if err != nil {
			t.Fatal(err)
		}
		for _, fact := range released {
			if !slices.Contains(current, fact) {
				t.Errorf("no longer true: %s", fact)
			}
		}
	})
}

// commandLineFacts says what a command and its subcommands accept, one fact to a line.
func commandLineFacts(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	facts := []string{path + " is a command"}
	for _, alias := range cmd.Aliases {
		facts = append(facts, path+" has the alias "+alias)
	}
	describe := func(flag *pflag.Flag) {
		name := path + " --" + flag.Name
		if flag.Shorthand != "" {
			facts = append(facts, name+" has the shorthand -"+flag.Shorthand)
		}
		kind := flag.Value.Type()
		if slices.Contains(pflagTypes, kind) {
			facts = append(facts, name+" has the type "+kind)
			return
		}
		// Any other flag is a choice, which gives its words as its type.
		for word := range strings.SplitSeq(kind, "|") {
			if flag.Value.Set(word) == nil {
				facts = append(facts, name+" takes "+word)
			}
		}
	}
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, sub := range cmd.Commands() {
		facts = append(facts, commandLineFacts(sub)...)
	}
	return facts
}

var pflagTypes = []string{"bool", "duration", "float64", "int", "int64", "string", "stringArray", "stringSlice", "uint64"}

func forEachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	root, err := filepath.Abs("testdata/release")
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { test(t, filepath.Join(root, entry.Name())) })
		}
	}
}

// recorded returns the lines of a release's list. With RECORD_RELEASE set, a list
// that does not exist is first written from current. One that exists never is.
func recorded(path string, current []string) ([]string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) && os.Getenv("RECORD_RELEASE") != "" {
		return current, os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o666)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n"), err
}

// scriptBegins is `begins FILE START`: FILE must begin with the bytes of the file START.
func scriptBegins(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: begins FILE START")
	}
	if !strings.HasPrefix(ts.ReadFile(args[0]), ts.ReadFile(args[1])) {
		ts.Fatalf("%s does not begin with %s", args[0], args[1])
	}
}
