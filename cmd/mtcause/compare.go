package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
)

func init() { commands = append(commands, newCompareCommand) }

type compareFlags struct {
	analysisFlags
	outputs []string
	failOn  choice
}

// comparison is all that `compare` reports.
type comparison struct {
	result *compare.Result
	page   *page.Page
}

var comparisonWriters = writers[comparison]{
	".json": func(c comparison, w io.Writer) error { return writeJSON(w, c.result) },
	".md":   func(c comparison, w io.Writer) error { return c.page.WriteMarkdown(w) },
}

func newCompareCommand() *cobra.Command {
	f := &compareFlags{failOn: choice{allowed: []string{"regression"}}}
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Say whether a fix worked, and what regressed",
		Long: `Give each invariant's change between two logs, and split it into a different mix
of inputs, different use of components, and changed behaviour of named components.
Only behaviour that got worse is a regression.

Each log is a file, a folder, or - for standard input.`,
		Example: `  mtcause compare before.jsonl after.jsonl
  mtcause compare main.jsonl branch.jsonl -o summary.md --fail-on regression`,
		Args: argCount(2, 2),
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil, "also write a `file`: "+extensions(comparisonWriters)+" (repeatable)")
	cmd.Flags().Var(&f.failOn, "fail-on", "exit with 1 if there is one")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	if paths[0] == "-" && paths[1] == "-" {
		return errors.New("only one of the two logs can be standard input; save the other to a file")
	}
	if err := checkOutputs(cmd, f.outputs, comparisonWriters, paths); err != nil {
		return err
	}
	sides, err := f.analyseBoth(cmd, paths)
	if err != nil {
		return err
	}
	res, err := compare.Logs(cmd.Context(), sides[0], sides[1])
	if err != nil {
		return err
	}
	for i, side := range sides {
		res.Warnings = append(res.Warnings, readingWarnings(paths[i]+": ", side.Table)...)
	}
	c := comparison{res, report.Comparison(res, sides[0].Table, sides[1].Table)}
	if err := writeOutputs(f.outputs, comparisonWriters, c); err != nil {
		return err
	}
	if err := printPage(cmd, res, func() *page.Page { return c.page }); err != nil {
		return err
	}
	if f.failOn.value != "" && res.Regression {
		return fmt.Errorf("%w by --fail-on regression: %s", errGate, report.Regressed(res))
	}
	if w, apart := res.Warning(compare.NoOverlap); f.failOn.value != "" && apart {
		return fmt.Errorf("--fail-on regression cannot judge: %s", w.Message)
	}
	return nil
}

func (f *compareFlags) analyseBoth(cmd *cobra.Command, paths []string) (sides [2]compare.Log, err error) {
	if f.graphPath == "-" && paths[1] == "-" {
		return sides, errGraphAndLogFromStdin
	}
	read, err := f.readBoth(cmd, paths)
	if err != nil {
		return sides, err
	}
	for i, log := range read {
		opts, err := f.options(log, read[1-i].Table)
		if err != nil {
			return sides, err
		}
		res, err := analyse(cmd, log.Table, opts)
		if err != nil {
			return sides, fmt.Errorf("%s: %w", paths[i], err)
		}
		sides[i] = compare.Log{Table: log.Table, Result: res, Owned: opts.Owned}
	}
	return sides, nil
}

// readBoth lets a flag or a tolerance name what only one of the logs has, since
// variables come and go between two runs.
func (f *compareFlags) readBoth(cmd *cobra.Command, paths []string) (read [2]*derive.Result, err error) {
	notInFirst := map[string]bool{}
	f.Unmatched = func(name string, _ error) error {
		notInFirst[name] = true
		return nil
	}
	if read[0], err = f.read(cmd, paths[:1]); err != nil {
		return read, err
	}
	f.Unmatched = func(name string, err error) error {
		if notInFirst[name] {
			return err
		}
		return nil
	}
	read[1], err = f.read(cmd, paths[1:])
	return read, err
}
