package latency

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/shapley"
)

// repaired returns a span's own time with its service back to normal: the time that has the
// same quantile in the norm as the span has among the target's (quantile mapping). So an
// operation that has not changed keeps its times, with all their spread.
func (c *contrast) repaired(span calltree.Span) time.Duration {
	n := c.norms[span.Operation]
	switch {
	case n == nil:
		return span.Own
	case len(n.own) == 0:
		return 0
	}
	own := c.target.own[span.Operation]
	below, _ := slices.BinarySearch(own, span.Own)
	notAbove, _ := slices.BinarySearch(own, span.Own+1)
	// Equal times share the middle of their ranks.
	return min(span.Own, n.own[(below+notAbove)*len(n.own)/(2*len(own))])
}

// A replay is one trace with the repairs that would change it. Its memory serves the next.
type replay struct {
	*contrast
	trace *calltree.Trace
	// players holds the services whose repair shortens some span, in order. By span,
	// playerOf has an index into it or −1, and shortened the time after the repair.
	players   []int
	playerOf  []int
	shortened []time.Duration
	replayer  calltree.Replayer
}

// load turns to a trace, in which the services that mayRepair accepts can be repaired.
func (r *replay) load(t *calltree.Trace, mayRepair func(service int) bool) {
	r.trace = t
	r.players = r.players[:0]
	r.playerOf = r.playerOf[:0]
	r.shortened = r.shortened[:0]
	for _, span := range t.Spans {
		own := span.Own
		if service := r.serviceOf[span.Operation]; mayRepair(service) {
			if own = r.repaired(span); own < span.Own {
				r.players = append(r.players, service)
			}
		}
		r.shortened = append(r.shortened, own)
	}
	slices.Sort(r.players)
	r.players = slices.Compact(r.players)
	for _, span := range t.Spans {
		player, plays := slices.BinarySearch(r.players, r.serviceOf[span.Operation])
		if !plays {
			player = -1
		}
		r.playerOf = append(r.playerOf, player)
	}
}

// duration replays the trace with some players repaired.
func (r *replay) duration(repaired func(player int) bool) time.Duration {
	return r.replayer.Duration(r.trace, func(span int) time.Duration {
		if player := r.playerOf[span]; player >= 0 && repaired(player) {
			return r.shortened[span]
		}
		return r.trace.Spans[span].Own
	})
}

func everyone(int) bool                { return true }
func only(player int) func(int) bool   { return func(p int) bool { return p == player } }
func allBut(player int) func(int) bool { return func(p int) bool { return p != player } }

// shares splits a slow trace among its players: their Shapley values in the game that is won
// if their repair brings it within the limit. They add up to 1, or are nil if none can win.
// Where the players are too many to enumerate, it samples so many orders.
func (r *replay) shares(limit time.Duration, orders int) []float64 {
	if r.duration(everyone) > limit {
		return nil
	}
	n := len(r.players)
	// Enumeration takes 2ⁿ replays, and an order about four.
	if n < 16 && 1<<n <= 4*orders {
		values, _ := shapley.Enumerate(n, func(repaired []bool) float64 { // n is within its limit
			if r.duration(func(p int) bool { return repaired[p] }) <= limit {
				return 1
			}
			return 0
		})
		return values
	}

	// A repair never lengthens a trace, so in any order one player tips it, and bisection finds it.
	place := make([]int, n)
	walk := func(order []int, gains []float64) {
		for k, player := range order {
			place[player] = k
		}
		tips := sort.Search(n-1, func(k int) bool { return r.duration(func(p int) bool { return place[p] <= k }) <= limit })
		gains[order[tips]] = 1
	}
	seed := fnv.New64a()
	seed.Write([]byte(r.trace.ID))
	values, _ := shapley.Sample(n, orders, rand.New(rand.NewPCG(seed.Sum64(), 0)), walk)
	return values
}

// ordersFor gives the number of orders to sample in each of some traces. The errors of
// different traces cancel, so many traces need only a few each.
func ordersFor(traces int) int {
	const inAll, least, most = 20_000, 4, 500
	return min(max(inAll/max(traces, 1), least), most)
}
