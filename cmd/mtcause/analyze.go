package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/report"
)

func init() { commands = append(commands, newAnalyzeCommand) }

type analyzeFlags struct {
	analysisFlags
	outputs []string
	failOn  choice
	all     bool
}

func newAnalyzeCommand() *cobra.Command {
	f := &analyzeFlags{}
	cmd := &cobra.Command{
		Use:     "analyze LOG...",
		Aliases: []string{"analyse"},
		Short:   "Say which component to fix first, and what that would gain",
		Long: `Rank the components by their part in the violations, and say which to fix first,
how many violations would go away, and under what conditions they occur.

A LOG is a file, a folder, a zip archive, or - for standard input.`,
		Example: `  mtcause analyze logs.jsonl
  mtcause analyze artifacts/ --path 'test-{os}-{go}'
  mtcause analyze results.csv --invariant passed --factor browser
  mtcause analyze logs.jsonl -o report.html -o summary.md --fail-on suspect`,
		Args: argCount(1, -1),
		RunE: f.run,
	}
	f.register(cmd)
	f.registerReport(cmd)
	return cmd
}

// registerReport adds the flags that say what to do with the analysis.
func (f *analyzeFlags) registerReport(cmd *cobra.Command) {
	f.failOn = choice{allowed: []string{analyze.OnSuspect, analyze.OnViolation}}
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil,
		"also write a `file`: "+extensions(report.AnalysisFormats)+" (repeatable)")
	cmd.Flags().Var(&f.failOn, "fail-on", "exit with 1 if the report has a suspect, or any violation")
	cmd.Flags().BoolVar(&f.all, "all", false, "leave nothing out of the text and Markdown reports")
}

func (f *analyzeFlags) run(cmd *cobra.Command, paths []string) error {
	if err := checkOutputs(cmd, f.outputs, report.AnalysisFormats, paths); err != nil {
		return err
	}
	return f.answer(cmd, paths, paths, f.call(cmd, paths, f.outputs))
}

// answer analyses some logs, which the report calls its sources.
func (f *analyzeFlags) answer(cmd *cobra.Command, paths, sources []string, call shell.Call) error {
	log, err := f.read(cmd, paths)
	if err != nil {
		return err
	}
	settings, stop := f.start(cmd)
	res, err := analyze.Run(cmd.Context(), log, settings, decide.LogWarnings(paths))
	stop()
	if err != nil {
		return err
	}
	r := report.Report{Result: res, Sources: sources, Call: call, All: f.all, Stderr: cmd.ErrOrStderr()}
	if err := writeOutputs(f.outputs, report.AnalysisFormats, r); err != nil {
		return err
	}
	if err := printPage(cmd, res, r.Page); err != nil || f.failOn.value == "" {
		return err
	}
	tripped, err := res.Gate(f.failOn.value)
	if tripped != "" {
		return fmt.Errorf("%w by --fail-on %s: %s", errGate, f.failOn.value, tripped)
	}
	return err
}
