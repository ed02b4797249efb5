package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/flow"
	"github.com/mtcause/mtcause/internal/plan/reorder"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/plans"
)

func init() { commands = append(commands, newPlanCommand) }

type planFlags struct {
	analysisFlags
	outputs, forbidden []string
	experiment         string
	cases              int
	seed               uint64

	flow    string
	paths   flow.Options
	cover   choice
	quality float64

	vary     []string
	strength int

	reorder choice

	// space is the experiment's, if one is given.
	space *plan.Space
}

func newPlanCommand() *cobra.Command {
	f := &planFlags{
		cover:   choice{value: flow.Edges, allowed: []string{flow.Paths, flow.Nodes, flow.Edges}},
		reorder: choice{allowed: reorder.Orders},
	}
	cmd := &cobra.Command{
		Use:   "plan [LOG...]",
		Short: "Choose the tests to run next",
		Long: `Plan lists cases for "mtcause run --plan" or any other harness.

  with a LOG               the cases that settle what the log leaves open
  with a LOG and --reorder the log's own cases, in an order that finds faults early
  with --flow              random paths through a graph of the system's routes
  with --vary              few cases in which every pair of states occurs
  with --experiment alone  the same, for an experiment's states and constraints`,
		Example: `  mtcause plan logs.jsonl -o plan.jsonl
  mtcause plan logs.jsonl --reorder additional
  mtcause plan --flow routes.dot --cover nodes --max-length 11 --quality 0.9999
  mtcause plan --vary cache --vary model=v1,v2,v3 --forbid cache=ok,model=v1`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", nil,
		"write the plan to a `file`: "+extensions(plans.Formats)+" (repeatable)")
	flags.StringVar(&f.experiment, "experiment", "", "set only what this experiment `file` can set, within its constraints")
	flags.IntVar(&f.cases, "cases", 0, "plan `N` cases (default: as many as the goal needs)")
	flags.Uint64Var(&f.seed, "seed", 1, "use seed `N`")
	flags.StringArrayVar(&f.forbidden, "forbid", nil, "a `route` such as \"a -> ... -> b\", or states such as a=ok,b=v1, that no case may have (repeatable)")
	flags.StringVar(&f.flow, "flow", "", "draw paths through the DOT graph in this `file`")
	flags.Var(&f.cover, "cover", "what the paths are to cover")
	flags.IntVar(&f.paths.MaxLength, "max-length", 0, "the most edges `N` in a path; needed if the graph has a loop")
	flags.Float64Var(&f.quality, "quality", 0.99, "the least `chance` that each node, edge or path is covered")
	flags.StringArrayVar(&f.paths.Entries, "entry", nil, "a `node` where paths start (repeatable; default: those that no edge enters)")
	flags.StringArrayVar(&f.paths.Exits, "exit", nil, "a `node` where paths end (repeatable; default: those that no edge leaves)")
	flags.StringArrayVar(&f.paths.Elements, "element", nil, "cover only this `node or edge` (repeatable)")
	flags.StringArrayVar(&f.vary, "vary", nil, "a switch `name`, or name=state,state,… (repeatable)")
	flags.IntVar(&f.strength, "strength", 2, "cover the states of every `T` variables together")
	flags.Var(&f.reorder, "reorder", "order the log's cases")
	return cmd
}

// A planner is one way to plan, with the flags that are its own.
type planner struct {
	name  string
	flags []string
	plan  func(cmd *cobra.Command, logs []string) error
}

func (f *planFlags) planner(cmd *cobra.Command, logs []string) (planner, error) {
	// The flags for reading a log are those that analysisFlags registers.
	forLogs := &cobra.Command{}
	new(analysisFlags).register(forLogs)
	var logFlags []string
	forLogs.Flags().VisitAll(func(flag *pflag.Flag) { logFlags = append(logFlags, flag.Name) })
	isYAML := func(path string) bool { return extension(path) == ".yaml" || extension(path) == ".yml" }
	switch given := cmd.Flags().Changed; {
	case slices.ContainsFunc(logs, isYAML):
		return planner{}, errors.New("a YAML file is no log: give an experiment with --experiment")
	case len(logs) > 0 && given("vary"):
		return planner{}, fmt.Errorf("--vary takes no log, so %q is one word too many: join names with commas, as in --vary a,b,c", logs[0])
	case len(logs) > 0 && given("reorder"):
		return planner{"--reorder", append(logFlags, "reorder"), f.planOrder}, nil
	case len(logs) > 0:
		return planner{"a log", logFlags, f.planNext}, nil
	case given("reorder"):
		return planner{}, errors.New("--reorder needs the log whose cases it is to order")
	case given("flow"):
		flags := []string{"flow", "cover", "max-length", "quality", "entry", "exit", "element", "forbid"}
		return planner{"--flow", flags, f.planFlow}, nil
	case given("experiment"):
		return planner{"--experiment alone", []string{"strength", "forbid"}, f.planCovering}, nil
	case given("vary"):
		return planner{"--vary", []string{"vary", "factor", "strength", "forbid"}, f.planCovering}, nil
	}
	return planner{}, errors.New("nothing to plan from: give a log, --flow, --vary or --experiment; see `mtcause plan --help`")
}

func (f *planFlags) run(cmd *cobra.Command, logs []string) error {
	how, err := f.planner(cmd, logs)
	if err != nil {
		return err
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(append(how.flags, "format", "output", "experiment", "cases", "seed"), flag.Name) {
			err = fmt.Errorf("--%s does not go with %s: drop one; see `mtcause plan --help`", flag.Name, how.name)
		}
	})
	switch {
	case err != nil:
		return err
	case cmd.Flags().Changed("cases") && (f.cases < 1 || f.cases > plan.MaxCases):
		return fmt.Errorf("--cases %d: choose from 1 to %s", f.cases, wording.Count(plan.MaxCases))
	}
	if err := checkOutputs(cmd, f.outputs, plans.Formats, append(logs, f.flow, f.experiment)); err != nil {
		return err
	}
	if i := slices.IndexFunc(f.outputs, plan.MayBeLog); i >= 0 {
		return fmt.Errorf("-o %s would replace a log or another file that is no plan: choose another name, or delete the file first", f.outputs[i])
	}
	if cmd.Flags().Changed("experiment") {
		e, err := experiment.Load(f.experiment)
		if err != nil {
			return err
		}
		f.space = new(plan.SpaceOf(e.Mix()))
	}
	return how.plan(cmd, logs)
}

// deliver writes a plan to the files of -o, and prints it.
func (f *planFlags) deliver(cmd *cobra.Command, p plans.Result, text *page.Page) error {
	if err := writeOutputs(f.outputs, plans.Formats, p); err != nil {
		return err
	}
	text.Next(plans.NextStep(p, append(typedBut(cmd, "format"), cmd.Flags().Args()...), f.experiment, f.outputs))
	return printPage(cmd, p, func() *page.Page { return text })
}

// rand returns the plan's random numbers. Their stream is "plan" in ASCII.
func (f *planFlags) rand() *rand.Rand { return rand.New(rand.NewPCG(f.seed, 0x706c616e)) }
