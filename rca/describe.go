package rca

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// maxSameAs bounds one component's list of look-alikes, which would otherwise
// grow with the square of a group's size.
const maxSameAs = 200

// describe puts a study in the user's terms.
func (a *analysis) describe(s *study.Study) Invariant {
	inv := Invariant{
		Name: s.Name, Checked: int64(s.Checked), Violations: int64(s.Violations), Rate: s.Rate(),
		ModelRate: round(s.Values.Rate), Background: round(s.Values.Background), Leak: round(noisyor.Chance(s.Fit.Hazards[0])),
		FixOrder: []Step{}, Factors: []Factor{},
		Conditions: a.conditions(s, s.Fit, func(k int) bool { return k > 0 && !ofInputs(s, s.Fit.Conditions[k]) }, a.table.Column(s.Name)),
	}
	var degrees map[study.Player]float64
	if s.Degree != nil && s.Checked > 0 {
		var mean float64
		mean, degrees = s.DegreeInfluences()
		inv.MeanDegree = &mean
	}

	var places []place
	for v := range s.Vars {
		for option := range s.Findings[v] {
			f := &s.Findings[v][option]
			names := optionNames(&s.Vars[v], option)
			alike := slices.Concat(names, memberNames(s, f.Alike))
			slices.Sort(alike)
			alike = alike[:min(len(alike), maxSameAs+1)]
			for _, name := range names {
				c := a.component(s, f, name, len(names))
				c.SameAs = slices.DeleteFunc(slices.Clone(alike), func(other string) bool { return other == name })
				if inv.MeanDegree != nil && f.Varied && f.Own == 0 {
					c.DegreeInfluence = new(degrees[study.Player{Var: f.Source.Var, Option: f.Source.Option}] * f.Portion / float64(len(names)))
				}
				places, inv.Ranking = append(places, placeOf(s, f, name)), append(inv.Ranking, c)
			}
		}
	}
	inv.Ranking = ranked(inv.Ranking, places, func(c *Component, rank int) { c.Rank = rank })

	order, left := s.FixOrder()
	for i, f := range order {
		inv.FixOrder = append(inv.FixOrder, Step{earliest(s, optionNames(&s.Vars[f.Var], f.Option)), left[i]})
	}
	for _, e := range s.FactorEffects() {
		variable := &s.Vars[e.Var]
		inv.Factors = append(inv.Factors, Factor{variable.Name(), round(e.Effect), clause(variable, variable.Members[0], e.Best)})
	}
	slices.SortStableFunc(inv.Factors, func(a, b Factor) int { return cmp.Compare(b.Effect, a.Effect) })
	return inv
}

// earliest returns the first of some twins that comes after none of the others.
func earliest(s *study.Study, twins []string) string {
	return twins[slices.IndexFunc(twins, func(name string) bool { return !followsAny(s, name, twins) })]
}

// followsAny reports whether a component is known to come after one of some others.
func followsAny(s *study.Study, name string, others []string) bool {
	return s.Order.Graph.Has(name) && slices.ContainsFunc(s.Order.Graph.Ancestors(name), func(a string) bool { return a != name && slices.Contains(others, a) })
}

// round drops the digits that only floating point put there.
func round(x float64) float64 { return math.Round(x*1e12) / 1e12 }

// component describes one of the twins that share a finding.
func (a *analysis) component(s *study.Study, f *study.Finding, name string, twins int) Component {
	c := Component{Component: name, Status: status(s, f), FailsWhen: []Condition{}}
	if !f.Varied {
		return c
	}
	variable, part := &s.Vars[f.Var], 1/float64(twins)
	m := member(variable, name)
	c.Influence, c.FixAlone = new(f.Influence*part), new(f.Alone)
	c.Interval, c.FixAloneInterval = &Interval{round(f.Interval[0] * part), round(f.Interval[1] * part)}, &Interval{round(f.AloneInterval[0]), round(f.AloneInterval[1])}
	if twins > 1 && c.Status != Cleared && !f.Suspect {
		c.Interval[1] = round(f.Interval[1]) // all of it may be this twin's
	}
	if s.Violations > 0 {
		c.Share = new(*c.Influence / s.Rate())
	}
	c.Baseline, c.BaselineBy = new(m.States[f.Baseline.State]), baselineBy(s, m, f.Baseline)
	if f.Influence > 0 {
		c.Protective, c.BlamedFor = protective(s, f.Source), blamedFor(s, f, m)
	}
	if f.Suspect && variable.Failed.Len() > 0 && variable.Owner == nil && (twins == 1 || !followsAny(s, name, optionNames(variable, f.Option))) {
		mechanism := s.Mechanism(f.Var)
		c.FailsWhen = a.conditions(s, mechanism.Failure, func(k int) bool {
			return !mechanism.Inherited[k] && !ofInputs(s, mechanism.Failure.Conditions[k]) && mechanism.Failure.Hazards[k] > 0
		}, nil)
	}
	if c.Status == Unclear {
		c.MoreCases = moreCases(s, f)
	}
	return c
}

func status(s *study.Study, f *study.Finding) Status {
	switch {
	case !f.Varied:
		return Unassessable
	case f.Suspect:
		return Suspect
	case s.Cleared(f):
		return Cleared
	}
	return Unclear
}

// moreCases scales the log until the interval, shrinking with the square root of
// its size around the present guess, either clears the component or lies far
// enough from 0 to name it.
func moreCases(s *study.Study, f *study.Finding) *int64 {
	const naming = 1.8 // half-widths between 0 and a suspect's estimate
	trifle := study.Trifle * s.Rate()
	// More of the same helps only where the interval's width is all that is wrong.
	if f.Doubt != study.NoDoubt || f.Blocked || f.PerInput || s.Violations == s.Checked || max(f.Interval[1], f.Alone) < trifle || f.Player < 0 && !s.MayCause(f.Var, s.Name) {
		return nil
	}
	// Counting alone leaves a few violations uncertain, wherever the interval ends.
	have, need := max(f.Interval[1]-f.Guess, 2*math.Sqrt(math.Abs(f.Guess)/s.Checked)), max(trifle-f.Guess, f.Guess/naming)
	more := s.Checked * max(have*have/(need*need)-1, 0.25)
	unit := math.Pow(10, max(math.Floor(math.Log10(more))-1, 0))
	return new(int64(math.Ceil(more/unit) * unit))
}

func baselineBy(s *study.Study, m frame.Member, b study.Baseline) *BaselineBy {
	if b.Per == nil {
		return nil
	}
	factor := &s.Vars[b.By]
	by := &BaselineBy{factor.Name(), map[string]string{}}
	for from, to := 0, 1; from < len(b.Per); from, to = to, to+1 {
		for to < s.Data.Vars[b.By].Ordered && b.Per[to] == b.Per[from] {
			to++
		}
		by.Baselines[clause(factor, factor.Members[0], coded.Span(from, to)).String()] = m.States[b.Per[from]]
	}
	return by
}

func member(v *frame.Variable, name string) frame.Member {
	return v.Members[slices.IndexFunc(v.Members, func(m frame.Member) bool { return m.Name == name })]
}

// optionNames returns the twins that make up one option of a variable.
func optionNames(v *frame.Variable, option int) []string {
	var names []string
	for _, m := range v.Members {
		if m.Option == option {
			names = append(names, m.Name)
		}
	}
	return names
}

// memberNames returns the names of all members of some variables.
func memberNames(s *study.Study, vars []int) []string {
	var names []string
	for _, v := range vars {
		for _, m := range s.Vars[v].Members {
			names = append(names, m.Name)
		}
	}
	return names
}
