package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/wording"
)

func init() { commands = append(commands, newAdjustCommand) }

func newAdjustCommand() *cobra.Command {
	var maxSets int
	cmd := &cobra.Command{
		Use:   "adjust GRAPH X Y",
		Short: "List what to adjust for to measure the effect of X on Y",
		Long: `List the minimal sets of variables within which to compare cases, so that the
difference is the effect of X on Y. Also give the set with the lowest variance,
and a front-door set, which can work where no adjustment does.

GRAPH is a DOT or dagitty file. X and Y may each list several names with commas.`,
		Example: "  mtcause adjust pipeline.dot seg v",
		Args:    argCount(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			if maxSets < 1 {
				return fmt.Errorf("--max-sets is %d; it must be 1 or more", maxSets)
			}
			g, x, y, err := readQuestion(cmd, args)
			if err != nil {
				return err
			}
			result, err := findAdjustments(g, x, y, maxSets)
			if err != nil {
				return err
			}
			return printResult(cmd, result, result.text)
		},
	}
	cmd.Flags().IntVar(&maxSets, "max-sets", 100, "list at most this many minimal sets")
	return cmd
}

type adjustments struct {
	MinimalSets  [][]string `json:"minimal_sets"`
	Truncated    bool       `json:"truncated"`
	Optimal      []string   `json:"optimal"`
	FrontDoor    []string   `json:"front_door"`
	Identifiable bool       `json:"identifiable"`

	x, y string
}

func findAdjustments(g *dag.Graph, x, y []string, maxSets int) (*adjustments, error) {
	sets, err := dsep.MinimalAdjustments(g, x, y)
	if err != nil {
		return nil, err
	}
	a := &adjustments{MinimalSets: [][]string{}, x: nameOrSet(x), y: nameOrSet(y)}
	for set := range sets {
		if a.Truncated = len(a.MinimalSets) == maxSets; a.Truncated {
			break
		}
		a.MinimalSets = append(a.MinimalSets, set)
	}
	slices.SortFunc(a.MinimalSets, func(s, t []string) int { return cmp.Or(len(s)-len(t), slices.Compare(s, t)) })
	if a.Optimal, _, err = dsep.OptimalAdjustment(g, x, y); err != nil {
		return nil, err
	}
	if a.FrontDoor, a.Identifiable, err = dsep.FrontDoor(g, x, y); err != nil {
		return nil, err
	}
	if a.Identifiable = a.Identifiable || len(a.MinimalSets) > 0; !a.Identifiable {
		a.Identifiable, err = dsep.Identifiable(g, x, y)
	}
	return a, err
}

func (a *adjustments) text(w io.Writer) error {
	effect := fmt.Sprintf("effect of %s on %s", a.x, a.y)
	if a.FrontDoor != nil && len(a.FrontDoor) == 0 {
		fmt.Fprintf(w, "No directed path leads from %s to %s, so the graph says that there is no effect.\n", a.x, a.y)
	}
	switch {
	case !a.Identifiable:
		fmt.Fprintf(w, "The %s cannot be identified: no adjustment set or other formula works.\n", effect)
		fmt.Fprintf(w, "Log the hidden causes, or set %s at random in an experiment.\n", a.x)
	case len(a.MinimalSets) == 0 && a.FrontDoor == nil:
		fmt.Fprintf(w, "No adjustment set or front-door set works for the %s.\n", effect)
		fmt.Fprintln(w, "It can be identified, but only by a longer formula of the do-calculus.")
	case len(a.MinimalSets) == 0:
		fmt.Fprintf(w, "No adjustment set works for the %s.\n", effect)
	case len(a.MinimalSets[0]) == 0:
		fmt.Fprintf(w, "No adjustment needed for the %s.\n", effect)
	case len(a.MinimalSets) == 1 && !a.Truncated:
		fmt.Fprintf(w, "To measure the %s, adjust for %s.\n", effect, nameSet(a.MinimalSets[0]))
	default:
		fmt.Fprintf(w, "To measure the %s, adjust for any one of these sets:\n", effect)
		for _, set := range a.MinimalSets {
			fmt.Fprintln(w, " ", nameSet(set))
		}
	}
	if a.Truncated {
		fmt.Fprintf(w, "The list stops at %s; raise --max-sets for more.\n", wording.Counted(len(a.MinimalSets), "set"))
	}
	if len(a.Optimal) > 0 {
		fmt.Fprintln(w, "Lowest variance:", nameSet(a.Optimal))
	}
	if len(a.FrontDoor) > 0 {
		fmt.Fprintln(w, "Front-door set:", nameSet(a.FrontDoor))
	}
	return nil
}
