package rca

import (
	"context"
	"fmt"
	"math"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	study "github.com/mtcause/mtcause/internal/engine/evidence"

	system "github.com/mtcause/mtcause/internal/engine/structure"
)

// graph joins the known order, the ties that the data show, and the arrows of
// the fitted mechanisms.
func (a *analysis) graph() *dag.Graph {
	var arrows [][2]string
	var anchors []int
	point := func(s *study.Study, conditions []coded.Condition, to string) {
		for _, c := range conditions {
			for _, l := range c {
				members := literalMembers(&s.Vars[l.Var], l.States)
				for _, m := range members[:min(len(members), maxSameAs)] {
					v, _ := a.system.Find(m.Column)
					arrows, anchors = append(arrows, [2]string{m.Column, to}), append(anchors, v)
				}
			}
		}
	}
	for _, s := range a.studies {
		point(s, s.Fit.Conditions, s.Name)
		if s.Model == nil {
			continue
		}
		if owner := s.Givens.Owner; owner != "" {
			arrows = append(arrows, [2]string{owner, s.Name})
		}
		for _, p := range s.Model.Players {
			name := s.Vars[p.Var].Name()
			point(s, system.Conditions(*s.Model.Node(p.Var)), name)
			if f := s.Findings[p.Var][p.Option]; f.Suspect && s.Vars[p.Var].Failed.Len() > 0 && s.Vars[p.Var].Owner == nil {
				point(s, s.Mechanism(p.Var).Failure.Conditions, name)
			}
		}
	}
	g := a.system.Graph(anchors, arrows)
	for _, s := range a.studies {
		g.AddNode(s.Name)
	}
	return g
}

// crossCheck gives each component its adjustment set, and the difference in
// violation rate with and without adjusting for it.
func crossCheck(ctx context.Context, s *study.Study, g *dag.Graph, inv *Invariant) warning.List {
	contradicts := make([]bool, len(inv.Ranking))
	parallel.For(len(inv.Ranking), func(i int) {
		c := &inv.Ranking[i]
		c.AdjustmentSet = []string{}
		if ctx.Err() == nil && len(g.Parents(c.Component))+len(g.Spouses(c.Component)) > 0 {
			if set, ok, err := dsep.MinimalAdjustment(g, []string{c.Component}, []string{s.Name}); err == nil && ok {
				c.AdjustmentSet = append(c.AdjustmentSet, set...)
			} else {
				c.AdjustmentSet = nil
			}
		}
		if c.Status != Unassessable && ctx.Err() == nil {
			contradicts[i] = difference(s, c)
		}
	})
	var names []string
	for i, c := range inv.Ranking {
		if contradicts[i] {
			names = append(names, c.Component)
		}
	}
	if names == nil {
		return nil
	}
	return warning.List{{Code: "cross-check", Invariant: s.Name, Subjects: names, Message: fmt.Sprintf("%s: the network and the plain adjusted difference disagree about %s. Check the graph, or confirm by re-running the same inputs with each state.",
		s.Name, wording.List(names, "and", maxListed))}}
}

// blamedStates returns the states that a component's difference is about.
func blamedStates(s *study.Study, f *study.Finding) coded.States {
	variable := &s.Vars[f.Var]
	seen := coded.Span(0, s.Data.Vars[f.Var].States).Minus(variable.Unlogged)
	switch {
	case variable.Owner != nil:
		return optionStates(variable, f.Option)
	case variable.Failed.Len() > 0 && (f.Influence <= 0 || variable.Running.Has(f.Baseline.State) && !protective(s, f.Source)):
		return variable.Failed
	case f.Influence <= 0 && variable.Skipped.And(seen).Len() > 0:
		return seen.Minus(variable.Skipped)
	}
	return seen.Minus(coded.Only(f.Baseline.State))
}

// A contrast is a difference of rates with its standard error.
type contrast struct{ value, stdErr float64 }

// counts holds the cases and the violations outside and inside some states.
type counts [2]struct{ cases, violations float64 }

