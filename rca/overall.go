package rca

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/logs"
)

// A total adds up one component's findings over the invariants.
type total struct {
	Overall
	place
	violations, upper float64
	// presumed is its part of the invariants that every case violates. It counts
	// for the order alone.
	presumed        float64
	varied, suspect bool
	// doubted is set by a doubt that no interval expresses.
	doubted bool
	// acts is set if it does more than enable others, for some invariant.
	acts bool
}

// overall ranks the components by their Shapley value in the total of
// violations, each with one baseline. That value is the sum of the invariants'.
func (a *analysis) overall(invariants []Invariant) ([]Overall, warning.List) {
	common := a.commonBaselines()
	totals := map[string]*total{}
	names := a.table.Names(logs.Component)
	for _, name := range names {
		totals[name] = &total{Overall: Overall{Component: name}, place: place{name: name}}
	}
	violated, violations := 0.0, 0.0
	for _, s := range a.studies {
		violated, violations = violated+min(s.Violations, 1), violations+s.Violations
	}
	worsens := map[string][]string{}
	for i, s := range a.studies {
		baselines, influences := rebase(s, common)
		presumed := presumedCauses(invariants[i])
		for _, name := range presumed {
			totals[name].presumed += s.Violations / float64(len(presumed))
		}
		for _, c := range invariants[i].Ranking {
			v, _ := s.Find(c.Component)
			m := member(&s.Vars[v], c.Component)
			f, t := &s.Findings[v][m.Option], totals[c.Component]
			t.add(s, f, c, violated)
			twins := float64(len(optionNames(&s.Vars[v], m.Option)))
			t.violations += f.Own / twins * s.Checked
			if player := f.Source.Player; player >= 0 && c.Influence != nil {
				gained := influences[player] * f.Portion / twins * s.Checked
				t.violations += gained
				if gained != 0 && f.Source == f {
					t.Baseline = new(m.States[s.Model.Own(v, m.Option, baselines[v]).State])
					if gained < -study.Trifle/2*s.Violations && f.Suspect {
						worsens[c.Component] = append(worsens[c.Component], s.Name)
					}
				}
			}
		}
	}

	ranking, places := make([]Overall, len(names)), make([]place, len(names))
	var warnings warning.List
	for i, name := range names {
		t := totals[name]
		t.settle(violations, invariants)
		ranking[i], places[i] = t.Overall, t.place
		if worse := worsens[name]; worse != nil {
			warnings.Add("repair-worsens", []string{name}, "Holding %s at %s is best for the total, but adds violations of %s. Mend the component rather than switching it, or set its baseline with --baseline.",
				name, *t.Baseline, wording.List(worse, "and", maxListed))
		}
	}
	return ranked(ranking, places, func(o *Overall, rank int) { o.Rank = rank }), warnings
}

// presumedCauses returns, for an invariant that every case violates, the
// components that lead its ranking without ever having varied. No other component
// can be the one cause.
func presumedCauses(inv Invariant) (names []string) {
	for _, c := range inv.Ranking {
		if inv.Violations == inv.Checked && c.Rank == 1 && c.Status == Unassessable {
			names = append(names, c.Component)
		}
	}
	return names
}

// add counts one invariant's finding. To keep the chance of naming an innocent
// component at 5% over all the violated invariants, a suspect's evidence must be
// that many times stronger.
func (t *total) add(s *study.Study, f *study.Finding, c Component, violated float64) {
	t.lead += pooledLead(f.Lead)
	if !f.Varied {
		t.upper += s.Violations
		return
	}
	t.varied, t.upper = true, t.upper+max(f.Interval[1], f.Alone)*s.Checked
	t.suspect = t.suspect || f.Suspect && f.Margin >= math.Log(violated)
	t.doubted = t.doubted || f.Doubt == study.Unordered || f.Doubt == study.HiddenCause
	if t.Baseline == nil || f.Influence > 0 && f.Source != f {
		t.Baseline = c.Baseline
	}
	if f.Influence > 0 {
		enables := placeOf(s, f, c.Component).enables
		t.enables, t.acts = append(t.enables, enables...), t.acts || enables == nil
	}
}

// pooledLead is the log Bayes factor of one invariant, if a faulty component
// has an even chance of being behind it.
func pooledLead(lead float64) float64 {
	return max(lead, 0) + math.Log1p(math.Exp(-math.Abs(lead))) - math.Ln2
}

func (t *total) settle(violations float64, invariants []Invariant) {
	if t.influence = (t.violations + t.presumed) / max(violations, 1); t.acts {
		t.enables = nil
	}
	switch {
	case !t.varied:
		t.Status = Unassessable
		return
	case t.suspect:
		t.Status = Suspect
	case !t.doubted && (violations == 0 || t.upper < study.Trifle*violations):
		t.Status, t.cleared = Cleared, true
	default:
		t.Status = Unclear
	}
	t.Violations = new(math.Round(t.violations*1e6) / 1e6)
	if t.violations <= 0 {
		return
	}
	// It is protective if it is so wherever its overall baseline does good.
	for _, inv := range invariants {
		c := inv.Ranking[slices.IndexFunc(inv.Ranking, func(c Component) bool { return c.Component == t.Component })]
		if c.Influence != nil && *c.Influence > 0 && *c.Baseline == *t.Baseline {
			if t.Protective = c.Protective; !c.Protective {
				return
			}
		}
	}
}
