package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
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
			g, x, y, err := readQuestion(cmd, args)
			if err != nil {
				return err
			}
			z, err := graphVariables(g, given...)
			if err != nil {
				return err
			}
			result, err := separate(g, x, y, z)
			if err != nil {
				return err
			}
			return printResult(cmd, result, result.text)
		},
	}
	cmd.Flags().StringArrayVar(&given, "given", nil, "a `variable` whose state is known (repeatable)")
	return cmd
}

// readQuestion reads the arguments GRAPH X Y.
func readQuestion(cmd *cobra.Command, args []string) (g *dag.Graph, x, y []string, err error) {
	if g, err = readGraph(cmd, args[0]); err != nil {
		return nil, nil, nil, err
	}
	if x, err = graphVariables(g, args[1]); err != nil {
		return nil, nil, nil, err
	}
	y, err = graphVariables(g, args[2])
	return g, x, y, err
}

// graphVariables reads arguments that each hold a name, or several with commas.
func graphVariables(g *dag.Graph, args ...string) (names []string, err error) {
	for _, arg := range args {
		if g.Has(arg) {
			names = append(names, arg)
			continue
		}
		for name := range strings.SplitSeq(arg, ",") {
			if name = strings.TrimSpace(name); !g.Has(name) {
				return nil, fmt.Errorf("the graph has no variable %q%s", name, suggest.Hint(name, g.Nodes()))
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

type separation struct {
	Separated         bool     `json:"separated"`
	OpenPath          []string `json:"open_path"`
	MinimalSeparator  []string `json:"minimal_separator"`
	SmallestSeparator []string `json:"smallest_separator"`

	x, y, given []string
	path        dsep.Path
}

func separate(g *dag.Graph, x, y, given []string) (*separation, error) {
	path, open, err := dsep.OpenPath(g, x, y, given)
	if err != nil {
		return nil, err
	}
	s := &separation{Separated: !open, OpenPath: path.Nodes, x: x, y: y, given: given, path: path}
	if s.MinimalSeparator, _, err = dsep.MinimalSeparator(g, x, y); err != nil {
		return nil, err
	}
	s.SmallestSeparator, _, err = dsep.SmallestSeparator(g, x, y)
	return s, err
}

func (s *separation) text(w io.Writer) error {
	pair, given := nameOrSet(s.x)+" and "+nameOrSet(s.y), ""
	if len(s.given) > 0 {
		given = " given " + nameOrSet(s.given)
	}
	if s.Separated {
		fmt.Fprintf(w, "%s are separated%s.\n", pair, given)
	} else {
		fmt.Fprintf(w, "%s are not separated%s.\nOpen path: %s\n", pair, given, wording.Line(s.path.String()))
	}
	switch {
	case s.MinimalSeparator == nil:
		fmt.Fprintln(w, "No set of observed variables separates them.")
	case len(s.MinimalSeparator) == 0:
		fmt.Fprintln(w, "Minimal separator: {} (they are separated when nothing is given)")
	default:
		fmt.Fprintln(w, "Minimal separator:", nameSet(s.MinimalSeparator))
	}
	if len(s.SmallestSeparator) < len(s.MinimalSeparator) {
		fmt.Fprintln(w, "Smallest separator:", nameSet(s.SmallestSeparator))
	}
	return nil
}

func nameSet(names []string) string { return wording.Line("{" + strings.Join(names, ", ") + "}") }

func nameOrSet(names []string) string {
	if len(names) == 1 {
		return wording.Line(names[0])
	}
	return nameSet(names)
}
