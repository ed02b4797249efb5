package analyze

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/rca"
)

// AnyChecked reports whether any case checked any invariant.
func (r *Result) AnyChecked() bool {
	return slices.ContainsFunc(r.Invariants, func(inv rca.Invariant) bool { return inv.Checked > 0 })
}

// AnyVaried reports whether some invariant both held and was violated. Without
// that, the ranking means nothing.
func AnyVaried(violated []*rca.Invariant) bool {
	return slices.ContainsFunc(violated, func(inv *rca.Invariant) bool { return inv.Violations < inv.Checked })
}

// Violations is the total over all invariants.
func (r *Result) Violations() (n int64) {
	for i := range r.Invariants {
		n += r.Invariants[i].Violations
	}
	return n
}

// Violated lists the invariants with a violation: those with a suspect first,
// and then the most violated.
func (r *Result) Violated() []*rca.Invariant {
	var list []*rca.Invariant
	for i := range r.Invariants {
		if r.Invariants[i].Violations > 0 {
			list = append(list, &r.Invariants[i])
		}
	}
	hasFix := func(inv *rca.Invariant) int { return min(1, len(inv.FixOrder)) }
	slices.SortStableFunc(list, func(a, b *rca.Invariant) int {
		return cmp.Or(cmp.Compare(hasFix(b), hasFix(a)), cmp.Compare(b.Violations, a.Violations))
	})
	return list
}

// Suspects names the suspects over all invariants, best first.
func (r *Result) Suspects() []string {
	var list []string
	for _, o := range r.Ranking {
		if o.Status == rca.Suspect {
			list = append(list, o.Component)
		}
	}
	return list
}

// Candidates lists the suspects over all invariants, best first. Without any, it
// lists the leads: those that are not cleared, provided that one of them varied.
func (r *Result) Candidates() []rca.Overall {
	var suspects, leads []rca.Overall
	unclear := false
	for _, o := range r.Ranking {
		if o.Status == rca.Suspect {
			suspects = append(suspects, o)
		} else if o.Status != rca.Cleared {
			leads = append(leads, o)
			unclear = unclear || o.Status == rca.Unclear
		}
	}
	if len(suspects) == 0 && unclear {
		return leads
	}
	return suspects
}

// Having lists an invariant's components of the given statuses, best first.
func Having(inv *rca.Invariant, statuses ...rca.Status) []*rca.Component {
	var list []*rca.Component
	for i := range inv.Ranking {
		if slices.Contains(statuses, inv.Ranking[i].Status) {
			list = append(list, &inv.Ranking[i])
		}
	}
	return list
}

// Decided reports whether every component is a suspect or cleared for an invariant.
// Only then is its background known to be no component's fault.
func Decided(inv *rca.Invariant) bool { return len(Having(inv, rca.Unclear, rca.Unassessable)) == 0 }

// SuspectIn maps a component to those of the invariants for which it is a suspect.
func SuspectIn(invariants []*rca.Invariant) map[string][]string {
	where := map[string][]string{}
	for _, inv := range invariants {
		for _, c := range Having(inv, rca.Suspect) {
			where[c.Component] = append(where[c.Component], inv.Name)
		}
	}
	return where
}

// Confounded reports whether a confounder makes a component's raw difference
// mislead: of the raw and the adjusted difference, one is over a quarter of the
// violation rate and over twice the other. Both bounds are chosen by hand.
func Confounded(inv *rca.Invariant, c *rca.Component) bool {
	d := c.Difference
	if d == nil || d.Confounder == nil || d.Adjusted == nil {
		return false
	}
	larger := max(d.Raw, *d.Adjusted)
	return larger > inv.Rate/4 && min(d.Raw, *d.Adjusted) < larger/2
}

// InViolations turns a fraction of an invariant's checked cases into a number of
// violations, which is at most the number that the log has.
func InViolations(inv *rca.Invariant, fraction float64) float64 {
	return min(fraction*float64(inv.Checked), float64(inv.Violations))
}
