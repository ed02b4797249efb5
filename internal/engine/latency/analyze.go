package latency

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// An Analysis says why some traces of a window are over its limit.
type Analysis struct {
	*ledger.Ledger
	Window *calltree.Window
	// Delays has an entry for each of the ledger's services, in their order.
	Delays []*Delay
}

// A Delay is a service's change from the fast traces to the slow ones.
type Delay struct {
	Change
	// FixAlone counts the slow traces that its repair would bring within the limit.
	FixAlone int `json:"fix_alone_traces"`
	// Assumed is set if most of the change is in operations whose normal time the fast traces
	// do not show. The repair's worth is then the most that it can be.
	Assumed bool `json:"normal_assumed"`
	// UsualMS is its own time in each fast trace that holds it.
	UsualMS float64 `json:"-"`
}

// Delay returns that of a service, or nil.
func (a *Analysis) Delay(service string) *Delay {
	if i := slices.IndexFunc(a.Delays, func(d *Delay) bool { return d.Component == service }); i >= 0 {
		return a.Delays[i]
	}
	return nil
}

// Analyze sets the slow traces of a window against those that are fast and did not fail.
// Only the services that mayBlame accepts are repaired and listed.
func Analyze(ctx context.Context, w *calltree.Window, mayBlame func(service string) bool) (*Analysis, error) {
	fast := newSample(w, func(t *calltree.Trace) bool { return t.Duration() <= w.Limit && !t.Failed() })
	slow := newSample(w, func(t *calltree.Trace) bool { return t.Duration() > w.Limit })
	c := setAgainst(fast, slow, normsAmong(fast, slow))
	blamable := make([]bool, len(c.services))
	for i, e := range c.services {
		blamable[i] = mayBlame(e.name)
	}
	g := c.play(ctx, w.Limit, func(service int) bool { return blamable[service] })

	services, delays := c.assess(g, w.Limit)
	c.countSlowCases(w, services)
	services = slices.DeleteFunc(services, func(s *ledger.Service) bool { return !mayBlame(s.Name) })
	a := &Analysis{Window: w, Ledger: &ledger.Ledger{Invariant: calltree.Latency, State: "slow", Violations: len(slow.traces)}}
	for i := range w.Traces {
		if w.Traces[i].Timed {
			a.Checked++
		}
	}
	a.Enter(services, g.shares)
	for _, s := range a.Services {
		a.Delays = append(a.Delays, delays[s.Name])
	}
	a.OrderFixes(func(mended map[string]bool, candidates []string) map[string]float64 {
		return c.rescued(ctx, w.Limit, mended, candidates)
	})
	return a, ctx.Err()
}

// normsAmong takes an operation's norm from the fast traces. A slowed operation may make every
// trace of its route slow, so other routes serve too. Failing that, a norm is assumed.
func normsAmong(fast, slow *sample) func(calltree.Operation) *norm {
	exact := fast.norms(itself)
	pooled := fast.norms(anywhere)
	usualTransit, far := fast.usualTransit()
	transits := slow.transits()
	noTime := &norm{assumed: true}
	return func(o calltree.Operation) *norm {
		known := cmp.Or(exact[o], pooled[anywhere(o)])
		if o.Client && transits[callOf(o)] != nil && (known == nil || far[callOf(o)]) {
			return cmp.Or(usualTransit, noTime)
		}
		return cmp.Or(known, noTime)
	}
}

