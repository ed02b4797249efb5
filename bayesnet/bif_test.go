package bayesnet_test

import (
	"compress/gzip"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/bayesnet"
)

func readBIF(t testing.TB, text string) *bayesnet.Network {
	t.Helper()
	n, err := bayesnet.ReadBIF(strings.NewReader(text), "net")
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return n
}

func writeBIF(t testing.TB, n *bayesnet.Network) string {
	t.Helper()
	var out strings.Builder
	if err := n.WriteBIF(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sameAfterRoundTrip(t testing.TB, n *bayesnet.Network) {
	t.Helper()
	text := writeBIF(t, n)
	if !reflect.DeepEqual(readBIF(t, text), n) {
		t.Errorf("the network changed on its way through\n%s", text)
	}
}

const twoVariables = "variable a { type discrete [2] { 0, 1 }; }\nvariable v { type discrete[2] {0, 1}; }\nprobability (a) { table 0.5, 0.5; }\n"

var spellings = []string{
	twoVariables + "probability ( v | a ) { (1) 0.2, 0.8; (0) 0.9, 0.1; }",
	twoVariables + `probability ("v" "a") { table 0.9 0.2 0.1 8e-1 ; property note = (1, 2) ; }`,
	"probability (v | a) { default 0.9 0.1; (1) 0.2 0.8; }\n" + twoVariables,
	"\ufeffnetwork \"My net\" { // it's mine\r\n property author \"a;b\"; }\r\n/* } */" + twoVariables + "PROBABILITY (v|a) {\r\n(0) .9,.1;\r\n(1) .2,.8;\r\n};\r\n",
	"network n { property url = http://example.org/n; }\n" + twoVariables + "probability (v/* child */|a// parent\n) { (0/**/) .9 .1// rare\n; (1// on\n) .2 .8; }",
	gzipped(twoVariables + "probability ( v | a ) { (1) 0.2, 0.8; (0) 0.9, 0.1; }"),
}

func TestReadBIFSpellings(t *testing.T) {
	for _, text := range spellings {
		wantChance(t, readBIF(t, text), "v", nil, map[string]string{"a": "1"}, 0.8)
		wantChance(t, readBIF(t, text), "v", nil, nil, 0.45)
	}
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	return packed.String()
}

// asBnlearn has R's levels as write.bif leaves them, and a row for which there were no cases.
const asBnlearn = `variable size { type discrete [ 2 ] { [-2.2_0.5], _0.5_1.4] }; }
variable mode { type discrete [ 2 ] { timed out, a|b; n/a }; }
variable v { type discrete [ 2 ] { 0, 1 }; }
probability ( size ) { table 0.5, 0.5; }
probability ( mode ) { table 0.5, 0.5; }
probability ( v | size, mode ) {
  ([-2.2_0.5], timed out) 0.9, 0.1;
  (_0.5_1.4], timed out) 0.8, 0.2;
  ([-2.2_0.5], a|b; n/a) NaN, NaN;
  (_0.5_1.4], a|b; n/a) 0.6, 0.4;
}`

func TestReadBIFAsBnlearnWritesIt(t *testing.T) {
	n := readBIF(t, asBnlearn)
	want := bayesnet.Table{Parents: []string{"size", "mode"}, Rows: [][]float64{{0.9, 0.1}, {0.5, 0.5}, {0.8, 0.2}, {0.6, 0.4}}, Unseen: []int{1}}
	if got := n.Mechanism("v"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := strings.Join(append(n.States("size"), n.States("mode")...), "·"); got != "[-2.2_0.5]·_0.5_1.4]·timed out·a|b; n/a" {
		t.Errorf("the states are %s", got)
	}
}

var badBIF = [][2]string{
	{"", "net:1: expected a variable but found the end of the file"},
	{"<?xml version", "expected a BIF block"},
	{"network n { property mtcause_version = 2; }", "version 2, but only 1"},
	{"variable a { type continuous; }", "the only type supported"},
	{"variable a { type discrete [2] { timed out ok }; }", "2 states are declared, but 3 are listed"},
	{"variable a { type discrete [2] { x, x }; }", `"x" is listed twice`},
	{"variable a { type discrete [2] { x, y", "this { is never closed"},
	{gzipped(twoVariables)[:30], "net: unexpected EOF"},
	{"variable \"a {", `this " is never closed`},
	{twoVariables, `net:2: variable "v" has no probability block`},
	{twoVariables + twoVariables, `net:4: variable "a" is already defined on line 1`},
	{twoVariables + "probability (a) { table 1 0; }", "already has a probability block on line 3"},
	{twoVariables + "probability (v | b) { }", `no variable block for "b"`},
	{twoVariables + "probability (v | v) { }", "cycle: v -> v"},
	{twoVariables + "probability (v | a, a) { default 1 0; }", "listed twice"},
	{twoVariables + "probability (v | a) { (0) 1 0; }", "no row for (1)"},
	{twoVariables + "probability (v | a) { (0) 1 0;\n (0) 1 0; }", `net:5: in the table of "v", a row is given twice`},
	{twoVariables + "probability (v | a) { (2) 1 0; }", `"a" has no state "2"; it has 0, 1`},
	{twoVariables + "probability (v | a) { table 0.9 0.1 0.2 0.8; }", "sum to 1.1, not 1 for (0)"},
	{twoVariables + "probability (v) { table NaN 1; }", "not between 0 and 1"},
	{twoVariables + "probability (v) { table 0,5 0,5; }", "4 chances where 2 are needed"},
	{twoVariables + "probability (v) { table 50% 50%; }", `expected a chance or ; but found "50%"`},
	{twoVariables + "probability (v | " + strings.Repeat("a ", 70) + ") { default 1 0; }", "past the limit"},
}

func TestReadBIFRefuses(t *testing.T) {
	for _, c := range badBIF {
		if _, err := bayesnet.ReadBIF(strings.NewReader(c[0]), "net"); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func oddlyNamed(t testing.TB) *bayesnet.Network {
	n := bayesnet.New()
	states := []string{"timed out", "timed_out", "timed-out", "", "=", `a"; }`, "1.5", "table"}
	add(t, n, "détection 顔", states, bayesnet.Table{Rows: [][]float64{{0.1, 0.2, 0.3, 0.4, 0, 0, 0, 1e-20}}})
	add(t, n, "d_tection__", binary, coin(nil, 1.0/3))
	guessed := coin([]string{"d_tection__"}, 0.1, 0.5)
	guessed.Unseen = []int{1}
	add(t, n, "7", binary, guessed)
	return n
}

func TestAnyNameSurvivesBIF(t *testing.T) { sameAfterRoundTrip(t, oddlyNamed(t)) }

func TestWrittenNetworksGiveTheSameAnswers(t *testing.T) {
	for seed := range uint64(200) {
		m := randomModel(rand.New(rand.NewPCG(seed, 3)))
		target := m.names[len(m.names)-1]
		want, _ := m.joint(target, nil, nil)
		got, err := readBIF(t, writeBIF(t, m.network(t))).Query(target, nil, nil)
		if err != nil || math.Abs(got.Probability("0")-want["0"]) > 1e-12 {
			t.Fatalf("seed %d: got %v, %v, want %v", seed, got, err, want)
		}
	}
}

func FuzzReadBIF(f *testing.F) {
	f.Add(writeBIF(f, oddlyNamed(f)))
	f.Add(asBnlearn)
	for _, text := range spellings {
		f.Add(text)
	}
	for _, c := range badBIF {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := bayesnet.ReadBIF(strings.NewReader(text), "net")
		if err != nil {
			return
		}
		sameAfterRoundTrip(t, n)
		names := n.Variables()
		if _, err := n.Query(names[len(names)-1], nil, nil); err != nil {
			t.Error(err)
		}
	})
}
