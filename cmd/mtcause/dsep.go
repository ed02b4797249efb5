package main

import (
	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ask/graph"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/questions"
)

func init() { commands = append(commands, newDsepCommand) }

func newDsepCommand() *cobra.Command {
	var given []string
	cmd := &cobra.Command{
		Use:   "dsep GRAPH X Y",
		Short: "Say whether a graph makes two variables independent",
		Long: `Say whether the given variables block every path between X and Y, show an open
path if they do not, and name a minimal set that does.

GRAPH is a DOT or dagitty file. X and Y may each list several names with commas.`,
		Example: "  mtcause dsep pipeline.dot seg v --given mask",
		Args:    argCount(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			g, err := parseFile(cmd, args[0], graph.ParseIndependences)
			if err != nil {
				return err
			}
			result, err := g.Separate(args[1], args[2], given)
			if err != nil {
				return err
			}
			return printPage(cmd, result, func() *page.Page { return questions.Separation(result) })
		},
	}
	cmd.Flags().StringArrayVar(&given, "given", nil, "a `variable` whose state is known (repeatable)")
	return cmd
}
