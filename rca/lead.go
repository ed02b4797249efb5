package rca

import (
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine"
)

// describeLead returns nil for an invariant without a lead.
func describeLead(inv *engine.Invariant, examplesIn func(rows []int32) []string) *Condition {
	lead := inv.Lead
	if lead == nil {
		return nil
	}
	c := &Condition{
		When: map[string]Clause{}, Cases: lead.Cases, Violations: lead.Violations,
		Probability: stats.Denoise(float64(lead.Violations) / float64(lead.Cases)),
	}
	for _, clause := range lead.Clauses {
		var described Clause
		described.States, described.Above, described.AtMost = clause.Describe(NotLogged)
		c.When[clause.Column.Name()] = described
	}
	var rows []int32
	for row, into := range inv.Stages.Frame.RowOf {
		if inv.Stages.Verdicts.Violated[into] > 0 && lead.Meets(row) {
			rows = append(rows, into)
		}
	}
	c.Examples = examplesIn(rows)
	return c
}
