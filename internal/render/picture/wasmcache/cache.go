// Package wasmcache gives go-graphviz a sound cache of its own for each user, or none.
//
// While it is initialised, go-graphviz compiles WebAssembly into
// $TMPDIR/go-graphviz, and panics if it cannot write there or finds a damaged
// file. This package is initialised before it, removes whatever it cannot vouch
// for, and points TMPDIR at that folder until Restore is called.
//
// That order holds because Go initialises, of the packages whose imports are
// ready, the one whose path sorts first. This path sorts before wazero's, which
// go-graphviz imports; so import nothing here that wazero does not.
package wasmcache

import (
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
)

const (
	// sumSuffix ends the name of the file that holds a module's checksum.
	sumSuffix = ".sum"
	// moduleRoom is twice the size of the compiled module.
	moduleRoom = 12 << 20
	// lazyGC puts off the first collection until the heap has 32 MB. Loading the module takes
	// less, and leaves little garbage; the time saved pays for the checksum.
	lazyGC = 800
)

var (
	tmpdir, hadTmpdir = os.LookupEnv(tempVariable)
	sound             = map[string]bool{} // the modules that match their checksums
	// gcPercent is the collector's own setting, which Restore gives back.
	gcPercent = debug.SetGCPercent(lazyGC)
)

func init() { os.Setenv(tempVariable, folder()) }

// Restore records the checksum of a module that was just compiled, and gives TMPDIR
// and the collector their values back. Call it once go-graphviz is initialised.
func Restore() {
	for _, version := range list(root(os.TempDir())) {
		for _, module := range modules(version) {
			if !sound[module] {
				// Without the record, the next start compiles it again.
				_ = os.RemoveAll(module + sumSuffix)
				_ = os.WriteFile(module+sumSuffix, []byte(checksum(module)), 0o600)
			}
		}
	}
	debug.SetGCPercent(gcPercent)
	if hadTmpdir {
		os.Setenv(tempVariable, tmpdir)
	} else {
		os.Unsetenv(tempVariable)
	}
}

// folder gives a folder whose cache go-graphviz can use. Failing that it gives a
// path that holds no folders, so that go-graphviz does without a cache.
func folder() string {
	if cache, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(cache, "mtcause"); prepare(dir) {
			return dir
		}
	}
	if dir := filepath.Join(os.TempDir(), "mtcause-"+strconv.Itoa(os.Geteuid())); prepare(dir) {
		return dir
	}
	return os.DevNull
}

// prepare rids a folder of damaged modules, and reports whether it is then fit for use.
func prepare(dir string) bool {
	if os.MkdirAll(root(dir), 0o700) != nil || !private(dir) || !writable(root(dir)) {
		return false
	}
	clear(sound)
	for _, version := range list(root(dir)) {
		if !private(version) && os.RemoveAll(version) != nil {
			return false
		}
		for _, module := range modules(version) {
			if intact(module) {
				sound[module] = true
			} else if os.RemoveAll(module) != nil {
				return false
			}
		}
	}
	return len(sound) > 0 || hasRoom(dir)
}

func root(dir string) string { return filepath.Join(dir, "go-graphviz") }

func private(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && mine(info) && writable(dir)
}

// hasRoom tries a write of the size that go-graphviz is about to make, which a full disk
// or a quota would refuse.
func hasRoom(dir string) bool {
	file, err := os.CreateTemp(dir, "room")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	_, err = file.Write(make([]byte, moduleRoom))
	return file.Close() == nil && err == nil
}

// list gives the paths in a folder, or none if it cannot be read.
func list(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// modules lists what wazero would take for compiled modules in the folder of one of its versions.
func modules(version string) (paths []string) {
	for _, path := range list(version) {
		if filepath.Ext(path) == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func intact(module string) bool {
	if !regular(module + sumSuffix) {
		return false
	}
	want, err := os.ReadFile(module + sumSuffix)
	return err == nil && len(want) > 0 && string(want) == checksum(module)
}

// regular is false for a pipe, whose opening would never end.
func regular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// checksum gives a file's size and CRC, or "" if it cannot be read.
func checksum(path string) string {
	if !regular(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(size, 10) + " " + strconv.FormatUint(uint64(sum.Sum32()), 16)
}
