package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// overallAnswer is the answer over all invariants.
func overallAnswer(res *rca.Result) answer {
	broken := violated(res)
	switch len(broken) {
	case 0:
		return noViolation(res)
	case 1:
		return answerFor(res, broken[0])
	}
	var a answer
	if len(Suspects(res)) == 0 {
		a = overallLead(res, broken, totalViolations(res))
	} else {
		a = overallAdvice(res, broken)
	}
	// A trade-off nets out in the total, so the ranking would hide it.
	for _, inv := range broken {
		if c := firstFix(inv); c != nil && a.tradeOff(res, c.Component) {
			break
		}
	}
	return a
}

// repair is what fixing one overall suspect alone would do.
type repair struct {
	rca.Overall
	// gain adds up its fix alone over the invariants for which it is a suspect.
	// It is exact unless one of them wants another baseline.
	gain  float64
	exact bool
	// low and high add up the ends of the intervals, which errs on the wide side.
	low, high  float64
	sameAs     []string
	invariants []string
}

func repairs(res *rca.Result, broken []*rca.Invariant) []*repair {
	var list []*repair
	byName := map[string]*repair{}
	for _, o := range res.Ranking {
		if o.Status == rca.Suspect {
			byName[o.Component] = &repair{Overall: o, exact: true}
			list = append(list, byName[o.Component])
		}
	}
	for _, inv := range slices.Backward(broken) {
		for _, c := range having(inv, rca.Suspect) {
			if r := byName[c.Component]; r != nil {
				r.gain, r.sameAs = r.gain+cases(inv, value(c.FixAlone)), c.SameAs
				iv := value(c.FixAloneInterval)
				r.low, r.high = r.low+cases(inv, iv[0]), r.high+cases(inv, iv[1])
				r.exact = r.exact && value(c.Baseline) == value(r.Baseline)
				r.invariants = append(r.invariants, inv.Name)
			}
		}
	}
	for _, r := range list {
		if r.exact = r.exact && r.gain >= 0.5; !r.exact {
			r.gain = value(r.Violations)
		}
	}
	return list
}

// fixAlone maps each overall suspect with an exact gain to that gain, in words.
func fixAlone(res *rca.Result, broken []*rca.Invariant) map[string]string {
	gains := map[string]string{}
	for _, r := range repairs(res, broken) {
		if r.exact {
			gains[r.Component] = wording.Rounded(r.gain)
		}
	}
	return gains
}

// overallAdvice names the suspect whose repair alone removes the most.
func overallAdvice(res *rca.Result, broken []*rca.Invariant) answer {
	list := repairs(res, broken)
	best := slices.MaxFunc(list, func(a, b *repair) int { return cmp.Compare(math.Round(a.gain), math.Round(b.gain)) })
	part := "about " + wording.Rounded(best.gain) + " of the " + wording.Counted(totalViolations(res), "violation")
	if math.Round(best.gain) >= float64(totalViolations(res)) {
		part = "all or nearly all of the " + wording.Counted(totalViolations(res), "violation")
	}
	effect := "it is to blame for " + part
	if best.exact {
		effect = part + " would go away (" + between(best.low, best.high) + ")"
	}
	a := fixFirst(best.Component, best.sameAs, best.Protective, effect)
	if isVariant(best.Baseline) {
		a.add(asVariant, best.Component, *best.Baseline)
	}
	if top := list[0]; top.Rank < best.Rank {
		a.add("%s has a larger share of the blame, but fixing it alone removes less.", top.Component)
	}
	a.caution(res.Warnings, best.Component, best.invariants...)
	return a
}

func noViolation(res *rca.Result) answer {
	if !slices.ContainsFunc(res.Invariants, func(inv rca.Invariant) bool { return inv.Checked > 0 }) {
		return answer{Lead: "No invariant was checked in any case, so there is nothing to explain."}
	}
	if slices.ContainsFunc(res.Warnings, func(w rca.Warning) bool { return w.Code == "planned-aside" }) {
		return answer{Lead: "No violation in " + wording.Counted(res.Cases, "case") + ", but that leaves out those that the closed loop chose; see the warnings."}
	}
	most := slices.MaxFunc(res.Invariants, func(a, b rca.Invariant) int { return cmp.Compare(a.Checked, b.Checked) })
	if most.Checked < res.Cases {
		return answer{Lead: "No violation in the cases that were checked: there is nothing to fix."}
	}
	return answer{Lead: "No violation in " + wording.Counted(res.Cases, "case") + ": there is nothing to fix."}
}

func overallLead(res *rca.Result, broken []*rca.Invariant, total int64) answer {
	a := answer{Lead: "No suspect for the " + wording.Counted(total, "violation") + " taken together."}
	if open := overallRows(res); len(open) > 0 && contrasts(broken) {
		var best []string
		for i := 0; i < len(open) && open[i].Rank == open[0].Rank; i++ {
			best = append(best, open[i].Component)
		}
		a = bestLead(best, len(open))
	}
	for _, inv := range broken {
		if c := firstFix(inv); c != nil {
			a.add("Taken alone, %s points to %s; among %s that may be chance.",
				inv.Name, c.Component, wording.Counted(len(res.Invariants), "invariant"))
			break
		}
	}
	return a
}

// contrasts reports whether some invariant both held and was violated.
func contrasts(broken []*rca.Invariant) bool {
	return slices.ContainsFunc(broken, func(inv *rca.Invariant) bool { return inv.Violations < inv.Checked })
}

// overallRows lists the overall suspects or, without any, the leads.
func overallRows(res *rca.Result) []rca.Overall {
	var suspects, open []rca.Overall
	unclear := false
	for _, o := range res.Ranking {
		if o.Status == rca.Suspect {
			suspects = append(suspects, o)
		} else if o.Status != rca.Cleared {
			open = append(open, o)
			unclear = unclear || o.Status == rca.Unclear
		}
	}
	if len(suspects) == 0 && unclear {
		return open
	}
	return suspects
}
