package study

import (
	"math"
	"slices"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
)

// Owner returns the finding of the component to which the invariant belongs, or
// nil.
func (s *Study) Owner() *Finding {
	v, ok := s.Find(s.Givens.Owner)
	if !ok || s.Givens.Owner == "" {
		return nil
	}
	members := s.Vars[v].Members
	return &s.Findings[v][members[slices.IndexFunc(members, func(m frame.Member) bool { return m.Name == s.Givens.Owner })].Option]
}

// creditOwner gives the background to the invariant's owner. That needs no
// evidence: what no other component explains is its own by the user's word.
func (s *Study) creditOwner() {
	f, own := s.Owner(), tidy(s.Values.Background)
	if f == nil || own*s.Checked < 0.5 {
		return
	}
	if f.Influence == 0 {
		f.Interval, f.AloneInterval = [2]float64{}, [2]float64{}
	}
	add := func(estimate *float64, interval *[2]float64, part float64) {
		spread := z95 * math.Sqrt(part*(1-part)/s.Checked)
		*estimate, *interval = *estimate+part, [2]float64{interval[0] + max(part-spread, 0), min(interval[1]+part+spread, 1)}
	}
	f.Own = own
	add(&f.Influence, &f.Interval, own)
	add(&f.Alone, &f.AloneInterval, s.Values.Rate-f.Alone-f.without(s.Values.Rate-f.Alone))
	f.Varied, f.Suspect, f.Margin, f.Doubt, s.Values.Background = true, true, math.Inf(1), NoDoubt, 0
}

// without returns what is left of a rate when an owner's own violations stop. It
// takes them to be independent of the other causes.
func (f *Finding) without(rate float64) float64 {
	return max(rate-f.Own, 0) / max(1-f.Own, 1e-12)
}
