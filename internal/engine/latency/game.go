package latency

import (
	"context"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
)

// A game holds what repairs would do for the traces over a limit.
type game struct {
	traces []*calltree.Trace
	// parts has the services with a share in each of those traces.
	parts [][]part
	// scores has an entry for each service.
	scores []score
}

type part struct {
	service int
	share   float64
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
	g := &game{scores: make([]score, len(c.services))}
	for _, t := range c.target.traces {
		if t.Duration() > limit {
			g.traces = append(g.traces, t)
		}
	}
	g.parts = make([][]part, len(g.traces))
	orders := ordersFor(len(g.traces))
	r := &replay{contrast: c}
	for i, t := range g.traces {
		if ctx.Err() != nil {
			break
		}
		r.load(t, mayRepair)
		for player, share := range r.shares(limit, orders) {
			service := r.players[player]
			won := &g.scores[service]
			if share = stats.Denoise(share); share > 0 {
				won.share += share
				g.parts[i] = append(g.parts[i], part{service, share})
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
