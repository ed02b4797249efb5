package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mtcause": main})
}

// TestScript runs testdata/script/*.txtar. In a script $REPO is the root of the
// repository, and `exits N PROGRAM ARG...` is exec with an expected exit code.
// `prebuild DIR` builds the example in DIR once, and writes an experiment.yaml
// that does not build it again for every run.
// The condition [python:a,b] holds if python3 has those modules.
// UPDATE_SCRIPTS=1 rewrites the files that a failing cmp expects.
func TestScript(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "lists": scriptLists, "prebuild": scriptPrebuild,
		},
		Condition: scriptPython,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("XDG_CACHE_HOME", cache)
			// Most commands here are so short that collecting garbage is a fifth of their time.
			env.Setenv("GOGC", "800")
			return nil
		},
	})
}

func scriptPython(condition string) (bool, error) {
	modules, ok := strings.CutPrefix(condition, "python:")
	if !ok {
		return false, errors.New("unknown condition " + condition)
	}
	return exec.Command("python3", "-c", "import "+modules).Run() == nil, nil
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARG...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptPrebuild(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: prebuild DIR")
	}
	work := filepath.ToSlash(ts.MkAbs("."))
	ts.Check(ts.Exec("go", "build", "-C", args[0], "-buildvcs=false", "-o", work+"/"))
	text := regexp.MustCompile(`(?m)^build:.*$`).ReplaceAllString(ts.ReadFile(filepath.Join(args[0], "experiment.yaml")), "")
	ts.Check(os.WriteFile(ts.MkAbs("experiment.yaml"), []byte(strings.ReplaceAll(text, "{tmp}", work)), 0o600))
}
