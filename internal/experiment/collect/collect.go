// Package collect runs a test suite as it is, and logs which lines each test ran.
// Packages pytest and gosuite know the runners.
package collect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/experiment/collect/gosuite"
	"github.com/mtcause/mtcause/internal/experiment/collect/pytest"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

// Options say what to run.
type Options struct {
	Command []string
	// Keep names a file in which to keep the log, or is empty.
	Keep string
	// Output gets what the suite prints.
	Output io.Writer
	// Progress starts to report on a phase during which nothing goes to Output.
	Progress func(label string) (set func(done, total int), stop func())
}

// Run runs a suite, and calls use with the path of its log, which is then removed.
// Failing tests are no error, but a suite that could not run is.
func Run(ctx context.Context, opts Options, use func(log string) error) (err error) {
	isPytest := pytest.Runs(opts.Command)
	if !isPytest && !gosuite.Runs(opts.Command) {
		return fmt.Errorf("cannot measure the tests of %q; give pytest, python -m pytest or go test, "+
			"or log each test's lines under \"covered\" and use `mtcause analyze`", opts.Command[0])
	}
	if _, err := exec.LookPath(opts.Command[0]); err != nil {
		return fmt.Errorf("cannot find %s; install it, or activate the project's environment", opts.Command[0])
	}
	supervisor, err := process.NewSupervisor("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, supervisor.Close()) }()

	path := filepath.Join(supervisor.Scratch, "tests.jsonl")
	err = writeFile(path, func(log io.Writer) error {
		if isPytest {
			return pytest.Run(ctx, supervisor, opts.Command, opts.Output, log)
		}
		suite := gosuite.Suite{Supervisor: supervisor, Output: opts.Output, Progress: opts.Progress, MeasureGreen: opts.Keep != ""}
		return suite.Run(ctx, opts.Command, log)
	})
	if err == nil && opts.Keep != "" {
		err = atomicfile.Write(opts.Keep, func(w io.Writer) error { return copyFile(w, path) })
	}
	if err != nil {
		return err
	}
	return use(path)
}

func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	return errors.Join(fill(buffer), buffer.Flush(), file.Close())
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
