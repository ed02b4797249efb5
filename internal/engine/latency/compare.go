package latency

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/engine/evidence"
)

// A Comparison is the change of speed from one window to another.
type Comparison struct {
	// Services holds every service of either window, the most slowed first.
	Services []Slowed
	// Slow counts the later traces over the limit, if there is one.
	Slow int
	// Unmatched is the part of the later window's own time that is spent in operations
	// which the earlier one lacks, and NewIn names their services, the most time first.
	Unmatched float64
	NewIn     []string
}

// Slowed is one service's change, and what came of it.
type Slowed struct {
	Change
	// Regression is set if requests wait noticeably longer for it.
	Regression bool `json:"regression"`
	// DelayMS is what its repair alone would take off each trace that holds it. It is nil
	// unless it is clearly slower.
	DelayMS *float64 `json:"delay_ms"`
	// FixAlone counts the slow traces that this repair would bring within the limit. It is
	// nil without a limit, and for a service that is no regression.
	FixAlone *int `json:"fix_alone_traces"`
	// Violations is its Shapley value in the number of slow traces.
	Violations float64 `json:"-"`
	Debug      []float64
}

// Compare finds the services that are slower after than before.
func Compare(ctx context.Context, before, after *calltree.Window) (*Comparison, error) {
	all := func(*calltree.Trace) bool { return true }
	normal := newSample(before, all)
	norms := normal.norms(itself)
	c := setAgainst(normal, newSample(after, all), func(o calltree.Operation) *norm { return norms[o] })

	out := &Comparison{Services: []Slowed{}}
	for _, change := range c.changes() {
		out.Services = append(out.Services, Slowed{Change: change})
	}
	if err := c.judge(ctx, out.Services); err != nil {
		return nil, err
	}
	if after.Limit > 0 {
		regressed := func(service int) bool { return out.Services[service].Regression }
		game, err := c.play(ctx, after.Limit, regressed)
		if err != nil {
			return nil, err
		}
		out.Slow = len(game.traces)
		for service, won := range game.scores {
			if regressed(service) {
				out.Services[service].FixAlone = &won.alone
				out.Services[service].Violations = won.share
			}
		}
	}
	out.Unmatched, out.NewIn = c.unmatched()
	slices.SortStableFunc(out.Services, func(a, b Slowed) int { return cmp.Compare(b.ChangeMS, a.ChangeMS) })
	return out, nil
}

// judge decides which services are regressions.
func (c *contrast) judge(ctx context.Context, services []Slowed) error {
	slower := func(service int) bool {
		interval := services[service].IntervalMS
		return interval != nil && interval[0] > 0
	}
	// What a repair takes off, as the first and as the last. Of two slowed calls in parallel,
	// one shows only when the other is mended.
	first := make([]float64, len(services))
	last := make([]float64, len(services))
	r := &replay{contrast: c}
	for _, t := range c.target.traces {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.load(t, slower)
		mended := r.duration(everyone)
		for player, service := range r.players {
			first[service] += float64(t.Duration() - r.duration(only(player)))
			last[service] += float64(r.duration(allBut(player)) - mended)
		}
	}
	for service, e := range c.services {
		if !slower(service) {
			continue
		}
		n := float64(e.traces)
		delay := first[service] / n
		waited := max(first[service], last[service]) / n / e.change
		measure := evidence.Measure{P: e.p(e.drift(e.duration-delay)) * c.tests(), Least: waited, Most: waited}
		services[service].DelayMS = new(milliseconds(delay))
		services[service].Regression = measure.Status() == evidence.Suspect
		services[service].Debug = []float64{measure.P, waited, e.duration / 1e6, e.usual / 1e6}
	}
	return nil
}

// drift is the rise that a regression must exceed, where requests would take so long without
// it. Any two real windows differ a little, and enough traces make that significant. So the
// service must have doubled its time, or added a tenth to the request; and a fiftieth of the
// request never counts. These bounds are chosen by hand.
func (e *estimate) drift(request float64) float64 {
	return min(max(e.usual, request/50), request/10)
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
