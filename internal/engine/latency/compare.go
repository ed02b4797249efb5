package latency

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/evidence"
)

// A Comparison is the change of speed from one window to another.
type Comparison struct {
	// Services holds every service of either window, the most slowed first.
	Services []Slowed
	// Slow counts the later traces over the limit, if there is one.
	Slow int
	// Use is the change in the rate of slow traces that is left with every service at the other
	// window's speed. It comes of other calls, or more of them.
	Use float64
	// stillSlow is the rate of slow traces with every service mended, and slowRate that with none.
	stillSlow, slowRate float64
	// Unmatched is the part of the later window's own time that is spent in operations
	// which the earlier one lacks, and NewIn names their services, the most time first.
	Unmatched float64
	NewIn     []string
}

// Slowed is one service's change, and what came of it.
type Slowed struct {
	Change
	// Regression is set if it is noticeably slower, and requests wait for that.
	// Improvement is the same with the two windows swapped.
	Regression  bool `json:"regression"`
	Improvement bool `json:"improvement"`
	// DelayMS is what its repair alone would take off each trace that holds it. It is nil
	// unless it is clearly and noticeably slower.
	DelayMS *float64 `json:"delay_ms"`
	// FixAlone counts the slow traces that this repair would bring within the limit. It is
	// nil without a limit, and for a service that is no regression.
	FixAlone *int `json:"fix_alone_traces"`

	// Rate is its Shapley value in the rate of slow traces, and negative for an improvement.
	Rate float64 `json:"-"`
	// Noticeable is set if its change, taken as it is, would be enough for a regression, and
	// Sure if the traces show that.
	Noticeable, Sure bool `json:"-"`
}

// Compare finds the services that are slower or faster after than before.
func Compare(ctx context.Context, before, after *calltree.Window) (*Comparison, error) {
	windows := [2]*calltree.Window{before, after}
	var samples [2]*sample
	parallel.For(2, func(i int) { samples[i] = newSample(windows[i], func(*calltree.Trace) bool { return true }) })

	var forward, backward *Comparison
	parallel.Do(
		func() { forward = slowed(ctx, samples[0], samples[1], after.Limit) },
		func() { backward = slowed(ctx, samples[1], samples[0], before.Limit) },
	)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for i, s := range backward.Services {
		if now := &forward.Services[i]; s.Regression && now.ChangeMS < 0 {
			now.Improvement = true
			now.Rate = -s.Rate
		}
	}
	forward.Use = max(forward.stillSlow-backward.slowRate, 0) - max(backward.stillSlow-forward.slowRate, 0)
	slices.SortStableFunc(forward.Services, func(a, b Slowed) int { return cmp.Compare(b.ChangeMS, a.ChangeMS) })
	return forward, nil
}

// slowed compares in one direction, and lists the services by name. If ctx ends, the result
// is of no use.
func slowed(ctx context.Context, normal, target *sample, limit time.Duration) *Comparison {
	norms := normal.norms(itself)
	c := setAgainst(normal, target, func(o calltree.Operation) *norm { return norms[o] })
	out := &Comparison{Services: []Slowed{}}
	for _, change := range c.changes() {
		out.Services = append(out.Services, Slowed{Change: change})
	}
	c.judge(ctx, out.Services)
	out.Unmatched, out.NewIn = c.unmatched()
	if limit == 0 {
		return out
	}
	regressed := func(service int) bool { return out.Services[service].Regression }
	g := c.play(ctx, limit, regressed)
	out.Slow = len(g.traces)
	all := float64(max(len(target.traces), 1))
	out.slowRate = float64(out.Slow) / all
	r := &replay{contrast: c}
	for _, t := range g.traces {
		if r.load(t, everyone); r.duration(everyone) > limit {
			out.stillSlow += 1 / all
		}
	}
	for service, won := range g.scores {
		if regressed(service) {
			out.Services[service].FixAlone = &won.alone
			out.Services[service].Rate = won.share / all
		}
	}
	return out
}

