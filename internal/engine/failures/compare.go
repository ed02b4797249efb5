package failures

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
)

// A Change is a change in how often failures begin in one service.
type Change struct {
	Service string
	// Rate is what it adds to the later window's rate of failed traces.
	Rate float64
	// Held counts, in each window, the traces that hold it, and Began the failures that began in it.
	Held, Began [2]float64
}

// A history has a service's shares in the traces that hold it, by route. In a stratum, x is 1
// for a trace of the later window, and y is the share.
type history map[string]*stats.Stratum

// Compare returns the services in which failures begin more or less often after than before,
// route by route, by name. alpha bounds the chance of any such finding where nothing changed.
func Compare(before, after *calltree.Window, alpha float64) (changes []Change) {
	if !slices.ContainsFunc(slices.Concat(before.Traces, after.Traces), func(t calltree.Trace) bool { return t.Failed() }) {
		return nil
	}
	histories := map[string]history{}
	// earlier has each route's traces before, for a service that is new.
	earlier := map[string]float64{}
	for side, w := range []*calltree.Window{before, after} {
		tr := newTracer(w)
		for i := range w.Traces {
			t := &w.Traces[i]
			route := w.Operations[t.Spans[0].Operation].Route
			earlier[route] += float64(1 - side)
			shares := map[string]float64{}
			for _, o := range tr.origins(t) {
				shares[o.service] = o.share
			}
			for _, name := range servicesIn(w, t) {
				if histories[name] == nil {
					histories[name] = history{}
				}
				histories[name].on(route).Add(1, float64(side), shares[name])
			}
		}
	}

	// Bonferroni's correction counts only the services in which any failure begins.
	maps.DeleteFunc(histories, func(_ string, h history) bool { return h.pooled().Y == 0 })
	z := stats.CriticalZ(alpha / 2 / float64(max(len(histories), 1)))
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		h := histories[name]
		all := h.pooled()
		if all.X == all.N {
			// No failure began in it before, since it was not called.
			for route, s := range h {
				s.Add(earlier[route], 0, 0)
			}
		}
		if added, score := h.change(); math.Abs(score) > z && added*score > 0 {
			changes = append(changes, Change{
				Service: name, Rate: stats.Denoise(added / float64(len(after.Traces))),
				Held: [2]float64{all.N - all.X, all.X}, Began: [2]float64{all.Y - all.XY, all.XY},
			})
		}
	}
	return changes
}

func (h history) on(route string) *stats.Stratum {
	h[route] = cmp.Or(h[route], &stats.Stratum{})
	return h[route]
}

func (h history) strata() (all []stats.Stratum) {
	for _, route := range slices.Sorted(maps.Keys(h)) {
		all = append(all, *h[route])
	}
	return all
}

func (h history) pooled() (all stats.Stratum) {
	for _, s := range h.strata() {
		all = stats.Stratum{N: all.N + s.N, X: all.X + s.X, Y: all.Y + s.Y, XX: all.XX + s.XX, YY: all.YY + s.YY, XY: all.XY + s.XY}
	}
	return all
}

// change returns the later failures beyond those that each route's earlier rate predicts, and
// the z-score of the Mantel–Haenszel test, with a correction for continuity.
func (h history) change() (added, z float64) {
	for _, s := range h.strata() {
		if s.X < s.N {
			added += s.XY - s.X*(s.Y-s.XY)/(s.N-s.X)
		}
	}
	score := stats.MantelHaenszel(h.strata())
	score.Surplus = math.Copysign(max(math.Abs(score.Surplus)-0.5, 0), score.Surplus)
	return added, score.Z()
}
