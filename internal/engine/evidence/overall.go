package evidence

import (
	"maps"
	"math"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// Overall is a component's place over all invariants.
type Overall struct {
	Name   string
	Rank   int
	Status Status
	// Violations is the Shapley value in the total number of violations.
	Violations float64
	// Baseline is the state that is best for that total, and nil if it never varied.
	Baseline   *string
	Protective bool
	// Worsens names the invariants for which it is a suspect, and to which that baseline
	// adds violations.
	Worsens []string
}

// Part is one invariant's part in the overall ranking.
type Part struct {
	Input    Input
	Findings *Findings
	// Rebased holds its figures under the baselines that all invariants share.
	Rebased repair.Rebased
	// Measures, if not nil, stands in for the findings of the components that it names.
	Measures map[string]Measure
}

// A total adds up one component's findings over the invariants.
type total struct {
	overall Overall
	place   place
	// grounds are those of the invariant with the best evidence against it, but with most
	// and the doubts taken over all invariants.
	grounds grounds
	// presumed is its part of the invariants that every case violates. It counts
	// for the order alone.
	presumed float64
	// acts is set if it does more than enable others, for some invariant.
	acts bool
	// protective says, for each baseline that does good, whether it is protective
	// wherever it does.
	protective map[string]bool
}

// RankOverall ranks the named components by their Shapley value in the total of
// violations, each with one baseline. That value is the sum of the invariants'.
func RankOverall(names []string, parts []Part) []Overall {
	totals, violations := addUp(names, parts, 1)
	return rankTotals(names, totals, violations)
}

// addUp totals the parts, which are one of so many ways to look for suspects.
func addUp(names []string, parts []Part, ways float64) (totals map[string]*total, violations float64) {
	totals = map[string]*total{}
	for _, name := range names {
		totals[name] = &total{overall: Overall{Name: name}, place: place{name: name}, protective: map[string]bool{}}
		totals[name].grounds = grounds{p: 1, doubts: doubts{}}
	}
	var violatedInvariants float64
	for _, part := range parts {
		violatedInvariants += min(part.Input.Verdicts.Violations, 1)
		violations += part.Input.Verdicts.Violations
	}
	for _, part := range parts {
		presumed := part.presumedCauses()
		for _, name := range presumed {
			totals[name].presumed += part.Input.Verdicts.Violations / float64(len(presumed))
		}
		for _, c := range part.Findings.Ranking {
			if m, measured := part.Measures[c.Member.Name]; measured {
				totals[c.Member.Name].addMeasure(m, violatedInvariants, part.Input.Verdicts.Violations/max(violations, 1))
				continue
			}
			totals[c.Member.Name].addEvidence(part, c, ways*violatedInvariants, violations)
			totals[c.Member.Name].addViolations(part, c)
		}
	}
	return totals, violations
}

func rankTotals(names []string, totals map[string]*total, violations float64) []Overall {
	ranking := make([]Overall, len(names))
	places := make([]place, len(names))
	for i, name := range names {
		t := totals[name]
		t.conclude(violations)
		ranking[i] = t.overall
		places[i] = t.place
	}
	return ranked(ranking, places, func(o *Overall, rank int) { o.Rank = rank })
}

// presumedCauses returns, for an invariant that every case violates, the
// components that lead its ranking without ever having varied. No other component
// can be the one cause.
func (p Part) presumedCauses() (names []string) {
	if y := p.Input.Verdicts; y.Violations < y.Checked || p.Measures != nil {
		return nil
	}
	for _, c := range p.Findings.Ranking {
		if c.Rank == 1 && c.Finding.Status == Unassessable {
			names = append(names, c.Member.Name)
		}
	}
	return names
}

// addEvidence counts one invariant's finding. To keep the chance of naming an innocent
// component at 5% over all the violated invariants, a suspect's evidence must be
// that many times stronger.
func (t *total) addEvidence(part Part, c Component, violatedInvariants, violations float64) {
	f := c.Finding
	y := part.Input.Verdicts
	// A faulty component has an even chance of being behind each invariant, which
	// turns its Bayes factor B into (B + 1)/2.
	t.place.logBayesFactor += max(f.logBayesFactor, 0) + math.Log1p(math.Exp(-math.Abs(f.logBayesFactor))) - math.Ln2
	t.place.inherits = append(t.place.inherits, part.Input.Frame.Names(f.inherits)...)
	weight := y.Violations / max(violations, 1)
	if !f.Varied {
		t.grounds.most += weight
		return
	}
	g := &t.grounds
	g.varied = true
	g.most += f.grounds.most * weight
	if p := f.grounds.p * violatedInvariants; f.Status == Suspect && p < g.p {
		// What matters for one invariant matters, however small a part of all violations that is.
		*g = grounds{varied: true, p: p, least: f.grounds.least * weight, most: g.most, perCase: 1, doubts: doubts{}}
	}
	if f.Status == Suspect {
		g.doubts[suspectOnce] = nil
	}
	if g.p > level && (weight >= repair.Trifle || violations == 0) {
		maps.Copy(g.doubts, f.doubts)
	}

	baseline := c.Member.States[f.Baseline.State]
	if t.overall.Baseline == nil || f.Influence > 0 && f.Source != f {
		t.overall.Baseline = &baseline
	}
	if f.Influence > 0 {
		t.place.enables = append(t.place.enables, part.Input.Frame.Names(f.enables)...)
		t.acts = t.acts || f.enables == nil
		soFar, seen := t.protective[baseline]
		t.protective[baseline] = f.Protective && (soFar || !seen)
	}
}

// addViolations counts what its repair removes of one invariant's violations.
func (t *total) addViolations(part Part, c Component) {
	f := c.Finding
	y := part.Input.Verdicts
	t.overall.Violations += f.Own / float64(c.Twins) * y.Checked
	if f.Source.Player < 0 || !f.Varied {
		return
	}
	gained := stats.Denoise(part.Rebased.Influence[f.Source.Player]) * f.Portion / float64(c.Twins) * y.Checked
	t.overall.Violations += gained
	if gained != 0 && f.Source == f {
		baseline := part.Input.Model.ForOption(f.Var, f.Option, part.Rebased.Baselines[f.Var])
		t.overall.Baseline = new(c.Member.States[baseline.State])
		if f.Status == Suspect && gained < -repair.Trifle/2*y.Violations {
			t.overall.Worsens = append(t.overall.Worsens, y.Invariant)
		}
	}
}

func (t *total) conclude(violations float64) {
	t.overall.Status = t.grounds.status()
	t.overall.Protective = t.overall.Violations > 0 && t.protective[*t.overall.Baseline]
	t.place.cleared = t.overall.Status == Cleared
	t.place.influence = (t.overall.Violations + t.presumed) / max(violations, 1)
	if t.acts {
		t.place.enables = nil
	}
}
