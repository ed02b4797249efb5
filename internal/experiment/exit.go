package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment/change"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

const (
	// cannotJudge is the exit code that leaves a case unchecked, as in `git bisect run`.
	cannotJudge = 125
	// keptOutput is how much of the end of a command's output is kept. Chosen by hand.
	keptOutput = 4 << 10
)

// Exit is how a plain command ended.
type Exit struct {
	// Code is −1 if a signal or the time limit ended it.
	Code int `json:"code"`
	// Output is the end of what it printed, on both streams.
	Output string `json:"output"`
}

// runPlain is execute for a plain command. One that takes too long has not passed, and
// is also a *process.Crash.
func (s *system) runPlain(ctx context.Context, chosen value.Object) (r reply, err error) {
	output := &tail{}
	job := process.Job{Stdout: output, Stderr: output}
	job.Args, job.Env = s.plain.expand(chosen, s.supervisor.Scratch)
	if c := s.Change(); c != nil {
		mix := s.copies.take()
		if mix == nil {
			if mix, err = c.NewCopy(ctx, s.supervisor.Scratch); err != nil {
				return r, haltError{err}
			}
		}
		defer s.copies.put(mix)
		job.Dir, err = mix.Set(ctx, func(h change.Hunk) bool { return chosen[h.Name] == true })
		if errors.Is(err, change.ErrClash) {
			return exited(cannotJudge, err.Error()), nil
		} else if err != nil {
			return r, haltError{err}
		}
	}
	limit := s.limitFor(chosen)
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	began := time.Now()
	code, err := s.supervisor.Stream(limited, job)
	defer func() { r.took = time.Since(began) }()
	switch {
	case ctx.Err() != nil:
		return r, haltError{ctx.Err()}
	case errors.Is(err, context.DeadlineExceeded) && limit < s.file.Timeout:
		reason := fmt.Sprintf("stopped after %v, far longer than with all hunks or none, and left unjudged (--timeout sets another limit)", limit.Round(time.Second))
		return exited(cannotJudge, output.String()), &process.Crash{Reason: reason, TimedOut: true}
	case errors.Is(err, context.DeadlineExceeded):
		return exited(-1, output.String()), &process.Crash{Reason: fmt.Sprintf("timed out after %v", s.file.Timeout), TimedOut: true}
	case err == nil:
		s.started.Store(true)
		return exited(code, output.String()), nil
	case s.Change() != nil && s.started.Load() && errors.Is(err, fs.ErrPermission): // a hunk makes it executable
		return exited(cannotJudge, err.Error()), nil
	}
	return r, s.cannotStart(job.Args[0], err)
}

// allHunks reports whether a case has every hunk of a change on, or every one off.
func (s *system) allHunks(chosen value.Object, on bool) bool {
	c := s.Change()
	return c != nil && !slices.ContainsFunc(c.Hunks, func(h change.Hunk) bool { return chosen[h.Name] != on })
}

// isEnd reports whether a case has the whole of a change, or none of it.
func (s *system) isEnd(chosen value.Object) bool {
	return s.allHunks(chosen, true) || s.allHunks(chosen, false)
}

// limitFor returns how long a case may take. Half of a change can loop for ever where
// both its ends finish, so a mix gets only a multiple of their time. It is then left
// unjudged, so a limit that is too short costs cases, and confirms nobody.
func (s *system) limitFor(chosen value.Object) time.Duration {
	const multiple = 10 // chosen by hand
	if s.plain.LeastWait == 0 || s.slowestEnd == 0 || s.isEnd(chosen) {
		return s.file.Timeout
	}
	return min(s.file.Timeout, max(s.plain.LeastWait, multiple*s.slowestEnd))
}

func exited(code int, output string) reply {
	var f Finding
	if code != cannotJudge {
		f.Held = new(code == 0)
	}
	return reply{invariants: map[string]Finding{Passes: f}, exit: &Exit{code, output}}
}

// tail keeps the last keptOutput bytes of a stream.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - keptOutput; extra > 0 {
		t.data = t.data[extra:]
		t.cut = true
	}
	return len(p), nil
}

// String leaves out a first line that was cut, unless it is the only one.
func (t *tail) String() string {
	text := strings.TrimRight(strings.ToValidUTF8(string(t.data), "\uFFFD"), "\r\n")
	if _, rest, found := strings.Cut(text, "\n"); t.cut && found {
		return rest
	}
	return text
}
