package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/questions"
)

func init() { commands = append(commands, newCheckCommand) }

type checkFlags struct {
	configFlags
	graph    string
	alpha    float64
	maxPairs int
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check LOG... --graph G",
		Short: "Test a causal graph against a log",
		Long: `Test the independences that a graph implies on the cases of a log, and suggest
the arrows that are missing. Exits with 1 if the log rejects the graph.`,
		Example: "  mtcause check logs.jsonl --graph pipeline.dot",
		Args:    argCount(1, -1),
		RunE:    f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.graph, "graph", "", "the graph to test, a DOT or dagitty `file`")
	flags.Float64Var(&f.alpha, "alpha", check.DefaultAlpha, "the greatest chance of rejecting a graph that is right")
	flags.IntVar(&f.maxPairs, "max-pairs", 10_000, "test at most this many pairs of variables")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case f.graph == "":
		return errors.New("name the graph to test with --graph FILE")
	case !(f.alpha > 0 && f.alpha < 1):
		return fmt.Errorf("--alpha is %v; it must be between 0 and 1, such as 0.05", f.alpha)
	case f.maxPairs < 1:
		return fmt.Errorf("--max-pairs is %d; it must be 1 or more", f.maxPairs)
	}
	g, err := readGraphBeside(cmd, f.graph, paths)
	if err != nil {
		return err
	}
	t, err := f.load(cmd, paths, g)
	if err != nil {
		return err
	}
	meter := progress.Start(cmd.ErrOrStderr(), "testing")
	report, err := check.Run(cmd.Context(), g, t, f.alpha, f.maxPairs)
	meter.Stop()
	if err != nil {
		return err
	}
	var call shell.Call
	if t.Ready() == nil {
		call = f.call(cmd, paths, nil)
	}
	err = printPage(cmd, report, func() *page.Page { return questions.Check(report, call) })
	if err == nil && report.Rejected {
		return fmt.Errorf("%w: the log rejects the graph", errGate)
	}
	return err
}
