package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/report"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

func init() { commands = append(commands, newAnalyzeCommand) }

type analyzeFlags struct {
	analysisFlags
	outputs []string
	failOn  choice
	all     bool
}

func newAnalyzeCommand() *cobra.Command {
	f := &analyzeFlags{failOn: choice{allowed: []string{"suspect", "violation"}}}
	cmd := &cobra.Command{
		Use:     "analyze LOG...",
		Aliases: []string{"analyse"},
		Short:   "Say which component to fix first, and what that would gain",
		Long: `Rank the components by their part in the violations, and say which to fix first,
how many violations would go away, and under what conditions they occur.

A LOG is a file, a folder, or - for standard input.`,
		Example: `  mtcause analyze logs.jsonl
  mtcause analyze results.csv --invariant passed --factor browser
  mtcause analyze logs.jsonl -o report.html -o summary.md --fail-on suspect`,
		Args: argCount(1, -1),
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil, "also write a `file`: "+extensions(analysisWriters)+" (repeatable)")
	cmd.Flags().Var(&f.failOn, "fail-on", "exit with 1 if there is one")
	cmd.Flags().BoolVar(&f.all, "all", false, "leave nothing out of the text and Markdown reports")
	return cmd
}

func (f *analyzeFlags) run(cmd *cobra.Command, paths []string) error {
	if err := checkOutputs(cmd, f.outputs, analysisWriters, paths); err != nil {
		return err
	}
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	res, err := analyse(cmd, table, opts)
	if err != nil {
		return err
	}
	if opts.Graph != nil {
		if w, rejected := check.Warning(cmd.Context(), opts.Graph, table); rejected {
			res.Warnings = slices.Insert(res.Warnings, 0, rca.Warning{Code: w.Code, Message: w.Message})
		}
	}
	for i, w := range decide.LogWarnings(paths) {
		res.Warnings = slices.Insert(res.Warnings, i, rca.Warning{Code: w.Code, Message: w.Message})
	}
	a := analysis{report.Report{Result: res, Table: table, Sources: paths, All: f.all}, f.composite, cmd.ErrOrStderr()}
	if f.composite != nil {
		a.Composite = &report.Section{Invariant: f.composite.Name, Answer: f.composite.Answer(), Heading: f.composite.Heading(), Table: f.composite.Table()}
	}
	if err := writeOutputs(f.outputs, analysisWriters, a); err != nil {
		return err
	}
	if err := printPage(cmd, a.json(), a.Page); err != nil {
		return err
	}
	return gate(f.failOn.value, res)
}

// analyse runs the analysis, and shows its progress.
func analyse(cmd *cobra.Command, table *logs.Table, opts rca.Options) (*rca.Result, error) {
	meter := progress.Start(cmd.ErrOrStderr(), "analysing")
	defer meter.Stop()
	opts.Progress = func(done, total int) { meter.Set(int64(done), int64(total)) }
	return rca.Analyze(cmd.Context(), table, opts)
}

func gate(failOn string, res *rca.Result) error {
	if failOn != "" && !slices.ContainsFunc(res.Invariants, func(inv rca.Invariant) bool { return inv.Checked > 0 }) {
		return fmt.Errorf("--fail-on %s cannot judge a log in which no invariant was checked; see whether the tests ran", failOn)
	}
	var found []string
	switch failOn {
	case "suspect":
		found = report.Suspects(res)
	case "violation":
		for _, inv := range res.Invariants {
			if inv.Violations > 0 {
				found = append(found, inv.Name)
			}
		}
	}
	if len(found) == 0 {
		if failOn != "" && slices.ContainsFunc(res.Warnings, func(w rca.Warning) bool { return w.Code == warning.PlannedAside }) {
			return fmt.Errorf("--fail-on %s cannot pass a closed loop's log without the cases that it chose; give its .planned file too", failOn)
		}
		return nil
	}
	return fmt.Errorf("%w by --fail-on %s: %s", errGate, failOn, wording.List(found, "and", 5))
}
