package latency

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// An Analysis says why some traces of a window are over its limit.
type Analysis struct {
	Window *calltree.Window
	// Slow counts the traces over the limit.
	Slow int
	// Services holds every service, the most to blame first.
	Services []*Service
	// FixOrder holds the suspects in the greedy order of repair.
	FixOrder []Step

	byName map[string]*Service
	blame  map[string][]Share // by trace id
}

// A Service is one service's part in the slow traces. Its Change is from the fast traces to
// the slow ones.
type Service struct {
	Change
	// FixAlone counts the slow traces that its repair would bring within the limit.
	FixAlone int `json:"fix_alone_traces"`
	// Assumed is set if most of the change is in operations whose normal time the fast traces
	// do not show. The repair's worth is then the most that it can be.
	Assumed bool `json:"normal_assumed"`

	evidence.Measure `json:"-"`
	// Involved counts the slow traces in which it has a share, and Examples has the ids of
	// a few, those with the largest share first.
	Involved int      `json:"-"`
	Examples []string `json:"-"`
	// UsualMS is its own time in each fast trace that holds it.
	UsualMS float64 `json:"-"`
}

// A Step is a repair, with the slow traces that are left after it and those before it.
type Step struct {
	Component string
	Left      int
}

// A Share is a service's part in one slow trace.
type Share struct {
	Component string
	Share     float64
}

// Service returns the service of some name, or nil.
func (a *Analysis) Service(name string) *Service { return a.byName[name] }

// Blame returns the shares of the services in a slow trace, the largest first. They add
// up to 1, unless there are none.
func (a *Analysis) Blame(traceID string) []Share { return a.blame[traceID] }

// Analyze sets the slow traces of a window against those that are fast and did not fail.
// Only the services that mayBlame accepts are repaired and listed.
func Analyze(ctx context.Context, w *calltree.Window, mayBlame func(service string) bool) (*Analysis, error) {
	fast := newSample(w, func(t *calltree.Trace) bool { return t.Duration() <= w.Limit && !t.Failed })
	slow := newSample(w, func(t *calltree.Trace) bool { return t.Duration() > w.Limit })
	c := setAgainst(fast, slow, normsAmong(fast, slow))

	blamable := make([]bool, len(c.services))
	for i, e := range c.services {
		blamable[i] = mayBlame(e.name)
	}
	g := c.play(ctx, w.Limit, func(service int) bool { return blamable[service] })

	a := &Analysis{Window: w, Slow: len(slow.traces), byName: map[string]*Service{}, blame: map[string][]Share{}}
	services := c.assess(g, w.Limit)
	a.noteShares(g, services)
	a.FixOrder = c.fixOrder(ctx, services, w.Limit)
	a.Services = slices.DeleteFunc(services, func(s *Service) bool { return !mayBlame(s.Component) })
	for _, s := range a.Services {
		a.byName[s.Component] = s
	}
	slices.SortStableFunc(a.Services, func(s, t *Service) int {
		return cmp.Or(cmp.Compare(t.Violations, s.Violations), cmp.Compare(t.Lead, s.Lead))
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
func (c *contrast) assess(g *game, limit time.Duration) []*Service {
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

	var services []*Service
	for i, change := range c.changes() {
		e := c.services[i]
		won := g.scores[i]
		excess := max(e.change*float64(e.traces), 0)
		s := &Service{Change: change, FixAlone: won.alone, Assumed: assumed[i] > excess/2, UsualMS: milliseconds(usual[e.name])}
		s.Measure = evidence.Measure{
			P: e.p(0) * tests,
			// As in Yates's correction, half a trace does not count.
			Least:      stats.Wilson(max(won.share-0.5, 0), slow)[0],
			Most:       stats.Wilson(max(won.share, float64(won.alone)), slow)[1],
			Violations: stats.Denoise(won.share),
			Lead:       math.Log1p(milliseconds(excess / slow)),
			Unrepaired: usual[e.name] >= repair.Trifle*float64(limit),
		}
		if whole[i] > excess/2 {
			// Against no time at all, any large part of a trace would pass for its cause. So it
			// must be shown that, in more than a trifle of them, no repair of the others is enough.
			s.Least = min(s.Least, stats.Wilson(float64(won.needed), slow)[0]-repair.Trifle)
		}
		services = append(services, s)
	}
	return services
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

// noteShares keeps the shares in each trace, and gives each service its examples.
func (a *Analysis) noteShares(g *game, services []*Service) {
	type example struct {
		id    string
		share float64
	}
	examples := make([][]example, len(services))
	for i, t := range g.traces {
		var shares []Share
		for _, p := range g.parts[i] {
			shares = append(shares, Share{services[p.service].Component, p.share})
			examples[p.service] = append(examples[p.service], example{t.ID, p.share})
		}
		slices.SortStableFunc(shares, func(x, y Share) int { return cmp.Compare(y.Share, x.Share) })
		a.blame[t.ID] = shares
	}
	const mostExamples = 3
	for service, all := range examples {
		slices.SortFunc(all, func(x, y example) int { return cmp.Or(cmp.Compare(y.share, x.share), cmp.Compare(x.id, y.id)) })
		services[service].Involved = len(all)
		for _, e := range all[:min(len(all), mostExamples)] {
			services[service].Examples = append(services[service].Examples, e.id)
		}
	}
}

// fixOrder repairs the suspects one by one, each time the one that leaves the fewest slow
// traces, and of equals the one with the most blame.
func (c *contrast) fixOrder(ctx context.Context, services []*Service, limit time.Duration) (steps []Step) {
	suspect := func(service int) bool { return services[service].Status() == evidence.Suspect }
	var waiting []int
	for service := range services {
		if suspect(service) {
			waiting = append(waiting, service)
		}
	}
	mended := make([]bool, len(services))
	left := slices.Clone(c.target.traces)
	r := &replay{contrast: c}
	for len(waiting) > 0 && ctx.Err() == nil {
		rescued := make([]map[*calltree.Trace]bool, len(services))
		for _, service := range waiting {
			rescued[service] = map[*calltree.Trace]bool{}
		}
		for _, t := range left {
			r.load(t, suspect)
			for _, next := range r.players {
				repaired := func(p int) bool { return mended[r.players[p]] || r.players[p] == next }
				if !mended[next] && r.duration(repaired) <= limit {
					rescued[next][t] = true
				}
			}
		}
		best := slices.MaxFunc(waiting, func(a, b int) int {
			return cmp.Or(len(rescued[a])-len(rescued[b]), cmp.Compare(services[a].Violations, services[b].Violations))
		})
		mended[best] = true
		waiting = slices.DeleteFunc(waiting, func(service int) bool { return service == best })
		left = slices.DeleteFunc(left, func(t *calltree.Trace) bool { return rescued[best][t] })
		steps = append(steps, Step{services[best].Component, len(left)})
	}
	return steps
}
