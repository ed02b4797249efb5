package rca

import (
	"cmp"
	"math"
	"slices"
	"strings"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
)

// A place is what a component is ranked by.
type place struct {
	influence float64
	// enables names the components with influence that it only enables, if that is
	// all it does, and depth counts the steps down to one that does more.
	enables []string
	depth   int
	// cleared and lead order the components that have no influence.
	cleared bool
	lead    float64
	name    string
}

func placeOf(s *study.Study, f *study.Finding, name string) place {
	p := place{influence: f.Influence / float64(len(optionNames(&s.Vars[f.Var], f.Option))), lead: f.Lead, name: name}
	p.cleared = status(s, f) == Cleared
	if f.Influence > 0 {
		p.enables = memberNames(s, s.Enables(f))
	}
	return p
}

// lowerEnablers puts each component that only enables others just below them.
func lowerEnablers(places []place) {
	index := map[string]int{}
	for i, p := range places {
		index[p.name] = i
	}
	var lower func(p *place)
	lower = func(p *place) {
		enables := p.enables
		p.enables = nil
		for _, name := range enables {
			if enabled := &places[index[name]]; enabled.influence > 0 {
				lower(enabled)
				p.influence, p.depth = min(p.influence, enabled.influence), max(p.depth, enabled.depth+1)
			}
		}
	}
	for i := range places {
		if lower(&places[i]); places[i].influence > 0 && places[i].depth == 0 {
			places[i].lead, places[i].cleared = 0, false // equal influence is a tie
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
		return cmp.Compare(coarse(q.lead), coarse(p.lead))
	case p.cleared:
		return 1
	}
	return -1
}

// ranked sorts items by their places, and gives them ranks that ties share.
func ranked[T any](items []T, places []place, setRank func(*T, int)) []T {
	lowerEnablers(places)
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(places[a].compare(places[b]), strings.Compare(places[a].name, places[b].name))
	})
	out, rank := make([]T, len(items)), 0
	for n, i := range order {
		if n == 0 || places[i].compare(places[order[n-1]]) != 0 {
			rank = n + 1
		}
		out[n] = items[i]
		setRank(&out[n], rank)
	}
	return out
}
