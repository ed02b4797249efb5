package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
)

func separate(text, x, y string, given ...string) (*Separation, error) {
	g, err := ParseIndependences(strings.NewReader(text), "g")
	if err != nil {
		return nil, err
	}
	return g.Separate(x, y, given)
}

// pattern writes a graph with directions only where they make a collider of variables that
// are not adjacent, which is all that its independences depend on.
func pattern(g *dag.Graph, selected string) string {
	text := "pdag { " + strings.Join(g.Nodes(), " ") + " " + selected + " [selected]\n"
	for _, child := range g.Nodes() {
		for _, parent := range g.Parents(child) {
			apart := func(other string) bool {
				return other != parent && !g.HasEdge(other, parent) && !g.HasEdge(parent, other)
			}
			arrow := "--"
			if slices.ContainsFunc(g.Parents(child), apart) {
				arrow = "->"
			}
			text += fmt.Sprintln(parent, arrow, child)
		}
	}
	return text + "}"
}

func TestAPatternWithSelectionSeparatesWhatItsGraphDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 1500 {
		g, names := dag.New(), strings.Split("abcdefg", "")
		shuffle := func() { rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] }) }
		shuffle()
		for i, name := range names {
			g.AddNode(name)
			for _, earlier := range names[:i] {
				if rng.IntN(3) == 0 {
					g.AddEdge(earlier, name)
				}
			}
		}
		shuffle()
		text, given := pattern(g, names[2]), names[3:3+rng.IntN(3)]
		separates := func(set []string) bool {
			is, _ := dsep.Separated(g, names[:1], names[1:2], union(set, names[2:3]))
			return is
		}
		got, err := separate(text, names[0], names[1], given...)
		if err != nil || got.Separated != separates(given) {
			t.Fatalf("%s and %s given %v: %+v, %v in %s", names[0], names[1], given, got, err, text)
		}
		for _, set := range [][]string{got.MinimalSeparator, got.SmallestSeparator} {
			if set == nil && got.Separated || set != nil && !separates(set) {
				t.Fatalf("%#v is given as a separator of %v in %s", set, names[:2], text)
			}
		}
	}
}

func TestOpenPathsOfPartialGraphs(t *testing.T) {
	for _, c := range []struct{ text, given, want string }{
		{"dag { x -> s <- y; s [selected] }", "", "x -> s <- y"},
		{"mag { x <-> m <- y }", "m", "x <-> m <- y"},
		{"mag { x -- m -> y }", "", "x -- m -> y"},
		{"pag { x @-> m <-@ y }", "", ""},
		{"pag { x @-> m <-@ y }", "m", "x @-> m <-@ y"},
		{"pag { y @-@ m @-@ x }", "", "x @-@ m @-@ y"},
		{"pag { y @-@ m @-@ x }", "m", ""},
		{"pag { y --@ m --@ x }", "", "x @-- m @-- y"},
		{"pdag { x <-> m -- y }", "m", ""},
		{"graph { x -- m -- y }", "m", ""},
		{"digraph { edge [dir=both, arrowtail=none, arrowhead=none] 0 [label=x] 1 [label=y] 0 -> 1 }", "", "x -- y"},
		{"pdag { x -- a -- y -- b -- x }", "", "g: any directions for the undirected edges at"},
		{"dag { x -> y; y [s] }", "", `the graph marks "y" as selected`},
	} {
		s, err := separate(c.text, "x", "y", strings.Fields(c.given)...)
		if err == nil && s.Path.String() != c.want || err != nil && (c.want == "" || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%s given %q: %+v, %v; want %q", c.text, c.given, s, err, c.want)
		}
	}
}

// FuzzIndependences checks that each edge of a file is in the graph that stands for it.
func FuzzIndependences(f *testing.F) {
	f.Add("pag { a @-> b <-> c @-@ d --@ e -- {f g}; f [s] }")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ParseIndependences(strings.NewReader(text), "g")
		if err != nil {
			return
		}
		for _, e := range m.open {
			if !m.store().Joined(e.A, e.B) {
				t.Errorf("the edge %v is lost", e)
			}
		}
	})
}
