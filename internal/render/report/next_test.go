package report

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/rca"
)

func TestQuietTracesAreOfferedALimit(t *testing.T) {
	window := &calltree.Window{}
	for ms := range 100 {
		span := calltree.Span{Waited: time.Duration(ms+1) * time.Millisecond, FirstChild: 1}
		window.Traces = append(window.Traces, calltree.Trace{Spans: []calltree.Span{span}, Roots: 1, Entries: 1, Timed: true})
	}
	r := Report{Result: &analyze.Result{Result: &rca.Result{}, Traces: window}, Call: shell.Call{Logs: []string{"t.json"}}}
	if got, want := r.Next().Line(), "mtcause analyze t.json --max-latency 95ms"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheCeilingIsExactAndRoundedUp(t *testing.T) {
	for n, want := range map[int64]string{1: "95%", 4: "53%", 30: "9.6%", 300: "1%", 1_000_000: "0.0003%"} {
		res := &analyze.Result{Result: &rca.Result{Cases: 2 * n, Invariants: []rca.Invariant{{Checked: 2 * n}, {Checked: n}}}}
		rate := res.WeakestCeiling().Rate
		if none := (distuv.Binomial{N: float64(n), P: rate}).Prob(0); math.Abs(none-0.05) > 1e-6 {
			t.Errorf("at a rate of %v, %d cases all hold with chance %v", rate, n, none)
		}
		if got := roundedUp(rate); got != want {
			t.Errorf("%d cases: got %s, want %s", n, got, want)
		}
	}
}
