package latency

import (
	"context"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/ledger"
)

// A game holds what repairs would do for the traces over a limit.
type game struct {
	traces []*calltree.Trace
	// shares holds those in each trace, by its id.
	shares map[string][]ledger.Share
	// scores has an entry for each service.
	scores []score
}

// A score counts slow traces for one service.
type score struct {
	// share is its Shapley value.
	share float64
	// alone counts those that its repair brings within the limit, and needed those that the
	// repair of all does, but not that of all others.
	alone, needed int
}

// play replays each slow trace of the target with the repairs that mayRepair accepts.
// If ctx ends, the result is of no use.
func (c *contrast) play(ctx context.Context, limit time.Duration, mayRepair func(service int) bool) *game {
	g := &game{shares: map[string][]ledger.Share{}, scores: make([]score, len(c.services))}
	for _, t := range c.target.traces {
		if t.Duration() > limit {
			g.traces = append(g.traces, t)
		}
	}
	orders := ordersFor(len(g.traces))
	r := &replay{contrast: c}
	for _, t := range g.traces {
		if ctx.Err() != nil {
			break
		}
		r.load(t, mayRepair)
		for player, share := range r.shares(limit, orders) {
			service := r.players[player]
			won := &g.scores[service]
			if share = stats.Denoise(share); share > 0 {
				won.share += share
				g.shares[t.ID] = append(g.shares[t.ID], ledger.Share{Service: c.services[service].name, Share: share})
			}
			if r.duration(only(player)) <= limit {
				won.alone++
			}
			if r.duration(allBut(player)) > limit {
				won.needed++
			}
		}
	}
	return g
}
