//go:build unix

package picture

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestCache starts this program again, since the cache is used before main.
func TestCache(t *testing.T) {
	if want := os.Getenv("WANT_TMPDIR"); want != "" {
		if got := os.Getenv("TMPDIR"); got != want {
			t.Errorf("TMPDIR is %q, want %q", got, want)
		}
		return
	}
	home, tmp := t.TempDir(), t.TempDir()
	start := func() {
		t.Helper()
		cmd := exec.Command(os.Args[0], "-test.run=^TestCache$")
		cmd.Env = []string{"HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, "Library", "Caches"), "TMPDIR=" + tmp, "WANT_TMPDIR=" + tmp}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	start()
	if shared, _ := os.ReadDir(tmp); len(shared) > 0 {
		t.Errorf("the shared temporary folder holds %v", shared)
	}
	files, _ := filepath.Glob(filepath.Join(home, "Library", "Caches", "mtcause", "go-graphviz", "*", "*[0-9a-f][0-9a-f]"))
	if len(files) == 0 {
		t.Fatal("nothing is in the user's cache")
	}
	module, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	clear(module[len(module)/3 : len(module)/2])
	if err := os.WriteFile(files[0], module, 0o600); err != nil {
		t.Fatal(err)
	}
	start()
}
