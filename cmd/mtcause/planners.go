package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/cover"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/plan/flow"
	"github.com/mtcause/mtcause/internal/plan/next"
	"github.com/mtcause/mtcause/internal/plan/reorder"
	"github.com/mtcause/mtcause/internal/render/plans"
	"github.com/mtcause/mtcause/rca"
)

func (f *planFlags) planCovering(cmd *cobra.Command, _ []string) error {
	if f.space == nil {
		varied, err := plan.ParseSpace(f.vary, f.Factors)
		if err != nil {
			return err
		}
		f.space = &varied
	}
	if !cmd.Flags().Changed("strength") {
		f.strength = min(f.strength, len(f.space.Varying()))
	}
	req := cover.Request{Strength: f.strength, Forbidden: f.forbidden, Cases: f.cases, Rand: f.rand()}
	r, err := cover.Plan(*f.space, req)
	if err != nil {
		return err
	}
	return f.deliver(cmd, r, plans.Covering(r))
}

func (f *planFlags) planFlow(cmd *cobra.Command, _ []string) error {
	switch given := cmd.Flags().Changed; {
	case !(f.quality > 0 && f.quality < 1):
		return fmt.Errorf("--quality %v: choose a chance above 0 and below 1, such as 0.99", f.quality)
	case given("max-length") && f.paths.MaxLength < 1:
		return fmt.Errorf("--max-length %d: choose 1 or more edges", f.paths.MaxLength)
	case given("element") && f.cover.value == flow.Paths:
		return errors.New("--element names a node or an edge: choose --cover nodes or --cover edges")
	}
	graph, err := parseFile(cmd, f.flow, flow.Parse)
	if err != nil {
		return err
	}
	f.paths.Cover = f.cover.value
	f.paths.Forbidden = f.forbidden
	r, err := flow.Plan(graph, flow.Request{
		Options: f.paths, Quality: f.quality, Cases: f.cases, Rand: f.rand(),
		Space: f.space, GraphFile: f.flow, ExperimentFile: f.experiment,
	})
	if err != nil {
		return err
	}
	return f.deliver(cmd, r, plans.Flow(r))
}

func (f *planFlags) planNext(cmd *cobra.Command, paths []string) error {
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	if err := plan.CheckSize(f.cases, len(table.Columns())); err != nil {
		return err
	}
	result, err := analyse(cmd, table, opts)
	if err != nil {
		return err
	}
	r := next.Plan(table, result, next.Options{Cases: f.cases, Space: f.space, Rand: f.rand()})
	for _, w := range decide.LogWarnings(paths) {
		if w.Code == warning.PlannedAside { // a plan gives no rates, so the mix does not matter
			r.Warnings = append(r.Warnings, w)
		}
	}
	return f.deliver(cmd, r, plans.Next(r))
}

func (f *planFlags) planOrder(cmd *cobra.Command, paths []string) error {
	table, opts, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	p, err := reorder.Plan(table, reorder.Request{
		Order: f.reorder.value, Cases: f.cases, Space: f.space,
		Analyse: func() (*rca.Result, error) { return analyse(cmd, table, opts) },
	})
	if err != nil {
		return err
	}
	return f.deliver(cmd, p, plans.Reordered(p, f.reorder.value))
}
