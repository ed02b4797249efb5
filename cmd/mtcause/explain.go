package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/executions"
	"github.com/mtcause/mtcause/internal/ask/explain"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
)

func init() { commands = append(commands, newExplainCommand) }

type explainFlags struct {
	analysisFlags
	caseID     string
	executions bool
}

func newExplainCommand() *cobra.Command {
	f := &explainFlags{}
	cmd := &cobra.Command{
		Use:   "explain LOG... (--case ID | --executions)",
		Short: "Explain one violated case, or find the executions that are wrong",
		Long: `With --case, show the conditions that one violated case met, how likely each was
the cause, each component's blame, and where an inherited failure began.

With --executions, rank the executions that cases share by the chance that they
are wrong: a violated relation does not say which of its executions was.`,
		Example: `  mtcause explain logs.jsonl --case t17
  mtcause explain logs.jsonl --executions`,
		Args: argCount(1, -1),
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.caseID, "case", "", "the `id` of the case to explain")
	cmd.Flags().BoolVar(&f.executions, "executions", false, "rank the executions by suspicion")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, paths []string) error {
	if (f.caseID != "") == f.executions {
		return errors.New("give either --case ID or --executions")
	}
	if f.executions {
		return f.rankExecutions(cmd, paths)
	}
	log, err := f.read(cmd, paths)
	if err != nil {
		return err
	}
	settings, stop := f.start(cmd)
	res, err := explain.Case(cmd.Context(), log, settings, f.caseID)
	stop()
	if err != nil {
		return err
	}
	return printPage(cmd, res, func() *page.Page { return report.Explanation(res, f.call(cmd, paths, nil)) })
}

func (f *explainFlags) rankExecutions(cmd *cobra.Command, paths []string) error {
	table, _, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	res, err := executions.Rank(table)
	if err != nil {
		return err
	}
	return printPage(cmd, res, func() *page.Page { return report.Executions(res, f.call(cmd, paths, nil)) })
}
