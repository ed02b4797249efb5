package evidence

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases"
)

// Component is one column's place in an invariant's ranking.
type Component struct {
	Member cases.Member
	// Rank starts at 1, and ties share it.
	Rank int
	// Finding is shared equally by so many Twins.
	Finding *Finding
	Twins   int
}

// A place is what a component is ranked by.
type place struct {
	name      string
	influence float64
	// enables names the components with influence that it only enables, if that is
	// all it does, and depth counts the steps down to one that does more.
	enables []string
	depth   int
	// inherits names those that fail in every case, and come before it.
	inherits []string
	// cleared and logBayesFactor order the components that have no influence.
	cleared        bool
	logBayesFactor float64
}

func (a *assessment) ranking() []Component {
	var components []Component
	var places []place
	for f := range a.findings.All() {
		twins := a.Frame.Vars[f.Var].Twins(f.Option)
		enables := a.Frame.Names(f.enables)
		for _, member := range a.Frame.Vars[f.Var].Members {
			if member.Option != f.Option {
				continue
			}
			components = append(components, Component{Member: member, Finding: f, Twins: len(twins)})
			places = append(places, place{
				name: member.Name, influence: f.Influence / float64(len(twins)), enables: enables, inherits: a.Frame.Names(f.inherits),
				cleared: f.Status == Cleared, logBayesFactor: f.logBayesFactor,
			})
		}
	}
	return ranked(components, places, func(c *Component, rank int) { c.Rank = rank })
}

// followOrder puts a component that fails in every case above those that may inherit from it,
// and one that only enables others just below them.
func followOrder(places []place) {
	index := map[string]int{}
	for i, p := range places {
		index[p.name] = i
	}
	var lower func(p *place)
	lower = func(p *place) {
		enables := p.enables
		p.enables = nil // each is lowered once
		for _, name := range enables {
			enabled := &places[index[name]]
			if enabled.influence == 0 {
				enabled.influence = p.influence // the log shows no repair of it, but the harm is its own
			}
			if enabled.influence > 0 {
				lower(enabled)
				p.influence = min(p.influence, enabled.influence)
				p.depth = max(p.depth, enabled.depth+1)
			}
		}
	}
	for i := range places {
		p := &places[i]
		for _, name := range p.inherits {
			source := &places[index[name]]
			source.influence = max(source.influence, p.influence)
			p.depth = max(p.depth, len(p.inherits))
		}
	}
	for i := range places {
		p := &places[i]
		lower(p)
		if p.influence > 0 && p.depth == 0 {
			// Equal influence is a tie.
			p.logBayesFactor = 0
			p.cleared = false
		}
	}
}

// compare puts the better place first, and is 0 for a tie.
func (p place) compare(q place) int {
	coarse := func(x float64) float64 { return math.Round(x * 1e9) }
	order := cmp.Or(cmp.Compare(coarse(q.influence), coarse(p.influence)), cmp.Compare(p.depth, q.depth))
	switch {
	case order != 0:
		return order
	case p.cleared == q.cleared:
		return cmp.Compare(coarse(q.logBayesFactor), coarse(p.logBayesFactor))
	case p.cleared:
		return 1
	}
	return -1
}

// ranked sorts items by their places, and gives them ranks that ties share.
func ranked[T any](items []T, places []place, setRank func(*T, int)) []T {
	followOrder(places)
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(places[a].compare(places[b]), strings.Compare(places[a].name, places[b].name))
	})
	out := make([]T, len(items))
	rank := 0
	for n, i := range order {
		if n == 0 || places[i].compare(places[order[n-1]]) != 0 {
			rank = n + 1
		}
		out[n] = items[i]
		setRank(&out[n], rank)
	}
	return out
}
