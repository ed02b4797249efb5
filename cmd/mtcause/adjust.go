package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/graph"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/questions"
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
			g, err := readGraph(cmd, args[0])
			if err != nil {
				return err
			}
			pair, err := graph.ReadPair(g, args[1], args[2])
			if err != nil {
				return err
			}
			result, err := pair.Adjust(maxSets)
			if err != nil {
				return err
			}
			return printPage(cmd, result, func() *page.Page { return questions.Adjustments(result) })
		},
	}
	cmd.Flags().IntVar(&maxSets, "max-sets", 100, "list at most this many minimal sets")
	return cmd
}
