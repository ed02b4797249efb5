package dag_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
)

func parse(t testing.TB, text string) *dag.Graph {
	t.Helper()
	g, err := dag.Parse(strings.NewReader(text), "g")
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return g
}

// describe lists each node, in brackets if hidden, and then its arrows.
func describe(g *dag.Graph) string {
	var parts []string
	for _, v := range g.Nodes() {
		if g.Hidden(v) {
			parts = append(parts, "("+v+")")
		} else {
			parts = append(parts, v)
		}
		for _, w := range g.Children(v) {
			parts = append(parts, v+"->"+w)
		}
		for _, w := range g.Spouses(v) {
			if v < w {
				parts = append(parts, v+"<->"+w)
			}
		}
	}
	return strings.Join(parts, " ")
}

var readable = [][2]string{
	{"digraph {}", ""},
	{"\ufeffdigraph G {\r\n\r\n a -> b;\r\n\r\n // done\r\n}\r\n", "a a->b b"},
	{"\xff\xfed\x00a\x00g\x00{\x00a\x00}\x00", "a"},
	{"# made by hand\nSTRICT DiGraph \"my graph\" { /* a -> c\n */ \"a\" -> b; a -> b };", "a a->b b"},
	{"digraph { b; c; a -> {b c} }", "a a->b a->c b c"},
	{"digraph { a, b -> c -> d [label=<<b>x</b>>, weight=-1.5][color=\"#fff\"] }", "a a->c b b->c c c->d d"},
	{"digraph { rankdir=LR; graph [a=b]; node [shape=box] subgraph cluster_0 { label=\"x\"; a -> b } -> c }", "a a->b a->c b b->c c"},
	{"digraph { a:out:s -> b:n; face-detect->v1.2 }", "a a->b b face-detect face-detect->v1.2 v1.2"},
	{"digraph { a -> b [dir=both]; c -> d [dir=back]; a -> d [style=invis] }", "a a<->b b c d d->c"},
	{"digraph { { edge [dir=both] a -> b } a -> c }", "a a->c a<->b b c"},
	{"digraph { a; { node [latent=true] a u } b; w [observed=\"no\"]; x [hidden=\"False\"] }", "a b (u) (w) x"},
	{`digraph { "détection 顔" -> "say \"hi\"" + "\\" }`, `détection 顔 détection 顔->say "hi"\ say "hi"\`},
	{"dag {\nbb=\"0,0,1,1\"\nu [latent,pos=\"1,2\"]\nx [exposure]\ny <- x <- u\nx <-> y [pos=\"1,1\"]\n}", "(u) u->x x x->y x<->y y"},
	{"dag { node [latent] node -> edge }", "edge (node) node->edge"},
	{"dag { a[u] b[l] c[e] d[o] e[a] f [u=0.3] g [] }", "(a) (b) c d e f g"},
	{"c [u]\nx <- c -> y; {x c} -> z", "(c) c->x c->y c->z x x->z y z"},
	{"pdag { a -> b }", "a a->b b"},
	{"digraph { edge [dir=both] a -> b [arrowtail=none]; c -> d [arrowhead=none]; b -> c [arrowtail=vee] }", "a a->b b b<->c c d d->c"},
	{"digraph { a -> b [arrowhead=odot, arrowtail=normal]; a -> c [dir=back, arrowhead=none] }", "a a->b b c c->a"},
	{"digraph { subgraph s { node [latent=true] a } b; subgraph s { c } x -> subgraph s {} }", "(a) b (c) x x->a x->c"},
	{"digraph { subgraph s { a } edge [dir=back] subgraph s { a -> b } subgraph t { x -> subgraph s { c } } }", "a b b->a c c->x x"},
	{`digraph "" { 0 [label=X]; 1 [label="a y"]; 2 [label=L, shape=square];
		0 -> 1 [arrowhead=normal, arrowtail=none, dir=both]; 2 -> 0 [arrowhead=normal, arrowtail=none, dir=both]; }`, "(L) L->X X X->a y a y"},
	{"digraph { 0 [label=X, shape=square]; 1 [label=Y]; 0 -> 1 }", "0 0->1 1"},
}

func TestParse(t *testing.T) {
	for _, c := range readable {
		if got := describe(parse(t, c[0])); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

var refused = [][2]string{
	{"", "g:1: expected digraph { a -> b } or dag { a -> b }, but found the end of the file"},
	{"graph { a -- b }", "undirected edges are not supported"},
	{"mag { a -> b }", "g:1: an arrow of a mag may hide a common cause"},
	{"\nPAG { a -> b }", "g:2: an arrow of a pag may hide a common cause"},
	{"pdag { a -- b }", "undirected edges are not supported"},
	{"digraph { a -> b [dir=both, arrowtail=none, arrowhead=none] }", "undirected edges are not supported"},
	{"digraph { a -> b [dir=both, arrowtail=odot, arrowhead=normal] }", "partly directed edges are not supported"},
	{"dag { a [s] }", "selection nodes are not supported"},
	{"digrap g { a -> b }", `expected digraph { a -> b } or dag { a -> b }, but found "digrap"`},
	{"a,b\n1,0\n", "expected digraph"},
	{`{"case":"a -> b"}`, "expected digraph"},
	{"a -> b\nb -> a", "g:2: the arrows form a cycle"},
	{"dag {\n a -- b }", "g:2: undirected edges are not supported (a -- b)"},
	{"digraph { edge [dir=none] a -> b }", "undirected edges are not supported"},
	{"dag { a @-> b }", "partly directed edges are not supported"},
	{"dag { s [selected] }", "selection nodes are not supported"},
	{"dag {\nseg -> retry\nretry -> crop\ncrop -> seg }", "g:4: the arrows form a cycle: seg -> retry -> crop -> seg"},
	{"dag { a -> a }", "cycle: a -> a"},
	{"dag { a <-> a }", "to itself"},
	{"dag { a -> }", `expected a name but found "}"`},
	{"dag {\n a -> b", `g:1: this "{" is never closed`},
	{"dag {\n \"a -> b\n}", "g:2: this quoted text never ends"},
	{"“a” -> b", "unexpected '“'"},
	{"dag { a → b }", "unexpected '→'"},
	{"dag { a [latent=maybe] }", "neither true nor false"},
	{"dag { a } dag { b }", "a file holds one graph"},
	{"dag {\n d\xe9tect }", "g:2: this line is not UTF-8"},
	{`dag { "" }`, "empty name"},
	{"dag " + strings.Repeat("{", 1000), "nest more than 100 deep"},
}

func TestParseRefuses(t *testing.T) {
	for _, c := range refused {
		if _, err := dag.Parse(strings.NewReader(c[0]), "g"); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.50s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
	_, err := dag.Parse(strings.NewReader("dag { a -> b -> a }"), "g")
	if _, ok := errors.AsType[*dag.CycleError](err); !ok {
		t.Errorf("%v does not wrap a CycleError", err)
	}
}

// FuzzParse checks that whatever is read survives both writers.
func FuzzParse(f *testing.F) {
	for _, c := range append(readable, refused...) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := dag.Parse(strings.NewReader(text), "g")
		if err != nil {
			return
		}
		for _, write := range []func(io.Writer) error{g.WriteDOT, g.WriteDagitty} {
			var out strings.Builder
			if err := write(&out); err != nil {
				t.Fatal(err)
			}
			if got := describe(parse(t, out.String())); got != describe(g) || !slices.Equal((*admg.Graph)(parse(t, out.String())).Adjusted(), (*admg.Graph)(g).Adjusted()) {
				t.Errorf("wrote %s\nread %s", describe(g), got)
			}
		}
	})
}
