//go:build unix

package experiment

import (
	"os"
	"syscall"
)

// lockedByOther locks a file until it is closed, and reports whether another process
// had done so. On a file system without locks it reports false.
func lockedByOther(f *os.File) bool {
	err := syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	return err == syscall.EAGAIN || err == syscall.EACCES
}
