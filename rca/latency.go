package rca

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/logs"
)

// slow is the state, in a Clause, of a service that has a share in a slow trace.
const slow = "slow"

// describeServices replaces what the model says of services by what their replay shows.
func (inv *Invariant) describeServices(replay *latency.Analysis) {
	isService := func(name string) bool { return replay.Service(name) != nil }
	others := slices.DeleteFunc(inv.Ranking, func(c Component) bool { return isService(c.Component) })
	inv.Conditions = slices.DeleteFunc(inv.Conditions, func(c Condition) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(c.When)), isService)
	})
	inv.FixOrder = slices.DeleteFunc(inv.FixOrder, func(s Step) bool { return isService(s.Component) || replay.FixOrder != nil })

	checked := float64(inv.Checked)
	inv.Ranking = nil
	inv.ModelRate = inv.Rate
	explained := 0.0
	for _, s := range replay.Services {
		inv.Ranking = append(inv.Ranking, inv.describeService(s))
		explained += s.Violations
		if s.Violations > 0 && inv.Ranking[len(inv.Ranking)-1].Status == Suspect {
			inv.Conditions = append(inv.Conditions, slowCondition(s))
		}
	}
	inv.Background = stats.Denoise(max(inv.Rate-explained/checked, 0))
	inv.Leak = inv.Background
	for _, step := range replay.FixOrder {
		inv.FixOrder = append(inv.FixOrder, Step{step.Component, float64(step.Left) / checked})
	}
	slices.SortStableFunc(inv.Conditions, func(a, b Condition) int { return cmp.Compare(b.Violations, a.Violations) })
	inv.rankWith(others, replay)
}

// rankWith ranks the services together with the other components.
func (inv *Invariant) rankWith(others []Component, replay *latency.Analysis) {
	// Without influence, services go by their delay, and the others by the ranks that they have.
	lead := func(c Component) float64 {
		if s := replay.Service(c.Component); s != nil {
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

func (inv *Invariant) describeService(s *latency.Service) Component {
	checked := float64(inv.Checked)
	c := Component{
		Component: s.Component, Status: Status(s.Status()), Baseline: new(logs.OK),
		Influence: new(s.Violations / checked), Interval: new(Interval(stats.Wilson(s.Violations, checked))),
		FixAlone: new(float64(s.FixAlone) / checked), FixAloneInterval: new(Interval(stats.Wilson(float64(s.FixAlone), checked))),
		AdjustmentSet: []string{}, SameAs: []string{}, FailsWhen: []Condition{},
	}
	if inv.Violations > 0 {
		c.Share = new(s.Violations / float64(inv.Violations))
	}
	if s.Violations > 0 && s.Operation != nil {
		c.BlamedFor = fmt.Sprintf("%s, most in %s", wording.Milliseconds(s.ChangeMS), s.Place())
	}
	return c
}

func slowCondition(s *latency.Service) Condition {
	return Condition{
		When:  map[string]Clause{s.Component: {States: []string{slow}}},
		Cases: int64(s.Involved), Violations: int64(s.Involved), Examples: s.Examples,
		Probability: min(float64(s.FixAlone)/float64(s.Involved), 1),
	}
}

// explainSlow shares one slow trace among the services, as its replay does.
func (inv *Invariant) explainSlow(replay *latency.Analysis, traceID string) Explanation {
	e := Explanation{Invariant: inv.Name, Risk: 1, Causes: []Cause{}, Blame: []Blame{}, Origins: []Origin{}}
	for _, share := range replay.Blame(traceID) {
		e.Blame = append(e.Blame, Blame(share))
		e.Causes = append(e.Causes, Cause{slowCondition(replay.Service(share.Component)), share.Share})
	}
	if len(e.Blame) == 0 {
		e.Risk = inv.Background
		e.Background = 1
		e.Causes = append(e.Causes, Cause{Condition{When: map[string]Clause{}, Examples: []string{}}, 1})
	}
	return e
}
