//go:build unix

package wasmcache

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// sizeSuffix ends the name of the file that holds a cache file's sound size.
const sizeSuffix = ".size"

var tmpdir, hadTmpdir = os.LookupEnv("TMPDIR")

func init() {
	os.Setenv("TMPDIR", folder())
	for _, file := range cached() {
		if want, err := os.ReadFile(file + sizeSuffix); err == nil && string(want) != size(file) {
			os.Remove(file)
			os.Remove(file + sizeSuffix)
		}
	}
}

// Restore records the cache as sound, and gives TMPDIR its value back. Call it
// once go-graphviz is initialised.
func Restore() {
	for _, file := range cached() {
		if _, err := os.Stat(file + sizeSuffix); err != nil {
			// Without the record, only the check for truncation is lost.
			_ = os.WriteFile(file+sizeSuffix, []byte(size(file)), 0o600)
		}
	}
	if hadTmpdir {
		os.Setenv("TMPDIR", tmpdir)
	} else {
		os.Unsetenv("TMPDIR")
	}
}

// folder gives a folder that only this user can write. Failing that it gives a
// path that holds no folders, so that go-graphviz does without a cache.
func folder() string {
	if cache, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(cache, "mtcause"); private(dir) {
			return dir
		}
	}
	if dir := filepath.Join(os.TempDir(), "mtcause-"+strconv.Itoa(os.Geteuid())); private(dir) {
		return dir
	}
	return os.DevNull
}

func private(dir string) bool {
	const writable = 2
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	mine := int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
	othersWrite := info.Mode().Perm()&0o022 != 0
	return mine && !othersWrite && syscall.Access(dir, writable) == nil
}

// cached lists the compiled modules: $TMPDIR/go-graphviz/VERSION/HASH.
func cached() []string {
	var files []string
	root := filepath.Join(os.TempDir(), "go-graphviz")
	versions, _ := os.ReadDir(root)
	for _, version := range versions {
		entries, _ := os.ReadDir(filepath.Join(root, version.Name()))
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == "" {
				files = append(files, filepath.Join(root, version.Name(), entry.Name()))
			}
		}
	}
	return files
}

func size(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Size(), 10)
}
