package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/plans"
)

// loopFlags are the flags of the closed loop.
type loopFlags struct {
	untilDecided, deterministic bool
	budget                      int
}

func (f *loopFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.untilDecided, "until-decided", false, "choose each case by the verdicts so far, confirm the suspects, and stop")
	cmd.Flags().BoolVar(&f.deterministic, "deterministic", false, "trust that a case always gives the same verdict: run none twice, and confirm by one pair")
	cmd.Flags().IntVar(&f.budget, "budget", 1000, "let the closed loop run at most `N` cases; given with --deterministic or --changes, it also searches for further causes")
}

func (f *loopFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	namesCases := given("cases") || given("plan") || given("replay")
	switch {
	case given("budget") && !f.untilDecided && (namesCases || !isPlain(cmd)):
		return errors.New("--budget bounds the closed loop: add --until-decided, or use --cases")
	case f.untilDecided && namesCases:
		return errors.New("--until-decided chooses the cases: drop --cases, --plan and --replay, and bound it with --budget")
	case f.budget < 1 || f.budget > decide.MaxBudget:
		return fmt.Errorf("--budget %d: choose from 1 to %s", f.budget, wording.Count(decide.MaxBudget))
	}
	return nil
}

func (f *runFlags) runLoop(cmd *cobra.Command, e *experiment.Experiment, args []string) error {
	opts := decide.Options{Budget: f.loop.budget, Hasty: f.loop.deterministic && !cmd.Flags().Changed("budget")}
	var report *decide.Report
	summary, err := f.drive(cmd, e, func(ctx context.Context, run *experiment.Run) (err error) {
		report, err = decide.Run(ctx, e, run, f.log, opts)
		return err
	})
	if err == nil {
		err = decide.DropStalePlanned(summary)
	}
	if err != nil {
		return err
	}
	result := decide.Result{Summary: summary, Loop: report}
	return printPage(cmd, result, func() *page.Page { return plans.Loop(result, f.rerun(cmd, args)) })
}

// rerun describes this run for the next step of its report.
func (f *runFlags) rerun(cmd *cobra.Command, args []string) plans.Rerun {
	return plans.Rerun{
		Same:   typedBut(cmd, "output", "budget", "restart", "format"),
		Single: typedBut(cmd, "output", "budget", "restart", "format", "until-decided", "deterministic", "seed", "cases", "jobs"),
		Log:    f.log, Args: args,
	}
}
