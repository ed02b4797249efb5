// Package pytest runs a pytest suite with a plug-in that writes its log.
package pytest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment/process"
)

//go:embed mtcause_plugin.py
var plugin []byte

// Runs reports whether a command is pytest, maybe behind `python -m` or `uv run`.
func Runs(command []string) bool { return wordOfPytest(command) >= 0 }

func wordOfPytest(command []string) int {
	if strings.TrimSuffix(filepath.Base(command[0]), ".exe") == "go" {
		return -1
	}
	return slices.IndexFunc(command, func(word string) bool {
		return slices.Contains([]string{"pytest", "py.test", "pytest-3", "pytest.exe"}, filepath.Base(word))
	})
}

// The exit codes of pytest.
const (
	passed      = 0
	failed      = 1
	interrupted = 2
	usageError  = 4
	noTests     = 5
)

// Run runs a command for which Runs holds, and writes its case lines to log.
func Run(ctx context.Context, s *process.Supervisor, command []string, output, log io.Writer) error {
	folder := filepath.Join(s.Scratch, "pytest")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "mtcause_plugin.py"), plugin, 0o600); err != nil {
		return err
	}
	// The suite gets a copy of its cache, so that --last-failed works and the tree stays as it is.
	cache := filepath.Join(s.Scratch, "cache")
	if err := os.CopyFS(cache, os.DirFS(".pytest_cache")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("cannot copy .pytest_cache: %w", err)
	}
	path := folder
	if inherited := os.Getenv("PYTHONPATH"); inherited != "" {
		path = inherited + string(os.PathListSeparator) + folder
	}
	code, err := s.Stream(ctx, process.Job{
		Args: slices.Insert(slices.Clone(command), wordOfPytest(command)+1, "-p", "mtcause_plugin", "-o", "cache_dir="+cache),
		// Only coverage.py's tracer, and not sys.monitoring, tells one test from another.
		Env:    []string{"PYTHONPATH=" + path, "PYTHONDONTWRITEBYTECODE=1", "COVERAGE_CORE=ctrace"},
		Stdout: output, Stderr: output,
	})
	if err != nil {
		return err
	}
	if err := explainExit(code, folder); err != nil {
		return err
	}
	return gather(folder, log)
}

// explainExit returns nil if pytest ran its tests, and the plug-in logged them.
func explainExit(code int, folder string) error {
	if python, err := os.ReadFile(filepath.Join(folder, "no-coverage")); err == nil {
		return fmt.Errorf("coverage.py is not installed for this Python; run: %s -m pip install coverage", python)
	}
	_, notEnded := os.Stat(filepath.Join(folder, "ended"))
	_, notRed := os.Stat(filepath.Join(folder, "red"))
	if _, err := os.Stat(filepath.Join(folder, "test-failed")); err == nil && code == interrupted {
		// So --stepwise ends at a failure, and so does -x with pytest-xdist.
		code = failed
	}
	switch {
	case code == interrupted:
		return errors.New("pytest stopped before it ran the tests, as when a module cannot be imported; mend what it reports above")
	case code == usageError:
		return errors.New("pytest could not start; mend what it reports above")
	case code == noTests:
		return errors.New("pytest found no tests; check the folder and the arguments")
	case notEnded != nil || code != passed && code != failed:
		return fmt.Errorf("pytest ended (exit code %d) before it had run the tests; if one kills Python, leave it out with --deselect", code)
	case code == failed && notRed != nil:
		return errors.New("pytest failed, but none of its tests did; see what it reports above")
	}
	return nil
}

// gather joins the logs, of which each worker of pytest-xdist writes its own.
func gather(folder string, log io.Writer) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var size int64
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		file, err := os.Open(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		n, err := io.Copy(log, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		size += n
	}
	if size == 0 {
		return errors.New("pytest ran no tests; check the arguments")
	}
	return nil
}