// judge decides which services are regressions.
func (c *contrast) judge(ctx context.Context, services []Slowed) {
	// Only a service that is clearly and noticeably slower is worth replaying.
	candidates := make([]bool, len(services))
	recovery := c.recovery()
	for service, e := range c.services {
		services[service].Noticeable = e.change > e.drift(e.duration-e.change)+recovery[service]
		candidates[service] = services[service].Noticeable && e.p(0) <= 0.025
	}
	if !slices.Contains(candidates, true) {
		return
	}
	slower := func(service int) bool { return candidates[service] }
	// What a repair takes off, as the first and as the last. Of two slowed calls in parallel,
	// one shows only when the other is mended.
	first := make([]float64, len(services))
	last := make([]float64, len(services))
	r := &replay{contrast: c}
	for _, t := range c.target.traces {
		if r.load(t, slower); len(r.players) == 0 || ctx.Err() != nil {
			continue
		}
		mended := r.duration(everyone)
		for player, service := range r.players {
			first[service] += float64(t.Duration() - r.duration(only(player)))
			last[service] += float64(r.duration(allBut(player)) - mended)
		}
	}

	tests := c.tests()
	for service, e := range c.services {
		s := &services[service]
		if !slower(service) {
			continue
		}
		n := float64(e.traces)
		delay := first[service] / n
		drift := e.drift(e.duration-delay) + recovery[service]
		// Its share is the part of the rise that requests wait for.
		share := max(first[service], last[service]) / n / e.change
		p := e.p(drift) * tests
		s.DelayMS = new(milliseconds(delay))
		s.Noticeable = e.change > drift
		s.Sure = evidence.Measure{P: p, Least: 1, Most: 1}.Status() == evidence.Suspect
		s.Regression = evidence.Measure{P: p, Least: share, Most: share}.Status() == evidence.Suspect
	}
}

// recovery returns, by service, the part of its change that comes of doing work where it used to
// fail fast. A service that refuses its calls is not better, and one that is back is not slower.
func (c *contrast) recovery() []float64 {
	rise := make([]float64, len(c.services))
	for operation, n := range c.norms {
		sound := c.target.without(operation, c.target.failed[operation])
		if n == nil || sound.spans == 0 {
			continue
		}
		failed := c.normal.failed[n.sources[0]] // in a comparison, a norm has one source
		usual := c.normal.without(n.sources[0], failed)
		recovered := sound.spans - float64(len(c.target.own[operation]))*usual.spans/float64(len(n.own))
		if usual.spans == 0 {
			usual = sound
		}
		service := c.serviceOf[operation]
		rise[service] += max(recovered, 0) * max(usual.mean()-failed.mean(), 0) / float64(c.services[service].traces)
	}
	return rise
}

// drift is the rise that a regression must exceed, where requests would take so long without
// it. Any two real windows differ, and enough traces make that significant. So the service
// must have doubled its time and added 5% to the request, or else have added 15%. Quiet
// windows of real systems stay within those bounds; see docs/accuracy.md.
func (e *estimate) drift(request float64) float64 {
	request = max(request, 0)
	return min(max(e.usual, 0.05*request), 0.15*request)
}

// unmatched returns the part of the target's own time that has no norm, and whose it is.
func (c *contrast) unmatched() (part float64, services []string) {
	var total float64
	spent := map[string]float64{}
	for i, operation := range c.target.operations {
		own := sum(c.target.own[i])
		total += own
		if c.norms[i] == nil && own > 0 {
			part += own
			spent[operation.Owner] += own
		}
	}
	services = slices.SortedFunc(maps.Keys(spent), func(a, b string) int {
		return cmp.Or(cmp.Compare(spent[b], spent[a]), cmp.Compare(a, b))
	})
	return part / max(total, 1), services
}
