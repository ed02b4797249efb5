package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/logs"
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
	cmd.Flags().StringVar(&f.graph, "graph", "", "the graph to test, a DOT or dagitty `file`")
	cmd.Flags().Float64Var(&f.alpha, "alpha", check.DefaultAlpha, "the greatest chance of rejecting a graph that is right")
	cmd.Flags().IntVar(&f.maxPairs, "max-pairs", 10_000, "test at most this many pairs of variables")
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
	result := checkResult{report, append([]logs.Warning{}, t.Warnings()...)}
	if err := printResult(cmd, result, result.text); err != nil || !report.Rejected {
		return err
	}
	return fmt.Errorf("%w: the log rejects the graph", errGate)
}

type checkResult struct {
	*check.Report
	Warnings []logs.Warning `json:"warnings"`
}

func (r checkResult) text(w io.Writer) error {
	counts := fmt.Sprintf("%s broken, %s holding, %s untestable", wording.Count(len(r.Broken)), wording.Count(len(r.Holds)), wording.Count(len(r.Untestable)))
	switch {
	case r.Rejected:
		fmt.Fprintf(w, "The log rejects the graph. Implied independences: %s.\n", counts)
	case len(r.Holds) > 0:
		fmt.Fprintf(w, "The log does not contradict the graph. Implied independences: %s.\n", counts)
	case len(r.Untestable) > 0:
		fmt.Fprintf(w, "The log cannot test the graph. Implied independences: %s.\n", counts)
	case !r.Truncated:
		fmt.Fprintln(w, "The graph implies no independence among the logged variables, so no log can contradict it.")
	}
	for _, a := range r.Missing {
		from, to := wording.Line(a.From), wording.Line(a.To)
		if a.Directed {
			fmt.Fprintf(w, "Missing arrow: %s -> %s\n", from, to)
		} else {
			fmt.Fprintf(w, "Missing arrow: %s -> %s, %[1]s <- %[2]s or %[1]s <-> %[2]s (the log cannot tell which)\n", from, to)
		}
	}
	listTests(w, "Broken", r.Broken)
	listTests(w, "Holds", r.Holds)
	listTests(w, "Untestable (too few comparable cases in which both vary)", r.Untestable)
	var notes []logs.Warning
	if r.Truncated {
		notes = append(notes, logs.Warning{Message: "some pairs of variables were not tested; raise --max-pairs"})
	}
	if len(r.Unlogged) > 0 {
		notes = append(notes, logs.Warning{Message: "taken as hidden, since the log lacks them: " + wording.List(r.Unlogged, "and", 10)})
	}
	listWarnings(w, append(notes, r.Warnings...))
	return nil
}

func listTests(w io.Writer, title string, tests []check.Test) {
	const most = 15
	if len(tests) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, t := range tests[:min(most, len(tests))] {
		fmt.Fprint(w, "  ", wording.Line(t.String()))
		switch {
		case t.P == nil:
		case *t.P < 1e-20:
			fmt.Fprintf(w, " (p < 1e-20, %s)", wording.Counted(t.Cases, "case"))
		default:
			fmt.Fprintf(w, " (p = %.2g, %s)", *t.P, wording.Counted(t.Cases, "case"))
		}
		if len(t.ExplainedBy) > 0 {
			fmt.Fprintf(w, "\n    this may be due to %s, which the graph leaves out", wording.Line(wording.List(t.ExplainedBy, "and", 6)))
		}
		fmt.Fprintln(w)
	}
	if len(tests) > most {
		fmt.Fprintf(w, "  and %s more; --format json lists them all\n", wording.Count(len(tests)-most))
	}
}

func listWarnings(w io.Writer, warnings []logs.Warning) {
	if len(warnings) > 0 {
		fmt.Fprintln(w)
	}
	for _, warning := range warnings {
		fmt.Fprintln(w, "Warning:", wording.Line(warning.Message))
	}
}
