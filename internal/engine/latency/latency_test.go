package latency

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// window has traces in which so many services work one after another, each for a log-normal
// time. On the heavy route, which a part of the traces take, each needs ten times as long.
func window(rng *rand.Rand, traces, services int, heavy float64, delay func(service int) float64) *calltree.Window {
	w := &calltree.Window{}
	for _, route := range []string{"light", "heavy"} {
		for service := range services {
			w.Operations = append(w.Operations, calltree.Operation{Owner: fmt.Sprintf("s%02d", service), Route: route})
		}
	}
	for i := range traces {
		first, ms := 0, 10.0
		if rng.Float64() < heavy {
			first, ms = services, 100
		}
		t := calltree.Trace{ID: fmt.Sprint(i), Roots: 1, Entries: 1, Timed: true, Spans: make([]calltree.Span, services)}
		var waited time.Duration
		for service := services - 1; service >= 0; service-- {
			own := time.Duration((ms*math.Exp(rng.NormFloat64()/2) + delay(service)) * 1e6)
			waited += own
			t.Spans[service] = calltree.Span{Own: own, Waited: waited, Operation: int32(first + service), FirstChild: int32(service + 1)}
		}
		w.Traces = append(w.Traces, t)
	}
	return w
}

func noDelay(int) float64 { return 0 }

// The heavy route grows from 30% to 70% of the traces, and the first service slows by 50 ms.
func TestIntervalsCoverAndNoInnocentIsNamed(t *testing.T) {
	const runs, services = 300, 4
	rng := rand.New(rand.NewPCG(1, 2))
	delay := func(service int) float64 { return 50 * float64(1-min(service, 1)) }
	covered, alarms := 0, 0
	for range runs {
		found, err := Compare(t.Context(), window(rng, 150, services, 0.3, noDelay), window(rng, 150, services, 0.7, delay))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range found.Services {
			truth := 0.0
			if s.Component == "s00" {
				truth = 50
			} else if s.Regression {
				alarms++
			}
			if s.IntervalMS[0] <= truth && truth <= s.IntervalMS[1] {
				covered++
			}
		}
	}
	if rate := float64(covered) / (runs * services); rate < 0.93 || rate > 0.975 || alarms > runs/100 {
		t.Errorf("the intervals cover %.3f of the changes, and %d innocent services are named", rate, alarms)
	}
}

func TestSampledSharesAgreeWithEnumeration(t *testing.T) {
	const services, limit = 14, 300 * time.Millisecond
	rng := rand.New(rand.NewPCG(3, 4))
	all := func(*calltree.Trace) bool { return true }
	normal := newSample(window(rng, 100, services, 0, noDelay), all)
	target := newSample(window(rng, 3, services, 0, func(service int) float64 { return 20 + 5*float64(service) }), all)
	norms := normal.norms(itself)
	r := &replay{contrast: setAgainst(normal, target, func(o calltree.Operation) *norm { return norms[o] })}
	for _, trace := range target.traces {
		r.load(trace, everyone)
		exact := r.shares(limit, 1<<services)
		sampled := r.shares(limit, 4000)
		if len(exact) != services || math.Abs(sum(exact)-1) > 1e-9 {
			t.Fatalf("the exact shares are %v", exact)
		}
		for player := range exact {
			if math.Abs(exact[player]-sampled[player]) > 0.02 {
				t.Errorf("player %d has %v, but is given %v", player, exact[player], sampled[player])
			}
		}
	}
}
