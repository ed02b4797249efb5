package experiment

import (
	"os"

	"golang.org/x/sys/windows"
)

// lockedByOther locks a file until it is closed, and reports whether another process
// had done so. The locked byte lies far past the end, so that others can read.
func lockedByOther(f *os.File) bool {
	const now = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), now, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	return err == windows.ERROR_LOCK_VIOLATION
}
