package dag

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// dialect holds the formats in which DOT and dagitty differ.
type dialect struct{ header, hidden, adjusted, twoHeaded string }

// WriteDOT writes the graph for Graphviz. Hidden variables and two-headed arrows
// are dashed, and [Parse] reads the same graph back.
func (g *Graph) WriteDOT(w io.Writer) error {
	return g.write(w, dialect{"digraph", "  %s [latent=true, style=dashed]\n", "  %s [adjusted=true]\n", "  %s -> %s [dir=both, style=dashed]\n"})
}

// WriteDagitty writes the graph for dagitty. [Parse] reads the same graph back.
func (g *Graph) WriteDagitty(w io.Writer) error {
	return g.write(w, dialect{"dag", "  %s [latent]\n", "  %s [adjusted]\n", "  %s <-> %s\n"})
}

var escape = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(name string) string { return `"` + escape.Replace(name) + `"` }

func (g *Graph) write(w io.Writer, d dialect) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, d.header, "{")
	nodes := g.Nodes()
	for _, name := range nodes {
		if g.Hidden(name) {
			fmt.Fprintf(out, d.hidden, quote(name))
		} else {
			fmt.Fprintf(out, "  %s\n", quote(name))
		}
	}
	for _, name := range g.store().Adjusted() {
		fmt.Fprintf(out, d.adjusted, quote(name))
	}
	for _, name := range nodes {
		for _, child := range g.Children(name) {
			fmt.Fprintf(out, "  %s -> %s\n", quote(name), quote(child))
		}
		for _, spouse := range g.Spouses(name) {
			if name < spouse {
				fmt.Fprintf(out, d.twoHeaded, quote(name), quote(spouse))
			}
		}
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}
