package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/executions"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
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
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	if !f.executions {
		return f.explainCase(cmd, table, opts)
	}
	res, err := executions.Rank(table)
	if err != nil {
		return err
	}
	res.Warnings = append(readingWarnings("", table), res.Warnings...)
	return printPage(cmd, res, func() *page.Page { return report.Executions(res) })
}

func (f *explainFlags) explainCase(cmd *cobra.Command, table *logs.Table, opts rca.Options) error {
	rows, err := findCase(table, f.caseID)
	if err != nil {
		return err
	}
	res, err := analyse(cmd, table, opts)
	if err != nil {
		return err
	}
	c := report.Case{Version: 1, Case: f.caseID, Explanations: []rca.Explanation{}, FirstBroken: []string{}, Warnings: res.Warnings}
	for _, row := range rows {
		explanations, err := res.Explain(row)
		if err != nil {
			return err
		}
		if len(explanations) > 0 {
			c.Explanations, c.FirstBroken = explanations, append(c.FirstBroken, f.composite.FirstBroken(row)...)
			break
		}
	}
	if len(rows) > 1 {
		message := fmt.Sprintf("%d cases have the id %q, and the first violated one is explained; give each case an id of its own", len(rows), f.caseID)
		c.Warnings = slices.Insert(c.Warnings, 0, rca.Warning{Code: "ambiguous-case", Message: message})
	}
	return printPage(cmd, c, func() *page.Page { return report.Report{Result: res, Table: table}.Explain(c) })
}

// findCase returns the rows that have an id.
func findCase(table *logs.Table, id string) ([]int, error) {
	// Near misses are looked for among this many ids, which bounds the time.
	const mostHints = 10_000
	var rows []int
	var others []string
	for row := range table.Rows() {
		if has := table.CaseID(row); has == id {
			rows = append(rows, row)
		} else if has != "" && len(others) < mostHints {
			others = append(others, has)
		}
	}
	switch {
	case len(rows) > 0:
		return rows, nil
	case len(others) == 0:
		return nil, fmt.Errorf(`no case %q: the log's cases have no ids; give each one a "case" key or column`, id)
	}
	return nil, fmt.Errorf("no case %q in the log%s", id, suggest.Hint(id, others))
}

// readingWarnings gives what was odd about a log, after a prefix.
func readingWarnings(prefix string, table *logs.Table) []rca.Warning {
	list := []rca.Warning{}
	for _, w := range table.Warnings() {
		list = append(list, rca.Warning{Code: w.Code, Message: prefix + w.Message})
	}
	return list
}
