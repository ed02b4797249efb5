//go:build unix

package wasmcache

import (
	"os"
	"syscall"
)

const tempVariable = "TMPDIR"

// mine reports whether only this user can change a file.
func mine(info os.FileInfo) bool {
	const othersWrite = 0o022
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && info.Mode().Perm()&othersWrite == 0
}

func writable(dir string) bool {
	const readWriteSearch = 7
	return syscall.Access(dir, readWriteSearch) == nil
}
