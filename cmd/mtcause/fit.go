package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/progress"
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
	cmd.Flags().StringVar(&f.graph, "graph", "", "the variables and arrows, a DOT or dagitty `file`")
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil, "write a `file`: the network as .bif, or its graph as .dot or .dagitty (repeatable)")
	cmd.Flags().Float64Var(&f.prior, "prior", 1, "the weight in cases of each table's uniform prior; 0 gives plain frequencies")
	cmd.Flags().IntVar(&f.ranges, "ranges", 5, "cut a numeric factor with more values than this into this many ranges")
	return cmd
}

// networkWriters holds the formats of -o, by extension.
var networkWriters = map[string]func(*bayesnet.Network, io.Writer) error{
	".bif":     (*bayesnet.Network).WriteBIF,
	".dot":     func(n *bayesnet.Network, w io.Writer) error { return n.Graph().WriteDOT(w) },
	".dagitty": func(n *bayesnet.Network, w io.Writer) error { return n.Graph().WriteDagitty(w) },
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
	for _, path := range f.outputs {
		if networkWriters[strings.ToLower(filepath.Ext(path))] == nil {
			return fmt.Errorf("cannot write %s; end its name with .bif, .dot or .dagitty", path)
		}
		if slices.ContainsFunc(append([]string{f.graph}, paths...), func(input string) bool { return isSameFile(path, input) }) {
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
	fitted, err := discrete.Fit(cmd.Context(), t, g, f.prior, f.ranges)
	meter.Stop()
	if err != nil {
		return err
	}
	for _, path := range f.outputs {
		write := networkWriters[strings.ToLower(filepath.Ext(path))]
		if err := atomicfile.Write(path, func(w io.Writer) error { return write(fitted.Network, w) }); err != nil {
			return err
		}
	}
	return printResult(cmd, fitted, func(w io.Writer) error { return f.describe(w, fitted) })
}

func (f *fitFlags) describe(w io.Writer, fitted *discrete.Fitted) error {
	graph := "the given graph"
	if fitted.Learned {
		graph = "a learned graph"
	}
	fmt.Fprintf(w, "Fitted %s to %s on %s, and wrote %s.\n\n", wording.Counted(len(fitted.Variables), "variable"),
		wording.Counted(fitted.Cases, "case"), graph, wording.Line(wording.List(f.outputs, "and", 5)))
	for _, v := range fitted.Variables {
		line := v.Name
		if len(v.Parents) > 0 {
			line += " <- " + strings.Join(v.Parents, ", ")
		}
		fmt.Fprintln(w, " ", wording.Line(line))
		if v.UnseenRows == 0 {
			continue
		}
		var example []string
		for i, state := range v.Unseen[0] {
			example = append(example, v.Parents[i]+"="+state)
		}
		fmt.Fprintf(w, "      no cases for %s of %s", wording.Count(v.UnseenRows), wording.Counted(v.Rows, "row"))
		if len(example) > 0 {
			fmt.Fprint(w, ", such as ", wording.Line(strings.Join(example, ", ")))
		}
		fmt.Fprintln(w)
	}
	listWarnings(w, fitted.Warnings)
	return nil
}
