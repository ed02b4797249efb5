package query

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// ask returns the chance of a violation.
func ask(t *testing.T, log string, graph *dag.Graph, do States) (float64, rewritten) {
	t.Helper()
	table, err := logs.Read(strings.NewReader(log), "log.jsonl", logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := rca.Analyze(t.Context(), table, rca.Options{Graph: graph})
	if err != nil {
		t.Fatal(err)
	}
	n, err := result.Network("v")
	if err != nil {
		t.Fatal(err)
	}
	q, err := model{table, n}.forceFactors(do, States{}, graph)
	if err != nil {
		t.Fatal(err)
	}
	p, err := n.Query("v", q.do, q.given)
	if err != nil {
		t.Fatal(err)
	}
	return p.Probability(logs.Violated), q
}

func chance(p float64, happens int) float64 { return []float64{1 - p, p}[happens] }

// world has two factors, where → light. Both decide whether blur runs, and blur and
// where each cause violations.
type world struct {
	light [2]float64
	blur  [2][2]float64
}

func violation(where, blur int) float64 { return 1 - (1-0.3*float64(where))*(1-0.6*float64(blur)) }

// log holds a million cases in their exact proportions.
func (w world) log() string {
	var b strings.Builder
	for bits := range 16 {
		where, light, blur, v := bits&1, bits>>1&1, bits>>2&1, bits>>3
		p := 0.5 * chance(w.light[where], light) * chance(w.blur[where][light], blur) * chance(violation(where, blur), v)
		if count := math.Round(1e6 * p); count > 0 {
			fmt.Fprintf(&b, `{"factors":{"where":"w%d","light":%d},"components":{"blur":%d},"invariants":{"v":%d},"count":%.0f}`+"\n", where, 100*light, blur, 1-v, count)
		}
	}
	return b.String()
}

// forced is the chance of a violation with both factors forced.
func (w world) forced(where, light int) float64 {
	p := w.blur[where][light]
	return p*violation(where, 1) + (1-p)*violation(where, 0)
}

func TestAForcedFactorActsThroughTheComponents(t *testing.T) {
	graph, err := dag.Parse(strings.NewReader("dag { where -> {light blur v}; light -> blur -> v }"), "g")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := func() float64 { return 0.1 + 0.8*rng.Float64() }
		w := world{[2]float64{p(), p()}, [2][2]float64{{p(), p()}, {p(), p()}}}
		for _, c := range []struct {
			graph *dag.Graph
			do    States
			want  float64
		}{
			{nil, States{"light": "above 0"}, (w.forced(0, 1) + w.forced(1, 1)) / 2},
			{nil, States{"light": "above 0", "where": "w0"}, w.forced(0, 1)},
			{nil, States{"light": "above 0", "blur": "ok"}, (violation(0, 1) + violation(1, 1)) / 2},
			{graph, States{"where": "w1"}, w.light[1]*w.forced(1, 1) + (1-w.light[1])*w.forced(1, 0)},
		} {
			if got, _ := ask(t, w.log(), c.graph, c.do); math.Abs(got-c.want) > 0.002 {
				t.Errorf("seed %d, do %v: got %.4f, want %.4f", seed, c.do, got, c.want)
			}
		}
	}
}

func TestCasesThatNeverHaveTheForcedStateAreCounted(t *testing.T) {
	w := world{[2]float64{0, 0.5}, [2][2]float64{{0.5, 0.5}, {0.2, 0.8}}}
	got, q := ask(t, w.log(), nil, States{"light": "above 0"})
	if math.Abs(got-w.forced(1, 1)) > 0.002 || math.Abs(q.leftOut-0.5) > 1e-4 {
		t.Errorf("got %.4f with %.4f left out, want %.4f with half", got, q.leftOut, w.forced(1, 1))
	}
}
