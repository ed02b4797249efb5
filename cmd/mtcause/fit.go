package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/fit"
	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/questions"
)

func init() { commands = append(commands, newFitCommand) }

type fitFlags struct {
	configFlags
	graph   string
	outputs []string
	prior   float64
	ranges  int
}

func newFitCommand() *cobra.Command {
	var f fitFlags
	cmd := &cobra.Command{
		Use:   "fit LOG... [--graph G] -o NET.bif",
		Short: "Fit a Bayesian network to a log",
		Long: `Fit a table of chances to each variable of a graph, and write the network as BIF.
Without --graph, learn a graph over all the log's variables, with factors before
components and components before invariants.`,
		Example: "  mtcause fit logs.jsonl -o net.bif -o learned.dot",
		Args:    argCount(1, -1),
		RunE:    f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.graph, "graph", "", "the variables and arrows, a DOT or dagitty `file`")
	flags.StringArrayVarP(&f.outputs, "output", "o", nil,
		"write a `file`: the network as .bif, or its graph as .dot or .dagitty (repeatable)")
	flags.Float64Var(&f.prior, "prior", 1, "the weight in cases of each table's uniform prior; 0 gives plain frequencies")
	flags.IntVar(&f.ranges, "ranges", 5, "cut a numeric factor with more values than this into this many ranges")
	return cmd
}

func (f *fitFlags) validate(paths []string) error {
	switch {
	case len(f.outputs) == 0:
		return errors.New("name the file to write with -o NET.bif")
	case !(f.prior >= 0) || math.IsInf(f.prior, 1):
		return fmt.Errorf("--prior is %v; it must be a number of cases, 0 or more", f.prior)
	case f.ranges < 2:
		return fmt.Errorf("--ranges is %d; it must be 2 or more", f.ranges)
	}
	inputs := append([]string{f.graph}, paths...)
	for _, path := range f.outputs {
		if questions.NetworkFormats[extension(path)] == nil {
			return fmt.Errorf("cannot write %s; end its name with .bif, .dot or .dagitty", path)
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return isSameFile(path, input) }) {
			return fmt.Errorf("-o %s would overwrite an input; choose another name", path)
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

func (f *fitFlags) run(cmd *cobra.Command, paths []string) error {
	err := f.validate(paths)
	var g *dag.Graph
	if err == nil && f.graph != "" {
		g, err = readGraphBeside(cmd, f.graph, paths)
	}
	if err != nil {
		return err
	}
	t, err := f.load(cmd, paths, g)
	if err != nil {
		return err
	}
	meter := progress.Start(cmd.ErrOrStderr(), "fitting")
	fitted, err := fit.Run(cmd.Context(), t, g, f.prior, f.ranges)
	meter.Stop()
	if err != nil {
		return err
	}
	if err := writeOutputs(f.outputs, questions.NetworkFormats, fitted.Network); err != nil {
		return err
	}
	return printPage(cmd, fitted, func() *page.Page { return questions.Fit(fitted, f.outputs) })
}
