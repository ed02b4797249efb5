package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/experiment/change"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/plans"
)

// commandFlags are the flags with which run varies a plain command.
type commandFlags struct {
	vary, copy []string
	changes    string
	timeout    time.Duration
}

func (f *commandFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.vary, "vary", nil, "vary a switch `name`, or name=variant,variant,… of a COMMAND (repeatable)")
	flags.StringVar(&f.changes, "changes", "", "vary the hunks between commit `REV` and the working tree")
	flags.StringArrayVar(&f.copy, "copy", nil, "with --changes, give each mix the files in `PATH` that git ignores, such as node_modules (repeatable)")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "count a COMMAND that takes longer as failed")
}

// isPlain reports whether run was given a command to vary, and not an experiment.
func isPlain(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"vary", "changes"}, cmd.Flags().Changed)
}

func runArgs(cmd *cobra.Command, args []string) error {
	switch dash := cmd.ArgsLenAtDash(); {
	case isPlain(cmd) && (dash != 0 || len(args) == 0):
		return errors.New("put the command, and nothing else, after --, as in --vary a,b -- ./check.sh {on}")
	case isPlain(cmd):
		return nil
	case dash == 0 && len(args) > 1:
		return errors.New("say what to vary in the command, with --vary or --changes")
	}
	return argCount(1, 1)(cmd, args)
}

func (f *commandFlags) check(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case given("timeout") && !isPlain(cmd):
		return errors.New("--timeout is for a plain command: an experiment has the key `timeout`")
	case f.timeout <= 0:
		return fmt.Errorf("--timeout %v: choose a time such as 30s", f.timeout)
	case given("changes") && (given("vary") || given("cases") || given("plan")):
		return errors.New("--changes chooses its own cases: drop --vary, --cases and --plan")
	case given("copy") && !given("changes"):
		return errors.New("--copy is for --changes, which alone runs in a scratch copy: drop it")
	case given("vary") && given("plan"):
		return errors.New("--plan needs an experiment: drop it, or write one")
	}
	return nil
}

func (f *runFlags) loadCommand(cmd *cobra.Command, args []string) (_ *experiment.Experiment, err error) {
	c := experiment.Command{Args: args, Timeout: f.command.timeout}
	if !cmd.Flags().Changed("timeout") {
		c.LeastWait = 20 * time.Second // chosen by hand, to outlast the stalls of a busy machine
	}
	if cmd.Flags().Changed("changes") {
		own := []string{f.log, f.log + experiment.JournalSuffix, f.log + decide.PlannedSuffix}
		c.Change, err = change.Read(cmd.Context(), change.Options{
			Revision: f.command.changes, Command: args, Skip: own, IsOutput: decide.IsRunFile, Copy: f.command.copy,
		})
	} else {
		c.Varied, err = decide.ParseVaried(f.command.vary)
	}
	if err != nil {
		return nil, err
	}
	return experiment.ForCommand(c)
}

// runCommand runs random cases, the loop, or one after the other, and prints the answer.
func (f *runFlags) runCommand(cmd *cobra.Command, e *experiment.Experiment, args []string) error {
	given := cmd.Flags().Changed
	if f.log == "" {
		folder, err := os.MkdirTemp("", "mtcause-log-")
		if err != nil {
			return err
		}
		defer os.Remove(folder) // only if no case was logged
		f.log = filepath.Join(folder, "log.jsonl")
		fmt.Fprintf(cmd.ErrOrStderr(), "mtcause: to resume this run if it is cut short, add -o %s\n", f.log)
	}
	if !given("jobs") {
		f.jobs = 1 // most commands write files of fixed names
	}
	var report *decide.Report
	var records []experiment.Record
	summary, err := f.drive(cmd, e, func(ctx context.Context, run *experiment.Run) (err error) {
		if given("cases") || !f.loop.untilDecided && !f.loop.deterministic && e.Change() == nil {
			err = decide.Draw(ctx, e, run, given("cases"))
		}
		if err == nil && !given("cases") {
			report, err = decide.Run(ctx, e, run, f.log, decide.Options{Budget: f.loop.budget, Hasty: !given("budget")})
		}
		records = run.Records()
		return err
	})
	if err == nil {
		err = decide.DropStalePlanned(summary)
	}
	if err != nil {
		return err
	}
	again := f.rerun(cmd, append([]string{"--"}, args...))
	answer := decide.NewAnswer(e, records, summary, report, again.Replay)
	answer.Revision = f.command.changes
	if answer.Ending != decide.NeverJudged && (report == nil || wantsJSON(cmd)) {
		analysis, err := analyzeLogs(cmd, answer.Logs())
		if err != nil {
			return err
		}
		answer.SetAnalysis(analysis)
	}
	if err := printPage(cmd, answer, func() *page.Page { return plans.Command(answer, again) }); err != nil {
		return err
	}
	if answer.Ending == decide.AlwaysFails || answer.Ending == decide.NeverJudged {
		return errors.New("the command passed in no case, so no cause can be found")
	}
	return nil
}

// analyzeLogs is analyze with no flags.
func analyzeLogs(cmd *cobra.Command, paths []string) (*analyze.Result, error) {
	var f analysisFlags
	f.register(&cobra.Command{}) // for the defaults
	log, err := f.read(cmd, paths)
	if err != nil {
		return nil, err
	}
	settings, stop := f.start(cmd)
	defer stop()
	return analyze.Run(cmd.Context(), log, settings, decide.LogWarnings(paths))
}
