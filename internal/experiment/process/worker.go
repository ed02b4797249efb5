package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Worker is a command that stays alive, and answers each line on its stdin with one on
// its stdout. It is not safe for concurrent use.
type Worker struct {
	stdin  io.WriteCloser
	stderr lockedStderr
	// lines is closed when stdout ends, after readErr is set.
	lines   chan []byte
	readErr error
	// ended is closed when the command has, after exit is set.
	ended chan struct{}
	exit  error
	kill  context.CancelFunc
}

// ErrRetired is the error of a worker that exited with code 0 and gave no answer.
var ErrRetired = &Crash{Reason: "exited without a reply"}

// StartWorker starts a command. The caller must Stop it.
func (s *Supervisor) StartWorker(args []string) (*Worker, error) {
	ctx, kill := context.WithCancel(context.Background())
	w := &Worker{lines: make(chan []byte, 1), ended: make(chan struct{}), kill: kill}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = s.dir
	cmd.WaitDelay = pipeGrace
	cmd.Stderr = &w.stderr
	// Not StdoutPipe, which Wait would close before the last line is read.
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		kill()
		return nil, err
	}
	defer writeEnd.Close()
	cmd.Stdout = writeEnd
	var release func()
	if w.stdin, err = cmd.StdinPipe(); err == nil {
		release, err = s.guard.start(cmd)
	}
	if err != nil {
		kill()
		return nil, errors.Join(err, stdout.Close())
	}
	go w.read(ctx, stdout)
	go func() {
		w.exit = cmd.Wait()
		release()
		close(w.ended)
	}()
	return w, nil
}

func (w *Worker) read(ctx context.Context, stdout *os.File) {
	defer stdout.Close()
	defer close(w.lines)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxStdout)
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			continue
		}
		select {
		case w.lines <- []byte(lines.Text()):
		case <-ctx.Done():
			return
		}
	}
	w.readErr = lines.Err()
}

// Ready reports whether the worker is alive, and has printed nothing unasked.
func (w *Worker) Ready() bool {
	select {
	case <-w.lines:
		return false
	default:
		return true
	}
}

// Ask gives the worker a line and returns its answer. The error is a *Crash if the worker
// ended or took longer than timeout. After any error it is of no further use.
func (w *Worker) Ask(ctx context.Context, line []byte, timeout time.Duration) ([]byte, error) {
	w.stderr.take()
	// A worker that does not read blocks this write until it is killed. One that
	// has ended fails it, which shows as the end of its stdout.
	go w.stdin.Write(line)
	late := time.After(timeout)
	lines := w.lines
	var ended chan struct{}
	for {
		select {
		case answer, open := <-lines:
			if open {
				return answer, nil
			}
			if errors.Is(w.readErr, bufio.ErrTooLong) {
				return nil, &Crash{Reason: errTooMuchOutput.Error(), Stderr: w.stderr.take()}
			}
			lines = nil
			ended = w.ended
		case <-ended:
			if w.exit == nil {
				return nil, ErrRetired
			}
			return nil, &Crash{Reason: w.exit.Error(), Stderr: w.stderr.take()}
		case <-late:
			reason := fmt.Sprintf("timed out after %v (a worker must read one line at a time, and flush each reply)", timeout)
			return nil, &Crash{Reason: reason, Stderr: w.stderr.take(), TimedOut: true}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Stop closes the worker's stdin, gives it a moment to end by itself, and kills it.
func (w *Worker) Stop() {
	w.stdin.Close()
	select {
	case <-w.ended:
	case <-time.After(pipeGrace):
	}
	w.Kill()
}

// Kill ends the worker, and whatever it started, at once.
func (w *Worker) Kill() {
	w.kill()
	<-w.ended
}

// lockedStderr is a headAndTail that can be emptied while a command writes to it.
type lockedStderr struct {
	mutex sync.Mutex
	kept  headAndTail
}

func (l *lockedStderr) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.kept.Write(p)
}

func (l *lockedStderr) take() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	text := l.kept.String()
	l.kept = headAndTail{}
	return text
}
