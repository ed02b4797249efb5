// Package process runs commands, without a shell, so that neither they nor
// their children outlive this program, even if it is killed.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// These limits were chosen by hand.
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
	// Unread says that it ended before it had read any of its stdin.
	Unread bool `json:"-"`
}

func (c *Crash) Error() string {
	if c.Stderr == "" {
		return c.Reason
	}
	return c.Reason + ": " + strings.Join(strings.Fields(c.Stderr), " ")
}

// Supervisor runs commands, and owns a scratch folder for them. It is safe for
// concurrent use.
type Supervisor struct {
	// Scratch is removed by Close.
	Scratch string
	dir     string
	guard   *guard
}

// NewSupervisor returns a Supervisor whose commands run in the folder dir.
func NewSupervisor(dir string) (*Supervisor, error) {
	scratch, err := os.MkdirTemp("", "mtcause-run-")
	if err != nil {
		return nil, err
	}
	g, err := newGuard(scratch)
	if err != nil {
		return nil, errors.Join(err, os.Remove(scratch))
	}
	return &Supervisor{Scratch: scratch, dir: dir, guard: g}, nil
}

// Close ends the Supervisor. No command may be running.
func (s *Supervisor) Close() error {
	return errors.Join(s.guard.close(), os.RemoveAll(s.Scratch))
}

// Run gives stdin to a command and returns its stdout. The error is a *Crash if
// the command failed or took longer than timeout (0 means no limit), and another
// error if it could not start or ctx ended. Whatever the command started is
// killed when it ends.
func (s *Supervisor) Run(ctx context.Context, args []string, stdin []byte, timeout time.Duration) ([]byte, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &limitedBuffer{stop: stop}
	stderr := &headAndTail{}
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Dir = s.dir
	cmd.WaitDelay = pipeGrace
	// The reading end stays open here, to see what the command leaves of its stdin.
	unread, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer unread.Close()
	go func() {
		feed.Write(stdin) // which fails only if no one is left to read it
		feed.Close()
	}()
	cmd.Stdin = unread
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	release, err := s.guard.start(cmd)
	if err != nil {
		return nil, err
	}
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() { stop(context.DeadlineExceeded) }).Stop()
	}
	err = cmd.Wait()
	release()
	left, _ := io.Copy(io.Discard, unread)

	crash := &Crash{Stderr: stderr.String()}
	switch cause := context.Cause(limited); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(cause, errTooMuchOutput):
		crash.Reason = cause.Error()
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return stdout.data, nil
	case cause != nil:
		crash.Reason = fmt.Sprintf("timed out after %v", timeout)
		crash.TimedOut = true
	default:
		crash.Reason = err.Error()
		crash.Unread = left > 0 && left == int64(len(stdin))
	}
	return stdout.data, crash
}

var errTooMuchOutput = fmt.Errorf("printed more than %d MB", maxStdout>>20)

// limitedBuffer collects output, and stops the command when there is too much.
type limitedBuffer struct {
	data []byte
	stop context.CancelCauseFunc
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxStdout {
		b.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// headAndTail keeps the start of a stream, where Go and Java name an error, and the
// end, where Python does.
type headAndTail struct {
	head, tail []byte
	cut        bool
}

func (h *headAndTail) Write(p []byte) (int, error) {
	room := min(len(p), keptStderr-len(h.head))
	h.head = append(h.head, p[:room]...)
	h.tail = append(h.tail, p[room:]...)
	if extra := len(h.tail) - keptStderr; extra > 0 {
		h.tail = h.tail[extra:]
		h.cut = true
	}
	return len(p), nil
}

func (h *headAndTail) String() string {
	gap := ""
	if h.cut {
		gap = " … "
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(h.head)+gap+string(h.tail), "\uFFFD"))
}
