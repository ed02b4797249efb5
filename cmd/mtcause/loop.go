package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

const maxBudget = 100_000

// loopFlags are the flags of the closed loop.
type loopFlags struct {
	untilDecided bool
	budget       int
}

func (f *loopFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.untilDecided, "until-decided", false, "choose each case by the verdicts so far, confirm the suspects, and stop")
	cmd.Flags().IntVar(&f.budget, "budget", 1000, "with --until-decided, run at most `N` cases")
}

func (f *loopFlags) check(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case given("budget") && !f.untilDecided:
		return errors.New("--budget bounds the closed loop: add --until-decided, or use --cases")
	case f.untilDecided && (given("cases") || given("plan") || given("replay")):
		return errors.New("--until-decided chooses the cases: drop --cases, --plan and --replay, and bound it with --budget")
	case f.budget < 1 || f.budget > maxBudget:
		return fmt.Errorf("--budget %d: choose from 1 to %s", f.budget, wording.Count(maxBudget))
	}
	return nil
}

type loopResult struct {
	*experiment.Summary
	Loop *decide.Report `json:"loop"`
}

func (f *runFlags) runLoop(cmd *cobra.Command, e *experiment.Experiment) (err error) {
	var result loopResult
	result.Summary, err = f.drive(cmd, e, func(ctx context.Context, run *experiment.Run) (err error) {
		result.Loop, err = decide.Run(ctx, e, run, f.loop.budget)
		if err != nil && len(run.Records()) == 0 {
			return err
		}
		// Also after an interruption, or the log would pass for all that has run.
		return cmp.Or(err, atomicfile.Write(f.log+decide.PlannedSuffix, func(w io.Writer) error { return decide.WritePlanned(w, run.Records()) }))
	})
	if err == nil {
		err = f.dropStalePlanned(result.Summary)
	}
	if err != nil {
		return err
	}
	return printPage(cmd, result, func() *page.Page { return result.Loop.Page(result.Summary) })
}

// dropStalePlanned removes the planned cases of a log that has none, as after a restart.
func (f *runFlags) dropStalePlanned(s *experiment.Summary) error {
	if s.Aside > 0 {
		return nil
	}
	if err := os.Remove(f.log + decide.PlannedSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// loopWarnings tells whoever analyses the logs of a closed loop which mix they hold.
func loopWarnings(paths []string) (warnings []rca.Warning) {
	for _, path := range paths {
		planned := path + decide.PlannedSuffix
		if strings.HasSuffix(path, ".jsonl"+decide.PlannedSuffix) || strings.HasSuffix(path, ".ndjson"+decide.PlannedSuffix) {
			warnings = append(warnings, rca.Warning{Code: "planned-mix", Message: "The closed loop chose the cases of " + path +
				", so these rates and shares are not those of the experiment's mix. Leave it out to get those."})
		} else if info, err := os.Stat(planned); err == nil && info.Size() > 0 && !slices.Contains(paths, planned) {
			warnings = append(warnings, rca.Warning{Code: warning.PlannedAside, Message: "These are only the closed loop's draws from the stated mix. For what all its cases show, " +
				"give " + planned + " too, or repeat the `run --until-decided` command. For more draws, use `run --cases`."})
		}
	}
	return warnings
}
