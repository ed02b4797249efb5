package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/experiment/collect"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/report"
)

func init() { commands = append(commands, newTestCommand) }

type testFlags struct {
	analyzeFlags
	logPath string
}

func newTestCommand() *cobra.Command {
	f := &testFlags{}
	cmd := &cobra.Command{
		Use:   "test [flags] -- COMMAND",
		Short: "Run a test suite, and say which lines its failures come from",
		Long: `Run a suite as it is, see which lines each test runs, and list the functions that
are likeliest to hold the faults. A failing test is run once more, and set aside if
it then passes.

The COMMAND is pytest, python -m pytest or go test, with any arguments. Its own
output goes to stderr. Failing tests give the exit code 1 only with --fail-on violation.`,
		Example: `  mtcause test -- pytest
  mtcause test -- go test ./...
  mtcause test --log tests.jsonl -o summary.md --fail-on violation -- pytest -k parser`,
		Annotations: map[string]string{cleansUp: "yes"},
		RunE:        f.run,
	}
	f.registerReport(cmd)
	cmd.Flags().StringVar(&f.logPath, "log", "", "keep the log in this `file`")
	// Flags after the command's first word are its own, even without the --.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (f *testFlags) run(cmd *cobra.Command, command []string) error {
	if len(command) == 0 {
		return errors.New("give the command that runs the tests, as in `mtcause test -- pytest` or `mtcause test -- go test ./...`")
	}
	if err := f.checkFiles(cmd); err != nil {
		return err
	}
	stderr := progress.End(cmd.ErrOrStderr()) // the suite writes there itself
	opts := collect.Options{Command: command, Keep: f.logPath, Output: stderr}
	opts.Progress = func(label string) (func(done, total int), func()) {
		meter := progress.Start(stderr, label)
		return meter.SetSteps, meter.Stop
	}
	call := shell.Call{Suite: command, Outputs: f.outputs}
	if f.logPath != "" {
		call = shell.Call{Logs: []string{f.logPath}, Outputs: f.outputs}
	}
	return collect.Run(cmd.Context(), opts, func(log string) error {
		return f.answer(cmd, []string{log}, []string{strings.Join(command, " ")}, call)
	})
}

// checkFiles refuses, before the suite runs, a file that could not be written.
func (f *testFlags) checkFiles(cmd *cobra.Command) error {
	if f.logPath == "" {
		return checkOutputs(cmd, f.outputs, report.AnalysisFormats, nil)
	}
	if slices.Contains(f.outputs, f.logPath) {
		return fmt.Errorf("--log and -o both name %s; give each a file of its own", f.logPath)
	}
	if ext := extension(f.logPath); ext != ".jsonl" && ext != ".ndjson" && ext != ".json" {
		return fmt.Errorf("--log %s: the log is JSON lines; end the name with .jsonl", f.logPath)
	}
	if err := atomicfile.Check(f.logPath); err != nil {
		return err
	}
	return checkOutputs(cmd, f.outputs, report.AnalysisFormats, []string{f.logPath})
}
