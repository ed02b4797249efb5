package process

import (
	"context"
	"io"
	"os/exec"
)

// Job is a command whose output is passed on as it comes, however much it is.
type Job struct {
	Args []string
	// Dir replaces the Supervisor's folder, unless it is empty.
	Dir string
	// Env holds NAME=value entries to add to this program's environment.
	Env []string
	// Stdout and Stderr may be nil, to drop the output.
	Stdout, Stderr io.Writer
}

// Stream runs a job and returns its exit code, which is −1 if a signal ended it.
// It is an error if the job could not start or ctx ended. Whatever the job started
// is killed when it ends.
func (s *Supervisor) Stream(ctx context.Context, job Job) (int, error) {
	cmd := exec.CommandContext(ctx, job.Args[0], job.Args[1:]...)
	if cmd.Dir = job.Dir; job.Dir == "" {
		cmd.Dir = s.dir
	}
	cmd.Env = append(cmd.Environ(), job.Env...)
	cmd.WaitDelay = pipeGrace
	cmd.Stdout, cmd.Stderr = job.Stdout, job.Stderr
	release, err := s.guard.start(cmd)
	if err != nil {
		return 0, err
	}
	defer release()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), ctx.Err()
}
