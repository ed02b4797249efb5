//go:build unix

package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// guardName, as the name that this program is started under, makes it the watchdog.
const guardName = "mtcause-guard"

// A killed program cannot clean up, so a second copy of it runs as a watchdog. That
// copy must not get as far as main, whichever program this package is part of.
func init() {
	if len(os.Args) == 2 && os.Args[0] == guardName {
		runWatchdog(os.Stdin, os.Args[1])
		os.Exit(0)
	}
}

// runWatchdog reads the ids of process groups: positive when one starts, negative
// when it has ended. The input ends when the parent does, in whatever way; the
// groups that are left are then killed.
func runWatchdog(r io.Reader, scratch string) {
	running := map[int]bool{}
	for lines := bufio.NewScanner(r); lines.Scan(); {
		if id, _ := strconv.Atoi(lines.Text()); id > 1 {
			running[id] = true
		} else {
			delete(running, -id)
		}
	}
	for id := range running {
		killGroup(id)
	}
	os.RemoveAll(scratch)
}

func killGroup(id int) error { return syscall.Kill(-id, syscall.SIGKILL) }

// guard gives each command a process group, and tells the watchdog about it.
type guard struct {
	watchdog *exec.Cmd
	pipe     io.WriteCloser
}

func newGuard(scratch string) (*guard, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// In a group of its own, it survives a signal to the terminal's whole job.
	cmd := &exec.Cmd{Path: self, Args: []string{guardName, scratch}, SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{watchdog: cmd, pipe: pipe}, cmd.Start()
}

// start starts a command. Call release after its Wait.
func (g *guard) start(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process.Pid) }
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	id := cmd.Process.Pid
	if _, err := fmt.Fprintln(g.pipe, id); err != nil {
		killGroup(id)
		cmd.Wait()
		return nil, fmt.Errorf("the process that cleans up after a kill has ended: %w", err)
	}
	return func() {
		killGroup(id)
		fmt.Fprintln(g.pipe, -id)
	}, nil
}

func (g *guard) close() error {
	return errors.Join(g.pipe.Close(), g.watchdog.Wait())
}
