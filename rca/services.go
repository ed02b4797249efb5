package rca

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/logs"
)

// describeServices replaces what the model says of services by what their traces show.
func (inv *Invariant) describeServices(book *ledger.Ledger) {
	isService := func(name string) bool { return book.Service(name) != nil }
	failsWhen := map[string][]Condition{}
	for _, c := range inv.Ranking {
		failsWhen[c.Component] = c.FailsWhen
	}
	others := slices.DeleteFunc(inv.Ranking, func(c Component) bool { return isService(c.Component) })
	inv.Conditions = slices.DeleteFunc(inv.Conditions, func(c Condition) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(c.When)), isService)
	})
	inv.FixOrder = slices.DeleteFunc(inv.FixOrder, func(s Step) bool { return isService(s.Component) || book.FixOrder != nil })

	checked := float64(inv.Checked)
	inv.Ranking = nil
	inv.ModelRate = inv.Rate
	explained := 0.0
	for _, s := range book.Services {
		c := inv.describeService(s)
		if c.Status == Suspect {
			inv.Conditions = append(inv.Conditions, conditionOf(book, s))
		}
		if c.Status == Suspect && book.State == logs.Failed {
			c.FailsWhen = append(c.FailsWhen, failsWhen[s.Name]...)
		}
		inv.Ranking = append(inv.Ranking, c)
		explained += s.Violations
	}
	inv.Background = stats.Denoise(max(inv.Rate-explained/checked, 0))
	inv.Leak = inv.Background
	for _, step := range book.FixOrder {
		inv.FixOrder = append(inv.FixOrder, Step{step.Service, step.Left / checked})
	}
	slices.SortStableFunc(inv.Conditions, func(a, b Condition) int { return cmp.Compare(b.Violations, a.Violations) })
	inv.rankWith(others, book)
}

// rankWith ranks the services together with the other components.
func (inv *Invariant) rankWith(others []Component, book *ledger.Ledger) {
	// Without influence, services go by their lead, and the others by the ranks that they have.
	lead := func(c Component) float64 {
		if s := book.Service(c.Component); s != nil {
			return s.Lead
		}
		return -float64(c.Rank)
	}
	influence := func(c Component) float64 { return *cmp.Or(c.Influence, new(0.0)) }
	compare := func(a, b Component) int {
		return cmp.Or(cmp.Compare(influence(b), influence(a)), cmp.Compare(lead(b), lead(a)))
	}
	sorted := slices.SortedStableFunc(slices.Values(append(inv.Ranking, others...)), compare)
	inv.Ranking = slices.Clone(sorted)
	for i := range sorted {
		inv.Ranking[i].Rank = i + 1
		if i > 0 && compare(sorted[i-1], sorted[i]) == 0 {
			inv.Ranking[i].Rank = inv.Ranking[i-1].Rank
		}
	}
}

func (inv *Invariant) describeService(s *ledger.Service) Component {
	checked := float64(inv.Checked)
	c := Component{
		Component: s.Name, BlamedFor: s.Reason, Status: Status(s.Status()), Baseline: new(logs.OK),
		Influence: new(s.Violations / checked), Interval: new(Interval(stats.Wilson(s.Violations, checked))),
		FixAlone: new(s.FixAlone / checked), FixAloneInterval: new(Interval(stats.Wilson(s.FixAlone, checked))),
		AdjustmentSet: []string{}, SameAs: []string{}, FailsWhen: []Condition{},
	}
	if inv.Violations > 0 {
		c.Share = new(s.Violations / float64(inv.Violations))
	}
	return c
}

func conditionOf(book *ledger.Ledger, s *ledger.Service) Condition {
	return Condition{
		When:  map[string]Clause{s.Name: {States: []string{book.State}}},
		Cases: int64(s.Cases), Violations: int64(s.Violated), Examples: s.Examples,
		Probability: min(max(s.FixAlone, s.Violations), float64(s.Violated)) / float64(max(s.Cases, 1)),
	}
}

// explainTrace shares one violation among the services, as the ledger does.
func (inv *Invariant) explainTrace(book *ledger.Ledger, traceID string) Explanation {
	e := Explanation{Invariant: inv.Name, Risk: inv.Background, Causes: []Cause{}, Blame: []Blame{}, Origins: []Origin{}, Background: 1}
	for _, share := range book.Shares(traceID) {
		condition := conditionOf(book, book.Service(share.Service))
		e.Risk = max(e.Risk, float64(condition.Violations)/float64(max(condition.Cases, 1)))
		e.Blame = append(e.Blame, Blame{share.Service, share.Share})
		e.Causes = append(e.Causes, Cause{condition, share.Share})
		e.Background -= share.Share
		if share.Path != nil {
			e.Origins = append(e.Origins, Origin{share.Path, share.Share})
		}
	}
	// The shares are rounded.
	if e.Background = max(math.Round(e.Background*1e9)/1e9, 0); e.Background > 0 {
		e.Causes = append(e.Causes, Cause{Condition{When: map[string]Clause{}, Examples: []string{}}, e.Background})
	}
	return e
}