// pool averages the strata's differences with Mantel–Haenszel weights. It
// reports false if no stratum holds both sides.
func pool(strata []counts) (contrast, bool) {
	var sum, variance, weights float64
	for _, c := range strata {
		if out, in := c[0], c[1]; out.cases > 0 && in.cases > 0 {
			n := in.cases + out.cases
			weight, rate := in.cases*out.cases/n, (in.violations+out.violations)/n
			sum += weight * (in.violations/in.cases - out.violations/out.cases)
			variance, weights = variance+weight*rate*(1-rate)*n/(n-1), weights+weight
		}
	}
	return contrast{sum / weights, math.Sqrt(variance) / weights}, weights > 0
}

// difference sets a component's Difference, and reports whether it contradicts
// the network.
func difference(s *study.Study, c *Component) bool {
	v, _ := s.Find(c.Component)
	variable := &s.Vars[v]
	m := member(variable, c.Component)
	f := &s.Findings[v][m.Option]
	states := blamedStates(s, f)
	var whole counts
	whole[1].cases, whole[1].violations = s.Counts(v, states)
	whole[0].cases, whole[0].violations = s.Counts(v, coded.Span(0, coded.MaxStates).Minus(states.Or(variable.Unlogged)))
	raw, ok := pool([]counts{whole})
	if !ok {
		return false
	}
	c.Difference = &Difference{States: clause(variable, m, states).States, Raw: round(raw.value)}
	if c.AdjustmentSet == nil {
		return false
	}
	adjusted := raw
	if len(c.AdjustmentSet) > 0 {
		if adjusted, ok = stratified(s, v, states, c.AdjustmentSet); !ok {
			return false
		}
	}
	c.Difference.Adjusted = new(round(adjusted.value))
	if gap := math.Abs(raw.value - adjusted.value); gap > max(adjusted.stdErr, math.Abs(raw.value)/4) {
		c.Difference.Confounder = new(confounder(s, v, states, c.AdjustmentSet, adjusted.value))
	}
	// The states' excess violations, as a part of the checked cases.
	excess := contrast{adjusted.value * whole[1].cases / s.Checked, adjusted.stdErr * whole[1].cases / s.Checked}
	if c.Status == Cleared {
		return excess.value-4*excess.stdErr > study.Trifle*s.Rate() && s.Parents(v) == nil
	}
	// One contrast stands for a repair only if that does one thing, and does good.
	simple := f.Baseline.Per == nil && (variable.Failed.Len() == 0 || variable.Skipped.Len() == 0) && f.AloneInterval[0] > 0 && f.Own == 0
	return c.Status == Suspect && simple && excess.value+3*excess.stdErr < f.AloneInterval[0]/2
}

func stratified(s *study.Study, v int, states coded.States, set []string) (contrast, bool) {
	var vars []int
	for _, name := range set {
		if u, ok := s.Find(name); ok {
			vars = append(vars, u)
		}
	}
	stratum, n := s.Strata(vars)
	strata := make([]counts, n)
	for _, row := range s.Fit.Rows {
		if state := s.Code(v, row); !s.Vars[v].Unlogged.Has(state) {
			side := &strata[stratum[row]][0]
			if states.Has(state) {
				side = &strata[stratum[row]][1]
			}
			side.cases, side.violations = side.cases+s.Violated[row]+s.Held[row], side.violations+s.Violated[row]
		}
	}
	return pool(strata)
}

// confounder returns the member of the set that alone comes nearest to the
// adjusted difference.
func confounder(s *study.Study, v int, states coded.States, set []string, adjusted float64) string {
	best, nearest := set[0], math.Inf(1)
	for i := 0; i < len(set) && len(set) > 1; i++ {
		if c, ok := stratified(s, v, states, set[i:i+1]); ok && math.Abs(c.value-adjusted) < nearest {
			best, nearest = set[i], math.Abs(c.value-adjusted)
		}
	}
	return best
}
