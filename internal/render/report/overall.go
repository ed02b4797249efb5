package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// overallAnswer is the answer over all invariants.
func overallAnswer(res *analyze.Result) answer {
	if res.Code != nil {
		return codeAnswer(res.Answer)
	}
	if byTests(res) {
		return suiteAnswer(res)
	}
	violated := res.Violated()
	switch len(violated) {
	case 0:
		return noViolation(res)
	case 1:
		return answerFor(res, violated[0])
	}
	var a answer
	if len(res.Suspects()) == 0 {
		a = overallLead(res, violated)
	} else {
		a = overallAdvice(res, violated)
	}
	// A trade-off nets out in the total, so the ranking would hide it.
	for _, inv := range violated {
		if c := firstFix(inv); c != nil && a.tradeOff(res, c.Component) {
			break
		}
	}
	return a
}

// repair is what fixing one overall suspect alone would do.
type repair struct {
	rca.Overall
	// gain adds up what its repair removes over the invariants for which it is a suspect.
	// It is exact unless one of them wants another baseline.
	gain                   float64
	exact, baselinesDiffer bool
	// low and high add up the ends of the intervals, which errs on the wide side.
	low, high  float64
	sameAs     []string
	invariants []string
}

// repairs lists one for each overall suspect, best first.
func repairs(res *analyze.Result, violated []*rca.Invariant) []*repair {
	var list []*repair
	byName := map[string]*repair{}
	for _, o := range res.Ranking {
		if o.Status == rca.Suspect {
			byName[o.Component] = &repair{Overall: o}
			list = append(list, byName[o.Component])
		}
	}
	// Backwards, so that sameAs ends up as that of the first invariant.
	for _, inv := range slices.Backward(violated) {
		for _, c := range analyze.Having(inv, rca.Suspect) {
			if r := byName[c.Component]; r != nil {
				r.gain += analyze.InViolations(inv, value(c.FixAlone))
				r.sameAs = c.SameAs
				iv := value(c.FixAloneInterval)
				r.low += analyze.InViolations(inv, iv[0])
				r.high += analyze.InViolations(inv, iv[1])
				r.baselinesDiffer = r.baselinesDiffer || value(c.Baseline) != value(r.Baseline)
				r.invariants = append(r.invariants, inv.Name)
			}
		}
	}
	for _, r := range list {
		r.exact = !r.baselinesDiffer && r.gain >= 0.5
		if !r.exact {
			r.gain = value(r.Violations)
		}
	}
	return list
}

// overallRow is a row of the ranking over all invariants. Only a suspect has a
// Share, and only one with an exact gain a Gain.
type overallRow struct {
	rca.Overall
	Share, Gain, Where string
	// fraction is Share as a number.
	fraction float64
}

func (r *repair) fix() fix { return fix{r.Component, r.sameAs, r.Protective} }

// bestRepair is the one that removes the most. It comes with its rivals.
func bestRepair(res *analyze.Result, list []*repair) (*repair, []standing) {
	best := slices.MaxFunc(list, func(a, b *repair) int { return cmp.Compare(math.Round(a.gain), math.Round(b.gain)) })
	ranking := make([]standing, len(res.Ranking))
	for i, o := range res.Ranking {
		ranking[i] = standing{o.Component, o.Rank, o.Status}
	}
	return best, best.fix().rivals(ranking)
}

// overallRows words the suspects over all invariants with the best leads above
// them or, without any suspect, all the leads.
func overallRows(res *analyze.Result, violated []*rca.Invariant) (rows []overallRow) {
	if !analyze.AnyVaried(violated) {
		return nil
	}
	shown := res.Candidates()
	fixes := repairs(res, violated)
	if len(fixes) > 0 {
		_, rivals := bestRepair(res, fixes)
		beside := leadsAmong(rivals)
		shown = slices.DeleteFunc(slices.Clone(res.Ranking), func(o rca.Overall) bool {
			return o.Status != rca.Suspect && !slices.Contains(beside, o.Component)
		})
	}
	total := float64(res.Violations())
	where := analyze.SuspectIn(violated)
	for _, o := range shown {
		row := overallRow{Overall: o, Where: wording.List(where[o.Component], "and", 3)}
		if o.Status == rca.Suspect {
			row.fraction = value(o.Violations) / total
			row.Share = wholePercent(row.fraction)
			// The repairs are in the order of the suspects.
			if fixes[0].exact {
				row.Gain = wording.Rounded(fixes[0].gain)
			}
			fixes = fixes[1:]
		}
		rows = append(rows, row)
	}
	return rows
}

// overallAdvice names the suspect whose repair alone removes the most.
func overallAdvice(res *analyze.Result, violated []*rca.Invariant) answer {
	list := repairs(res, violated)
	best, rivals := bestRepair(res, list)
	part := "about " + wording.Rounded(best.gain) + " of the " + wording.Counted(res.Violations(), "violation")
	if math.Round(best.gain) >= float64(res.Violations()) {
		part = "all or nearly all of the " + wording.Counted(res.Violations(), "violation")
	}
	effect := "it is to blame for " + part
	if best.exact {
		effect = part + " would go away" + interval(between(best.low, best.high))
	}
	a := leadWords(res, violated...).headline(best.fix(), effect, rivals)
	if isVariant(best.Baseline) {
		a.add(asVariant, best.Component, *best.Baseline)
	}
	if len(rivals) > 0 && rivals[0].status == rca.Suspect {
		top := rivals[0].component
		if slices.ContainsFunc(list, func(r *repair) bool { return r.Component == top && r.baselinesDiffer }) {
			a.add("Fixing %s may do as much, but its best state differs between invariants: see each one's figure.", top)
		} else {
			a.add("Fixing only %s would remove fewer.", top)
		}
	}
	a.caution(res.Warnings, best.Component, best.invariants...)
	return a
}

// overallLead is the answer when no component is a suspect over all invariants.
func overallLead(res *analyze.Result, violated []*rca.Invariant) answer {
	a := answer{Lead: "No suspect for the " + wording.Counted(res.Violations(), "violation") + " taken together."}
	if open := res.Candidates(); len(open) > 0 && analyze.AnyVaried(violated) {
		var best []string
		for i := 0; i < len(open) && open[i].Rank == open[0].Rank; i++ {
			best = append(best, open[i].Component)
		}
		a = leadWords(res, violated...).noSuspect(best, len(open))
	}
	for _, inv := range violated {
		if c := firstFix(inv); c != nil {
			a.add("Taken alone, %s points to %s; among %s that may be chance.",
				inv.Name, fixOf(c).subject(inASentence), wording.Counted(len(res.Invariants), "invariant"))
			break
		}
	}
	return a
}
