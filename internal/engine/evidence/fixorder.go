package study

import (
	"math"
	"slices"
)

// FixOrder returns the suspects in the greedy order of repair, and the violation
// rate after each. It ends before a repair that would do harm.
func (s *Study) FixOrder() (order []*Finding, left []float64) {
	if s.Model == nil {
		return nil, nil
	}
	var waiting []*Finding
	for p := range s.Model.Players {
		if f := s.Finding(p); f.Suspect {
			waiting = append(waiting, f)
		}
	}
	owner := s.Owner()
	if owner != nil && owner.Own > 0 && owner.Player < 0 {
		waiting = append(waiting, owner)
	}
	repaired, now := make([]bool, len(s.Model.Players)), s.Values.Rate
	for len(waiting) > 0 && s.ctx.Err() == nil {
		rate, gains := s.Model.game.Gains(s.Model.params, repaired)
		after := func(f *Finding) float64 {
			rest := rate
			if f.Player >= 0 {
				rest -= gains[f.Player]
			}
			if f == owner || slices.Contains(order, owner) {
				return owner.without(rest)
			}
			return rest
		}
		best := waiting[0]
		for _, f := range waiting {
			if s.repairsBetter(f, best, after(best)-after(f)) {
				best = f
			}
		}
		if after(best) > now+tied*s.Rate() {
			break
		}
		if now = after(best); best.Player >= 0 {
			repaired[best.Player] = true
		}
		order, left = append(order, best), append(left, max(tidy(now), 0))
		waiting = slices.DeleteFunc(waiting, func(f *Finding) bool { return f == best })
	}
	return order, left
}

// repairsBetter compares two repairs, given by how much the first gains more. A
// tie goes by influence, and a component that waits comes after one that does not.
func (s *Study) repairsBetter(a, b *Finding, more float64) bool {
	if ea, eb := s.waits(a), s.waits(b); ea != eb {
		return eb
	}
	if math.Abs(more) > 1e-4*s.Rate() {
		return more > 0
	}
	return a.Influence > b.Influence
}

// waits reports whether a component only enables others, or only passes on their
// failures. Switching it off would remove violations, but mend nothing.
func (s *Study) waits(f *Finding) bool {
	return s.Enables(f) != nil || f.Player >= 0 && s.Model.Relayed(f.Player) != nil
}
