package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/ingest/traces"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
)

func init() { commands = append(commands, newCompareCommand) }

type compareFlags struct {
	analysisFlags
	outputs []string
	failOn  choice
	// onlyInFirst is set if a flag names what the second log lacks.
	onlyInFirst bool
}

func newCompareCommand() *cobra.Command {
	f := &compareFlags{failOn: choice{allowed: []string{compare.OnRegression, compare.OnNewViolation}}}
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Say whether a fix worked, and what regressed",
		Long: `List the cases that turned red or green between two logs. Then split each
invariant's change into a different mix of inputs, a change in which components ran,
and changed behaviour of named components.
Only behaviour that got worse is a regression. For traces, also say which services
became slower, and by how much.

Each log is a file, a folder, or - for standard input.`,
		Example: `  mtcause compare before.jsonl after.jsonl
  mtcause compare main/ pr/ --fail-on new-violation
  mtcause compare normal.json incident.json -o report.html
  mtcause compare main.jsonl branch.jsonl -o summary.md --fail-on regression`,
		Args: argCount(2, 2),
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil,
		"also write a `file`: "+extensions(report.ComparisonFormats)+" (repeatable)")
	cmd.Flags().Var(&f.failOn, "fail-on", "exit with 1 on a regression, or on any case that turned red")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	if paths[0] == "-" && paths[1] == "-" {
		return errors.New("only one of the two logs can be standard input; save the other to a file")
	}
	if err := checkOutputs(cmd, f.outputs, report.ComparisonFormats, paths); err != nil {
		return err
	}
	read, err := f.readBoth(cmd, paths)
	if err != nil {
		return err
	}
	settings, stop := f.start(cmd)
	res, err := compare.Run(cmd.Context(), read, [2]string(paths), settings)
	stop()
	if err != nil {
		return err
	}
	res.Call = f.call(cmd, paths, f.outputs)
	if !f.onlyInFirst && f.settings().Fit(read[1]) {
		res.SecondCall = f.call(cmd, paths[1:], nil)
	}
	if err := writeOutputs(f.outputs, report.ComparisonFormats, res); err != nil {
		return err
	}
	err = printPage(cmd, res, func() *page.Page { return report.Comparison(res) })
	if err != nil || f.failOn.value == "" {
		return err
	}
	tripped, err := res.Gate(f.failOn.value)
	if tripped != "" {
		return fmt.Errorf("%w by --fail-on %s: %s", errGate, f.failOn.value, tripped)
	}
	return err
}

// readBoth lets a flag or a tolerance name what only one of the logs has, since
// variables come and go between two runs.
func (f *compareFlags) readBoth(cmd *cobra.Command, paths []string) (read [2]*derive.Result, err error) {
	if f.graphPath == "-" && paths[1] == "-" {
		return read, errGraphAndLogFromStdin
	}
	f.Traces.Directory = traces.Directory{}
	notInFirst := map[string]bool{}
	f.Unmatched = func(name string, _ error) error {
		notInFirst[name] = true
		return nil
	}
	read[0], err = f.read(cmd, paths[:1])
	if err != nil {
		return read, err
	}
	f.Unmatched = func(name string, err error) error {
		if notInFirst[name] {
			return err
		}
		f.onlyInFirst = true
		return nil
	}
	read[1], err = f.read(cmd, paths[1:])
	return read, err
}