// assess gathers the evidence about each service.
func (c *contrast) assess(g *game, limit time.Duration) (services []*ledger.Service, delays map[string]*Delay) {
	// The excess over assumed norms, and over those of no time at all.
	assumed := make([]float64, len(c.services))
	whole := make([]float64, len(c.services))
	for operation, n := range c.norms {
		if n.assumed {
			assumed[c.serviceOf[operation]] += c.totalExcess(operation)
		}
		if len(n.own) == 0 {
			whole[c.serviceOf[operation]] += c.totalExcess(operation)
		}
	}
	usual := c.normal.meanOwn()
	slow := float64(max(len(g.traces), 1))
	tests := c.tests()
	// A constant delay that is hidden in a service's usual time matters if, without that time,
	// more than a trifle of the slow traces would be within the limit.
	hidden := repair.Trifle * float64(limit)
	if overshoots := g.overshoots(limit); len(overshoots) > 0 {
		hidden = max(hidden, float64(overshoots[int(repair.Trifle*slow)]))
	}

	delays = map[string]*Delay{}
	for i, change := range c.changes() {
		e := c.services[i]
		won := g.scores[i]
		excess := max(e.change*float64(e.traces), 0)
		delays[e.name] = &Delay{Change: change, FixAlone: won.alone, Assumed: assumed[i] > excess/2, UsualMS: milliseconds(usual[e.name])}

		s := &ledger.Service{Name: e.name, Measure: ledger.Measure(won.share, float64(won.alone), len(g.traces)), FixAlone: float64(won.alone)}
		s.P = e.p(0) * tests
		s.Lead = math.Log1p(milliseconds(excess / slow))
		s.Unrepaired = e.traces > 0 && usual[e.name] >= hidden
		if whole[i] > excess/2 {
			// Against no time at all, any large part of a trace would pass for its cause. So it
			// must be shown that, in more than a trifle of them, no repair of the others is enough.
			s.Least = min(s.Least, stats.Wilson(float64(won.needed), slow)[0]-repair.Trifle)
		}
		if won.share > 0 && change.Operation != nil {
			s.Reason = wording.Milliseconds(change.ChangeMS) + ", most in " + change.Place()
		}
		services = append(services, s)
	}
	return services, delays
}

// overshoots returns by how much each slow trace is over the limit, sorted.
func (g *game) overshoots(limit time.Duration) (all []time.Duration) {
	for _, t := range g.traces {
		all = append(all, t.Duration()-limit)
	}
	slices.Sort(all)
	return all
}

// countSlowCases counts the traces, fast or slow, in which a service has half of its change or more.
func (c *contrast) countSlowCases(w *calltree.Window, services []*ledger.Service) {
	totals := map[int]float64{}
	for i := range w.Traces {
		t := &w.Traces[i]
		eachService(t, totals, c.excess, func(service int, excess float64) {
			if !t.Timed || excess < c.services[service].change/2 {
				return
			}
			services[service].Cases++
			if t.Duration() > w.Limit {
				services[service].Violated++
			}
		})
	}
}

// meanOwn gives each service's own time, for each trace that holds it.
func (s *sample) meanOwn() map[string]float64 {
	mean := map[string]float64{}
	traces := map[string]float64{}
	totals := map[string]float64{}
	own := func(span calltree.Span) (string, float64) {
		return s.operations[span.Operation].Owner, float64(span.Own)
	}
	for _, t := range s.traces {
		eachService(t, totals, own, func(service string, total float64) {
			traces[service]++
			mean[service] += (total - mean[service]) / traces[service]
		})
	}
	return mean
}

// rescued counts, for each candidate, the slow traces that would be within the limit if it
// were repaired along with those that are mended.
func (c *contrast) rescued(ctx context.Context, limit time.Duration, mended map[string]bool, candidates []string) map[string]float64 {
	counts := map[string]float64{}
	r := &replay{contrast: c}
	name := func(player int) string { return c.services[r.players[player]].name }
	repairable := make([]bool, len(c.services))
	for i, e := range c.services {
		repairable[i] = mended[e.name] || slices.Contains(candidates, e.name)
	}
	already := 0.0
	for _, t := range c.target.traces {
		if ctx.Err() != nil {
			break
		}
		r.load(t, func(service int) bool { return repairable[service] })
		done := make([]bool, len(r.players))
		for player := range done {
			done[player] = mended[name(player)]
		}
		if r.duration(func(p int) bool { return done[p] }) <= limit {
			already++
			continue
		}
		for next := range r.players {
			if !done[next] && r.duration(func(p int) bool { return done[p] || p == next }) <= limit {
				counts[name(next)]++
			}
		}
	}
	for _, next := range candidates {
		counts[next] += already
	}
	return counts
}
