package change

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

// commit makes the current folder a new repository with some files.
func commit(t *testing.T, files map[string]string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	forgetRepository()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Chdir(t.TempDir())
	write(t, files)
	for _, args := range []string{"init", "add .", "-c user.name=t -c user.email=t@example.com commit -m Start"} {
		_, err := git{}.run(t.Context(), strings.Fields(args)...)
		must(t, err)
	}
}

// contents returns each file's kind and content, with or without those of git itself.
func contents(t *testing.T, dir string, withGit bool) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" && !withGit {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = fmt.Sprint(info.Mode()&(fs.ModeType|0o100), string(data))
		return err
	}))
	return files
}

func read(t *testing.T) (*Change, *Copy) {
	c, err := Read(t.Context(), Options{Revision: "HEAD"})
	must(t, err)
	mix, err := c.NewCopy(t.Context(), t.TempDir())
	must(t, err)
	return c, mix
}

func TestEveryKindOfFileIsASwitch(t *testing.T) {
	long := strings.Repeat("a line that stays\n", 20)
	commit(t, map[string]string{
		"picture": "\x00\x01", "gone": "x\n", "moved": long, "tool": "one\n", "link": "text\n", "emptied": "x\n", "filled": "",
		"crlf": "a\r\nb\r\n", "latin1": "caf\xe9\n", "patch": "diff --git a b\n@@ -1 +1 @@", "place/file": "within\n", "top": "1\n2\n",
	})
	base := contents(t, ".", false)
	must(t, errors.Join(os.Remove("gone"), os.Rename("moved", "there"), os.Remove("link"), os.RemoveAll("place")))
	if err := errors.Join(os.Symlink("tool", "link"), os.Chmod("tool", 0o755)); err != nil {
		t.Skip("needs links and modes")
	}
	write(t, map[string]string{
		"picture": "\x00\x02", "tool": "two\n", "emptied": "", "filled": "y\n", "crlf": "a\r\nc \r\n", "latin1": "th\xe9\n",
		"patch": "diff --git a c\n@@ -1 +1 @@\n", "é *\"x": "new\n", "empty": "", "place": "a file\n", "top": "0\n1\n2\n",
	})
	before := contents(t, ".", true)
	t.Setenv("GIT_DIR", ".git") // as in a hook
	c, mix := read(t)
	var names []string
	for _, h := range c.Hunks {
		names = append(names, h.Name)
		_, err := mix.Set(t.Context(), func(other Hunk) bool { return other.Name == h.Name })
		if clashes := h.Name == "place:1"; errors.Is(err, ErrClash) != clashes || !clashes && err != nil {
			t.Errorf("%s alone: %v", h.Name, err)
		}
	}
	want := []string{
		"crlf:2", "emptied:1", "empty:1", "filled:1", "gone:1", "latin1:1", "link:1", "patch:1", "picture:1",
		"place/file:1", "place:1", "there:1", "tool:0", "tool:1", "top:1", "é *\"x:1",
	}
	if slices.Sort(names); !slices.Equal(names, want) {
		t.Errorf("got the switches %q", names)
	}
	for on, want := range map[bool]map[string]string{true: contents(t, ".", false), false: base} {
		dir, err := mix.Set(t.Context(), func(Hunk) bool { return on })
		must(t, err)
		if got := contents(t, dir, false); !maps.Equal(got, want) {
			t.Errorf("with all hunks %v: got %q, want %q", on, got, want)
		}
		write(t, map[string]string{filepath.Join(dir, "built"): "", filepath.Join(dir, "top"): "spoilt"})
	}
	if !maps.Equal(before, contents(t, ".", true)) {
		t.Error("the repository has changed")
	}
}

