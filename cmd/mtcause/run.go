package main

import (
	"cmp"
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
	command           commandFlags
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run {EXPERIMENT.yaml -o LOG | --vary NAMES -- COMMAND | --changes REV -- COMMAND}",
		Short: "Find the flags, settings or hunks that break a command, or run an experiment",
		Long: `With --vary or --changes, run executes any COMMAND many times, and says what makes
it fail. Exit code 0 passes, 125 cannot judge, and any other fails. In its
arguments {on} stands for the switches that are on, and {NAME} for a variant.
With --changes it runs in a scratch copy, and your files stay as they are.

With an experiment, run draws inputs and component states, executes the command
on each source and follow-up, checks the relations, and logs the cases for analyze.

Run the same command again to resume after an interruption, or with more --cases
to extend the log. LOG.journal keeps what that needs, and the violating inputs.`,
		Example: `  mtcause run --vary=-ffast-math,-fwrapv --vary OPT=-O1,-O2 -- ./check.sh {OPT} {on}
  mtcause run --changes main -- go test ./parser
  mtcause run experiment.yaml -o logs.jsonl
  mtcause run experiment.yaml -o logs.jsonl --replay c17
  mtcause run experiment.yaml -o logs.jsonl --plan plan.jsonl
  mtcause run experiment.yaml -o logs.jsonl --until-decided --budget 500`,
		Args:        runArgs,
		Annotations: map[string]string{cleansUp: "yes"},
		RunE:        f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.log, "output", "o", "", "the log to write or resume, a .jsonl `FILE`")
	flags.IntVar(&f.cases, "cases", 0, "run until the log has `N` random cases (default: the experiment's)")
	flags.Uint64Var(&f.seed, "seed", 0, "use seed `N` (default: the experiment's)")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` cases at once (default: one for each CPU, or 1 for a COMMAND)")
	flags.StringVar(&f.plan, "plan", "", "append the cases of a plan `FILE`, not random ones")
	flags.StringVar(&f.replay, "replay", "", "run the case with this `ID` again and show it; the log stays as it is")
	flags.BoolVar(&f.restart, "restart", false, "discard the log's cases and start again")
	f.loop.register(cmd)
	f.command.register(cmd)
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch extension := filepath.Ext(f.log); {
	case f.log == "" && (!isPlain(cmd) || given("replay")):
		return errors.New("name the log with -o, as in -o logs.jsonl")
	case f.log != "" && extension != ".jsonl" && extension != ".ndjson":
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
	return cmp.Or(f.command.check(cmd), f.loop.check(cmd))
}

func (f *runFlags) load(cmd *cobra.Command, args []string) (*experiment.Experiment, error) {
	if isPlain(cmd) {
		return f.loadCommand(cmd, args)
	}
	return experiment.Load(args[0])
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	e, err := f.load(cmd, args)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("seed") {
		e.Seed = f.seed
	}
	if cmd.Flags().Changed("cases") {
		e.Cases = f.cases
	}
	e.SetDeterministic(f.loop.deterministic)
	var plan *experiment.Plan
	switch {
	case e.Plain() && !cmd.Flags().Changed("replay"):
		return f.runCommand(cmd, e, args)
	case f.loop.untilDecided:
		return f.runLoop(cmd, e, args)
	case cmd.Flags().Changed("replay"):
		replay, err := e.Replay(cmd.Context(), f.log, f.replay)
		if err != nil {
			return err
		}
		if e.Plain() {
			return printPage(cmd, replay, func() *page.Page { return runs.CommandReplay(replay, e.Change() != nil) })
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
	meter := progress.Start(cmd.ErrOrStderr(), "cases run")
	defer meter.Stop()
	warn := firstCrashWarner(cmd.ErrOrStderr())
	run, err := experiment.Open(e, f.log, experiment.Options{
		Jobs: f.jobs, Restart: f.restart,
		Finished: func(r experiment.Record, done, total int) {
			if r.Reason != "" && f.plan == "" { // a loop's batches are small, and its total is unknown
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
