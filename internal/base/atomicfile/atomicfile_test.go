package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func writing(text string, then func() error) func(io.Writer) error {
	return func(w io.Writer) error {
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
		return then()
	}
}

func succeed() error { return nil }

// existing makes a folder with one file, which holds "old".
func existing(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "report.md")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantAlone(t *testing.T, path, text string) {
	t.Helper()
	got, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != text || len(entries) != 1 {
		t.Errorf("the file holds %.20q, want %q; the folder holds %v", got, text, entries)
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path, failure := existing(t), errors.New("no more")
	if err := Write(path, writing(strings.Repeat("x", 1<<17), func() error { return failure })); err != failure {
		t.Errorf("got %v, want the error of fill", err)
	}
	wantAlone(t, path, "old")
}

func TestAbortLeavesTheOldFile(t *testing.T) {
	t.Cleanup(func() { drafts.aborted = false })
	path := existing(t)
	err := Write(path, writing("new", func() error {
		Abort()
		wantAlone(t, path, "old")
		return nil
	}))
	if err == nil || Write(path, writing("new", succeed)) == nil {
		t.Error("a write succeeded after Abort")
	}
	wantAlone(t, path, "old")
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions")
	}
	path, link := existing(t), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Symlink(path, link), Check(link), Write(link, writing("new", succeed)), Write(os.DevNull, writing("new", succeed))); err != nil {
		t.Fatal(err)
	}
	wantAlone(t, path, "new")
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}

func TestErrorsNameThePath(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "report.md")} {
		for _, err := range []error{Check(path), Write(path, writing("new", succeed))} {
			if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
}