// Every block has the same context, so only its line number tells git where a hunk goes.
func TestAMixHasItsHunksInTheirPlaces(t *testing.T) {
	const blocks = 8
	rng := rand.New(rand.NewPCG(1, 1))
	padding := strings.Repeat("same\n", 7)
	var edits []string
	for i := range blocks {
		edits = append(edits, strings.Repeat(fmt.Sprintln("new", i), 1+rng.IntN(30)))
	}
	file := func(on func(block int) bool) string {
		text := padding
		for i, edit := range edits {
			if on(i) {
				text += edit
			}
			text += "mark\n" + padding
		}
		return text
	}
	commit(t, map[string]string{"f": file(func(int) bool { return false })})
	write(t, map[string]string{"f": file(func(int) bool { return true })})
	c, mix := read(t)
	if len(c.Hunks) != blocks {
		t.Fatalf("got %d hunks", len(c.Hunks))
	}
	for range 10 {
		mask := rng.IntN(1 << blocks)
		on := func(block int) bool { return mask>>block&1 == 1 }
		dir, err := mix.Set(t.Context(), func(h Hunk) bool {
			return on(slices.IndexFunc(c.Hunks, func(other Hunk) bool { return other.Name == h.Name }))
		})
		must(t, err)
		if got, _ := os.ReadFile(filepath.Join(dir, "f")); string(got) != file(on) {
			t.Errorf("the mix %b is\n%s", mask, got)
		}
	}
}

func TestACopyHasItsSubmodulesAndTheIgnoredFilesAskedFor(t *testing.T) {
	commit(t, map[string]string{"lib.c": "library\n"})
	library, err := os.Getwd()
	must(t, err)
	commit(t, map[string]string{".gitignore": "deps*/\nbuild/\n*.h\n", "main.c": "old\n"})
	for _, args := range [][]string{
		{"-c", "protocol.file.allow=always", "submodule", "add", library, "lib"},
		{"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "Add lib"},
	} {
		_, err := git{}.run(t.Context(), args...)
		must(t, err)
	}
	write(t, map[string]string{"main.c": "new\n", "deps [1]/a/b.js": "b", "gen/a.h": "a", "gen/b.h": "b", "config.h": "c", "build/main.o": "o"})
	before := contents(t, ".", true)
	c, err := Read(t.Context(), Options{Revision: "HEAD", Copy: []string{"deps [1]/", "gen", "./config.h"}})
	must(t, err)
	if !slices.Equal(c.LeftOut, []string{"build"}) || len(c.Moved) > 0 {
		t.Errorf("left out %q, and moved %q", c.LeftOut, c.Moved)
	}
	mix, err := c.NewCopy(t.Context(), t.TempDir())
	must(t, err)
	want := contents(t, ".", false)
	delete(want, "build/main.o")
	delete(want, "lib/.git")
	for range 2 { // the second case must not see what the first did
		dir, err := mix.Set(t.Context(), func(Hunk) bool { return true })
		must(t, err)
		if got := contents(t, dir, false); !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, path := range []string{"deps [1]/a/b.js", "deps [1]/cache", "lib/lib.c", "lib/lib.o", "config.h"} {
			write(t, map[string]string{filepath.Join(dir, path): "spoilt"})
		}
	}
	if !maps.Equal(before, contents(t, ".", true)) {
		t.Error("the repository has changed")
	}
	for _, path := range []string{"main.c", "missing", ".."} {
		if _, err := Read(t.Context(), Options{Revision: "HEAD", Copy: []string{path}}); err == nil {
			t.Errorf("--copy %s was accepted", path)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("M\x00f\x00", "diff --git a/f b/f\nold mode 100644\nnew mode 100755\nindex 1..2\n--- a/f\n+++ b/f\n@@ -1,2 +1 @@\n a\n-b\n")
	f.Add("R100\x00f\x00g\x00T\x00g\x00", "diff --git a/f b/g\ndiff --git a/g b/g\ndiff --git a/g b/g\n")
	f.Fuzz(func(t *testing.T, names, patch string) {
		hunks, _ := split(names, patch)
		seen := map[string]bool{}
		for _, h := range hunks {
			if seen[h.Name] {
				t.Errorf("two hunks are called %q", h.Name)
			}
			seen[h.Name] = true
		}
		patchOf(hunks)
	})
}
