//go:build unix

package wasmcache

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOnlyAnIntactModuleStays(t *testing.T) {
	replace := func(path string, create func() error) error {
		if err := os.Remove(path); err != nil {
			return err
		}
		return create()
	}
	for name, damage := range map[string]func(module string) error{
		"none":         func(string) error { return nil },
		"changed byte": func(m string) error { return os.WriteFile(m, []byte("compiled cove"), 0o600) },
		"cut short":    func(m string) error { return os.Truncate(m, 3) },
		"no checksum":  func(m string) error { return os.Remove(m + sumSuffix) },
		"empty sum":    func(m string) error { return os.Truncate(m+sumSuffix, 0) },
		"folder":       func(m string) error { return replace(m, func() error { return os.MkdirAll(m+"/a", 0o700) }) },
		"pipe":         func(m string) error { return replace(m, func() error { return syscall.Mkfifo(m, 0o600) }) },
		"looping link": func(m string) error { return replace(m, func() error { return os.Symlink(m, m) }) },
		"open to all":  func(m string) error { return os.Chmod(filepath.Dir(m), 0o777) },
	} {
		dir := filepath.Join(t.TempDir(), "mtcause")
		module := filepath.Join(root(dir), "wazero-v1", "65d0")
		for _, err := range []error{
			os.MkdirAll(filepath.Dir(module), 0o700),
			os.WriteFile(module, []byte("compiled code"), 0o600),
			os.WriteFile(module+sumSuffix, []byte(checksum(module)), 0o600),
			damage(module),
		} {
			if err != nil {
				t.Fatal(name, err)
			}
		}
		usable := prepare(dir)
		if _, err := os.Lstat(module); !usable || (err == nil) != (name == "none") {
			t.Errorf("damage %s: the folder is usable: %v; the module: %v", name, usable, err)
		}
	}
}
