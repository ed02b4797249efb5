package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/runs"
)

const maxJobs = 1024

func init() { commands = append(commands, newRunCommand) }

type runFlags struct {
	log, plan, replay string
	cases, jobs       int
	seed              uint64
	restart           bool
	loop              loopFlags
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run EXPERIMENT.yaml -o LOG",
		Short: "Test a program against an experiment's relations, and write the log",
		Long: `Run draws inputs and component states, executes the experiment's command on each
source and follow-up, checks the relations, and logs the cases for analyze.

Run the same command again to resume after an interruption, or with more --cases
to extend the log. LOG.journal keeps what that needs, and the violating inputs.`,
		Example: `  mtcause run experiment.yaml -o logs.jsonl
  mtcause run experiment.yaml -o logs.jsonl --replay c17
  mtcause run experiment.yaml -o logs.jsonl --plan plan.jsonl
  mtcause run experiment.yaml -o logs.jsonl --until-decided --budget 500`,
		Args:        argCount(1, 1),
		Annotations: map[string]string{cleansUp: "yes"},
		RunE:        func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.log, "output", "o", "", "the log to write or resume, a .jsonl `FILE`")
	flags.IntVar(&f.cases, "cases", 0, "run until the log has `N` random cases (default: the experiment's)")
	flags.Uint64Var(&f.seed, "seed", 0, "use seed `N` (default: the experiment's)")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` cases at once (default: one for each CPU)")
	flags.StringVar(&f.plan, "plan", "", "append the cases of a plan `FILE`, not random ones")
	flags.StringVar(&f.replay, "replay", "", "run the case with this `ID` again and show it; the log stays as it is")
	flags.BoolVar(&f.restart, "restart", false, "discard the log's cases and start again")
	f.loop.register(cmd)
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch extension := filepath.Ext(f.log); {
	case f.log == "":
		return errors.New("name the log with -o, as in -o logs.jsonl")
	case extension != ".jsonl" && extension != ".ndjson":
		return fmt.Errorf("-o %s: the log is a file of JSON lines, so end its name in .jsonl", f.log)
	case given("cases") && (f.cases < 1 || f.cases > experiment.MaxCases):
		return fmt.Errorf("--cases %d: choose from 1 to %s", f.cases, wording.Count(experiment.MaxCases))
	case given("jobs") && (f.jobs < 1 || f.jobs > maxJobs):
		return fmt.Errorf("--jobs %d: choose from 1 to %d", f.jobs, maxJobs)
	case given("plan") && given("cases"):
		return errors.New("--plan decides the cases: drop --cases")
	case given("replay") && slices.ContainsFunc([]string{"plan", "cases", "seed", "restart"}, given):
		return errors.New("--replay runs one logged case as it was: drop --plan, --cases, --seed and --restart")
	}
	return f.loop.check(cmd)
}

func (f *runFlags) run(cmd *cobra.Command, path string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	e, err := experiment.Load(path)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("seed") {
		e.Seed = f.seed
	}
	if cmd.Flags().Changed("cases") {
		e.Cases = f.cases
	}
	var plan *experiment.Plan
	switch {
	case f.loop.untilDecided:
		return f.runLoop(cmd, e)
	case cmd.Flags().Changed("replay"):
		replay, err := e.Replay(cmd.Context(), f.log, f.replay)
		if err != nil {
			return err
		}
		return printPage(cmd, replay, func() *page.Page { return runs.Replay(replay) })
	case cmd.Flags().Changed("plan"):
		if plan, err = parseFile(cmd, f.plan, e.ReadPlan); err != nil {
			if extension(f.plan) == ".json" && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%w; `mtcause plan` writes lines for a name that ends in .jsonl", err)
			}
			return err
		}
	}
	summary, err := f.drive(cmd, e, func(ctx context.Context, run *experiment.Run) (err error) {
		if plan != nil {
			_, err = run.Planned(ctx, plan)
		} else {
			// What a closed loop drew from the mix counts towards --cases.
			_, err = run.Random(ctx, max(0, e.Cases-decide.Draws(run.Records())))
		}
		return err
	})
	if err == nil {
		err = decide.DropStalePlanned(summary)
	}
	if err != nil {
		return err
	}
	return printPage(cmd, summary, func() *page.Page { return runs.Summary(summary) })
}

// drive opens the log, and shows progress while work runs cases.
func (f *runFlags) drive(
	cmd *cobra.Command, e *experiment.Experiment, work func(context.Context, *experiment.Run) error,
) (*experiment.Summary, error) {
	meter := progress.Start(cmd.ErrOrStderr(), "running")
	defer meter.Stop()
	warn := firstCrashWarner(cmd.ErrOrStderr())
	run, err := experiment.Open(e, f.log, experiment.Options{
		Jobs: f.jobs, Restart: f.restart,
		Finished: func(r experiment.Record, done, total int) {
			if f.loop.untilDecided { // its batches are small, and its total is unknown
				meter.Set(int64(r.Number), 0)
			} else {
				meter.Set(int64(done), int64(total))
			}
			warn(r)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(work(cmd.Context(), run), run.Close()); err != nil {
		if cmd.Context().Err() != nil {
			meter.Stop()
			fmt.Fprintf(cmd.ErrOrStderr(), "mtcause: %s kept; to go on, repeat the command without --restart\n",
				wording.Counted(len(run.Records()), "case"))
		}
		return nil, err
	}
	summary := run.Summary()
	return summary, summary.Broken()
}

// firstCrashWarner tells of the first crash at once, since in a long run it may
// mean that the command is wrong.
func firstCrashWarner(w io.Writer) func(experiment.Record) {
	warned := false
	return func(r experiment.Record) {
		if r.Crash != nil && !warned {
			warned = true
			fmt.Fprintf(w, "mtcause: case %s did not complete, and the run goes on: %s\n",
				r.ID(), wording.Line(r.Crash.Error()))
		}
	}
}
