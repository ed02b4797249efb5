// Package process runs commands, without a shell, so that neither they nor
// their children outlive this program, even if it is killed.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	// maxStdout is the most that a command may print.
	maxStdout = 64 << 20
	// keptStderr is how much of each end of stderr is kept.
	keptStderr = 1 << 10
	// pipeGrace is how long a finished command's children may hold its pipes.
	pipeGrace = 2 * time.Second
)

// Crash is the error of a command that started but did not succeed.
type Crash struct {
	// Reason is "exit status 1", "timed out after 10s" or the like.
	Reason string `json:"reason"`
	// Stderr holds the start and the end of what the command printed there.
	Stderr   string `json:"stderr,omitempty"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// Code is the exit code, or -1 if the command did not exit by itself.
	Code int `json:"-"`
}

func (c *Crash) Error() string {
	if c.Stderr == "" {
		return c.Reason
	}
	return c.Reason + ": " + strings.Join(strings.Fields(c.Stderr), " ")
}

// Keeper runs commands, and owns a scratch folder for them. It is safe for
// concurrent use.
type Keeper struct {
	// Scratch is removed by Close.
	Scratch string
	dir     string
	guard   *guard
}

// NewKeeper returns a Keeper whose commands run in the folder dir.
func NewKeeper(dir string) (*Keeper, error) {
	scratch, err := os.MkdirTemp("", "mtcause-run-")
	if err != nil {
		return nil, err
	}
	g, err := newGuard(scratch)
	if err != nil {
		return nil, errors.Join(err, os.Remove(scratch))
	}
	return &Keeper{Scratch: scratch, dir: dir, guard: g}, nil
}

// Close ends the Keeper. No command may be running.
func (k *Keeper) Close() error {
	return errors.Join(k.guard.close(), os.RemoveAll(k.Scratch))
}

// Run gives stdin to a command and returns its stdout. The error is a *Crash if
// the command failed or took longer than timeout (0 means no limit), and another
// error if it could not start or ctx ended. Whatever the command started is
// killed when it ends.
func (k *Keeper) Run(ctx context.Context, args []string, stdin []byte, timeout time.Duration) ([]byte, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &capped{stop: stop}, &ends{}
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Dir, cmd.WaitDelay = k.dir, pipeGrace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, stderr
	release, err := k.guard.start(cmd)
	if err != nil {
		return nil, err
	}
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() { stop(context.DeadlineExceeded) }).Stop()
	}
	err = cmd.Wait()
	release()

	crash := &Crash{Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	switch cause := context.Cause(limited); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(cause, errFlood):
		crash.Reason, crash.Code = cause.Error(), -1
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return stdout.data, nil
	case cause != nil:
		crash.Reason, crash.TimedOut, crash.Code = fmt.Sprintf("timed out after %v", timeout), true, -1
	default:
		crash.Reason = err.Error()
	}
	return stdout.data, crash
}

var errFlood = fmt.Errorf("printed more than %d MB", maxStdout>>20)

// capped collects output, and stops the command when there is too much.
type capped struct {
	data []byte
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxStdout {
		c.stop(errFlood)
		return 0, errFlood
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

// ends keeps the start of a stream, where Go and Java name an error, and the
// end, where Python does.
type ends struct {
	head, tail []byte
	cut        bool
}

func (e *ends) Write(p []byte) (int, error) {
	room := min(len(p), keptStderr-len(e.head))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if extra := len(e.tail) - keptStderr; extra > 0 {
		e.tail, e.cut = e.tail[extra:], true
	}
	return len(p), nil
}

func (e *ends) String() string {
	gap := ""
	if e.cut {
		gap = " … "
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\uFFFD"))
}
