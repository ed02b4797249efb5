package noisyor

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A proposal is a condition with a quick estimate of its worth.
type proposal struct {
	condition coded.Condition
	parent    []int32 // rows that include all of its own
	net       float64 // estimated gain of the score
}

// A scanner finds the literals that best extend a condition, by the surplus of
// observed over predicted events.
//
// In its tally each case counts by its predicted chance of no event, so that rows
// which are already explained neither support nor dilute a candidate.
type scanner struct {
	*Fit
	risks  []float64 // of each cell
	naming []float64 // the cost of naming each variable
	only   []bool    // the variables to consider; nil for all
	order  []int
}

// scanner predicts from the model less some of its conditions.
func (f *Fit) scanner(drop ...int) *scanner {
	s := &scanner{Fit: f, risks: make([]float64, len(f.Cells.Members)), only: f.problem.Allowed}
	cases := 0.0
	for cell := range s.risks {
		cases += f.Events[cell] + f.Quiet[cell]
	}
	for cell, members := range f.Cells.Members {
		hazard := f.hazards[cell]
		if drop != nil {
			hazard = f.hazardWithout(members, drop)
		}
		s.risks[cell] = max(Chance(hazard), min(2/cases, 0.02))
	}
	rest := make([]coded.Condition, 0, len(f.Conditions))
	for k, c := range f.Conditions {
		if !slices.Contains(drop, k) {
			rest = append(rest, c)
		}
	}
	s.naming = f.prior.naming(rest)
	return s
}

// deviance is the binomial log-likelihood ratio of observed against predicted.
func deviance(s coded.Sums) float64 {
	if s.Cases < 1e-9 || s.Expected <= 0 || s.Cases <= s.Expected {
		return 0
	}
	quiet := s.Cases - s.Events
	return stats.XLogY(s.Events, s.Events/s.Expected) + stats.XLogY(quiet, quiet/(s.Cases-s.Expected))
}

// devianceBound is Pearson's statistic, which is at least deviance and needs
// no logarithm.
func devianceBound(s coded.Sums) float64 {
	if s.Cases < 1e-9 || s.Expected <= 0 || s.Cases <= s.Expected {
		return 0
	}
	return (s.Events - s.Expected) * (s.Events - s.Expected) * s.Cases / (s.Expected * (s.Cases - s.Expected))
}

// extend returns the best few extensions of a condition that the rows meet, at
// most one for each variable. If the condition is itself in the model, its
// hazard can fall as the extension's rises, so a deficit among the remaining
// rows counts too.
func (s *scanner) extend(parent coded.Condition, rows []int32, inModel bool, keep int) []proposal {
	s.tally.Fill(rows, func(t *coded.Tally, rows []int32) {
		for _, row := range rows {
			risk := s.risks[s.Cells.Of[row]]
			events := s.problem.Events[row]
			if spared := 1 - risk; spared > 1e-9 {
				cases := (events + s.problem.Quiet[row]) * spared
				t.Add(row, coded.Sums{Cases: cases, Events: events * spared, Expected: cases * risk})
			}
		}
	})

	best := shortlist{keep: keep}
	vars := s.problem.Data.Vars
	for v := range vars {
		if s.only != nil && !s.only[v] {
			continue
		}
		naming := s.naming[v]
		alone := len(parent) > 0 && (vars[v].Lone || vars[parent[0].Var].Lone)
		if parent.Names(v) {
			naming = 0
		} else if len(parent) >= maxLiterals || alone {
			continue
		}
		c := chooser{scanner: s, v: v, inModel: inModel, net: best.bar() + naming}
		c.choose()
		if c.found {
			best.offer(entry{c.best, c.net - naming})
		}
	}
	cost := s.cost(parent)
	out := make([]proposal, len(best.entries))
	for i, e := range best.entries {
		out[i] = proposal{parent.With(e.literal), rows, e.net - cost}
	}
	return out
}

// cost is the penalty of adding a condition.
func (s *scanner) cost(c coded.Condition) float64 {
	cost := conditionCost
	for _, l := range c {
		cost += s.naming[l.Var] + s.prior.literal(l)
	}
	return cost
}

// A chooser finds the best literal on one variable, if any beats net.
type chooser struct {
	*scanner
	v       int
	inModel bool
	net     float64
	best    coded.Literal
	found   bool
}

// choose tries every threshold of an ordered variable. Otherwise it sorts the
// states by their surplus and tries each prefix, where the best set lies.
func (c *chooser) choose() {
	sums := c.tally.Of(c.v)
	ordered := c.problem.Data.Vars[c.v].Ordered
	if len(sums) == 2 {
		c.consider(coded.Only(0), sums[0])
		c.consider(coded.Only(1), sums[1])
		return
	}
	order := c.order[:0]
	for state := range ordered {
		order = append(order, state)
	}
	for range 2 {
		c.prefixes(order, sums)
		slices.Reverse(order)
	}
	order = order[:0]
	for state := ordered; state < len(sums); state++ {
		if sums[state].Cases > 1e-9 && sums[state].Events > sums[state].Expected {
			order = append(order, state)
		}
	}
	surplus := func(state int) float64 {
		return (sums[state].Events - sums[state].Expected) / (sums[state].Cases - sums[state].Expected + 1)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(surplus(b), surplus(a)) })
	c.prefixes(order, sums)
	c.order = order
}

func (c *chooser) prefixes(order []int, sums []coded.Sums) {
	var states coded.States
	var in coded.Sums
	for _, state := range order {
		states.Add(state)
		if sums[state].Cases > 1e-9 {
			in = in.Plus(sums[state])
			c.consider(states, in)
		}
	}
}

// consider takes a set of states if its gain, less its cost, is the best so far.
func (c *chooser) consider(states coded.States, in coded.Sums) {
	if v := &c.problem.Data.Vars[c.v]; v.Spares(states) {
		states.Add(v.Severe)
		in = in.Plus(c.tally.Of(c.v)[v.Severe])
	}
	out := c.tally.Total.Minus(in)
	if in.Events <= in.Expected || in.Cases < 1e-9 || out.Cases < 1e-9*c.tally.Total.Cases {
		return
	}
	if !c.inModel || out.Events > out.Expected {
		out = coded.Sums{}
	}
	// No literal costs less than ln 2, so the bound rules out most without a logarithm.
	if devianceBound(in)+devianceBound(out)-math.Ln2 <= c.net {
		return
	}
	l := coded.Literal{Var: c.v, States: states}
	if net := deviance(in) + deviance(out) - c.prior.literal(l); net > c.net {
		c.net = net
		c.best = l
		c.found = true
	}
}

type entry struct {
	literal coded.Literal
	net     float64
}

// A shortlist keeps the best few entries, best first; the earlier wins a tie.
type shortlist struct {
	keep    int
	entries []entry
}

// bar is what a new entry must beat.
func (s *shortlist) bar() float64 {
	if len(s.entries) < s.keep {
		return math.Inf(-1)
	}
	return s.entries[s.keep-1].net
}

func (s *shortlist) offer(e entry) {
	i := len(s.entries)
	for i > 0 && s.entries[i-1].net < e.net {
		i--
	}
	s.entries = slices.Insert(s.entries, i, e)
	s.entries = s.entries[:min(len(s.entries), s.keep)]
}
