package process

import "syscall"

// ownGroup also has the kernel kill the command with its parent, which covers
// the moment before the stand-by hears of it.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
