package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/next"
	"github.com/mtcause/mtcause/internal/plan/reorder"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

func (f *planFlags) planNext(cmd *cobra.Command, paths []string) (*planned, error) {
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return nil, err
	}
	if err := checkPlanSize(f.cases, len(table.Columns())); err != nil {
		return nil, err
	}
	result, err := analyse(cmd, table, opts)
	if err != nil {
		return nil, err
	}
	p := &planned{Plan: next.Plan(table, result, next.Options{Cases: f.cases, Space: f.space, Rand: f.rand()})}
	switch {
	case len(p.Cases) > 0:
		p.heading = wording.Counted(len(p.Cases), "case") + " to settle what the log leaves open"
		p.sentences = []string{"Run them, add them to the log, and analyse it again."}
	case len(p.Warnings) > 0:
		p.heading = "No case that can be run would settle more"
	case !slices.ContainsFunc(result.Invariants, func(inv rca.Invariant) bool { return inv.Violations > 0 }):
		p.heading = "The log has no violation to explain"
		p.sentences = []string{"To look for one in combinations that it lacks, plan without a log: use --vary or --experiment."}
	case slices.ContainsFunc(result.Invariants, func(inv rca.Invariant) bool { return inv.Violations > 0 && inv.Violations == inv.Checked }):
		p.heading = "An invariant is violated in every case, so the log gives no lead"
		p.sentences = []string{"Check the invariant. To look for a case in which it holds, plan without a log: use --vary or --experiment."}
	default:
		p.heading = "The log leaves nothing open"
		p.sentences = []string{"Every component is a suspect or is cleared."}
	}
	p.Warnings = append(p.Warnings, slices.DeleteFunc(loopWarnings(paths), func(w rca.Warning) bool { return w.Code != warning.PlannedAside })...)
	return p, nil
}

func (f *planFlags) planOrder(cmd *cobra.Command, paths []string) (*planned, error) {
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return nil, err
	}
	n := min(cmp.Or(f.cases, table.Rows()), table.Rows())
	if err := checkPlanSize(n, len(table.Names(logs.Factor, logs.Component))); err != nil {
		return nil, err
	}
	places, err := reorder.Order(table, f.reorder.value, func() (*rca.Result, error) { return analyse(cmd, table, opts) })
	if err != nil {
		return nil, err
	}
	p := &planned{Plan: reorder.Plan(table, places[:n], f.space)}
	p.heading = fmt.Sprintf("%s, ordered by %s", wording.Counted(n, "case"), reorder.Title(f.reorder.value))
	return p, nil
}
